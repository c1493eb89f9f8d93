"""Small tables that trip other tools, through the public door. Each method's file has its own."""

import numpy as np
import polars as pl
import pytest

from clusterstudio import ClusterStudioError, cluster
from clusterstudio.methods.agglomerative import LINKAGES
from clusterstudio.methods.catalogue import METHODS
from tests.methods.partitions import note_with
from tests.support import blobs


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shift, unit", [(1e9, 1.0), (0.0, 2.0**-40)], ids=["1e9", "1e-12"])
def test_huge_offsets_and_tiny_units_give_the_same_clusters(method, shift, unit):
    values = np.round(blobs(90, 3, 3, spread=30)[0] * 4)
    k = "auto" if METHODS[method].k_comes_from == "data" else 3
    plain = cluster(values, method, k, scale="none")
    moved = cluster(values * unit + shift, method, k, scale="none")
    assert plain.k == 3
    assert moved.labels.tolist() == plain.labels.tolist()


def test_rows_with_no_filled_column_in_common_are_named():
    rows = [("Ada", 1, None, None), ("Bo", None, 1, 1), ("Cy", 2, 3, 5)]
    frame = pl.DataFrame(rows, ["name", "x", "y", "z"], orient="row")
    with pytest.raises(ClusterStudioError, match="between Ada and Bo"):
        cluster(frame, k=2, missing="pairwise", columns=["x", "y", "z"])


@pytest.mark.parametrize(
    "distance, row, reason",
    [
        ("cosine", 0, "all values are 0"),
        *((name, 4, "all values are equal") for name in ("correlation", "spearman", "kendall")),
    ],
)
def test_a_row_without_a_shape_is_left_out_with_that_reason(distance, row, reason):
    values = np.array([[1, 2, 3], [row] * 3, [2, 4, 7], [9, 5, 1], [6, 3, 2]], float)
    result = cluster(values, k=2, distance=distance)
    assert result.labels.tolist() == [1, -1, 1, 2, 2]
    assert note_with(result, reason).rows.tolist() == [1]
    assert np.isfinite(result.tree.linkage).all()


def test_clusters_that_repeat_a_category_say_so_and_a_lower_weight_frees_them():
    rng, sex = np.random.default_rng(0), np.arange(80) % 2
    age = np.where(np.arange(80) < 40, 25, 65) + rng.normal(0, 2, 80)
    frame = pl.DataFrame({"age": age, "sex": np.array(["f", "m"])[sex]})
    result = cluster(frame, "kmeans", 2, columns=["age", "sex"])
    assert result.settings["distance"] == "gower"
    lighter = note_with(result, "merely repeat the column sex").fixes[0].options
    freed = cluster(frame, "kmeans", 2, columns=["age", "sex"], **lighter)
    assert freed.labels.tolist() == [1] * 40 + [2] * 40


def test_a_cut_that_isolates_a_few_rows_calls_them_outliers_and_offers_to_cut_without():
    values = np.r_[np.linspace(0, 1, 30), np.linspace(5, 6, 30), 90, 91][:, None]
    result = cluster(values, k=2, linkage="average")
    note = note_with(result, "outliers rather than a group")
    assert note.rows.tolist() == [60, 61]
    without = cluster(values, k=2, linkage="average", **note.fixes[0].options)
    assert without.labels.tolist() == [1] * 30 + [2] * 30 + [-1, -1]


def test_the_wording_of_spss_leads_to_ward():
    assert "squared Euclidean with Ward" in LINKAGES.item("ward").help
