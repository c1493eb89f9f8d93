"""Distances between all pairs of rows."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel
from clusterstudio.kernels.metric import Metric, distances_to

_BLOCK = 512


@kernel
def fill_pairs(
    metric: Metric, points: NDArray, columns: NDArray, first: int, last: int, out: NDArray
) -> None:
    """The distances from each of the rows first to last - 1 to all later rows, in pdist order."""
    n = len(points)
    for block in range(first + 1, n, _BLOCK):
        stop = min(block + _BLOCK, n)
        for row in range(first, min(last, stop - 1)):
            start = max(block, row + 1)
            at = (row - first) * (2 * n - row - first - 1) // 2 + start - row - 1
            distances_to(metric, points[row], columns, start, stop, out[at:])


@kernel
def first_disjoint(patterns: NDArray, first: int, last: int) -> tuple[int, int]:
    """Two rows of bits, one of them in the range, with no bit in common; else (-1, -1)."""
    for one in range(first, last):
        for other in range(one, len(patterns)):
            common = np.uint64(0)
            for word in range(patterns.shape[1]):
                common |= patterns[one, word] & patterns[other, word]
            if not common:
                return one, other
    return -1, -1
