"""Sheets as an Excel workbook. Text is always written as text, so nothing becomes a formula."""

import io
import math
import re
import tempfile
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from typing import Any, BinaryIO

import polars as pl

from clusterstudio.core.errors import WriteError
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.words import count
from clusterstudio.export.sheet import Sheet, free_name
from clusterstudio.export.workbook_cells import workbook_cells

MOST_ROWS, MOST_COLUMNS, MOST_LETTERS = 1_048_575, 16_384, 32_767
_MOST_STREAMED_SHEETS = 100  # each holds a file open
_CELLS_A_STEP = 5_000


class _Exact(float):
    """XlsxWriter prints 16 digits, and some numbers need 17."""

    def __format__(self, spec: str) -> str:
        return float.__repr__(self).removesuffix(".0")


def check_size(rows: int, columns: int) -> None:
    for number, most, noun in ((rows, MOST_ROWS, "row"), (columns, MOST_COLUMNS, "column")):
        if number > most:
            raise WriteError(
                f"An Excel sheet holds at most {count(most, noun)}, and this table has "
                f"{number:,}. Export it as CSV or Parquet."
            )


def write_workbook(sheets: Sequence[Sheet], file: BinaryIO) -> Work[None]:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    for sheet in sheets:
        check_size(*sheet.cells.shape)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, ExitStack() as ending:
        streams = len(sheets) <= _MOST_STREAMED_SHEETS
        packed = io.BytesIO()  # on a full disk, XlsxWriter would leave its archive open
        book = xlsxwriter.Workbook(
            packed, {"constant_memory": streams, "tmpdir": scratch, "use_zip64": True}
        )
        ending.callback(_close_scratch_files, book)
        styles = cache(lambda style: style and book.add_format({"num_format": style}))
        bold, titles = book.add_format({"bold": True, "bottom": 1}), {"history"}
        for at, sheet in enumerate(sheets):
            title = re.sub(r"[\[\]:*?/\\\x00-\x1f]|[^\x00-\uffff]", " ", sheet.title)[:27]
            page = book.add_worksheet(free_name(title.strip("' ") or "Sheet", titles))
            _start_page(page, sheet, bold)
            for share in _fill_page(page, sheet, styles):
                yield Step("Writing the workbook", 0.9 * (at + share) / len(sheets))
        yield Step("Packing the workbook", 0.9)
        try:
            book.close()
        except FileCreateError as wrapped:
            traceback.clear_frames(wrapped.args[0].__traceback__)  # closes its archive in time
            raise wrapped.args[0] from None
    file.write(packed.getbuffer())


def _close_scratch_files(book: Any) -> None:
    """After Stop or a full disk they are still open, and Windows would then not delete them."""
    for page in book.worksheets():
        for file in filter(None, (page.row_data_fh, page.fh)):
            with suppress(OSError):
                file.close()


def _start_page(page: Any, sheet: Sheet, bold: Any) -> None:
    page.freeze_panes(1, 0)
    lengths = sheet.cells.head(200).select(pl.all().cast(pl.String).str.len_chars().max()).row(0)
    for column, (heading, length) in enumerate(zip(sheet.headings, lengths, strict=True)):
        is_date = sheet.values.to_series(column).dtype.is_temporal()
        page.set_column(
            column, column, min(40, max(len(heading), length or 0, 7 + 12 * is_date)) + 2
        )
        page.write_string(0, column, heading, bold)


def _fill_page(page: Any, sheet: Sheet, styles: Callable[[str | None], Any]) -> Iterator[float]:
    """Yields the share that is done."""
    rows_a_step = max(1, _CELLS_A_STEP // len(sheet.headings))
    for start, part in sheet.in_parts():
        columns = []
        for cells, values in zip(part.cells, part.values, strict=True):
            yield start / sheet.cells.height
            columns.append(workbook_cells(cells, values))
        for row, line in enumerate(zip(*columns, strict=True), start + 1):
            if not row % rows_a_step:
                yield row / sheet.cells.height
            for column, (content, style) in enumerate(line):
                if type(content) is float and math.isfinite(content):
                    page.write_number(row, column, _Exact(content), styles(style))
                elif type(content) in (str, float):
                    _write_text(page, row, column, str(content), sheet)
                elif content is not None:
                    page.write(row, column, content, styles(style))


def _write_text(page: Any, row: int, column: int, text: str, sheet: Sheet) -> None:
    if len(text) > MOST_LETTERS // 2 and len(text.encode("utf-16-le")) > 2 * MOST_LETTERS:
        raise WriteError(
            f"Row {row:,} of {sheet.headings[column]} is longer than the {MOST_LETTERS:,} "
            "characters that an Excel cell holds. Export as CSV or Parquet."
        )
    if text:
        page.write_string(row, column, text)
