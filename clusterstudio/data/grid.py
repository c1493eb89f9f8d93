"""The rows of a delimited file or a sheet, before anything is known about them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Ints
from clusterstudio.data.layout import Row
from clusterstudio.data.stacks import CELL, by_column, stack

JUDGED_COLUMNS = 200
_NOTHING = r"^[\s\x1a\x00]*$|^\s*[:+|]?[-=_]{3,}[-=_+:| ]*$"  # blank, or a ruled line


@dataclass(frozen=True, eq=False)
class Grid:
    """Every row of a file or sheet as text, padded with null to one width."""

    cells: pl.DataFrame
    fields: Sequence[int] = ()  # how many the first rows were written with, where the format tells
    exact_points: bool = False  # plain numbers were stored as numbers

    def filled_lines(self) -> Ints:
        """The rows that are not blank."""
        blank = np.arange(self.cells.height)
        for columns in (self.cells[:, :1], self.cells[:, 1:3], self.cells[:, 3:]):
            if columns.width and len(blank):
                rows = columns if len(blank) == columns.height else columns[blank]
                has_text = ~CELL.str.contains(_NOTHING)
                blank = blank[
                    ~by_column(stack(rows.get_columns()), rows.width, has_text).any(axis=0)
                ]
        return np.delete(np.arange(self.cells.height), blank)

    def rows(self, lines: Ints, chosen: Sequence[int]) -> list[Row]:
        """Those of the filled lines that are at the chosen places."""
        wanted = [int(lines[i]) for i in chosen]
        judged = self.cells[:, :JUDGED_COLUMNS][wanted].fill_null("").rows()
        return [
            Row(cells, line, bool(i > 0 and lines[i - 1] < line - 1), self._fields(line))
            for i, line, cells in zip(chosen, wanted, judged, strict=True)
        ]

    def _fields(self, line: int) -> int | None:
        return self.fields[line] if line < len(self.fields) else None

    def line(self, line: int) -> list[str]:
        return [cell or "" for cell in self.cells.row(int(line))]

    def take(self, lines: Ints) -> pl.DataFrame:
        if len(lines) and lines[-1] - lines[0] == len(lines) - 1:
            return self.cells.slice(int(lines[0]), len(lines))
        return self.cells[lines]
