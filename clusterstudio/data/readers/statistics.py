"""SPSS and Stata files, whose codes carry labels and declared gaps."""

import io
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import polars as pl
import pyreadstat

from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import Step, Work
from clusterstudio.data.draft import Draft
from clusterstudio.data.limits import check_shape
from clusterstudio.data.typed import as_text, category, draft_of_columns


def read_spss(data: bytes, reading: Reading) -> Work[Draft]:
    # Declared gaps come as their codes, so that an export still tells 98 from 99.
    return (yield from _read(partial(pyreadstat.read_sav, user_missing=True), data, reading))


def read_stata(data: bytes, reading: Reading) -> Work[Draft]:
    return (yield from _read(pyreadstat.read_dta, data, reading))


def _read(reader: Callable[..., Any], data: bytes, reading: Reading) -> Work[Draft]:
    def load(**options: Any) -> Any:
        return reader(
            io.BytesIO(data), output_format="polars", encoding=reading.encoding, **options
        )

    _, meta = load(metadataonly=True)
    check_shape(meta.number_rows or 0, meta.number_columns)
    frame, meta = load()
    columns, roles, originals = [], {}, {}
    for j, written in enumerate(frame):
        if j % 100 == 0:
            yield Step("Reading labels", 0.5)
        if meta.readstat_variable_types[written.name] == "float" and written.dtype.is_float():
            # Stata's usual type has single precision: its 5.1 comes as 5.099999904632568.
            written = written.cast(pl.Float32).cast(pl.String).cast(pl.Float64)
        name, column = written.name, written
        for gap in meta.missing_ranges.get(name, ()):
            column = column.set(column.is_between(pl.lit(gap["lo"]), pl.lit(gap["hi"])), None)
        labels = meta.variable_value_labels.get(name, {})
        if labelled := _labels_of(column, labels):
            texts = column.replace_strict(labelled, default=None, return_dtype=pl.String)
            column = category(texts, list(labelled.values()))
            written = texts.fill_null(as_text(written))
            if meta.variable_measure.get(name) == "ordinal":
                roles[j] = "ordered"
        originals[j] = written
        columns.append(column)
    return (yield from draft_of_columns(columns, reading, roles, originals))


def _labels_of(column: pl.Series, labels: Mapping[Any, str]) -> dict[Any, str]:
    """Labels in the order of their codes, if every value has one: a few labels make no category."""
    if not labels:
        return {}
    codes = column.drop_nulls().unique().sort().to_list()
    if not all(code in labels for code in codes):
        return {}
    # A level that nobody chose still takes up a step of the scale.
    between = [c for c in labels if codes and type(c) is not str and codes[0] < c < codes[-1]]
    return {type(codes[0])(code): labels[code] for code in sorted({*codes, *between})}
