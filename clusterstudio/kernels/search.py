"""The choices behind one move in the search for a better partition."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel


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
