"""The table of rows as the window lists it: the cluster, the cells, then figures for each row."""

from functools import cached_property

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Floats, Ints, Mask
from clusterstudio.core.result import LEFT_OUT
from clusterstudio.session.cells import cell_text
from clusterstudio.session.state import State


class Listing:
    def __init__(self, state: State) -> None:
        assert state.table is not None
        self._state, self._frame = state, state.table.frame
        self._result = state.drawn_run.result if state.drawn_run else None
        self._cells = range(1, 1 + self._frame.width)  # the columns that are the user's own
        self.headings = ["Cluster", *self._frame.columns, *map(str.capitalize, state.per_row)]

    @cached_property
    def _figures(self) -> list[Floats]:
        result, figures = self._result, self._state.per_row.values()
        return [result.features.to_table_rows(one, np.nan) for one in figures] if result else []

    def is_text(self, column: int) -> bool:
        if column in self._cells:
            return not self._frame.to_series(column - 1).dtype.is_numeric()
        return column == 0

    def color(self, row: int) -> str | None:
        if self._result is None or self._result.labels[row] == LEFT_OUT:
            return None
        return self._state.color_of(int(self._result.labels[row]))

    def text(self, row: int, column: int) -> str:
        if column in self._cells:
            return cell_text(self._frame.item(row, column - 1))
        if self._result is None:
            return ""
        if column:
            value = self._figures[column - self._cells.stop][row]
            return (
                "" if np.isnan(value) else f"{value:.3f}" if abs(value) > 0.01 else f"{value:.2g}"
            )
        if (number := int(self._result.labels[row])) != LEFT_OUT:
            return self._state.title_of(number)
        reasons = (why for why, rows in self._result.features.left_out.items() if row in rows)
        return f"Left out: {next(reasons, '')}"

    def order(self, kept: Mask | None, sorting: tuple[str, bool] | None) -> Ints:
        rows = np.arange(len(self._frame)) if kept is None else np.flatnonzero(kept)
        if sorting is None or sorting[0] not in self.headings:
            return rows
        column = self.headings.index(sorting[0])
        if column in self._cells:
            keys = self._frame.to_series(column - 1)
        elif self._result is None:
            return rows
        else:
            values = self._figures[column - self._cells.stop] if column else self._result.labels
            keys = pl.Series(values, nan_to_null=True)
        return rows[keys.gather(rows).arg_sort(descending=sorting[1], nulls_last=True).to_numpy()]
