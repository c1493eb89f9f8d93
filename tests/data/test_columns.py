"""Which columns are clustered unless the user says otherwise."""

import numpy as np
import polars as pl
import pytest

import clusterstudio
from tests.data.tables import read, text
from tests.support import blobs, same_partition

POINTS, GROUPS = blobs(30, 2, 3, seed=1, spread=30)
ROWS = np.arange(30)
SHUFFLED = np.random.default_rng(0).permutation(30)


def beside_measures(folder, heading, cells):
    columns = {heading: cells, "a": POINTS[:, 0], "b": POINTS[:, 1]}
    return read(folder, pl.DataFrame(columns).write_csv())


@pytest.mark.parametrize(
    ("heading", "cells", "reason"),
    [
        ("id", ROWS + 1, "identifier"),
        ("CustomerID", SHUFFLED * 37 + 500, "identifier"),
        ("Respondent", SHUFFLED * 37 + 500, "identifier"),
        ("Sample Number", ROWS % 17 + 1, "identifier"),
        ("zip", 10100 + ROWS % 4 * 300, "code"),
        ("q", [f"{i:03}" for i in SHUFFLED], "identifier"),
        ("q", SHUFFLED + 1, "counts the rows"),
        ("q", ROWS % 10 + 1, "counts the rows"),
        ("q", ROWS // 10 + 1, "likely a class code"),
        ("class", SHUFFLED % 3, "likely a class code"),
        ("cluster", SHUFFLED % 3 + 1, "result of an earlier clustering"),
        ("cluster_2", SHUFFLED % 3 + 1, "result of an earlier clustering"),
        ("q", [0.1] * 30, "same in every row"),
        ("q", [1.5, 2.5, *[None] * 28], "under half filled"),
    ],
)
def test_what_is_no_measurement_is_left_out_with_a_note(tmp_path, heading, cells, reason):
    table = beside_measures(tmp_path, heading, cells)
    result = clusterstudio.cluster(table, k=3)
    assert table.features == ["a", "b"] and same_partition(result.labels, GROUPS)
    assert any(reason in note and heading in note for note in result.notes)


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        *((name, 45000 + SHUFFLED) for name in ("date", "joined", "created_at")),
        ("d", 20240101 + SHUFFLED),
        ("ts", 1_700_000_000 + 60 * ROWS),
    ],
)
def test_dates_stored_as_numbers_are_left_out(tmp_path, heading, cells):
    assert beside_measures(tmp_path, heading, cells).features == ["a", "b"]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("q", np.cumsum(SHUFFLED % 4 + 1) + 40),
        ("age", ROWS + 1),
        ("acid", SHUFFLED * 7 + 3),
        ("lines of code", SHUFFLED * 37),
        ("q", SHUFFLED % 5 + 1),
        ("q", 1_000_000_000 + SHUFFLED % 7),
        ("steps per day", 20_000 + SHUFFLED * 99),
    ],
)
def test_a_measurement_that_looks_like_an_id_is_clustered(tmp_path, heading, cells):
    assert beside_measures(tmp_path, heading, cells).features == [heading, "a", "b"]


def test_a_named_column_is_always_used(tmp_path):
    table = beside_measures(tmp_path, "id", ROWS + 1)
    assert clusterstudio.cluster(table, k=2, columns=["id"]).centers.mean() == pytest.approx(
        15.5, abs=3
    )


def test_gappy_columns_are_used_when_all_are_gappy(tmp_path):
    table = read(tmp_path, text("n,a,b", "p,1,", "q,2,", "r,,3", "s,,5", "t,,"))
    assert table.features == ["a", "b"]


def test_with_no_numbers_the_categories_are_clustered(tmp_path):
    rows = ["Ann,Yes,x,red", "Bo,yes ,x,red", "Cy,NO,,blue", "Di,no.,,green", "Ed,no,,blue"]
    table = read(tmp_path, text("name,smokes,pet,color", rows))
    assert [column.role for column in table.columns] == ["name", "binary", "asymmetric", "category"]
    result = clusterstudio.cluster(table, k=2)
    assert result.labels.tolist() == [1, 1, 2, 2, 2]
    assert result.summary()["settings"]["distance"] == "gower"
