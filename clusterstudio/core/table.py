"""The user's table, typed, with what the reader made of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from clusterstudio.core.arrays import Floats
from clusterstudio.core.notes import Note
from clusterstudio.core.reading import Reading


@dataclass(frozen=True)
class Column:
    name: str  # unique within the table
    heading: str  # as in the file, where it may be empty or repeated
    role: str  # one of ROLES
    gaps: int
    used: bool  # clustered by default
    reason: str = ""  # why not, where the user might expect it to be
    weight: float = 1.0  # where the file gives one, as Cluster 3.0's EWEIGHT line does


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    n_rows: int
    columns: tuple[Column, ...]
    # Frames come on demand: an array is clustered without one, and only exports need the cells.
    load_frame: Callable[[], pl.DataFrame]
    load_cells: Callable[[], pl.DataFrame]
    reading: Reading = Reading()  # with every guess filled in
    path: Path | None = None
    notes: tuple[Note, ...] = ()
    is_distance_matrix: bool = False
    array: Floats | None = None  # (rows, columns) where the table was made from one
    format: str = ""  # in words: "Delimited text", "Excel workbook"
    sheets: tuple[str, ...] = ()  # what Reading.sheet can name
    preview: tuple[str, ...] = ()  # the first lines of the file, as they stand
    export_separator: str = ","  # the one that the user's spreadsheet expects in a CSV file

    @cached_property
    def frame(self) -> pl.DataFrame:
        """Typed columns; missing cells are null."""
        return self.load_frame()

    @cached_property
    def cells(self) -> pl.DataFrame:
        """The same rows and columns as text, each cell as the user wrote it; null if empty."""
        return self.load_cells()

    @cached_property
    def name_column(self) -> str | None:
        return next((column.name for column in self.columns if column.role == "name"), None)

    def row_name(self, row: int) -> str:
        """What a row, counted from 0, is called in labels and messages."""
        name = self.frame[self.name_column][row] if self.name_column else None
        if isinstance(name, float) and name.is_integer():
            name = int(name)
        return f"row {row + 1}" if name is None else str(name)

    @property
    def features(self) -> list[str]:
        """Names of the columns that are clustered by default."""
        return [column.name for column in self.columns if column.used]
