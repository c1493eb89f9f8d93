"""Euclidean k-means: Lloyd's passes, skipping the rows that cannot have changed sides.

`drift[c]` adds up how far centre c and its fastest rival have moved. A row's `slack` is the drift
at which its second nearest centre could first catch up: Hamerly's two bounds as one number.
`sums` is (k, d + 1), with the counts last. A row that has no cluster yet has the label k.
"""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import exact_kernel, inline_kernel, kernel
from clusterstudio.kernels.integers import int64, trailing_zeros, uint32
from clusterstudio.kernels.squares import ROUNDING, square, two_nearest_squares

ROOM = 512  # rows whose distances are measured together


@inline_kernel
def _add(points: NDArray, row: int, sums: NDArray, c: int, sign: float) -> None:
    d = points.shape[1]
    for j in range(d):
        sums[c, j] += sign * points[row, j]
    sums[c, d] += sign


@kernel
def reassign(
    points: NDArray,
    centers: NDArray,
    labels: NDArray,
    slack: NDArray,
    drift: NDArray,
    sums: NDArray,
) -> tuple[int, float]:
    """One pass. Adds the moves to sums; returns their number and the change in the objective."""
    k, n = len(centers), len(points)
    room = min(n, ROOM)
    rows, found = np.empty(room, np.uint32), np.empty(room, np.int32)
    near, far = np.empty(room), np.empty(room)
    moved, change, seen = 0, 0.0, 0
    while seen < n:
        count = 0
        while seen < n and count <= max(room - 64, 0):
            # Bits, since a branch or a store for each row would cost more than the test.
            doubtful, some_slack, some_labels = np.uint64(0), slack[seen:], labels[seen:]
            for i in range(min(64, n - seen)):
                is_safe = some_slack[i] > drift[uint32(some_labels[i])]
                doubtful |= np.uint64(not is_safe) << np.uint64(i)
            while doubtful:
                rows[uint32(count)] = seen + int64(trailing_zeros(doubtful))
                doubtful &= doubtful - np.uint64(1)
                count += 1
            seen += 64
        two_nearest_squares(points, rows[:count], centers, found, near, far)
        for i in range(count):
            row, new = rows[i], int64(found[i])
            old = int64(labels[row])
            slack[row] = (np.sqrt(far[i]) + drift[new]) * (1 - ROUNDING) - np.sqrt(near[i])
            if new != old:
                moved += 1
                change += near[i]
                labels[row] = new
                _add(points, row, sums, new, 1.0)
                if old < k:
                    change -= square(points, row, centers, old)
                    _add(points, row, sums, old, -1.0)
    return moved, change


@kernel
def tally(points: NDArray, centers: NDArray, labels: NDArray, sums: NDArray) -> float:
    """Adds every row to sums; returns the sum of squares about the centres."""
    total = 0.0
    for row in range(len(points)):
        c = int64(labels[row])
        _add(points, uint32(row), sums, c, 1.0)
        for j in range(points.shape[1]):
            total += (points[row, j] - centers[c, j]) ** 2
    return total


@exact_kernel
def recenter(centers: NDArray, sums: NDArray, drift: NDArray) -> float:
    """Moves the centres to their means; returns the change in the objective."""
    k, d = centers.shape
    moves = np.zeros(k)
    change, most, next_most = 0.0, 0.0, 0.0
    for c in range(k):
        for j in range(d):
            mean = sums[c, j] / sums[c, d]
            moves[c] += (mean - centers[c, j]) ** 2
            centers[c, j] = mean
        change -= sums[c, d] * moves[c]
        moves[c] = np.sqrt(moves[c])
        next_most = max(next_most, min(most, moves[c]))
        most = max(most, moves[c])
    for c in range(k):
        drift[c] += moves[c] + (next_most if moves[c] == most else most)
    return change


@kernel
def _transfer(
    points: NDArray,
    centers: NDArray,
    labels: NDArray,
    slack: NDArray,
    drift: NDArray,
    sums: NDArray,
) -> int:
    """Hartigan's pass: move a row wherever that helps once both means have followed it."""
    k, d = centers.shape
    means, fewest = np.empty((k, d)), np.inf
    for c in range(k):
        fewest = min(fewest, sums[c, d])
        for j in range(d):
            means[c, j] = centers[c, j]
    moved = 0
    for index in range(len(points)):
        row, old = uint32(index), int64(labels[index])
        if sums[old, d] < 2:
            continue
        own = square(points, row, means, old)
        least, new = own * sums[old, d] / (sums[old, d] - 1) * (1 - 1e-9), old
        if (np.sqrt(own) + slack[row] - drift[old]) ** 2 * fewest / (fewest + 1) > least:
            continue
        for c in range(k):
            rise = square(points, row, means, c) * sums[c, d] / (sums[c, d] + 1)
            if c != old and rise < least:
                least, new = rise, c
        if new != old:
            moved += 1
            labels[row], slack[row] = new, -np.inf
            _add(points, row, sums, new, 1.0)
            _add(points, row, sums, old, -1.0)
            for j in range(d):
                means[new, j] = sums[new, j] / sums[new, d]
                means[old, j] = sums[old, j] / sums[old, d]
    return moved


@kernel
def is_hopeless(iteration: int, objective: float, previous: float, bar: float) -> bool:
    """At its present pace, a descent would not get below the bar."""
    return iteration >= 4 and objective > bar and objective - bar > 12 * (previous - objective)


@kernel
def descend(
    points: NDArray, centers: NDArray, labels: NDArray, max_iter: int, bar: float
) -> tuple[float, bool]:
    """Lloyd's and Hartigan's passes in one call: the objective and whether the rows settled.

    The objective is infinite if a cluster empties or the bar is out of reach.
    """
    (k, d), n = centers.shape, len(points)
    slack, drift, sums = np.zeros(n), np.zeros(k + 1), np.zeros((k, d + 1))
    for row in range(n):
        labels[row] = k
    bar *= 1 + 2 * k / n  # about what Hartigan's passes can still gain
    objective, previous, moved, transferred = 0.0, np.inf, 0, False
    for iteration in range(1, max_iter + 1):
        moved, change = reassign(points, centers, labels, slack, drift, sums)
        objective += change
        for c in range(k):
            if sums[c, d] == 0:
                return np.inf, False
        if not transferred and is_hopeless(iteration, objective, previous, bar):
            return np.inf, False
        if moved == 0:
            transferred = True
            moved = _transfer(points, centers, labels, slack, drift, sums)
            if moved == 0:
                break
        previous = objective
        objective += recenter(centers, sums, drift)
    sums = np.zeros((k, d + 1))
    objective = tally(points, centers, labels, sums)
    return max(objective + recenter(centers, sums, drift), 0.0), moved == 0
