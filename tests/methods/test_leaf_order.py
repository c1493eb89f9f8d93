"""The optimal leaf order turns branches, and changes nothing else."""

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from clusterstudio.methods.leaf_order import MOST_ROWS
from tests.methods.trees import TREES, unscaled, with_copies
from tests.support import blobs


def path_length(distances, order):
    return squareform(distances)[order[:-1], order[1:]].sum()


def every_order(tree, node):
    if node < tree.n_leaves:
        return [[node]]
    left, right = (every_order(tree, child) for child in tree.children[node - tree.n_leaves])
    return [order for a in left for b in right for order in (a + b, b + a)]


@pytest.mark.parametrize("n", range(2, 11))
@pytest.mark.parametrize("name", ["single", "centroid", "divisive"])
def test_no_turning_of_the_branches_is_shorter(name, n):
    rows = np.random.default_rng(n).random((n, 3))
    tree = unscaled(rows, k=1, leaf_order="optimal", **TREES[name]).tree
    best = min(path_length(pdist(rows), order) for order in every_order(tree, 2 * n - 2))
    assert path_length(pdist(rows), tree.order) == pytest.approx(best)


@pytest.mark.parametrize(("ours", "theirs"), [("euclidean",) * 2, ("manhattan", "cityblock")])
def test_the_order_is_no_longer_than_scipys_and_the_clusters_stay(ours, theirs):
    rows = with_copies(blobs(400, 4, 3)[0])
    plain, ordered = (
        unscaled(rows, k=5, distance=ours, leaf_order=order) for order in ("plain", "optimal")
    )
    np.testing.assert_array_equal(ordered.labels, plain.labels)
    np.testing.assert_array_equal(np.sort(ordered.tree.children), np.sort(plain.tree.children))
    distances = pdist(rows, theirs)
    scipys = hierarchy.optimal_leaf_ordering(plain.tree.linkage.copy(), distances)
    limit = path_length(distances, hierarchy.leaves_list(scipys))
    assert path_length(distances, ordered.tree.order) <= limit * (1 + 1e-12)


def test_a_table_past_the_limit_is_clustered_and_told_so():
    result = unscaled(blobs(MOST_ROWS + 1, 2, 3)[0], k=3, leaf_order="optimal")
    assert any("up to 5,000 rows" in note for note in result.notes)
