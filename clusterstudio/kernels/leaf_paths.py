"""The optimal leaf order of Bar-Joseph, Gifford and Jaakkola (2001).

Leaves are numbered by their present position. paths[u, w] is the shortest way through all the
leaves of the lowest node above both, from u to w. A row of `spans` describes a node: its start,
the split of its left child, its own split, the split of its right child, and its stop. A child
that is a leaf has its split at its stop.
"""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import exact_kernel


@exact_kernel
def _far_ends(leaf: int, start: int, split: int, stop: int) -> tuple[int, int]:
    """Where a path through a node can end, if it begins at this leaf."""
    return (split, stop) if leaf < split < stop else (start, split)


@exact_kernel
def _relax(best: NDArray, before: float, steps: NDArray) -> None:
    for i in range(len(best)):
        way = before + steps[i]
        best[i] = way if way < best[i] else best[i]


@exact_kernel
def extend_paths(distances: NDArray, paths: NDArray, span: NDArray, first: int, last: int) -> None:
    """Fill in the paths across one node that begin at these leaves of its left child."""
    start, left, middle, right, stop = span[0], span[1], span[2], span[3], span[4]
    entries = np.empty((last - first, stop - middle))  # the best way to each leaf on the right
    for u in range(first, last):
        for w in range(middle, stop):
            entries[u - first, w - middle], paths[u, w] = np.inf, np.inf
    for end in range(start, middle):  # outermost, so that a row is fetched once for all u
        for u in range(first, last):
            low, high = _far_ends(u, start, left, middle)
            if low <= end < high:
                _relax(entries[u - first], paths[u, end], distances[end, middle:stop])
    for entry in range(middle, stop):
        low, high = _far_ends(entry, middle, right, stop)
        for u in range(first, last):
            _relax(paths[u, low:high], entries[u - first, entry - middle], paths[entry, low:high])
    for w in range(middle, stop):
        for u in range(first, last):
            paths[w, u] = paths[u, w]


@exact_kernel
def best_crossing(
    distances: NDArray, paths: NDArray, span: NDArray, u: int, w: int
) -> tuple[int, int]:
    """The leaves between which the best path from u, on the left, crosses over towards w."""
    ends = _far_ends(u, span[0], span[1], span[2])
    entries = _far_ends(w, span[2], span[3], span[4])
    best, crossing = np.inf, (ends[0], entries[0])
    for end in range(ends[0], ends[1]):
        for entry in range(entries[0], entries[1]):
            way = paths[u, end] + distances[end, entry] + paths[w, entry]
            if way < best:
                best, crossing = way, (end, entry)
    return crossing
