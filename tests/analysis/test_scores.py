import json

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import squareform
from sklearn import metrics

import clusterstudio
from clusterstudio.analysis import silhouette
from clusterstudio.analysis.indices import adjusted_rand, cross_table
from clusterstudio.core.steps import finish
from tests.distances.spaces import pairs_of, space_of
from tests.support import REFERENCE, blobs, reference_cases, reference_path

IRIS = REFERENCE / "data" / "iris.csv"


@pytest.mark.parametrize(
    "case", reference_cases("validation", lambda c: "labels" in c["parameters"])
)
def test_scores_match_r(case):
    asked = case["parameters"]
    scores = clusterstudio.score(
        reference_path(case),
        asked["labels"],
        asked.get("other_labels"),
        columns=case["columns"],
        scale=case["scale"],
        distance=asked["metric"],
    )
    ours = {
        "widths": "silhouettes",
        "cluster_means": "cluster_silhouettes",
        "mean": "silhouette",
        "silhouette_mean": "silhouette",
    }
    for name, expected in case["expected"].items():
        assert getattr(scores, ours.get(name, name)) == pytest.approx(expected, rel=1e-9), name


@pytest.mark.parametrize("distance", ["euclidean", "chebyshev", "canberra", "cosine", "gower"])
@pytest.mark.parametrize("n", [7, 33, 600])
def test_silhouettes_match_scikit_learn_on_the_matrix(distance, n):
    values = blobs(n, 5, 3, seed=n)[0]
    labels = np.random.default_rng(n).permutation(np.arange(n) % 4 - 1)
    widths = finish(silhouette.silhouettes(space_of(values, distance), labels, 3))
    kept = labels >= 0
    matrix = squareform(pairs_of(values, distance))[np.ix_(kept, kept)]
    expected = metrics.silhouette_samples(matrix, labels[kept], metric="precomputed")
    assert widths[kept] == pytest.approx(expected, abs=1e-12)
    assert np.isnan(widths[~kept]).all()


def test_a_sample_is_close_and_says_so(monkeypatch):
    values, labels = blobs(3000, 4, 3)
    labels[:5] = 3
    exact = clusterstudio.score(values, labels + 1)
    monkeypatch.setattr(silhouette, "_MOST_EXACT_WORK", 1e6)
    monkeypatch.setattr(silhouette, "_SAMPLED_WORK", 1e6)
    sampled = clusterstudio.score(values, labels + 1)
    assert not exact.notes
    assert "sample of" in sampled.notes[0]
    assert 0 < np.abs(sampled.silhouettes - exact.silhouettes).max() < 0.1
    assert sampled.silhouette == pytest.approx(exact.silhouette, abs=0.02)


def test_the_plot_runs_cluster_by_cluster_from_the_widest():
    values, labels = blobs(200, 2, 4)
    found = finish(silhouette.silhouette_of(space_of(values, "euclidean"), labels - 1, 3))
    assert sorted(found.order) == np.flatnonzero(labels > 0).tolist()
    for cluster, rows in enumerate(np.split(found.order, found.bounds[1:-1])):
        assert (labels[rows] == cluster + 1).all()
        assert (np.diff(found.widths[rows]) <= 0).all()


@pytest.mark.parametrize("k", [1, 2, 7, 300])
def test_agreement_matches_scikit_learn(k):
    rng = np.random.default_rng(k)
    first = rng.integers(-1, k - 1, 300).astype(np.int16)
    second = np.where(rng.random(300) < 0.7, first, rng.integers(k, size=300))
    assert adjusted_rand(first, second) == pytest.approx(metrics.adjusted_rand_score(first, second))
    assert adjusted_rand(first, first) == 1
    expected = metrics.cluster.contingency_matrix(first, second)
    assert (cross_table(first, second).counts == expected).all()


def test_a_result_is_scored_under_its_own_settings_against_a_column():
    result = clusterstudio.cluster(IRIS, k=3, distance="manhattan")
    scores = clusterstudio.score(IRIS, result, "Species")
    same = clusterstudio.score(IRIS, result.labels, distance="manhattan")
    assert scores.silhouettes == pytest.approx(same.silhouettes)
    assert scores.within_ss == pytest.approx(result.objective)
    assert sum(line["setosa"] for line in scores.cross_table.values()) == 50
    assert json.loads(json.dumps(scores.summary()))["clusters"] == [1, 2, 3]


def test_a_column_of_labels_is_not_measured_itself():
    values, labels = blobs(90, 2, 3)
    frame = pl.DataFrame({"x": values[:, 0], "y": values[:, 1], "group": labels})
    scores = clusterstudio.score(frame, "group", scale="none")
    assert scores.silhouette == pytest.approx(metrics.silhouette_score(values, labels))
    assert scores.clusters == (0, 1, 2)


@pytest.mark.parametrize("gap", [None, float("nan")])
def test_rows_without_a_label_are_passed_over(gap):
    values = np.array([[0.0], [1], [50], [10], [11]])
    for labels in (["a", "a", gap, "b", "b"], [1, 1, gap, 2, 2], [1, 1, -1, 2, 2]):
        scores = clusterstudio.score(values, labels)
        assert scores.dunn == pytest.approx(9)
        assert np.isnan(scores.silhouettes).tolist() == [False, False, True, False, False]


def test_one_cluster_has_no_silhouette():
    assert clusterstudio.score(IRIS, [1] * 150).summary()["silhouette"] is None


@pytest.mark.parametrize(
    ("labels", "cause"),
    [([1, 2], "2 labels for 150 rows"), ("Kind", "no column named Kind"), ([-1] * 150, "No row")],
)
def test_unusable_labels_are_refused(labels, cause):
    with pytest.raises(clusterstudio.ClusterStudioError, match=cause):
        clusterstudio.score(IRIS, labels)
