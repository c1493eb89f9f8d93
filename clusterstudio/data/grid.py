"""The rows of a delimited file or a sheet, before anything is known about them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Ints, Mask
from clusterstudio.data.layout import Row
from clusterstudio.data.stacks import CELL, by_column, stack

JUDGED_COLUMNS = 200
_JUDGED_LENGTH = 1000
# Blank, or a ruled line.
_NOTHING = r"^[\s\x1a\x00]*$|^\s*[:+|]?[-=_]{3,}[-=_+:| ]*$|^\s*(?::-+:?|-+:)\s*$"


@dataclass(frozen=True, eq=False)
class Grid:
    """Every row of a file or sheet as text, padded with null to one width."""

    cells: pl.DataFrame
    fields: Sequence[int] = ()  # how many the first rows were written with, where the format tells
    exact_points: bool = False  # plain numbers were stored as numbers

    def filled_lines(self) -> Ints:
        """The rows that are not blank."""
        blank = np.arange(self.cells.height)
        for first, stop in ((0, 1), (1, 3), (3, self.cells.width)):
            if not len(blank) or first >= self.cells.width:
                break
            columns = self.first_columns(stop)[first:]
            cells = stack(columns if first == 0 else [column.gather(blank) for column in columns])
            blank = blank[~_have_text(cells).reshape(len(columns), -1).any(axis=0)]
        return np.delete(np.arange(self.cells.height), blank)

    def first_columns(self, most: int) -> list[pl.Series]:
        return [self.cells.to_series(j) for j in range(min(most, self.cells.width))]

    def rows(self, lines: Ints, chosen: Sequence[int]) -> list[Row]:
        """Those of the filled lines that are at the chosen places."""
        wanted = [int(lines[i]) for i in chosen]
        cells = pl.DataFrame(self.first_columns(JUDGED_COLUMNS))[wanted].rows()
        judged = [tuple((cell or "")[:_JUDGED_LENGTH] for cell in row) for row in cells]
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


def _have_text(cells: pl.Series) -> Mask:
    # Most cells start as a number does, which a comparison sees far sooner than a pattern.
    is_number = CELL.is_between(pl.lit("0"), pl.lit("9~")) | CELL.is_between(
        pl.lit("-0"), pl.lit("-9~")
    )
    found = by_column(cells, 1, is_number)[0]
    others = np.flatnonzero(~found)
    if len(others):
        found = found.copy()
        found[others] = by_column(cells.gather(others), 1, ~CELL.str.contains(_NOTHING))[0]
    return found
