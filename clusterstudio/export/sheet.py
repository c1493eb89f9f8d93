"""A table on its way out, and the user's own table as one."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import polars as pl

from clusterstudio.core.arrays import Ints
from clusterstudio.core.table import Table

_CELLS_A_PART = 400_000
_FEWEST_ROWS_A_PART = 500  # every part pays for each column again


@dataclass(frozen=True, eq=False)
class Sheet:
    """The two frames have the same columns: text formats take `cells`, typed ones `values`."""

    title: str
    headings: tuple[str, ...]  # may be empty or repeated, unlike the frames' column names
    cells: pl.DataFrame  # the user's cells as text; numbers of our own making stay numbers
    values: pl.DataFrame
    source: Table  # whose separator and decimal mark the user's spreadsheet expects

    def with_columns(self, added: Mapping[str, pl.Series]) -> "Sheet":
        """Each is added under its name, or as name_2 if that is taken."""
        taken = {name.strip().casefold() for name in (*self.headings, *self.cells.columns)}
        columns = [series.alias(free_name(name, taken)) for name, series in added.items()]
        return replace(
            self,
            headings=(*self.headings, *(series.name for series in columns)),
            cells=self.cells.with_columns(columns),
            values=self.values.with_columns(columns),
        )

    def take(self, rows: Ints | slice) -> "Sheet":
        return replace(self, cells=self.cells[rows], values=self.values[rows])

    def in_parts(self) -> Iterator[tuple[int, "Sheet"]]:
        """(first row, part), each about a step's work."""
        size = max(_FEWEST_ROWS_A_PART, _CELLS_A_PART // len(self.headings))
        for start in range(0, self.cells.height, size):
            yield start, self.take(slice(start, start + size))


def free_name(name: str, taken: set[str]) -> str:
    """The name, or name_2, name_3, ...; `taken` holds names in lower case, and gains this one."""
    free, number = name, 1
    while free.casefold() in taken:
        number += 1
        free = f"{name}_{number}"
    taken.add(free.casefold())
    return free


def row_names(table: Table) -> pl.Series:
    """As the user wrote them; 'row 7' where there is none."""
    numbered = "row " + pl.int_range(1, table.n_rows + 1, eager=True).cast(pl.String)
    if table.name_column is None:
        return numbered
    return table.cells[table.name_column].str.strip_chars().replace("", None).fill_null(numbered)


def distinct_row_names(table: Table, rows: Ints) -> list[str]:
    """For formats in which the name is all that identifies a row."""
    names = row_names(table).gather(rows).str.replace_all(r"[\x00-\x1f]+", " ")
    told_apart = names + " (row " + pl.Series(rows + 1).cast(pl.String) + ")"
    return told_apart.zip_with(names.is_duplicated(), names).to_list()


def own_sheet(table: Table, title: str) -> Sheet:
    has_header = table.reading.header is not False
    headings = tuple(column.heading if has_header else column.name for column in table.columns)
    return Sheet(title, headings, table.cells, table.frame, table)


def new_sheet(title: str, columns: Mapping[str, pl.Series], source: Table) -> Sheet:
    frame = pl.DataFrame([series.alias(name) for name, series in columns.items()])
    return Sheet(title, tuple(columns), frame, frame, source)


def would_lose_digits(cells: pl.Series) -> pl.Series:
    """Codes such as 001, and whole numbers too long for a spreadsheet, must stay text."""
    return cells.str.contains(r"^\s*[+-]?(?:0\d+|\d{16,})\s*$").fill_null(False)
