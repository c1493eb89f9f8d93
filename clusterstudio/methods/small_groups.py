"""A large table reduced to small groups of near rows."""

from dataclasses import replace

import numpy as np

from clusterstudio.core.arrays import Ints
from clusterstudio.core.steps import Work, quietly
from clusterstudio.distances.space import Space
from clusterstudio.kernels.moments import moments
from clusterstudio.methods.joins import runs_of_copies
from clusterstudio.methods.method import Groups
from clusterstudio.methods.nearest import rank_centers
from clusterstudio.methods.partition_starts import draw

STAGE = "Forming small groups"
_SHARES = (0.6, 0.3, 0.1)  # of the seeds, drawn in each round


def small_groups(space: Space, most: int, rng: np.random.Generator) -> Work[tuple[Groups, Ints]]:
    """Each row joins the nearest of some seed rows, which are returned too.

    Later seeds are drawn by their squared distance from the earlier ones, so that rare groups and
    outliers get their own. A group stands at its mean where means apply, and else at its seed.
    """
    n = len(space)
    seeds, of_row, costs = np.empty(0, np.int64), np.zeros(n, np.int32), np.full(n, np.inf)
    for done, share in enumerate(_SHARES):
        number = max(1, int(share * most))
        if not costs.any():
            break
        drawn = np.unique(draw(costs, number, rng) if done else rng.integers(n, size=number))
        rows, starts = runs_of_copies(space.points[drawn])
        drawn = drawn[rows[starts]]
        work = rank_centers(space, space.points[drawn], 2, STAGE)
        labels, near, _ = yield from quietly(work, STAGE, sum(_SHARES[:done]))
        np.copyto(of_row, labels + len(seeds), where=near < costs)
        np.minimum(costs, near, out=costs)
        seeds = np.append(seeds, drawn)
    # Without the triangle inequality, a seed may be as near to another seed as to itself.
    is_used = np.bincount(of_row, minlength=len(seeds)) > 0
    if not is_used.all():
        seeds, of_row = seeds[is_used], (np.cumsum(is_used, dtype=np.int32) - 1)[of_row]
    if not space.is_euclidean:
        return Groups(of_row, space.take(seeds)), seeds
    means = moments(space.points, of_row, len(seeds)).means
    return Groups(of_row, replace(space, points=means)), seeds
