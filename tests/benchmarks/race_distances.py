"""The distances of all pairs, beside SciPy's."""

from functools import partial

import numpy as np
from scipy.spatial.distance import pdist

import clusterstudio
from tests.benchmarks.harness import Race
from tests.benchmarks.workloads import described, groups

IN_BOTH = ("euclidean", "chebyshev", "canberra", "cosine", "correlation", "mahalanobis")


def pairs(name, distance, metric, n=5_000, d=10, **power):
    return Race(
        f"pairs-{name}",
        described(f"All {distance} distances", groups, n, d),
        "scipy",
        partial(groups, n, d, 5),
        partial(clusterstudio.distance_matrix, distance=distance, scale="none", **power),
        partial(pdist, metric=metric, **power),
        lambda ours, theirs: np.allclose(ours, theirs, rtol=1e-9, atol=1e-12),
        2,
    )


RACES = [
    *(pairs(name, name, name) for name in IN_BOTH),
    pairs("manhattan", "manhattan", "cityblock"),
    pairs("minkowski", "minkowski", "minkowski", n=2_000, p=2.5),
]
