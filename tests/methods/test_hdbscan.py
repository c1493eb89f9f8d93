"""HDBSCAN against scikit-learn."""

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import HDBSCAN
from sklearn.cluster._hdbscan._tree import HIERARCHY_dtype, tree_to_labels
from sklearn.metrics import adjusted_rand_score

from tests.methods.trees import MANY, assert_same_tree, unscaled, with_copies
from tests.support import blobs, same_partition

SPACES = [(300, "euclidean"), (MANY, "euclidean"), (600, "manhattan")]


def hdbscan(rows, **options):
    return unscaled(rows, method="hdbscan", **options)


def assert_same_clusters(result, labels, strengths):
    assert same_partition(result.labels, labels)
    np.testing.assert_array_equal(result.labels == 0, labels == -1)
    np.testing.assert_allclose(result.per_row["strength"], strengths, rtol=1e-9)


@pytest.mark.parametrize(("n", "distance"), SPACES)
@pytest.mark.parametrize("min_samples", [1, 2, 5, 40])
def test_the_tree_is_single_linkage_on_mutual_reachability(n, distance, min_samples):
    rows = with_copies(blobs(n, 3, 4)[0])
    plain = squareform(pdist(rows, distance.replace("manhattan", "cityblock")))
    cores = np.partition(plain, min_samples - 1)[:, min_samples - 1]
    reach = np.maximum(plain, np.maximum.outer(cores, cores)) * (plain > 0)
    tree = hdbscan(rows, distance=distance, min_samples=min_samples).tree
    assert_same_tree(tree.linkage, hierarchy.linkage(squareform(reach), "single"))


@pytest.mark.parametrize(("n", "distance"), SPACES)
@pytest.mark.parametrize("min_size", [2, 5, 30])
def test_with_no_ties_the_clusters_and_strengths_are_scikit_learns(n, distance, min_size):
    rows = blobs(n, 3, 6)[0]
    peer = HDBSCAN(min_size, min_samples=1, metric=distance, copy=True).fit(rows)
    result = hdbscan(rows, distance=distance, min_size=min_size, min_samples=1)
    assert_same_clusters(result, peer.labels_, peer.probabilities_)


@pytest.mark.parametrize(("n", "distance"), SPACES)
@pytest.mark.parametrize("min_size", [5, 20])
def test_only_the_order_of_tied_links_differs_from_scikit_learn(n, distance, min_size):
    rows = blobs(n, 3, 5, spread=12)[0]
    result = hdbscan(rows, distance=distance, min_size=min_size)
    our_tree = np.array([tuple(row) for row in result.tree.linkage], HIERARCHY_dtype)
    assert_same_clusters(result, *tree_to_labels(our_tree, min_size))
    peer = HDBSCAN(min_size, metric=distance, copy=True).fit(rows)
    assert adjusted_rand_score(result.labels, peer.labels_) > 0.97


@pytest.mark.parametrize("min_size", [None, 2, 10])
def test_identical_rows_share_a_label(min_size):
    rows = np.round(blobs(600, 2, 3)[0])
    result = hdbscan(rows, min_size=min_size)
    assert len(np.unique(np.c_[rows, result.labels], axis=0)) == len(np.unique(rows, axis=0))
    strengths = result.per_row["strength"][result.labels > 0]
    assert ((strengths > 0) & (strengths <= 1)).all()


@pytest.mark.parametrize("options", [{"min_size": 30}, {"min_size": 10**12}])
def test_all_noise_is_a_result_with_a_note(options):
    result = hdbscan(blobs(40, 2, 1)[0], **options)
    assert result.k == 0
    assert not result.labels.any()
    assert any("All rows are noise" in note for note in result.notes)


@pytest.mark.parametrize(("n", "side"), [(100, 2), (1_000, 3), (5_000, 4), (20_000, 5)])
@pytest.mark.parametrize("decimals", [0, 9])
def test_the_automatic_size_finds_clear_groups_at_any_size(n, side, decimals):
    rng = np.random.default_rng(n)
    truth = rng.integers(side**2, size=n)
    rows = np.round(9 * np.c_[truth // side, truth % side] + rng.normal(size=(n, 2)), decimals)
    result = hdbscan(rows)
    assert result.k == side**2
    assert adjusted_rand_score(result.labels, truth) > 0.95


@pytest.mark.parametrize("columns", [1, 2])
def test_rounding_does_not_make_each_common_value_a_cluster(columns):
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=20_000)
    rows = np.round(25 * truth[:, None] + rng.normal(0, 3 / columns, (20_000, columns)))
    result = hdbscan(rows)
    assert result.k == 2
    assert adjusted_rand_score(result.labels, truth) > 0.95


def test_a_few_values_that_are_each_repeated_are_the_clusters():
    assert hdbscan(np.repeat([[0.0], [5], [9]], [100, 50, 20], axis=0)).sizes.tolist() == [
        100,
        50,
        20,
    ]


def test_a_stray_row_is_no_cluster_for_being_there_three_times():
    rows = np.vstack([blobs(200, 2, 2, spread=40)[0], [[500.0, 500.0]] * 3])
    assert hdbscan(rows, min_size=3, min_samples=10).labels[-3:].tolist() == [0, 0, 0]
    assert hdbscan(rows, min_size=3, min_samples=3).labels[-3:].all()
