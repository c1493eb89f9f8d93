"""Minimum spanning trees, and the hierarchies that are read from their edges."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import exact_kernel, kernel
from clusterstudio.kernels.joining import join, root_of, smallest
from clusterstudio.kernels.metric import Metric, distances_to

_BLOCK = 512


@kernel
def grow_prim(
    metric: Metric,
    columns: NDArray,
    cores: NDArray,
    ends: NDArray,
    lengths: NDArray,
    outside: int,
    steps: int,
) -> int:
    """Prim's algorithm. Returns how many points are still outside the tree.

    They fill the first slots. ends[slot] is its point and the nearest point in the tree, and
    lengths[slot] their distance, so the slots behind them are the tree's edges, latest first.
    """
    point, out = np.empty(len(columns)), np.empty(_BLOCK)
    for _ in range(steps):
        if outside == 0:
            break
        for j in range(len(columns)):
            point[j] = columns[j, outside]
        newest, core = ends[outside, 0], cores[outside]
        for start in range(0, outside, _BLOCK):
            stop = start + _BLOCK if start + _BLOCK < outside else outside
            distances_to(metric, point, columns, start, stop, out)
            known, closer = lengths[start:stop], 0
            for i in range(stop - start):
                closer += out[i] < known[i]
            for i in range(stop - start if closer else 0):
                if out[i] < known[i]:
                    length = max(out[i], core, cores[start + i])
                    if length < known[i]:
                        known[i], ends[start + i, 1] = length, newest
        a, b = smallest(lengths, outside), outside - 1
        for j in range(len(columns)):
            columns[j, a], columns[j, b] = columns[j, b], columns[j, a]
        for side in range(2):
            ends[a, side], ends[b, side] = ends[b, side], ends[a, side]
        lengths[a], lengths[b] = lengths[b], lengths[a]
        cores[a], cores[b] = cores[b], cores[a]
        outside -= 1
    return outside


@exact_kernel
def join_along(
    ends: NDArray, heights: NDArray, parents: NDArray, nodes: NDArray, rows: NDArray, made: NDArray
) -> None:
    """Join the clusters at the two ends of each edge in turn."""
    for edge in range(len(ends)):
        a, b = root_of(parents, ends[edge, 0]), root_of(parents, ends[edge, 1])
        if nodes[a] < nodes[b]:
            a, b = b, a
        nodes[a] = join(rows, made, nodes[a], nodes[b], heights[edge], False)
        parents[b] = a


@exact_kernel
def offer_edges(
    points: NDArray, lists: NDArray, costs: NDArray, groups: NDArray, best: NDArray, ends: NDArray
) -> None:
    """Keep for each group the cheapest listed edge that leaves it."""
    for point in points:
        for at in range(lists.shape[1]):
            other, cost = lists[point, at], costs[point, at]
            if other >= 0 and groups[other] != groups[point]:
                for group in (groups[point], groups[other]):
                    if cost < best[group]:
                        best[group], ends[group, 0], ends[group, 1] = cost, point, other


@exact_kernel
def link_groups(pairs: NDArray, parents: NDArray, is_new: NDArray) -> None:
    """Unite each pair unless that closes a cycle, and point every group at its representative."""
    for pair in range(len(pairs)):
        a, b = root_of(parents, pairs[pair, 0]), root_of(parents, pairs[pair, 1])
        parents[a], is_new[pair] = b, a != b
    for group in range(len(parents)):
        parents[group] = root_of(parents, group)
