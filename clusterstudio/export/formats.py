"""Writes a sheet in the format that the file's suffix names."""

import io
from pathlib import Path
from typing import BinaryIO

import polars as pl

from clusterstudio.core.errors import WriteError
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.table import Table
from clusterstudio.export.atomic import replacing
from clusterstudio.export.delimited import write_delimited
from clusterstudio.export.sheet import Sheet, would_lose_digits
from clusterstudio.export.workbook import write_workbook

XLSX, PARQUET, TEXT = "xlsx", "parquet", "text"
_FORMATS = {".xlsx": XLSX, ".parquet": PARQUET, ".pq": PARQUET}
# CSV under one of these names would be a file that its program cannot open.
_FOREIGN = (
    ".xls .xlsm .xlsb .ods .sav .dta .rds .rda .rdata .arff .json .feather .html .pdf .png .svg "
    ".zip .gz .clusterstudio"
)


def format_of(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix in _FOREIGN.split():
        raise WriteError(
            f"A table cannot be written as {suffix}. End the name in .csv, .tsv, .xlsx or .parquet."
        )
    return _FORMATS.get(suffix, TEXT)


def separator_for(path: Path, source: Table) -> str:
    return "\t" if path.suffix.lower() in (".tsv", ".tab") else source.export_separator


def write_sheet(sheet: Sheet, path: Path) -> Work[None]:
    kind = format_of(path)
    with replacing(path) as file:
        if kind == XLSX:
            yield from write_workbook([sheet], file)
        elif kind == PARQUET:
            yield from _write_parquet(sheet, file)
        else:
            yield from write_delimited(sheet, file, separator_for(path, sheet.source))


def _write_parquet(sheet: Sheet, file: BinaryIO) -> Work[None]:
    columns = []
    for at, (cells, values) in enumerate(zip(sheet.cells, sheet.values, strict=True)):
        yield Step("Writing", 0.5 * at / len(sheet.headings))
        columns.append(cells if _is_better_as_text(cells, values) else values)
    buffer = io.BytesIO()  # polars would turn a full disk into an error of its own
    pl.DataFrame(columns).write_parquet(buffer)
    yield Step("Writing", 0.9)
    file.write(buffer.getbuffer())


def _is_better_as_text(cells: pl.Series, values: pl.Series) -> bool:
    if cells.dtype != pl.String or not values.dtype.is_numeric():
        return False
    may_be_codes = values.dtype.is_integer() or (values.abs() >= 2**53).any()
    return may_be_codes and would_lose_digits(cells).any() and not cells.equals(values.cast(str))
