"""How far a tile of rows is from each cluster: on average, at the least and at the most."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import inline_kernel, kernel
from clusterstudio.kernels.metric import EUCLIDEAN, Metric, distances_to
from clusterstudio.kernels.wide_lanes import WIDTH, filled, if_above, load, sqrt, store

STRIDE = 2 * WIDTH  # under the Euclidean distance, a tile's width is a multiple of this
OWN_SUM, OTHER_MEAN, NEIGHBOUR, NEAREST_OTHER, FARTHEST_OWN = range(5)


@inline_kernel
def _straight(tile: NDArray, members: NDArray, tally: NDArray) -> None:
    for at in range(0, tile.shape[1], STRIDE):
        sum_a = sum_b = most_a = most_b = filled(0.0)
        least_a = least_b = filled(np.inf)
        for member in range(len(members)):
            a = b = filled(0.0)
            for j in range(len(tile)):
                gap_a = load(tile, j, at) - members[member, j]
                gap_b = load(tile, j, at + WIDTH) - members[member, j]
                a, b = a + gap_a * gap_a, b + gap_b * gap_b
            a, b = sqrt(a), sqrt(b)
            sum_a, sum_b = sum_a + a, sum_b + b
            least_a, least_b = if_above(least_a, a, a, least_a), if_above(least_b, b, b, least_b)
            most_a, most_b = if_above(a, most_a, a, most_a), if_above(b, most_b, b, most_b)
        store(tally, 0, at, sum_a)
        store(tally, 0, at + WIDTH, sum_b)
        store(tally, 1, at, least_a)
        store(tally, 1, at + WIDTH, least_b)
        store(tally, 2, at, most_a)
        store(tally, 2, at + WIDTH, most_b)


@inline_kernel
def _any_distance(metric: Metric, tile: NDArray, members: NDArray, tally: NDArray) -> None:
    width = tile.shape[1]
    sums, least, most, found = tally[0], tally[1], tally[2], tally[3]
    for i in range(width):
        sums[i], least[i], most[i] = 0.0, np.inf, 0.0
    for member in range(len(members)):
        distances_to(metric, members[member], tile, 0, width, found)
        for i in range(width):
            sums[i] += found[i]
            least[i] = found[i] if found[i] < least[i] else least[i]
            most[i] = found[i] if found[i] > most[i] else most[i]


@kernel
def measure_clusters(
    metric: Metric,
    tile: NDArray,  # (d, width) the rows, column by column
    labels: NDArray,  # (count,) of the tile's rows; the rest of its width is padding
    members: NDArray,  # (n, d) cluster after cluster
    bounds: NDArray,  # (k + 1,) where each cluster begins among the members
    out: NDArray,  # (count, 5) with OTHER_MEAN and NEAREST_OTHER set to infinity
) -> None:
    tally = np.empty((4, tile.shape[1]))
    for cluster in range(len(bounds) - 1):
        these = members[bounds[cluster] : bounds[cluster + 1]]
        if not len(these):
            continue
        if metric.code == EUCLIDEAN and not metric.formula:
            _straight(tile, these, tally)
        else:
            _any_distance(metric, tile, these, tally)
        for i in range(len(labels)):
            if labels[i] == cluster:
                out[i, OWN_SUM], out[i, FARTHEST_OWN] = tally[0, i], tally[2, i]
                continue
            if tally[1, i] < out[i, NEAREST_OTHER]:
                out[i, NEAREST_OTHER] = tally[1, i]
            if tally[0, i] / len(these) < out[i, OTHER_MEAN]:
                out[i, OTHER_MEAN], out[i, NEIGHBOUR] = tally[0, i] / len(these), cluster
