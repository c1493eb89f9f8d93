"""HDBSCAN's reading of a single-linkage tree (Campello, Moulavi and Sander, 2013)."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import exact_kernel


@exact_kernel
def _is_cluster(size: int, height: float, min_size: int, min_samples: int) -> bool:
    """Identical rows are joined at 0, but fewer than `min_samples` of them are not dense."""
    return size >= min_size and (height > 0 or size >= min_samples)


@exact_kernel
def condense(
    children: NDArray,
    sizes: NDArray,
    heights: NDArray,
    min_size: int,
    min_samples: int,
    owners: NDArray,  # (2n - 1,) out: the last cluster that each node belongs to; the root's is 0
    exits: NDArray,  # (2n - 1,) zeros; out: the density at which it drops out of that cluster
    parents: NDArray,  # (clusters,) out
    stabilities: NDArray,  # (clusters,) zeros; out
) -> int:
    """Go down the tree as density, 1 / height, rises. Returns the number of clusters met."""
    n, count = len(children) + 1, 1
    births = np.empty(len(parents))
    owners[2 * n - 2], births[0] = 0, 0.0
    for node in range(2 * n - 2, n - 1, -1):
        owner, pair = owners[node], children[node - n]
        density = 1 / heights[node]  # infinite among identical rows, which thus leave together
        splits = density < np.inf
        for child in pair:
            splits &= _is_cluster(sizes[child], heights[child], min_size, min_samples)
        for child in pair:
            owners[child], exits[child] = owner, exits[node]
            if exits[node] > 0:
                continue
            if splits:
                owners[child], parents[count], births[count] = count, owner, density
                count += 1
            elif density == np.inf or not _is_cluster(
                sizes[child], heights[child], min_size, min_samples
            ):
                exits[child] = density
            else:
                continue
            stabilities[owner] += sizes[child] * (density - births[owner])
    return count


@exact_kernel
def choose_clusters(parents: NDArray, stabilities: NDArray, chosen: NDArray) -> None:
    """chosen[c] = the most stable cluster that holds c, or -1. All rows together are none."""
    below = np.zeros(len(parents))
    for cluster in range(len(parents) - 1, 0, -1):
        wins = stabilities[cluster] >= below[cluster]
        chosen[cluster] = cluster if wins else -1
        below[parents[cluster]] += stabilities[cluster] if wins else below[cluster]
    chosen[0] = -1
    for cluster in range(1, len(parents)):
        if chosen[parents[cluster]] >= 0:
            chosen[cluster] = chosen[parents[cluster]]
