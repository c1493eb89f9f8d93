"""Starts for Euclidean k-means on a table that has more natural groups than clusters.

Moving single rows never takes a whole group from one cluster to another, since the group holds
its own centre near. So the table is cut into small pieces, and those are moved as wholes.
"""

from dataclasses import replace

import numpy as np

from clusterstudio.core.arrays import Floats
from clusterstudio.core.steps import Step, Work
from clusterstudio.kernels.annealing import anneal
from clusterstudio.kernels.lloyd import descend
from clusterstudio.methods.descent import SEARCHING
from clusterstudio.methods.lloyd import Lloyd
from clusterstudio.methods.nearest import pair_work
from clusterstudio.methods.partition_starts import starting_centers

PIECES_A_CLUSTER = (2, 3, 4, 6)
PIECE_ITERATIONS = 3
# The mean leeway of each sweep, as a share of what one piece adds to the sum of squares.
COOLING = np.geomspace(0.4, 0.02, 120)[:, None]


def _tries(k: int) -> int:
    """More where there are more ways to go wrong, until they cost too much."""
    return min(k // 2, 5) if k <= 25 else 2


def regrouping_work(descent: Lloyd) -> int:
    """Cutting the pieces, and then annealing."""
    pieces = sum(PIECES_A_CLUSTER) * descent.k
    partners = (
        2 * PIECE_ITERATIONS * len(descent.space) + 3 * _tries(descent.k) * len(COOLING) * descent.k
    )
    return pieces * partners * pair_work(descent.space)


def regrouped_starts(descent: Lloyd, known: float, rng: np.random.Generator) -> Work[list[Floats]]:
    """`known` is the sum of squares of any fair partition, which sets the scale of the leeway."""
    k, points = descent.k, descent.space.points
    finest = Lloyd(replace(descent.problem, k=min(PIECES_A_CLUSTER[-1] * k, len(points))))
    seeds = yield from starting_centers(finest, "k-means++", rng)
    starts, labels = [], np.empty(len(points), np.int32)
    for many in PIECES_A_CLUSTER:
        pieces = seeds[: many * k].copy()
        within, _ = descend(points, pieces, labels, PIECE_ITERATIONS, np.inf)
        if not within < known:  # a piece is empty
            continue
        weights, m = np.bincount(labels).astype(float), len(pieces)
        for _ in range(_tries(k)):
            leeway = rng.standard_exponential((len(COOLING), m))
            leeway *= COOLING * ((known - within) / m)
            starts.append(np.zeros((k, points.shape[1])))
            anneal(pieces, weights, leeway, np.full(m, -1), starts[-1], np.zeros(k))
            yield Step(SEARCHING)
    return starts
