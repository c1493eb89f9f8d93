"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from dataclasses import replace
from functools import partial
from xml.etree import ElementTree

import fastexcel
import polars as pl

from clusterstudio.core.errors import ReadError
from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import Step, Work
from clusterstudio.data.draft import Draft, preview_of, quoted
from clusterstudio.data.grid import Grid
from clusterstudio.data.limits import check_shape, fits_memory
from clusterstudio.data.readers.delimited import read_delimited
from clusterstudio.data.readers.sheets import read_one_of
from clusterstudio.data.readers.wrapped import text_in_one_column
from clusterstudio.data.stacks import CELL, apply, batches, spread, stack, unstack
from clusterstudio.data.tabulate import tabulate

_THOUSANDS = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$"
_DURATION = r"^190[04]-01-[0-9]{2} [0-9]{2}:[0-9]{2}:[0-9.]+$"
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,7})"[^>/]*>')


def read(data: bytes, reading: Reading) -> Work[Draft]:
    if data.startswith(b"PK"):
        _check_extents(data)
    book = fastexcel.read_excel(data)

    def read_sheet(sheet: str) -> Work[Draft]:
        load = partial(book.load_sheet, sheet, header_row=None, skip_rows=0)
        # As text, numbers are rounded to nine decimals; as numbers, text is lost. It takes both.
        stage = f"Reading {quoted(sheet)}"
        yield Step(stage, 0.0)
        texts = load(dtypes="string").to_polars()
        if texts.is_empty():
            raise ReadError(f"The sheet {quoted(sheet)} is empty.")
        check_shape(*texts.shape)
        yield Step(stage, 0.0)
        numbers = load(dtypes="float").to_polars()
        columns: list[pl.Series] = []
        for names in batches(texts.columns, texts.height):
            yield Step(stage, 0.5 * len(columns) / texts.width)
            cells = _shown(stack([texts[n] for n in names]), stack([numbers[n] for n in names]))
            columns += unstack(cells, names)
        shown = pl.DataFrame(columns)
        exact_points = True
        if _may_hold_typed_thousands(shown):
            # Only a cell that is stored as a number has a truth value.
            stored = load(dtypes="boolean").to_polars()
            is_stored = stack(stored.get_columns()).is_not_null()
            exact_points = not stack(columns).filter(~is_stored).str.contains(_THOUSANDS).any()
        grid = Grid(shown, exact_points=exact_points)
        rows = text_in_one_column(grid)
        draft = yield from read_delimited(rows, reading) if rows else tabulate(grid, reading)
        lines = ("\t".join(row) for row in grid.cells[:30, :50].fill_null("").rows())
        return replace(draft, preview=preview_of(lines))

    hidden = _hidden_sheets(data)
    visible_first = sorted(book.sheet_names, key=lambda sheet: sheet in hidden)
    return (yield from read_one_of(visible_first, reading, read_sheet, "sheet"))


def _hidden_sheets(data: bytes) -> set[str]:
    """The library tells this only of a sheet that it has read whole."""
    if not data.startswith(b"PK"):
        return set()
    archive = zipfile.ZipFile(io.BytesIO(data))
    if "xl/workbook.xml" not in archive.namelist():
        return set()
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    return {one.get("name", "") for one in sheets if one.get("state", "visible") != "visible"}


def _check_extents(data: bytes) -> None:
    """The library lays out a sheet's whole rectangle, so one stray far-off cell could end it."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    for name in archive.namelist():
        if not name.startswith("xl/worksheets/"):
            continue
        with archive.open(name) as sheet:
            declared = _DIMENSION.search(sheet.read(4096))
        if declared and not fits_memory(_column_number(declared[1]) * int(declared[2])):
            cells = _FILLED_CELL.findall(archive.read(name)) or [(b"A", b"1")]
            columns = max(map(_column_number, {letters for letters, _ in cells}))
            check_shape(max(int(row) for _, row in cells), columns)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _may_hold_typed_thousands(cells: pl.DataFrame) -> bool:
    """1.234 beside a 12,5 or a 1.230, which a stored number never looks like."""
    sample = stack(spread(cells, 500).get_columns())
    is_typed = sample.str.contains(r"^-?[0-9.]+(?:,[0-9]+|\.[0-9]{2}0)$")
    return bool(is_typed.any() and sample.str.contains(_THOUSANDS).any())


def _shown(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    text, number = pl.col("text"), pl.col("number")
    is_switch = text.is_in(["true", "false"]) & number.is_not_null()
    is_rounded = text.cast(pl.Float64, strict=False) != number
    # A time of day is stored as a moment of the day before the calendar starts.
    moment = text.str.strip_prefix("1899-12-31 ").str.strip_suffix(" 00:00:00")
    shown = (
        pl.when(is_switch)
        .then(text.str.to_uppercase())
        .when(is_rounded)
        .then(number.cast(pl.String))
        .when(text != "")
        .then(moment)
    )
    cells = pl.LazyFrame({"text": texts, "number": numbers}).select(shown).collect().to_series()
    places = texts.str.contains(_DURATION).arg_true()
    return cells.scatter(places, _as_hours(texts.gather(places))) if len(places) else cells


def _as_hours(moments: pl.Series) -> pl.Series:
    """A duration such as 28:48 comes as a moment of the calendar's first days, in 1900 or 1904."""
    days = CELL.str.slice(8, 2).cast(pl.Int32) - CELL.str.starts_with("1904").cast(pl.Int32)
    hours = (24 * days + CELL.str.slice(11, 2).cast(pl.Int32)).cast(pl.String).str.zfill(2)
    is_a_day = CELL.str.ends_with(" 00:00:00")  # 1900-01-01 often stands for an unknown date
    shown = pl.when(is_a_day).then(CELL.str.head(10)).otherwise(hours + CELL.str.slice(13))
    return apply(moments, shown)
