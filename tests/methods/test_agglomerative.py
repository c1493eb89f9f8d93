"""Merging trees against SciPy and fastcluster, and against their definitions where rows tie."""

import tracemalloc

import fastcluster
import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from clusterstudio import ClusterStudioError
from clusterstudio.core.steps import finish
from clusterstudio.methods import pacing, ward
from tests.methods.trees import (
    MANY,
    assert_same_tree,
    linkage_of,
    plain_space,
    unscaled,
    with_copies,
)
from tests.support import blobs

IN_SCIPY = ("ward", "single", "complete", "average", "weighted", "centroid", "median")


def shapes(n):
    rng = np.random.default_rng(n)
    return {
        "blobs": blobs(n, 7, 5)[0],
        "copies": with_copies(blobs(n, 2, 5)[0]),
        "noise": rng.random((n, 50)),
        "growing gaps": np.cumsum(np.sort(rng.random(n)))[::-1, None],
        "heavy tails": rng.standard_cauchy((n, 3)),
    }


@pytest.mark.parametrize("n", [40, 400, MANY])
@pytest.mark.parametrize("shape", shapes(40))
@pytest.mark.parametrize("linkage", IN_SCIPY)
def test_euclidean_trees_are_those_of_fastcluster(linkage, shape, n):
    rows = shapes(n)[shape]
    ours, theirs = linkage_of(rows, linkage=linkage), fastcluster.linkage(rows, linkage)
    assert_same_tree(ours, theirs, rtol=1e-7 if shape == "growing gaps" else 1e-9)


@pytest.mark.parametrize("linkage", IN_SCIPY[:5])
@pytest.mark.parametrize(("ours", "theirs"), [("manhattan", "cityblock"), ("cosine", "cosine")])
def test_other_distances_give_the_trees_of_fastcluster(linkage, ours, theirs):
    rows = blobs(700, 6, 4)[0]
    expected = fastcluster.linkage(pdist(rows, theirs), linkage)
    assert_same_tree(linkage_of(rows, linkage=linkage, distance=ours), expected)


def test_ward_d_is_wards_formula_on_unsquared_distances():
    rows = with_copies(blobs(300, 3, 4)[0])
    expected = fastcluster.linkage(np.sqrt(pdist(rows)), "ward")
    expected[:, 2] **= 2
    assert_same_tree(linkage_of(rows, linkage="ward.D"), expected)


def assert_each_join_is_a_closest_pair(rows, linkage, method):
    """Lance and Williams' recurrence, following our choice among the pairs that tie."""
    n, power = len(rows), 2 if method in ("ward", "centroid") else 1
    between = squareform(pdist(rows)) ** power + np.diag(np.full(n, np.inf))
    slots, sizes = list(range(n)), np.ones(n)
    for left, right, height, _ in linkage:
        i, j = slots[int(left)], slots[int(right)]
        a, b, x, y, gap = sizes[i], sizes[j], between[i], between[j], between[i, j]
        assert gap == pytest.approx(between.min(), abs=1e-9)
        assert gap == pytest.approx(height**power, abs=1e-9)
        row = {
            "single": np.minimum(x, y),
            "complete": np.maximum(x, y),
            "average": (a * x + b * y) / (a + b),
            "centroid": (a * x + b * y - a * b * gap / (a + b)) / (a + b),
            "ward": ((a + sizes) * x + (b + sizes) * y - sizes * gap) / (a + b + sizes),
        }[method]
        between[i], between[:, i], sizes[i] = row, row, a + b
        between[j], between[:, j], between[i, i] = np.inf, np.inf, np.inf
        slots.append(i)


@pytest.mark.parametrize("searched", [False, True])
@pytest.mark.parametrize("method", ["ward", "single", "complete", "average", "centroid"])
def test_ratings_full_of_ties_still_join_a_closest_pair(method, searched, monkeypatch):
    if searched:
        monkeypatch.setattr("clusterstudio.methods.ward.INDEX_FROM", 2)
        monkeypatch.setattr("clusterstudio.methods.spanning.INDEX_FROM", 2)
    rng = np.random.default_rng(3)
    for n, d in [(2, 1), (9, 2), (65, 6), (300, 4), (200, 9)]:
        rows = rng.integers(1, 6, (n, d)).astype(float)
        assert_each_join_is_a_closest_pair(rows, linkage_of(rows, linkage=method), method)


def test_ward_tree_takes_rows_in_any_order():
    rows = with_copies(blobs(MANY, 3, 4)[0])
    tree = finish(ward.ward_tree(plain_space(rows)))
    assert tree.is_ward
    assert_same_tree(tree.linkage, fastcluster.linkage(rows, "ward"))


def test_an_inversion_is_kept_and_every_k_can_be_cut():
    rows = [(0, 0), (1, 0), (0.5, 0.9)]
    assert linkage_of(rows, linkage="centroid")[:, 2] == pytest.approx([1, 0.9])
    cuts = [unscaled(rows, linkage="centroid", k=k).labels.tolist() for k in (1, 2, 3)]
    assert cuts == [[1, 1, 1], [1, 1, 2], [1, 2, 3]]


def test_a_cut_within_a_tie_gives_k_clusters_and_says_so():
    result = unscaled([0, 1, 2, 3], linkage="single", k=2)
    assert result.k == 2
    assert any("within a tie" in note for note in result.notes)


def test_reversing_tied_rows_keeps_the_same_values_together():
    forward = unscaled([0, 1, 2], linkage="complete", k=2).labels
    backward = unscaled([2, 1, 0], linkage="complete", k=2).labels[::-1]
    assert (forward[0] == forward[1]) == (backward[0] == backward[1])


def test_the_two_wards_treat_an_outlier_differently():
    rows = [0, 1, 3, 9, 19]
    assert unscaled(rows, linkage="ward", k=2).labels.tolist() == [1, 1, 1, 1, 2]
    assert unscaled(rows, linkage="ward-d", k=2).labels.tolist() == [1, 1, 1, 2, 2]


def test_wards_heights_are_sums_of_squares_only_on_euclidean_distances():
    rows = blobs(60, 3, 3)[0]
    tree = unscaled(rows, k=2).tree
    assert (tree.linkage[:, 2] ** 2 / 2).sum() == pytest.approx(rows.var(axis=0).sum() * 60)
    other = unscaled(rows, k=2, distance="manhattan").tree
    assert (tree.is_ward, other.is_ward) == (True, False)
    assert other.height_label == "Ward's formula on Manhattan distance"


@pytest.mark.parametrize(
    ("distance", "linkage"), [("manhattan", "ward"), ("mahalanobis", "ward"), ("cosine", "average")]
)
def test_the_automatic_linkage_suits_the_distance(distance, linkage):
    assert unscaled(blobs(30, 3, 2)[0], distance=distance).settings["linkage"] == linkage


@pytest.mark.parametrize("linkage", ["centroid", "median"])
def test_centres_need_euclidean_distance(linkage):
    with pytest.raises(ClusterStudioError, match="needs Euclidean"):
        unscaled(blobs(30, 3, 2)[0], linkage=linkage, distance="manhattan")


def test_average_linkage_on_too_many_rows_is_refused_with_ways_that_fit():
    rows = np.random.default_rng(0).random((1_000_000, 1))
    with pytest.raises(ClusterStudioError, match=r"need 4,000\.\d GB") as refusal:
        unscaled(rows, linkage="average")
    assert refusal.value.fixes
    for fix in refusal.value.fixes:
        assert unscaled(rows[:50], k=2, **fix.options).k == 2


@pytest.mark.parametrize(
    "options", [{"linkage": "ward"}, {"linkage": "single", "distance": "manhattan"}]
)
def test_ward_and_single_hold_no_matrix(options):
    rows = blobs(8_000, 2, 3)[0]
    linkage_of(rows[:MANY], **options)  # compiles
    tracemalloc.start()
    linkage_of(rows, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000 * len(rows)  # a triangle would be 32,000 bytes a row


def test_a_long_run_of_quick_steps_does_not_overflow_the_pace(monkeypatch):
    monkeypatch.setattr(pacing, "_SECONDS", 1e6)
    rows = np.arange(4_000.0) ** 2
    assert linkage_of(rows, linkage="centroid")[-1, 3] == len(rows)
