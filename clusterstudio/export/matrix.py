"""The distances between the clustered rows, as a square table with names on both sides."""

import codecs
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.errors import WriteError
from clusterstudio.core.result import Result
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.table import Table
from clusterstudio.distances.space import Space
from clusterstudio.export.atomic import replacing
from clusterstudio.export.delimited import as_lines, defused_texts, header_line
from clusterstudio.export.formats import TEXT, format_of, separator_for, write_sheet
from clusterstudio.export.nearness import distances_from, space_of
from clusterstudio.export.sheet import Sheet, distinct_row_names, free_name

MOST_ROWS = 30_000  # a file of about 17 GB
MOST_ROWS_IN_MEMORY = 10_000
_CELLS_A_STEP, _TERMS_A_STEP = 400_000, 40_000_000


def clustered_among(result: Result, rows: Ints, is_text: bool = True) -> Ints:
    """The feature rows of these table rows, in the order of the file."""
    features = result.features
    kept = np.flatnonzero(np.isin(features.rows, rows))
    kept = kept[np.argsort(features.rows[kept])]
    if not 2 <= len(kept) <= (MOST_ROWS if is_text else MOST_ROWS_IN_MEMORY):
        raise WriteError(
            f"A distance matrix is written for 2 to {MOST_ROWS:,} rows as CSV, or to "
            f"{MOST_ROWS_IN_MEMORY:,} in other formats, and this one would have {len(kept):,}. "
            "Select other rows."
        )
    return kept


def write_matrix(result: Result, path: Path, rows: Ints) -> Work[None]:
    is_text = format_of(path) == TEXT
    kept = clustered_among(result, rows, is_text)
    if is_text:
        yield from _stream(*_rows_named(result, kept), path, result.table)
    else:
        yield from write_sheet((yield from matrix_sheet(result, kept)), path)


def _rows_named(result: Result, kept: Ints) -> tuple[Space, list[str]]:
    return space_of(result).take(kept), distinct_row_names(result.table, result.features.rows[kept])


def _blocks(space: Space) -> Iterator[tuple[int, Floats]]:
    n = len(space)
    size = max(1, min(_CELLS_A_STEP, _TERMS_A_STEP // space.terms) // n)
    for start in range(0, n, size):
        block = distances_from(space.points[start : start + size], space)
        np.fill_diagonal(block[:, start:], 0)
        yield start, block


def _stream(space: Space, names: list[str], path: Path, source: Table) -> Work[None]:
    separator, safe_names = separator_for(path, source), defused_texts(names).to_frame()
    with replacing(path) as file:
        file.write(codecs.BOM_UTF8 + header_line(["", *names], source, separator))
        quoted = as_lines(safe_names, source, separator).splitlines()
        for start, block in _blocks(space):
            yield Step("Writing distances", start / len(space))
            # As one long column, since polars is slow on a few rows of very many columns.
            column = pl.Series(block.ravel(), nan_to_null=True).to_frame()
            text = np.frombuffer(bytearray(as_lines(column, source, separator)), np.uint8)
            breaks = np.flatnonzero(text == ord("\n"))
            row_ends = breaks[len(space) - 1 :: len(space)]
            text[breaks], text[row_ends] = ord(separator), ord("\n")
            for name, line in zip(quoted[start:], np.split(text, row_ends[:-1] + 1), strict=False):
                file.write(name + separator.encode() + line.tobytes())


def matrix_sheet(result: Result, kept: Ints) -> Work[Sheet]:
    space, names = _rows_named(result, kept)
    matrix = np.empty((len(space), len(space)))
    for start, block in _blocks(space):
        yield Step("Measuring distances", start / len(space))
        matrix[start : start + len(block)] = block
    corner = free_name("name", {name.casefold() for name in names})
    columns = [pl.Series(name, row) for name, row in zip(names, matrix, strict=True)]
    frame = pl.DataFrame([pl.Series(corner, names), *columns])
    return Sheet("Distances", ("", *names), frame, frame, result.table)
