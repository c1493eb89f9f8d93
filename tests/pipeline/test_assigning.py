import numpy as np
import polars as pl
import pytest
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

import clusterstudio
from clusterstudio import ClusterStudioError
from clusterstudio.core.steps import finish
from clusterstudio.data.examples import EXAMPLES
from clusterstudio.methods.catalogue import METHODS
from tests.support import REFERENCE, blobs

IRIS = REFERENCE / "data" / "iris.csv"
PEOPLE = pl.DataFrame(
    {
        "age": [20.5, 22, 21, 23, 60, 62, 61, 64],
        "city": ["Oulu", "Oulu", "Pisa", "Oulu", "Bari", "Bari", "Bari", "Pisa"],
    }
)


@pytest.mark.parametrize(
    "options",
    [
        *({"method": method} for method in METHODS),
        {"method": "kmeans", "k": 5, "components": 2, "log": ["Petal.Width"]},
        {"method": "kmeans", "k": 4, "weights": {"Sepal.Width": 5}, "scale": "robust"},
        {"method": "kmeans", "k": 3, "distance": "mahalanobis"},
        {"k": 6, "distance": "correlation"},
        {"k": 4, "columns": ["Species", "Sepal.Width"]},
    ],
    ids=str,
)
def test_a_files_own_rows_go_to_their_own_clusters(options):
    result = clusterstudio.cluster(IRIS, **options)
    assignment = clusterstudio.assign(result, IRIS)
    assert np.array_equal(assignment.labels, result.labels)
    assert assignment.far[result.labels > 0].sum() <= 4


def test_new_rows_go_where_scikit_learn_sends_them_under_the_stored_scaling():
    old, new = blobs(600, 3, 4)[0] * [1, 100, 0.01], blobs(300, 3, 2, seed=1)[0] * [1, 100, 0.01]
    result = clusterstudio.cluster(old, "kmeans", 4)
    scaled_old, scaled_new = ((rows - old.mean(0)) / old.std(0, ddof=1) for rows in (old, new))
    oracle = NearestCentroid().fit(scaled_old, result.labels)
    assignment = clusterstudio.assign(result, new)
    assert np.array_equal(assignment.labels, oracle.predict(scaled_new))
    offsets = scaled_new - oracle.centroids_[assignment.labels - 1]
    assert np.allclose(assignment.distances, np.linalg.norm(offsets, axis=1))


@pytest.mark.parametrize("n", [300, 2500])
def test_where_centres_would_mislead_the_nearest_row_decides(n):
    rng = np.random.default_rng(0)
    old, new = rng.uniform(size=(2, n, 2))
    result = clusterstudio.cluster(old, k=7, scale="none")
    assignment = clusterstudio.assign(result, new)
    assert assignment.rule == "the nearest clustered row"
    oracle = KNeighborsClassifier(1).fit(old, result.labels)
    assert np.array_equal(assignment.labels, oracle.predict(new))


def test_rings_keep_their_shape_and_the_space_beyond_them_is_far():
    rings = EXAMPLES["rings"]
    result = clusterstudio.cluster(finish(rings.read()), **rings.options)
    assignment = clusterstudio.assign(result, np.array([[0, 0.5], [2.5, 0], [0, -4.5], [6, 6]]))
    assert sorted(result.sizes[assignment.labels[:3] - 1]) == [80, 240, 420]
    assert assignment.far.tolist() == [False, False, False, True]


@pytest.mark.parametrize("method", ["kmeans", "agglomerative", "mixture", "hdbscan"])
def test_strangers_are_flagged_and_fresh_rows_of_the_same_kind_hardly_ever(method):
    rows = blobs(2000, 3, 3, seed=3, spread=12)[0]
    result = clusterstudio.cluster(rows[:1000], method, 3)
    assignment = clusterstudio.assign(result, np.r_[rows[1000:], rows[:5] + 40])
    assert assignment.far[-5:].all() and assignment.far[:-5].mean() < 0.02
    assert "Far from every cluster" in assignment.notes[0]


def test_columns_are_matched_by_name_and_one_row_is_enough(tmp_path):
    result = clusterstudio.cluster(IRIS, "kmeans", 3)
    path = tmp_path / "new.csv"
    path.write_text("id;petal.width;Sepal.Width;Petal.Length;Sepal.Length\n007;0,2;3,5;1,4;5,1\n")
    assignment = clusterstudio.assign(result, path)
    assert assignment.labels.tolist() == [result.labels[0]]
    assert assignment.sheet().cells.row(0)[:2] == ("007", "0,2")
    with pytest.raises(ClusterStudioError, match=r"no column named Sepal\.Width"):
        clusterstudio.assign(result, pl.read_csv(IRIS).drop("Sepal.Width"))


@pytest.mark.parametrize(
    ("missing", "labels"), [("drop", [-1, 2, -1]), ("impute", [1, 2, -1]), ("pairwise", [1, 2, -1])]
)
def test_gaps_are_treated_as_in_the_clustering(missing, labels):
    old = pl.DataFrame({"a": [1.0, 2, 3, 17, 18, 19], "b": [1.5, 1, 2, 8, 9, 7]})
    result = clusterstudio.cluster(old, "kmeans", 2, missing=missing)
    new = pl.DataFrame({"a": [1.0, 18, None], "b": [None, 8.0, None], "id": ["x", "y", "z"]})
    assert clusterstudio.assign(result, new).labels.tolist() == labels


def test_values_with_no_place_leave_their_row_out_with_the_reason():
    result = clusterstudio.cluster(PEOPLE, k=2, columns=["age", "city"], log=["age"])
    new = pl.DataFrame({"age": [61.0, -3, 21, 21], "city": ["Turku", "Oulu", " oulu", None]})
    assignment = clusterstudio.assign(result, new)
    assert assignment.labels.tolist() == [2, -1, 1, -1]
    reasons = [None, "has a value that age cannot take", None, "has a gap in city"]
    assert assignment.sheet().cells["cluster_reason"].to_list() == reasons


def test_a_distance_matrix_has_no_place_for_new_rows():
    result = clusterstudio.cluster(REFERENCE / "data" / "eurodist.csv", k=3, distance="precomputed")
    with pytest.raises(ClusterStudioError, match="distance matrix"):
        clusterstudio.assign(result, IRIS)
