"""The largest tables that are read; a larger one is refused before it is built."""

import polars as pl

from clusterstudio.core.errors import ReadError

MOST_ROWS = 20_000_000
MOST_COLUMNS = 100_000
MOST_BYTES = 2 * 1024**3  # of a file, once unpacked
MOST_CELL_BYTES = 1024**2
MOST_LINE_BYTES = 16 * 1024**2
_BYTES_PER_CELL = 40  # its text, its number and its share of the file
_ALWAYS_FITS = 1024**3


def check_bytes(size: int) -> None:
    if size > MOST_BYTES:
        raise ReadError(
            f"It holds more than {MOST_BYTES / 1024**3:g} GB, the most that can be read. "
            "Save a part of the rows or columns as a file of its own."
        )


def check_shape(rows: int, columns: int) -> None:
    for size, most, noun in ((rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")):
        if size > most:
            raise ReadError(
                f"It has more than {most:,} {noun}, the most that can be read. "
                f"Save a part of the {noun} as a file of its own."
            )
    if not fits_memory(rows * columns):
        raise ReadError(
            f"Its {rows:,} rows of {columns:,} columns need "
            f"{rows * columns * _BYTES_PER_CELL / 1024**3:,.0f} GB of memory, more than this "
            "computer has. Save a part of them as a file of its own."
        )


def fits_memory(cells: int) -> bool:
    if cells * _BYTES_PER_CELL <= _ALWAYS_FITS:
        return True
    import psutil

    return bool(cells * _BYTES_PER_CELL <= psutil.virtual_memory().total)


def check_cells(cells: pl.Series) -> None:
    if (cells.str.len_bytes() > MOST_CELL_BYTES).any():
        raise _too_long("cell", MOST_CELL_BYTES)


def check_line(size: int) -> None:
    if size > MOST_LINE_BYTES:
        raise _too_long("line", MOST_LINE_BYTES)


def _too_long(noun: str, most: int) -> ReadError:
    return ReadError(
        f"It has a {noun} of more than {most / 1024**2:g} MB, the most that can be read. "
        "If it is a table, remove the column of long texts."
    )
