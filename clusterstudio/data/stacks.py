"""Columns laid end to end, so that 20,000 of them cost one call to polars and not 20,000."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import polars as pl
from numpy.typing import NDArray

T = TypeVar("T")

CELL = pl.col("cell")
CELLS_PER_STEP = 1_000_000


def stack(columns: Sequence[pl.Series]) -> pl.Series:
    """Row i of column j is at j * rows + i."""
    return pl.concat(columns, rechunk=len(columns) > 16).alias("cell")


def unstack(cells: pl.Series, names: Sequence[str]) -> list[pl.Series]:
    rows = len(cells) // len(names)
    return [cells.slice(j * rows, rows).alias(name) for j, name in enumerate(names)]


def apply(cells: pl.Series, expression: pl.Expr) -> pl.Series:
    """An expression of CELL, on all cores."""
    return cells.alias("cell").to_frame().lazy().select(expression).collect().to_series()


def by_column(cells: pl.Series, columns: int, test: pl.Expr) -> NDArray[Any]:
    """(columns, rows): where the cells of a stack pass the test. Empty cells do not."""
    return apply(cells, test.fill_null(False)).to_numpy().reshape(columns, -1)


def batches(columns: Sequence[T], rows: int) -> Iterator[Sequence[T]]:
    """As many columns at a time as make one step of work."""
    size = max(1, CELLS_PER_STEP // max(rows, 1))
    for start in range(0, len(columns), size):
        yield columns[start : start + size]


def spread(frame: pl.DataFrame, rows: int) -> pl.DataFrame:
    """About this many rows, from all over the frame."""
    if frame.height <= rows:
        return frame
    # An irregular stride cannot fall in step with rows that repeat a pattern.
    return frame[sorted({int(i * 0.6180339887 % 1 * frame.height) for i in range(rows)})]
