"""Cutting as the eye would: splits and merges, a least size, and clustering inside a cluster."""

import numpy as np
import polars as pl
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import clusterstudio
from clusterstudio import ClusterStudioError
from clusterstudio.core.steps import finish
from clusterstudio.data.read import from_memory
from clusterstudio.methods.catalogue import METHODS
from clusterstudio.pipeline.cutting import cut_roots, toggled
from clusterstudio.pipeline.inside import inside_changes
from clusterstudio.pipeline.run import analyse, get_run
from clusterstudio.pipeline.settings import settings_from, updated
from tests.methods.trees import unscaled
from tests.support import blobs, same_partition

# Ward's nodes: 8 = {0, 1}, 9 = {10, 12}, 10 = {100, 103}, 11 = {130, 134}, 12 = 8 + 9, 13 = 10 + 11
LINE = [0, 1, 10, 12, 100, 103, 130, 134]


def run_of(rows, **options):
    table = from_memory(np.asarray(rows, float).reshape(len(rows), -1))
    return finish(analyse(table, settings_from({"scale": "none", **options})))


def after(run, changes):
    settings = settings_from(updated(run.settings.given(), changes))
    return finish(get_run(run.prepared, settings, run))


def roots_of(run):
    return cut_roots(run.fitted, run.settings).tolist()


def test_a_split_divides_one_branch_where_no_straight_cut_could():
    assert unscaled(LINE, k=3).labels.tolist() == [1, 1, 1, 1, 2, 2, 3, 3]
    result = unscaled(LINE, k=2, split=12)
    assert result.labels.tolist() == [1, 1, 2, 2, 3, 3, 3, 3]
    assert result.centers.ravel().tolist() == [0.5, 11, 116.75]
    assert result.within.tolist() == pytest.approx([0.5, 2, 942.75])


def test_a_merge_joins_all_that_is_under_a_branch():
    assert unscaled(LINE, k=5, merge=[13]).labels.tolist() == [1, 1, 2, 2, 3, 3, 3, 3]


def test_a_split_far_below_the_cut_opens_the_way_down_to_it():
    assert unscaled(LINE, k=1, split=[8]).labels.tolist() == [1, 2, 3, 3, 4, 4, 4, 4]


def test_the_settings_of_an_edited_result_repeat_it():
    result = unscaled(LINE, split=[8])
    again = clusterstudio.cluster(np.reshape(LINE, (-1, 1)), **result.settings)
    assert again.labels.tolist() == result.labels.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": 3}, "no branch 3"),
        ({"merge": 99}, "numbered 9 to 16"),
        ({"split": 9}, "does not tell its rows apart"),
        ({"method": "kmeans", "split": 12}, "builds none"),
        ({"inside": "two"}, "such as 2:3"),
        ({"inside": "3:2"}, "no cluster 3"),
        ({"inside": "1:5"}, "Inside cluster 1: There are only 4 distinct rows"),
        ({"min_size": 5}, "the most is 1"),
        ({"min_size": 50}, "the most is 0"),
    ],
)
def test_what_cannot_be_cut_is_refused_with_its_cause(options, message):
    with pytest.raises(ClusterStudioError, match=message):
        unscaled([0, *LINE], k=2, **options)


@pytest.mark.parametrize("options", [{"k": 5}, {"k": 5, "linkage": "single"}, {"height": 3}])
def test_any_run_of_clicks_does_what_sets_of_rows_would(options):
    run, rng = run_of(blobs(30, 2, 3)[0], **options), np.random.default_rng(0)
    _, nodes = hierarchy.to_tree(run.fitted.fit.tree.linkage.copy(), rd=True)
    under = [frozenset(node.pre_order()) for node in nodes]
    clusters, fitted = {under[root] for root in roots_of(run)}, run.fitted
    for node in rng.integers(30, 59, 150).tolist():
        if any(under[node] <= cluster for cluster in clusters):
            for at in range(58, node - 1, -1):
                if under[at] in clusters and under[node] <= under[at]:
                    clusters ^= {under[at], under[nodes[at].left.id], under[nodes[at].right.id]}
        else:
            clusters = {one for one in clusters if not one <= under[node]} | {under[node]}
        run = after(run, toggled(run, node))
        members = run.result.members
        assert {frozenset(np.flatnonzero(members == c)) for c in range(run.result.k)} == clusters
    assert run.fitted is fitted


@pytest.mark.parametrize("options", [{"k": 4}, {"k": 3, "min_size": 8}, {"method": "hdbscan"}])
def test_a_second_click_undoes_the_first(options):
    run = run_of(blobs(400, 2, 4, spread=30)[0], **options)
    changed = 0
    for node in (*roots_of(run), 798):
        if changes := toggled(run, node):
            once = after(run, changes)
            assert run.is_recut_by(once.settings)
            assert once.result.k != run.result.k
            if node != 798:
                assert after(once, toggled(once, node)).settings == run.settings
            changed += 1
    assert changed


def test_a_click_on_a_leaf_sets_it_apart_but_never_from_its_copy():
    run = run_of([0, *LINE], k=1)
    assert after(run, toggled(run, 0)).result.labels.tolist() == [1, 1, 2, 3, 3, 4, 4, 4, 4]


def test_edits_go_when_what_they_name_changes():
    options = {"k": 2, "split": (12,), "inside": ("1:2",)}
    for changes in ({"k": 3}, {"height": 1}, {"linkage": "single"}, {"scale": "none"}):
        assert not updated(options, changes).keys() & {"split", "inside"}
    assert "split" not in updated(options, {"method": "kmeans"})
    assert updated(options, {"leaf_order": "optimal"}).items() >= options.items()
    assert updated(options, {"merge": [13]}) == {"k": 2, "split": (12,), "merge": (13,)}
    assert updated(options, {"inside": None}) == {"k": 2, "split": (12,)}


@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
@pytest.mark.parametrize("options", [{"linkage": "single"}, {"method": "divisive"}])
@pytest.mark.parametrize("k", [3, "auto"])
def test_small_branches_are_noise_and_k_counts_the_rest(options, distance, k):
    truth = np.r_[np.repeat([1, 2, 3], 30), 0, 0, 0]
    middles = np.array([[0, 0], [0, 0], [30, 0], [15, 26]])[truth]
    rows = middles + np.random.default_rng(0).normal(size=(93, 2))
    rows[90:] = [[500, 0], [-300, 80], [-301, 80]]
    result = unscaled(rows, k=k, min_size=3, distance=distance, **options)
    assert result.labels.tolist() == truth.tolist()
    pairs = pdist(rows[:90], {"manhattan": "cityblock"}.get(distance, distance))
    assert result.total == pytest.approx((pairs**2).sum() / 90)


def test_a_new_least_size_cuts_the_same_tree():
    run = run_of([*LINE, 1000], k=2)
    recut = after(run, {"min_size": 2})
    assert run.is_recut_by(recut.settings) and recut.fitted.fit.tree is run.fitted.fit.tree
    assert recut.result.labels.tolist() == [1, 1, 1, 1, 2, 2, 2, 2, 0]
    assert after(recut, {"height": 5}).result.labels.tolist() == [1, 1, 2, 2, 3, 3, 4, 4, 0]
    assert after(recut, {"min_size": None}).result.labels.tolist() == run.result.labels.tolist()


@pytest.mark.parametrize("options", [{"k": 1}, {"k": 7}, {"k": 400}, {"k": 5, "min_size": 20}])
def test_a_cut_describes_its_clusters_as_their_rows_do(options):
    rows = blobs(3_000, 3, 6)[0] + [1e9, 0, 0]
    rows[5], rows[9, 1] = [1e9, 1e7, 0], np.nan
    result = unscaled(rows, linkage="average", **options)
    labels = result.labels
    assert labels[9] == -1 and np.array_equal(labels[result.features.rows], result.members + 1)
    assert list(dict.fromkeys(labels[labels > 0])) == list(range(1, result.k + 1))
    for c, members in enumerate(rows[labels == c + 1] - [1e9, 0, 0] for c in range(result.k)):
        squares = members.var(axis=0) * len(members)
        assert result.sizes[c] == len(members)
        np.testing.assert_allclose(result.centers[c] - [1e9, 0, 0], members.mean(axis=0), atol=1e-6)
        np.testing.assert_allclose(result.column_moments.squares[c], squares, 1e-6, 1e-9)
        assert result.within[c] == pytest.approx(squares.sum())


def nested_groups():
    """The second of two groups has three parts, which show only on its own scale."""
    rng, part = np.random.default_rng(0), np.repeat([0, 0, 0, 1, 2, 3], 30)
    middles = np.array([[0, 0], [900, 50], [900, 50.2], [903, 50.1]])[part]
    return middles + rng.normal(size=(180, 2)) * [0.1, 0.005], part


@pytest.mark.parametrize("method", METHODS)
def test_every_method_can_cluster_inside_a_cluster(method):
    rows, part = nested_groups()
    options = {"min_size": 40} if method == "hdbscan" else {"k": 2}
    whole = clusterstudio.cluster(rows, method, **options)
    assert same_partition(whole.labels, part > 0)
    if method == "hdbscan":
        rows, part = np.vstack([rows, rows[90:] + 1e-3]), np.r_[part, part[90:]]
        options = {"min_size": 40, "min_samples": 3, "height": 0.5}
    result = clusterstudio.cluster(rows, method, inside="2:3", **options)
    assert result.labels.tolist() == (part + 1).tolist()
    np.testing.assert_allclose(result.centers[3], [903, 50.1], atol=0.1)


def test_inside_equals_clustering_those_rows_alone_and_can_be_repeated():
    rows = blobs(300, 3, 6)[0] * [1, 50, 3]
    run = finish(analyse(from_memory(rows), settings_from({"k": 3})))
    for cluster, k in ((2, 3), (4, None)):
        before, fitted = run.result.labels, run.fitted
        run = after(run, inside_changes(run.settings, cluster, k))
        labels, is_inside = run.result.labels, before == cluster
        assert run.fitted is fitted
        assert same_partition(labels[is_inside], clusterstudio.cluster(rows[is_inside], k=k).labels)
        assert same_partition(labels[~is_inside], before[~is_inside])
        assert not set(labels[is_inside]) & set(labels[~is_inside])


def test_inside_works_on_categories_and_after_given_centres():
    frame = pl.DataFrame({"x": [0.0, 1, 0, 1, 90, 91, 90, 91], "kind": list("aabbcccc")})
    result = clusterstudio.cluster(frame, "kmedoids", 2, columns=["x", "kind"], inside="2:2")
    assert result.labels.tolist() == [1, 1, 1, 1, 2, 3, 2, 3]
    assert result.labels[result.medoids].tolist() == [1, 2, 3]
    result = unscaled(LINE, method="kmeans", start=[[100], [0]], inside="1:2")
    assert result.labels.tolist() == [1, 1, 1, 1, 2, 2, 3, 3]
