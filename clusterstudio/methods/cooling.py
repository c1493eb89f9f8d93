"""Starts for Euclidean k-means on a large table without clear groups.

There a sample's best partition is best only by chance, and Lloyd's iterations stall in the first
shallow dip. Taking each iteration on a fresh sample shakes the centres out of such dips, less and
less as the samples grow.
"""

import numpy as np

from clusterstudio.core.arrays import Floats, read_only
from clusterstudio.core.steps import Step, Work
from clusterstudio.kernels.lloyd import descend
from clusterstudio.methods.descent import SEARCHING, Descent
from clusterstudio.methods.nearest import pair_work
from clusterstudio.methods.partition_starts import starting_centers

ROWS_A_CLUSTER = np.geomspace(100, 400, 300).astype(int)  # in the sample of each iteration


def cooling_work(descent: Descent) -> int:
    return int(ROWS_A_CLUSTER.sum()) * descent.k**2 * pair_work(descent.space)


def cooled(descent: Descent, rng: np.random.Generator) -> Work[Floats]:
    points, centers = descent.space.points, (yield from starting_centers(descent, "random", rng))
    for size in ROWS_A_CLUSTER * descent.k:
        sample = read_only(points.take(rng.integers(len(points), size=size), axis=0))
        moved = centers.copy()
        if descend(sample, moved, np.empty(size, np.int32), 1, np.inf)[0] < np.inf:
            centers = moved
        yield Step(SEARCHING)
    return centers
