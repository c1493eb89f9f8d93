"""Writes a sheet in the format that the file's suffix names."""

from pathlib import Path

from clusterstudio.core.steps import Work
from clusterstudio.core.table import Table
from clusterstudio.export.atomic import replacing
from clusterstudio.export.delimited import write_delimited
from clusterstudio.export.sheet import Sheet


def separator_for(path: Path, source: Table) -> str:
    return "\t" if path.suffix.lower() in (".tsv", ".tab") else source.export_separator


def write_sheet(sheet: Sheet, path: Path) -> Work[None]:
    with replacing(path) as file:
        yield from write_delimited(sheet, file, separator_for(path, sheet.source))
