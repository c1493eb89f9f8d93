"""Sums of squared distances within groups and across the merges of a tree."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel
from clusterstudio.kernels.metric import Metric, distances_to

_BLOCK = 256


@kernel
def ward_costs(
    centers: NDArray, slots: NDArray, children: NDArray, sizes: NDArray, costs: NDArray, first: int
) -> None:
    """The rise in the sum of squares at the merges from `first` on, as many as `costs` holds.

    Uses up `centers`, at first the leaves'; `slots` says which of them is each node's.
    """
    n = len(centers)
    for merge in range(first, first + len(costs)):
        left, right = children[merge, 0], children[merge, 1]
        share = sizes[right] / sizes[n + merge]
        squared = 0.0
        for j in range(centers.shape[1]):
            gap = centers[slots[right], j] - centers[slots[left], j]
            centers[slots[left], j] += share * gap
            squared += gap * gap
        slots[n + merge] = slots[left]
        costs[merge - first] = squared * sizes[left] * share


@kernel
def add_upwards(children: NDArray, totals: NDArray) -> None:
    """Adds to each node's value those of all the nodes under it."""
    n = len(children) + 1
    for merge in range(n - 1):
        totals[n + merge] += totals[children[merge, 0]] + totals[children[merge, 1]]


@kernel
def add_pair_squares(
    metric: Metric,
    points: NDArray,
    columns: NDArray,
    start: int,
    stop: int,
    parents: NDArray,
    ends: NDArray,
    sums: NDArray,
) -> None:
    """Adds each squared distance from a row of start..stop to a later row to the node that
    first holds both. Node i < n is row i; a node holds the rows up to its end."""
    n = len(points)
    found = np.empty(n)
    for row in range(start, stop):
        for at in range(row + 1, n, _BLOCK):
            distances_to(metric, points[row], columns, at, min(at + _BLOCK, n), found[at:])
        node, at = row, row + 1
        while at < n:
            node = parents[node]
            part, total = found[at : ends[node]], 0.0
            for i in range(len(part)):
                total += part[i] * part[i]
            sums[node] += total
            at = ends[node]
