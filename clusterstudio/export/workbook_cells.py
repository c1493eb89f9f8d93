"""What each cell of a column becomes in a workbook, so that it shows as the user wrote it."""

import datetime
from typing import Any

import polars as pl

from clusterstudio.export.sheet import would_lose_digits

_FIRST_DAY = datetime.date(1900, 3, 1)  # Excel has no earlier day, or counts it wrongly
_DATE_STYLES = {pl.Date: "yyyy-mm-dd", pl.Datetime: "yyyy-mm-dd hh:mm:ss"}
_CELL, _VALUE = pl.col("cell"), pl.col("value")


def workbook_cells(cells: pl.Series, values: pl.Series) -> list[tuple[Any, str | None]]:
    """(content, number format) for each row: a number, date or truth value, or else the text."""
    if cells.dtype != pl.String:
        return [(content, None) for content in cells.to_list()]
    frame = pl.DataFrame({"cell": cells, "value": values})
    typed: pl.Series | pl.Expr = pl.lit(None)
    style: pl.Expr = pl.lit(None)
    if values.dtype.is_numeric():
        number = _VALUE.cast(pl.Float64)
        typed = pl.when(number.is_finite() & ~would_lose_digits(cells)).then(number)
        style = _number_style()
    elif values.dtype == pl.Boolean:
        typed = pl.when(_CELL.str.to_lowercase().is_in(["true", "false"])).then(_VALUE)
    elif values.dtype in (pl.Date, pl.Datetime) and not getattr(values.dtype, "time_zone", None):
        has_zone = _CELL.str.contains(r"(?i):\d\d(?:[.,]\d+)? ?(?:z|utc|[-+][\d:]+)\s*$")
        typed = pl.when((_VALUE.cast(pl.Date) >= _FIRST_DAY) & ~has_zone).then(_VALUE)
        style = pl.lit(_DATE_STYLES[values.dtype.base_type()])
    rows = frame.select("cell", typed=typed, style=style).iter_rows()
    return [(text, None) if content is None else (content, style) for text, content, style in rows]


def _number_style() -> pl.Expr:
    """Keeps trailing zeros, grouped thousands, and signs such as € and %; else null."""
    before = _CELL.str.extract(r"^[\s(−-]*([^\d.,(−\"-]*)")
    after = _CELL.str.extract(r"([^\d.,)\"-]*)[\s)]*$").str.strip_chars_end()
    digits = _CELL.str.replace_all(r"[^0-9]", "")
    tail = _CELL.str.extract(r"[.,](\d+)\D*$").str.len_chars().cast(pl.Int32).fill_null(0)
    size = _VALUE.cast(pl.Float64).abs()
    is_whole = (digits.cast(pl.Float64, strict=False) - size).abs() <= 1e-9 * size
    places = pl.when(is_whole & (size > 0)).then(0).otherwise(tail)
    grouped = _CELL.str.count_matches(r"\d[.,'’\s]\d") > (places > 0).cast(pl.UInt32)
    is_plain = (before == "") & (after == "") & ~grouped
    is_plain &= pl.when(places > 0).then(~digits.str.ends_with("0")).otherwise(size < 1e11)
    return pl.when(~is_plain & ~_CELL.str.contains(r"\d[eE][+-]?\d")).then(
        pl.concat_str(
            pl.when(before != "").then('"' + before + '"'),
            pl.when(grouped).then(pl.lit("#,##0")).otherwise(pl.lit("0")),
            pl.when(places > 0).then(pl.lit("." + "0" * 30).str.head(places + 1)),
            pl.when(after != "").then('"' + after + '"'),
            ignore_nulls=True,
        )
    )
