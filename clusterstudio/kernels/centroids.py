"""Centroid and median linkage, which must join the closest pair of all at every step.

Clusters stand in order of age, and a pair is watched by its younger member. A new cluster
therefore searches once, and the others only when their partner is gone and their turn has come.
"""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel
from clusterstudio.kernels.joining import join, smallest
from clusterstudio.kernels.metric import squares_to

_BLOCK = 512


@kernel
def join_closest(
    columns: NDArray,  # (e, slots) centres; infinite once a cluster is gone
    sizes: NDArray,
    nodes: NDArray,  # -1 once gone
    partners: NDArray,  # the slot of the nearest older cluster, or -1 if unknown
    bounds: NDArray,  # the squared distance to it, or less
    end: int,
    is_median: bool,
    rows: NDArray,
    made: NDArray,
    steps: int,
) -> int:
    """Take some steps, or fewer if the slots run out. Returns the first unused slot."""
    point, squares = np.empty(len(columns)), np.empty(_BLOCK)
    for _ in range(steps):
        if made[0] == len(rows) or end == len(nodes):
            break
        slot = smallest(bounds, end)
        partner = partners[slot]
        if partner >= 0 and nodes[partner] >= 0:
            sizes[end] = sizes[slot] + sizes[partner]
            share = 0.5 if is_median else sizes[partner] / sizes[end]
            for j in range(len(columns)):
                columns[j, end] = columns[j, slot] + share * (
                    columns[j, partner] - columns[j, slot]
                )
            height = np.sqrt(bounds[slot])
            nodes[end] = join(rows, made, nodes[slot], nodes[partner], height, False)
            for gone in (slot, partner):
                columns[0, gone], bounds[gone], nodes[gone] = np.inf, np.inf, -1
            slot = end
            end += 1
        for j in range(len(columns)):
            point[j] = columns[j, slot]
        bounds[slot], partners[slot] = np.inf, -1
        for start in range(0, slot, _BLOCK):
            stop = start + _BLOCK if start + _BLOCK < slot else slot
            squares_to(point, columns, start, stop, squares)
            below, bound = 0, bounds[slot]
            for i in range(stop - start):
                below += squares[i] < bound
            if below:
                at = smallest(squares, stop - start)
                bounds[slot], partners[slot] = squares[at], start + at
    return end
