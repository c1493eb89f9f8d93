"""The choices behind a start, and behind one move in the search for a better partition."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel


@kernel
def take_and_draw(
    table: NDArray, costs: NDArray, by_cost: bool, luck: NDArray, candidates: NDArray
) -> int:
    """Take the candidate whose line of the table lowers the rows' costs most, and lower them.

    Then draw new candidates, one for each rising value of `luck` from 0 to 1: in proportion to
    their cost, or else evenly among the rows that cost anything.
    """
    best, lowest = 0, np.inf
    for line in range(len(table)):
        total = 0.0
        for row in range(len(costs)):
            total += table[line, row] if table[line, row] < costs[row] else costs[row]
        if total < lowest:
            best, lowest = line, total
    taken, costly = candidates[best], 0.0
    for row in range(len(costs)):
        costs[row] = table[best, row] if table[best, row] < costs[row] else costs[row]
        costly += costs[row] > 0
    row, passed, whole = -1, 0.0, lowest if by_cost else costly
    for draw in range(len(luck)):
        while row < 0 or (passed <= luck[draw] * whole and row + 1 < len(costs)):
            row += 1
            passed += costs[row] if by_cost else 1.0 * (costs[row] > 0)
        candidates[draw] = row
    return taken


@kernel
def plan_move(
    labels: NDArray, near: NDArray, totals: NDArray, luck: NDArray, boldness: float, number: int
) -> tuple[NDArray, NDArray, NDArray]:
    """A row of each cluster, drawn by its cost; the costliest clusters; the least missed ones.

    `totals` (2, k) holds each cluster's cost, and what losing its centre would add. `luck` (3, k)
    is uniform from 0 to 1, and sways both rankings by as much as `boldness` allows.
    """
    k = totals.shape[1]
    marks, rows, keys = np.empty(k), np.empty(k, np.int64), np.empty((2, k))
    for c in range(k):
        marks[c], rows[c] = totals[0, c] * luck[2, c], 0
        keys[0, c] = -totals[0, c] * np.exp(boldness * luck[0, c])
        keys[1, c] = totals[1, c] * np.exp(boldness * luck[1, c])
    for row in range(len(labels)):
        c = labels[row]
        if marks[c] >= 0:
            rows[c] = row
            marks[c] -= near[row]
    chosen = np.empty((2, number), np.int64)
    for side in range(2):
        for place in range(number):
            lowest = 0
            for c in range(k):
                lowest = c if keys[side, c] < keys[side, lowest] else lowest
            chosen[side, place] = lowest
            keys[0, lowest] = keys[1, lowest] = np.inf
    return rows, chosen[0], chosen[1]
