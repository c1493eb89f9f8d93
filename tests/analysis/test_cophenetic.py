import math

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

from clusterstudio.analysis import cophenetic
from clusterstudio.core.steps import finish
from clusterstudio.core.tree import Tree
from tests.methods.trees import plain_space
from tests.support import blobs


def correlation(rows, linkage, seed=0):
    return finish(cophenetic.cophenetic_correlation(plain_space(rows), Tree(linkage), seed))


@pytest.mark.parametrize("method", ["single", "ward", "centroid"])
@pytest.mark.parametrize("n", [3, 900])
def test_the_correlation_is_scipys(method, n):
    rows = blobs(n, 4, 3)[0]
    linkage = hierarchy.linkage(rows, method)
    expected = hierarchy.cophenet(linkage, pdist(rows))[0]
    assert correlation(rows, linkage) == (pytest.approx(expected, rel=1e-10), False)


def test_a_large_table_gives_a_repeatable_estimate_and_says_so(monkeypatch):
    monkeypatch.setattr(cophenetic, "EXACT_UP_TO", 600)
    rows = blobs(1_500, 4, 5)[0]
    linkage = hierarchy.linkage(rows, "average")
    expected = hierarchy.cophenet(linkage, pdist(rows))[0]
    assert correlation(rows, linkage) == (pytest.approx(expected, abs=0.02), True)
    assert correlation(rows, linkage) == correlation(rows, linkage) != correlation(rows, linkage, 1)


@pytest.mark.parametrize("rows", [np.eye(2), np.eye(7), np.ones((5, 2)), np.arange(9.0)[:, None]])
def test_equal_distances_or_heights_have_no_correlation(rows):
    assert math.isnan(correlation(rows, hierarchy.linkage(pdist(rows), "single"))[0])
