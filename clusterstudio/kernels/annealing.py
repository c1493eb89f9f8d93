"""Sharing whole pieces of a table among clusters, by Hartigan's rule with some leeway."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel


@kernel
def anneal(
    pieces: NDArray,
    weights: NDArray,
    leeway: NDArray,
    labels: NDArray,
    centers: NDArray,
    sizes: NDArray,
) -> None:
    """Sweep over the pieces' means, and move each to its best other cluster if that adds less than
    leeway[sweep, piece] to the sum of squares. Labels begin as -1, centres and sizes as 0."""
    k, d = centers.shape
    for sweep in range(len(leeway)):
        for piece in range(len(pieces)):
            old, weight = labels[piece], weights[piece]
            if old >= 0 and sizes[old] == weight:
                continue
            new, rise, fall = old, np.inf, np.inf
            for c in range(k):
                cost = 0.0
                for j in range(d):
                    cost += (pieces[piece, j] - centers[c, j]) ** 2
                cost *= weight * sizes[c] / (sizes[c] + (-weight if c == old else weight))
                if c == old:
                    fall = cost
                elif cost < rise:
                    new, rise = c, cost
            if rise - fall < leeway[sweep, piece]:
                labels[piece] = new
                for c, change in ((old, -weight), (new, weight)):
                    if c >= 0:
                        sizes[c] += change
                        for j in range(d):
                            centers[c, j] += (pieces[piece, j] - centers[c, j]) * change / sizes[c]
