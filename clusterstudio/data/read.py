"""The ways in: a file, pasted text, or an array or frame in memory."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from clusterstudio.core.errors import ReadError
from clusterstudio.core.reading import SEPARATOR_SIGNS, Reading
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.table import Column, Table

GUESSED = Reading()


def read_file(path: str | Path, reading: Reading = GUESSED) -> Work[Table]:
    path = Path(path)
    try:
        text = path.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise ReadError(f"{path.name} cannot be opened: {error}.") from None
    table = yield from read_text(text, path.name, reading)
    return replace(table, path=path)


def read_text(text: str, name: str = "Clipboard", reading: Reading = GUESSED) -> Work[Table]:
    yield Step("Reading", 0.0)
    first = text.partition("\n")[0]
    separator = max(["comma", "semicolon", "tab"], key=lambda s: first.count(SEPARATOR_SIGNS[s]))
    sign, data = SEPARATOR_SIGNS[separator], text.encode()
    try:
        frame = pl.read_csv(data, separator=sign, null_values=["NA", ""], infer_schema_length=None)
    except pl.exceptions.PolarsError:
        raise ReadError(f"{name} holds no table.") from None
    return replace(
        _from_frame(frame, name),
        load_cells=lambda: pl.read_csv(data, separator=sign, infer_schema=False).fill_null(""),
        reading=replace(reading, separator=separator, decimal="point", header=True),
        format="Delimited text",
    )


def from_memory(data: Any) -> Table:
    if isinstance(data, pl.DataFrame):
        return _from_frame(data, "Table")
    if hasattr(data, "columns"):
        return _from_frame(pl.DataFrame({str(c): data[c].tolist() for c in data}), "Table")
    array = np.ascontiguousarray(data, dtype=float)
    array = array.reshape(len(array), -1)
    names = [f"x{j + 1}" for j in range(array.shape[1])]
    gaps = (~np.isfinite(array)).sum(axis=0)

    def frame() -> pl.DataFrame:
        return pl.from_numpy(array, names, orient="row").fill_nan(None)

    columns = tuple(Column(n, n, "number", int(g), True) for n, g in zip(names, gaps, strict=True))
    return Table("Array", len(array), columns, frame, lambda: frame().cast(pl.String), array=array)


def as_numbers(table: Table, name: str) -> pl.Series:
    return table.frame[name].cast(pl.Float64, strict=False)


def _from_frame(frame: pl.DataFrame, name: str) -> Table:
    columns = []
    for series in frame:
        distinct = series.drop_nulls().n_unique()
        role = "binary" if distinct == 2 else "category"
        if series.name.lower() in ("id", "sample number"):
            role = "name"
        elif series.dtype.is_numeric():
            role = "number"
        elif distinct == frame.height:
            role = "name"
        used = role == "number" and distinct > 1
        columns.append(Column(series.name, series.name, role, series.null_count(), used))
    return Table(name, frame.height, tuple(columns), lambda: frame, lambda: frame.cast(pl.String))
