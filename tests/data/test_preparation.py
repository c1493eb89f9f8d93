"""Each way of preparing a table, against numpy's and scipy's sums."""

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import iqr, zscore

import clusterstudio
from clusterstudio.core.errors import DataError, SettingsError
from clusterstudio.data.ordering import content_order, count_distinct
from tests.data.tables import read, text
from tests.support import blobs, same_partition

POINTS, _ = blobs(30, 3, 3, seed=2, spread=40)
POSITIVE = POINTS - POINTS.min() + 1
PEOPLE = pl.DataFrame(
    {
        "name": ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"],
        "age": [21, 25, 23, 61, 65, 63],
        "net income": [20_000, 21_000, 22_000, 20_500, None, 21_500],
        "sex": ["f", "M", "m", "f", "m", "F"],
        "size": ["small", "large", "medium", "small", "large", "large"],
    }
)


def clustered(data, **options):
    """The values that the method sees, in the table's order; NaN in a row that is left out."""
    features = clusterstudio.cluster(data, k=2, **options).features
    return features.to_table_rows(features.values, np.nan)


def note_with(result, words):
    return next(note for note in result.notes if words in note)


@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        ("none", POINTS),
        ("auto", zscore(POINTS, ddof=1)),
        ("range", (POINTS - POINTS.min(axis=0)) / np.ptp(POINTS, axis=0)),
        ("robust", (POINTS - np.median(POINTS, axis=0)) / iqr(POINTS, axis=0)),
    ],
)
def test_scaling(scale, expected):
    assert clustered(POINTS, scale=scale) == pytest.approx(expected)


@pytest.mark.parametrize("scale", ["z", "range", "robust"])
def test_a_constant_column_scales_to_zero(scale):
    assert not clustered([[x, 0.1] for x in (1, 2, 3, 7, 8, 9)], scale=scale)[:, 1].any()


def test_a_large_table_is_scaled_as_a_small_one():
    scaling = clusterstudio.cluster(POINTS, k=2).features.scaling
    assert (scaling.apply(np.tile(POINTS, (7000, 1)))[-30:] == scaling.apply(POINTS)).all()


@pytest.mark.parametrize("scale", ["z", "none"])
@pytest.mark.parametrize(("shift", "unit"), [(1e9, 1), (0, 1e-12)])
def test_huge_and_tiny_values_give_the_same_clusters(tmp_path, scale, shift, unit):
    cells = [repr(shift + unit * x) for x in (1, 2, 3, 7, 8, 9)]
    result = clusterstudio.cluster(read(tmp_path, text("x", cells)), k=2, scale=scale)
    assert result.labels.tolist() == [1, 1, 1, 2, 2, 2]


def test_years_count_beside_euros_and_centres_keep_their_units():
    result = clusterstudio.cluster(PEOPLE, k=2)
    assert result.summary()["columns"] == ["age", "net income"]
    assert result.labels.tolist() == [1, 1, 1, 2, -1, 2]
    assert result.centers == pytest.approx(np.array([[23, 21_000], [62, 21_000]]))


def test_logarithms():
    counts = np.c_[POSITIVE[:, :2], np.arange(30) % 7]
    expected = np.c_[np.log(counts[:, 0]), counts[:, 1], np.log1p(counts[:, 2])]
    assert clustered(counts, log=["x1", "x3"], scale="none") == pytest.approx(expected)
    assert "x3" in note_with(clusterstudio.cluster(counts, k=2, log="x3"), "log(1 + x)")
    with pytest.raises(DataError, match="x1 has negative values"):
        clusterstudio.cluster(-POSITIVE, log="x1")


def test_a_weight_of_two_is_the_column_twice_and_zero_is_not_at_all():
    found = clusterstudio.distance_matrix(POINTS, weights={"x1": 2, "x3": 0})
    assert found == pytest.approx(pdist(zscore(POINTS[:, [0, 0, 1]], ddof=1)))


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"where": "age >= 25"}, "Bo Di Ed Flo"),
        ({"where": ["age<63", "sex = F"]}, "Ann Di"),
        ({"where": "net income != 21000,0"}, "Ann Cy Di Flo"),
        ({"where": "net income is not missing"}, "Ann Bo Cy Di Flo"),
        ({"where": "NAME contains 'o'"}, "Bo Flo"),
        ({"exclude": "1,4-5"}, "Bo Cy Flo"),
        ({"exclude": [2], "where": "sex == m"}, "Cy Ed"),
    ],
)
def test_rows_left_out_keep_their_place_and_have_a_reason(options, kept):
    result = clusterstudio.cluster(PEOPLE, k=2, columns=["age"], **options)
    assert PEOPLE["name"].filter(result.labels > 0).to_list() == kept.split()
    reasoned = np.concatenate(list(result.features.left_out.values()))
    assert sorted(reasoned) == np.flatnonzero(result.labels == -1).tolist()
    assert result.features.values.mean() == pytest.approx(0)  # scaled on the rows in use


def test_a_filter_compares_dates_as_dates(tmp_path):
    table = read(tmp_path, text("day,x", "31/01/2024,1", "02/02/2024,5", "15/11/2024,9"))
    for day in ("2024-02-01", "1.2.2024", "1 Feb 2024"):
        assert clusterstudio.cluster(table, k=2, where=f"day > {day}").labels.tolist() == [-1, 1, 2]


def test_a_filter_follows_the_order_of_an_ordered_column():
    result = clusterstudio.cluster(
        PEOPLE, k=2, columns=["age"], roles={"size": "ordered"}, where="size < large"
    )
    assert (result.labels > 0).tolist() == [True, False, True, True, False, False]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"where": "age about 3"}, "must be a column's name"),
        ({"where": "age > 1,500"}, "Write a plain number"),
        ({"where": "age > 64"}, "can be used, and clustering needs two"),
        ({"exclude": "7"}, "has 6 rows"),
        ({"columns": ["aeg"]}, "Did you mean age"),
        ({"columns": []}, "No column"),
        ({"missing_codes": ["none"]}, "must be a number"),
        ({"roles": {"size": "binary"}}, "not a yes/no column"),
        ({"levels": {"size": "small<large"}, "columns": ["size"]}, "lacks medium"),
        ({"columns": ["size"], "distance": "euclidean"}, "needs numbers"),
        ({"columns": ["age", "size"], "components": 1}, "components need numbers"),
        ({"columns": ["age", "size"], "transpose": True}, "Only columns of numbers"),
        ({"missing": "pairwise", "components": 1}, "cannot skip gaps"),
    ],
)
def test_what_cannot_be_done_is_explained(options, words):
    with pytest.raises((DataError, SettingsError), match=words):
        clusterstudio.cluster(PEOPLE, k=2, **options)


def test_blank_cells_and_rows_keep_every_label_in_place(tmp_path):
    table = read(tmp_path, text("name,x,y", "a,1,1", "b,,2", "c,2,1", "d,,", "e,8,9", "f,9,9"))
    result = clusterstudio.cluster(table, k=2)
    assert result.labels.tolist() == [1, -1, 1, -1, 2, 2]
    reasons = {reason: rows.tolist() for reason, rows in result.features.left_out.items()}
    assert reasons == {"has a gap in x": [1], "has no values": [3]}
    filled = clustered(table, missing="impute", scale="none")
    assert filled[1].tolist() == [5, 2] and np.isnan(filled[3]).all()


def test_a_gap_in_a_category_is_filled_with_the_commonest():
    frame = pl.DataFrame({"kind": ["b", "a", "b", None], "x": [1.0, 2, 3, 4]})
    features = clusterstudio.cluster(frame, k=2, columns=["kind", "x"], missing="impute").features
    assert features.to_table_rows(features.raw, np.nan)[:, 0].tolist() == [1, 0, 1, 1]


def test_pairwise_distances_are_scaled_up_as_in_r():
    found = clusterstudio.distance_matrix(
        [[0, 0, np.nan], [3, 4, 1]], missing="pairwise", scale="none"
    )
    assert found == pytest.approx([5 * np.sqrt(3 / 2)])


def test_rows_with_no_column_in_common_are_named():
    with pytest.raises(DataError, match="between row 1 and row 2"):
        clusterstudio.cluster([[1, np.nan, np.nan], [np.nan, 1, 1], [2, 2, 2]], missing="pairwise")


def test_losing_over_a_third_of_the_rows_is_the_first_note():
    gappy = POINTS.copy()
    gappy[:12, 1] = np.nan
    note = clusterstudio.cluster(gappy, k=3).notes[0]
    assert note.warning and [fix.label for fix in note.fixes] == ["Fill in", "Untick x2"]
    for fix in note.fixes:
        assert (clusterstudio.cluster(gappy, k=3, **fix.options).labels > 0).all()


def test_infinity_is_reported_like_a_gap():
    result = clusterstudio.cluster([1, np.inf, 2, 8, 9], k=2)
    assert result.labels.tolist() == [1, -1, 1, 2, 2] and note_with(result, "Row 2 has a gap")


@pytest.mark.parametrize(("distance", "row"), [("correlation", 3.0), ("cosine", 0.0)])
def test_a_row_with_no_direction_is_left_out(distance, row):
    result = clusterstudio.cluster(np.vstack([POINTS, [row] * 3]), k=3, distance=distance)
    assert np.flatnonzero(result.labels == -1).tolist() == [30]
    assert note_with(result, "Left out: row 31")


@pytest.mark.parametrize("code", [-200, -999, 9999])
def test_a_repeated_far_off_code_is_a_gap_with_an_undo(tmp_path, code):
    table = read(tmp_path, text("x", [str(x) for x in (9.5, code, 10, 12.5, code, 13, 9, 12)]))
    assert table.frame["x"][1] == code
    result = clusterstudio.cluster(table, k=2)
    assert result.labels.tolist() == [1, -1, 1, 2, -1, 2, 1, 2]
    undo = note_with(result, f"{code} in x").fixes[0].options
    assert clusterstudio.cluster(table, k=2, **undo).labels.tolist() == [1, 2, 1, 1, 2, 1, 1, 1]


def test_a_lone_code_is_offered():
    values = [9.5, -999, 10, 12.5, 13]
    result = clusterstudio.cluster(values, k=2)
    assert result.labels.tolist() == [1, 2, 1, 1, 1]
    offer = note_with(result, "may be a code").fixes[0].options
    assert clusterstudio.cluster(values, k=2, **offer).labels.tolist() == [1, -1, 1, 2, 2]


def test_99_among_percentages_is_a_number():
    assert (clusterstudio.cluster([99, 99, 98, 40, 55, 70, 85], k=2).labels > 0).all()


def test_a_declared_code_applies_to_one_column_or_all_in_any_role():
    rows = [[1, 7], [7, 2], [2, 2], [3, 3], [1, 1]]
    for options, out in (
        ({"missing_codes": [7]}, [0, 1]),
        ({"missing_codes": "x2=7"}, [0]),
        ({"missing_codes": "x1=7", "roles": {"x1": "ordered"}}, [1]),
    ):
        labels = clusterstudio.cluster(rows, k=2, **options).labels
        assert np.flatnonzero(labels == -1).tolist() == out


@pytest.mark.parametrize("shape", [(30, 5), (6, 40)])
def test_components_are_those_of_the_singular_value_decomposition(shape):
    values = np.random.default_rng(3).normal(size=shape)
    left, sizes, _ = np.linalg.svd(zscore(values, ddof=1), full_matrices=False)
    assert pdist(clustered(values, components=2)) == pytest.approx(pdist(left[:, :2] * sizes[:2]))
    share = (sizes[:2] ** 2).sum() / (sizes**2).sum()
    assert note_with(clusterstudio.cluster(values, k=2, components=2), f"{share:.0%} of the var")


def test_transposing_clusters_the_columns():
    result = clusterstudio.cluster(POINTS.T, k=3, transpose=True, exclude="2")
    expected = clusterstudio.cluster(POINTS[:, [0, 2]], k=3)
    assert result.labels.tolist() == expected.labels.tolist()
    assert result.objective == pytest.approx(expected.objective)
    assert result.table.row_name(4) == "x5"


@pytest.mark.parametrize(
    ("options", "levels"),
    [
        ({"roles": {"size": "ordered"}}, ("small", "medium", "large")),
        ({"levels": "size=Large<small<medium"}, ("Large", "small", "medium")),
    ],
)
def test_the_order_of_an_ordered_column(options, levels):
    result = clusterstudio.cluster(PEOPLE, k=2, columns=["size"], **options)
    assert (result.features.columns[0].role, result.features.columns[0].levels) == (
        "ordered",
        levels,
    )
    assert note_with(result, " < ".join(levels))


def test_a_role_ticks_or_unticks_its_column_and_a_category_brings_gower():
    result = clusterstudio.cluster(PEOPLE, k=2, roles={"sex": "binary", "net income": "ignored"})
    assert result.summary()["columns"] == ["age", "sex"]
    assert result.summary()["settings"]["distance"] == "gower"
    assert same_partition(result.labels, PEOPLE["sex"].str.to_lowercase())


def test_any_column_can_name_the_rows():
    result = clusterstudio.cluster(PEOPLE, k=2, roles={"age": "name"})
    assert result.table.row_name(3) == "61" and result.summary()["columns"] == ["net income"]


@pytest.mark.parametrize("rows", [1, 2, 50, 70_000])
@pytest.mark.parametrize("levels", [1, 3, 1000, 2**50])
def test_content_order_is_lexicographic_with_gaps_last(rows, levels):
    rng = np.random.default_rng(rows)
    values = (rng.integers(levels, size=(rows, 4)) - levels // 2) * rng.choice([-1.0, 1], (rows, 4))
    values[rng.random(values.shape) < 0.05] = np.nan
    for shifted in (values, values * 2e-7 + 1e9):
        assert (content_order(shifted) == np.lexsort(shifted.T[::-1])).all()


def test_distinct_rows_are_counted():
    rows = np.array([[0.0, np.nan], [-0.0, np.nan], [1, 2], [2, 1]])
    assert (count_distinct(rows, 10), count_distinct(rows, 2)) == (3, 2)
