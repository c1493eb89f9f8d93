"""The largest tables that are read; a larger one is refused before it is built."""

import psutil

from clusterstudio.core.errors import ReadError

MOST_ROWS = 20_000_000
MOST_COLUMNS = 100_000
MOST_BYTES = 2 * 1024**3  # of a file, once unpacked
_BYTES_PER_CELL = 24  # its text and its number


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
    needed = rows * columns * _BYTES_PER_CELL
    if needed > psutil.virtual_memory().total:
        raise ReadError(
            f"Its {rows:,} rows of {columns:,} columns need {needed / 1024**3:,.0f} GB of memory, "
            "more than this computer has. Save a part of them as a file of its own."
        )
