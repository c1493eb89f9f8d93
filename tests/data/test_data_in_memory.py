"""Arrays, lists, and polars and pandas frames."""

from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
import scipy.sparse

import clusterstudio
from clusterstudio.core.errors import ReadError
from clusterstudio.data.read import from_memory

ROWS = np.array([[1, 2], [2, 4], [3, 2], [10, 8], [10, 10], [12, 9]])
COLUMNS = {"a": ROWS[:, 0].tolist(), "b": ROWS[:, 1].tolist()}
FORMS = {
    "whole numbers": ROWS,
    "single precision in Fortran order": np.asfortranarray(ROWS, np.float32),
    "a strided view": np.repeat(ROWS * 1.0, 2, axis=1)[:, ::2],
    "nested lists": ROWS.tolist(),
    "sparse": scipy.sparse.csr_matrix(ROWS),
    "records": np.rec.fromarrays(ROWS.T, names="a,b"),
    "a dictionary": COLUMNS,
    "polars": pl.DataFrame(COLUMNS, {"a": pl.UInt8, "b": pl.Float32}),
    "lazy polars": pl.LazyFrame(COLUMNS),
    "polars with other types": pl.DataFrame(COLUMNS).with_columns(
        pl.col("a").cast(pl.Decimal(9, 2)),
        day=date(2024, 1, 31),
        span=timedelta(1),
        tags=pl.Series([[1], [2]] * 3),
        flag=pl.Series([True, False] * 3),
    ),
    "decimals": [[Decimal(int(x)) for x in row] for row in ROWS],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_container_gives_the_same_centres(form):
    result = clusterstudio.cluster(FORMS[form], k=2)
    assert result.centers == pytest.approx(np.array([[2, 8 / 3], [32 / 3, 9]]))


def test_the_caller_s_array_is_left_as_it_was():
    given = np.array([[3, -999], [1, -999], [2, np.inf], [9, 5], [8, 6], [1, 7], [0, 5.5]])
    kept = given.copy()
    clusterstudio.cluster(given, k=2, missing="impute", log="x1")
    assert (given == kept).all() and given.flags.writeable


def test_masked_cells_are_gaps():
    labels = clusterstudio.cluster(np.ma.masked_equal(ROWS, 4), k=2).labels
    assert labels.tolist() == [1, -1, 1, 2, 2, 2]


def test_pandas_with_its_index_and_its_own_types():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(COLUMNS, index=list("uvwxyz")).astype({"a": "Int64", "b": object})
    frame.loc["v", "a"] = pd.NA
    frame["size"] = pd.Categorical(list("SLSLSM"), list("SML"), ordered=True)
    frame["day"] = pd.date_range("2024-01-31", periods=6, tz="UTC")
    table = from_memory(frame)
    assert [c.role for c in table.columns] == ["name", "number", "number", "ordered", "ignored"]
    assert clusterstudio.cluster(frame, k=2).labels.tolist() == [1, -1, 1, 2, 2, 2]
    result = clusterstudio.cluster(frame, k=2, columns=["size"])
    assert result.features.columns[0].levels == ("S", "M", "L") and table.row_name(2) == "w"
    assert clusterstudio.cluster(pd.DataFrame(ROWS)[::-1], k=2).summary()["columns"] == ["0", "1"]


@pytest.mark.parametrize(
    "data",
    [
        [],
        [[1, 2], [3]],
        [["a", "b"]],
        np.zeros((2, 2, 2)),
        [1j, 2j],
        {"a": [1], "b": [1, 2, 3]},
        None,
    ],
)
def test_what_is_no_table_is_refused(data):
    with pytest.raises(ReadError):
        clusterstudio.cluster(data)
