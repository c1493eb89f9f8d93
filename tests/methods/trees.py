"""What the tests of the tree methods share."""

import numpy as np
from scipy.cluster import hierarchy

import clusterstudio
from clusterstudio.core.steps import finish
from clusterstudio.distances.space import Space
from clusterstudio.kernels.metric import EUCLIDEAN, metric
from clusterstudio.methods.neighbours import INDEX_FROM

MANY = INDEX_FROM + 300  # enough distinct rows for the k-d tree
LINKAGES = (
    "ward",
    "ward-d",
    "single",
    "complete",
    "average",
    "weighted",
    "centroid",
    "median",
    "genie",
)
TREES = {linkage: {"linkage": linkage} for linkage in LINKAGES} | {
    "divisive": {"method": "divisive"}
}


def unscaled(data, **options):
    rows = np.asarray(data, float)
    return clusterstudio.cluster(rows.reshape(len(rows), -1), scale="none", **options)


def linkage_of(data, **options):
    return unscaled(data, k=1, **options).tree.linkage


def plain_space(points):
    return Space(np.ascontiguousarray(points, float), metric(EUCLIDEAN), lambda values: values)


def steps_and_value(work):
    steps = []

    def watched():
        while True:
            try:
                steps.append(next(work))
            except StopIteration as end:
                return end.value
            yield

    return steps, finish(watched())


def assert_same_tree(ours, theirs, rtol=1e-9):
    """Every pair of rows is joined at the same height, whatever the order of equal joins."""
    assert hierarchy.is_valid_linkage(ours.copy())
    np.testing.assert_allclose(ours[:, 2], theirs[:, 2], rtol=rtol)
    np.testing.assert_allclose(hierarchy.cophenet(ours.copy()), hierarchy.cophenet(theirs), rtol)


def with_copies(points, seed=0):
    rng = np.random.default_rng(seed)
    extra = rng.integers(len(points) // 10, size=len(points) // 3)
    return rng.permutation(np.vstack([points, points[extra]]))
