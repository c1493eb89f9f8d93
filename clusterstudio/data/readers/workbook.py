"""Excel and OpenDocument workbooks."""

from dataclasses import replace
from functools import partial

import fastexcel
import polars as pl

from clusterstudio.core.errors import ReadError
from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import Step, Work
from clusterstudio.data.draft import Draft, preview_of, quoted
from clusterstudio.data.grid import Grid
from clusterstudio.data.limits import check_shape
from clusterstudio.data.readers.sheets import read_one_of
from clusterstudio.data.readers.waiting import waiting_for
from clusterstudio.data.stacks import batches, stack, unstack
from clusterstudio.data.tabulate import tabulate


def read(data: bytes, reading: Reading) -> Work[Draft]:
    book = yield from waiting_for(partial(fastexcel.read_excel, data), "Opening the workbook")

    def read_sheet(sheet: str) -> Work[Draft]:
        load = partial(book.load_sheet, sheet, header_row=None, skip_rows=0)
        # As text, numbers are rounded to nine decimals; as numbers, text is lost. It takes both.
        stage = f"Reading {quoted(sheet)}"
        texts = yield from waiting_for(lambda: load(dtypes="string").to_polars(), stage)
        if texts.is_empty():
            raise ReadError(f"The sheet {quoted(sheet)} is empty.")
        check_shape(*texts.shape)
        numbers = yield from waiting_for(lambda: load(dtypes="float").to_polars(), stage)
        columns = []
        for names in batches(texts.columns, texts.height):
            yield Step(stage, 0.5 * len(columns) / texts.width)
            cells = _shown(stack([texts[n] for n in names]), stack([numbers[n] for n in names]))
            columns += unstack(cells, names)
        grid = Grid(pl.DataFrame(columns), exact_points=True)
        draft = yield from tabulate(grid, reading)
        lines = ("\t".join(row) for row in grid.cells[:30, :50].fill_null("").rows())
        return replace(draft, preview=preview_of(lines))

    return (yield from read_one_of(book.sheet_names, reading, read_sheet, "sheet"))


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
    return pl.LazyFrame({"text": texts, "number": numbers}).select(shown).collect().to_series()
