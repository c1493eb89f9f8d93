"""Rows against centres under any distance. An undefined distance counts as infinite."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel
from clusterstudio.kernels.metric import Metric, distances_to

BLOCK = 256


@kernel
def distance_table(
    metric: Metric, centers: NDArray, columns: NDArray, start: int, stop: int, out: NDArray
) -> None:
    """out[c, i] = distance from centre c to row start + i."""
    for first in range(start, stop, BLOCK):
        last = min(first + BLOCK, stop)
        for c in range(len(centers)):
            line = out[c, first - start : last - start]
            distances_to(metric, centers[c], columns, first, last, line)
            for i in range(len(line)):
                line[i] = line[i] if line[i] < np.inf else np.inf


@kernel
def two_least(table: NDArray, found: NDArray, near: NDArray, far: NDArray) -> None:
    """For each column of the table, where its least value first stands, and its least two."""
    for i in range(len(found)):
        found[i], near[i], far[i] = 0, np.inf, np.inf
    for c in range(len(table)):
        for i in range(len(found)):
            value, least = table[c, i], near[i]
            # Equal distances can round apart; the first centre must still win.
            found[i] = c if value < least * (1 - 1e-13) else found[i]
            far[i] = min(far[i], max(value, least))
            near[i] = min(value, least)


@kernel
def column_sums(values: NDArray, labels: NDArray, sums: NDArray, counts: NDArray) -> None:
    """Adds each cell that is not a gap to its cluster's sum and count, both (k, d)."""
    for row in range(len(values)):
        c = labels[row]
        for j in range(values.shape[1]):
            filled = not np.isnan(values[row, j])
            sums[c, j] += values[row, j] if filled else 0.0
            counts[c, j] += 1.0 if filled else 0.0


@kernel
def pulls(points: NDArray, centers: NDArray, labels: NDArray, out: NDArray) -> None:
    """Adds to out (k, d + 2) the unit vectors from each centre to its rows, then the sum of the
    inverse distances, then the number of rows that lie on the centre itself."""
    d = points.shape[1]
    for row in range(len(points)):
        c, square = labels[row], 0.0
        for j in range(d):
            square += (points[row, j] - centers[c, j]) ** 2
        weight = 1 / np.sqrt(square) if square > 0 else 0.0
        for j in range(d):
            out[c, j] += weight * (points[row, j] - centers[c, j])
        out[c, d] += weight
        out[c, d + 1] += square == 0
