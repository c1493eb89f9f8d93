"""Sheets as delimited text that a spreadsheet opens properly, and in which it runs nothing."""

import codecs
import io
from collections.abc import Sequence
from typing import BinaryIO

import polars as pl

from clusterstudio.core.steps import Step, Work
from clusterstudio.core.table import Table
from clusterstudio.export.sheet import Sheet

_FORMULA_START = r"^\s*[=+\-@]"
_NUMBER_OR_MARK = (
    r"(?i)^\s*(?:"
    r"[+-]\s*\p{Sc}?\s*[.,]?\d[\d.,'’\s]*(?:e[+-]?\d+)?\s*[%‰\p{Sc}]?"
    r"|[+-](?:inf|infinity|nan|∞)"
    r"|[+-][+\-./,]*"
    r")\s*$"
)


def _defused(cells: pl.Series, values: pl.Series, marks: Sequence[str]) -> pl.Series:
    runs = cells.str.contains(_FORMULA_START) & ~cells.str.contains(_NUMBER_OR_MARK)
    if values.dtype.is_numeric():
        runs &= values.is_null()  # whatever the reader took for a number is one
    runs &= ~cells.str.strip_chars().is_in(list(marks)) | cells.str.contains(r"^\s*[=@]")
    return ("'" + cells).zip_with(runs.fill_null(False), cells).alias(cells.name)


def _safe_cells(sheet: Sheet) -> pl.DataFrame:
    text = pl.col(pl.String)
    cells = sheet.cells.with_columns(text.replace("", None))  # else it is written as ""
    # Only columns with such a cell among those that are not numbers need a closer look.
    suspects = cells.select(text.str.contains(_FORMULA_START).any())
    marks = sheet.source.reading.missing_marks or ()
    return cells.with_columns(
        _defused(cells[flag.name], sheet.values[flag.name], marks)
        for flag in suspects
        if flag[0] and _may_hold_text(sheet.values[flag.name])
    )


def _may_hold_text(values: pl.Series) -> bool:
    return not values.dtype.is_numeric() or values.has_nulls()


def as_lines(frame: pl.DataFrame, source: Table, separator: str) -> bytes:
    buffer = io.BytesIO()
    frame.write_csv(
        buffer,
        include_header=False,
        separator=separator,
        decimal_comma=source.reading.decimal == "comma",
    )
    return buffer.getvalue()


def defused_texts(texts: Sequence[str]) -> pl.Series:
    series = pl.Series(texts, dtype=pl.String).replace("", None)
    return _defused(series, series, ())


def header_line(headings: Sequence[str], source: Table, separator: str) -> bytes:
    return as_lines(defused_texts(headings).to_frame().transpose(), source, separator)


def write_delimited(sheet: Sheet, file: BinaryIO, separator: str, mark: bool = True) -> Work[None]:
    """The byte order mark is what tells Excel that the file is UTF-8."""
    file.write(codecs.BOM_UTF8 * mark + header_line(sheet.headings, sheet.source, separator))
    for start, part in sheet.in_parts():
        yield Step("Writing", start / sheet.cells.height)
        file.write(as_lines(_safe_cells(part), sheet.source, separator))


def clipboard_text(sheet: Sheet) -> Work[str]:
    buffer = io.BytesIO()
    yield from write_delimited(sheet, buffer, "\t", mark=False)
    return buffer.getvalue().decode()
