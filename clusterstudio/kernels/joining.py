"""Small steps that the loops of all trees share."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import exact_kernel


@exact_kernel
def join(rows: NDArray, made: NDArray, first: int, second: int, height: float, rises: bool) -> int:
    """Append a row to a linkage matrix that has made[0] so far, and return the new node.

    Where the linkage only `rises`, rounding must not put a node below its children.
    """
    n, at = len(rows) + 1, made[0]
    size = 0.0
    for node in (first, second):
        size += 1.0 if node < n else rows[node - n, 3]
        if rises and node >= n and rows[node - n, 2] > height:
            height = rows[node - n, 2]
    rows[at, 0], rows[at, 1], rows[at, 2], rows[at, 3] = first, second, height, size
    made[0] += 1
    return n + at


@exact_kernel
def smallest(values: NDArray, count: int) -> int:
    """Where the first minimum of values[:count] is. Counting vectorises; a minimum does not."""
    best, where = np.inf, 0
    for start in range(0, count, 128):
        block = values[start : start + 128 if start + 128 < count else count]
        below = 0
        for i in range(len(block)):
            below += block[i] < best
        if below:
            for i in range(len(block)):
                if block[i] < best:
                    best, where = block[i], start + i
    return where


@exact_kernel
def root_of(parents: NDArray, item: int) -> int:
    """The representative of an item's set, halving the path on the way."""
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item
