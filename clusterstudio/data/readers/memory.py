"""Arrays, nested lists, and polars and pandas frames."""

from typing import Any

import numpy as np
import polars as pl

from clusterstudio.core.arrays import read_only
from clusterstudio.core.errors import ReadError
from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import Work
from clusterstudio.core.table import Column, Table
from clusterstudio.data.draft import Draft
from clusterstudio.data.matrix import is_distances
from clusterstudio.data.typed import as_text, category, draft_of_columns


def table_of_array(data: Any) -> Table:
    """Every column is a number and is used. Nothing is copied that need not be."""
    try:
        if np.iscomplexobj(data):
            raise TypeError
        if np.ma.isMaskedArray(data):
            data = np.ma.filled(data.astype(np.float64), np.nan)
        array = np.asarray(
            data.toarray() if hasattr(data, "toarray") else data, np.float64, order="C"
        )
    except (TypeError, ValueError):
        raise ReadError(
            "The data must be a path, a polars or pandas frame, or rows of numbers of equal length."
        ) from None
    if array.ndim not in (1, 2) or not array.size:
        raise ReadError(f"The array must have rows and columns; its shape is {array.shape}.")
    array = read_only(array.reshape(len(array), -1))
    names = [f"x{j + 1}" for j in range(array.shape[1])]
    with np.errstate(all="ignore"):
        is_finite = np.isfinite(np.einsum("ij->", array))
    gaps = [0] * len(names) if is_finite else (~np.isfinite(array)).sum(axis=0).tolist()

    def load_frame() -> pl.DataFrame:
        columns = np.where(np.isinf(array), np.nan, array).T
        return pl.DataFrame(dict(zip(names, columns, strict=True)), nan_to_null=True)

    return Table(
        "Array",
        len(array),
        tuple(Column(n, n, "number", gap, True) for n, gap in zip(names, gaps, strict=True)),
        load_frame,
        lambda: pl.DataFrame([as_text(pl.Series(n, array[:, j])) for j, n in enumerate(names)]),
        is_distance_matrix=is_distances(array)
        and np.allclose(array, array.T, atol=0, equal_nan=True),
        array=array,
        format="Array",
    )


def draft_of_pandas(frame: Any, reading: Reading) -> Work[Draft]:
    index, columns, roles = frame.index, [], {}
    # An unnamed index of integers only remembers where the rows once were.
    if index.nlevels > 1 or index.name is not None or index.dtype.kind not in "iu":
        for level, name in enumerate(index.names):
            roles[level] = "name"
            columns.append(
                _from_pandas(index.get_level_values(level), "" if name is None else name)
            )
    for heading, values in frame.items():
        if getattr(values.dtype, "ordered", False):
            roles[len(columns)] = "ordered"
        columns.append(_from_pandas(values, heading))
    return (yield from draft_of_columns(columns, reading, roles))


def _from_pandas(values: Any, heading: object) -> pl.Series:
    name = " ".join(map(str, heading)) if isinstance(heading, tuple) else str(heading)
    dtype = values.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        return pl.Series(name, values.to_numpy(copy=True))
    gaps = np.asarray(values.isna())
    cells = [None if gap else cell for cell, gap in zip(values.tolist(), gaps, strict=True)]
    if dtype.name == "category":
        texts = pl.Series(name, [None if cell is None else str(cell) for cell in cells], pl.String)
        levels = [str(level) for level in dtype.categories.tolist()]
        return category(texts, levels)
    types = {type(cell) for cell in cells if cell is not None}
    if types and types <= {int, float, np.int64, np.float64}:
        return pl.Series(name, cells, strict=False)
    if types == {bool} or dtype.kind == "M":
        return pl.Series(name, cells)
    return pl.Series(name, [None if cell is None else str(cell) for cell in cells], pl.String)
