"""DIANA against a plain reading of its definition."""

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from tests.methods.trees import linkage_of, unscaled
from tests.support import blobs


def naive_heights(distances):
    """The diameter of the cluster whose split parts each pair."""
    parted, waiting = np.zeros_like(distances), [list(range(len(distances)))]
    while waiting:
        old = waiting.pop()
        if len(old) == 1:
            continue
        within = distances[np.ix_(old, old)]
        new = [old.pop(within.sum(axis=1).argmax())]
        while len(old) > 1:
            to_old = distances[np.ix_(old, old)].sum(axis=1) / (len(old) - 1)
            excess = to_old - distances[np.ix_(old, new)].mean(axis=1)
            if excess.max() <= 0:
                break
            new.append(old.pop(excess.argmax()))
        parted[np.ix_(old, new)] = parted[np.ix_(new, old)] = within.max()
        waiting += [old, new]
    return squareform(parted)


RNG = np.random.default_rng(0)
TABLES = {
    "blobs": blobs(400, 5, 4)[0],
    "noise": RNG.random((300, 20)),
    "heavy tails": RNG.standard_cauchy((300, 3)),
    "a wild value": np.vstack([RNG.normal(size=(200, 3)), [1e15, 0, 0]]),
}


@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
@pytest.mark.parametrize("table", TABLES)
def test_every_pair_is_parted_where_the_definition_says(table, distance):
    rows = TABLES[table]
    linkage = linkage_of(rows, method="divisive", distance=distance)
    expected = naive_heights(squareform(pdist(rows, distance)))
    np.testing.assert_allclose(hierarchy.cophenet(linkage.copy()), expected, 1e-9, 1e-14)


def test_copies_weigh_as_many_rows():
    rows = np.array([0, 0, 0, 0, 0, 4, 7, 9.5])[:, None]
    linkage = linkage_of(rows, method="divisive")
    expected = naive_heights(squareform(pdist(rows)))
    np.testing.assert_allclose(hierarchy.cophenet(linkage.copy()), expected)


def test_the_coefficient_of_three_points():
    result = unscaled([0, 1, 4], method="divisive", k=2)
    assert result.summary()["divisive_coefficient"] == pytest.approx((0.75 + 0.75 + 0) / 3)
