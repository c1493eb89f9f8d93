"""Distances from a tile of rows to a few other rows, and what silhouettes and neighbours keep.

A tile is (d, width + PADDING): its rows column by column, where the width is a multiple of WIDTH.
"""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel
from clusterstudio.kernels.integers import int64
from clusterstudio.kernels.metric import EUCLIDEAN, Metric, distances_to
from clusterstudio.kernels.wide_lanes import WIDTH, filled, if_above, load, sqrt, store

PADDING = 8  # columns a power of two apart in memory would push each other out of the cache
OWN_SUM, OTHER_MEAN, NEIGHBOUR, NEAREST_OTHER, FARTHEST_OWN = range(5)
_BATCH = 16  # other rows at a time, a multiple of 4


def tile_of(points: NDArray) -> NDArray:
    tile = np.zeros((points.shape[1], -(-len(points) // WIDTH) * WIDTH + PADDING))
    tile[:, : len(points)] = points.T
    tile.flags.writeable = False
    return tile


@kernel
def _measure(metric: Metric, tile: NDArray, count: int, others: NDArray, out: NDArray) -> None:
    """out[o, i] = the distance from others[o] to row i of the tile."""
    if metric.code != EUCLIDEAN or metric.formula:
        for other in range(len(others)):
            distances_to(metric, others[other], tile, int64(0), count, out[other])
        return
    last = len(others) - 1
    for at in range(0, count, WIDTH):
        for first in range(0, len(others), 4):
            o0, o1 = np.uint64(first), np.uint64(min(first + 1, last))
            o2, o3 = np.uint64(min(first + 2, last)), np.uint64(min(first + 3, last))
            s0 = s1 = s2 = s3 = filled(0.0)
            for j in range(len(tile)):
                column = load(tile, j, at)
                g0, g1 = column - others[o0, j], column - others[o1, j]
                g2, g3 = column - others[o2, j], column - others[o3, j]
                s0, s1, s2, s3 = s0 + g0 * g0, s1 + g1 * g1, s2 + g2 * g2, s3 + g3 * g3
            store(out, first, at, sqrt(s0))
            store(out, first + 1, at, sqrt(s1))
            store(out, first + 2, at, sqrt(s2))
            store(out, first + 3, at, sqrt(s3))


@kernel
def measure_clusters(
    metric: Metric,
    tile: NDArray,
    labels: NDArray,  # (count,) of the tile's rows
    members: NDArray,  # (n, d) cluster after cluster
    bounds: NDArray,  # (k + 1,) where each cluster begins among the members
    out: NDArray,  # (count, 5) with OTHER_MEAN and NEAREST_OTHER set to infinity
) -> None:
    count = len(labels)
    distances, tally = np.zeros((_BATCH, tile.shape[1])), np.zeros((3, tile.shape[1]))
    for cluster in range(len(bounds) - 1):
        size = bounds[cluster + 1] - bounds[cluster]
        for i in range(count):
            tally[0, i], tally[1, i], tally[2, i] = 0.0, np.inf, 0.0
        for first in range(bounds[cluster], bounds[cluster + 1], _BATCH):
            batch = members[first : min(first + _BATCH, bounds[cluster + 1])]
            _measure(metric, tile, count, batch, distances)
            for at in range(0, count, WIDTH):
                sums, least, most = load(tally, 0, at), load(tally, 1, at), load(tally, 2, at)
                for other in range(len(batch)):
                    found = load(distances, other, at)
                    sums += found
                    least = if_above(least, found, found, least)
                    most = if_above(found, most, found, most)
                store(tally, 0, at, sums)
                store(tally, 1, at, least)
                store(tally, 2, at, most)
        for i in range(count if size else 0):
            if labels[i] == cluster:
                out[i, OWN_SUM], out[i, FARTHEST_OWN] = tally[0, i], tally[2, i]
                continue
            if tally[1, i] < out[i, NEAREST_OTHER]:
                out[i, NEAREST_OTHER] = tally[1, i]
            if tally[0, i] / size < out[i, OTHER_MEAN]:
                out[i, OTHER_MEAN], out[i, NEIGHBOUR] = tally[0, i] / size, cluster


@kernel
def keep_closest(
    metric: Metric,
    tile: NDArray,
    names: NDArray,  # (count,) the tile's rows; none is a neighbour of itself
    others: NDArray,  # (n, d)
    other_names: NDArray,  # (n,)
    best: NDArray,  # (count, wanted) infinite; out: distances, rising
    found: NDArray,  # (count, wanted) out: names
) -> None:
    count, last = len(names), best.shape[1] - 1
    distances, nearest = np.zeros((_BATCH, tile.shape[1])), np.zeros((1, tile.shape[1]))
    for first in range(0, len(others), _BATCH):
        batch = others[first : first + _BATCH]
        _measure(metric, tile, count, batch, distances)
        for at in range(0, count, WIDTH):
            least = filled(np.inf)
            for other in range(len(batch)):
                lanes = load(distances, other, at)
                least = if_above(least, lanes, lanes, least)
            store(nearest, 0, at, least)
        for i in range(count):
            for other in range(len(batch) if nearest[0, i] < best[i, last] else 0):
                distance, at = distances[other, i], last
                if distance < best[i, last] and other_names[first + other] != names[i]:
                    while at and best[i, at - 1] > distance:
                        best[i, at], found[i, at] = best[i, at - 1], found[i, at - 1]
                        at -= 1
                    best[i, at], found[i, at] = distance, other_names[first + other]
