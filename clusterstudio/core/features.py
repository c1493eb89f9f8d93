"""The numbers that are clustered, and the one map from them back to the table's rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clusterstudio.core.arrays import Floats, FrozenArrays, Ints, read_only
from clusterstudio.core.notes import Note
from clusterstudio.kernels.sorting import standardise
from clusterstudio.kernels.threads import in_chunks

_MANY_CELLS = 500_000  # fewer are not worth a kernel and its threads


@dataclass(frozen=True)
class Feature:
    """One clustered column. Columns with levels hold level numbers from 0; 'no' is level 0."""

    name: str
    role: str = "number"
    levels: tuple[str, ...] = ()
    weight: float = 1.0
    gap_codes: tuple[float, ...] = ()  # numbers that count as gaps


@dataclass(frozen=True, eq=False)
class Scaling(FrozenArrays):
    """The stored way from the columns' own units to clustered values, and back."""

    shift: Floats  # (m,)
    spread: Floats  # (m,)
    log_offsets: Mapping[int, float] = field(default_factory=dict)  # column: log(value + offset)
    to_components: Floats | None = None  # (m, d)
    from_components: Floats | None = None  # (d, m)

    def logged(self, raw: Floats) -> Floats:
        if not self.log_offsets:
            return raw
        logged = np.array(raw, dtype=float)
        for column, offset in self.log_offsets.items():
            with np.errstate(divide="ignore", invalid="ignore"):
                logged[..., column] = np.log(logged[..., column] + offset)
        return logged

    def apply(self, raw: Floats) -> Floats:
        values = self.logged(raw)
        if self.shift.any() or (self.spread != 1).any():
            values = self._standardised(values)
        return values if self.to_components is None else values @ self.to_components

    def _standardised(self, values: Floats) -> Floats:
        if values.size < _MANY_CELLS:
            return (values - self.shift) / self.spread
        rows = read_only(np.ascontiguousarray(values, np.float64).reshape(-1, len(self.shift)))
        scaled = np.empty(rows.shape)
        in_chunks(
            lambda start, stop: standardise(
                rows[start:stop], self.shift, self.spread, scaled[start:stop]
            ),
            len(rows),
            _MANY_CELLS // len(self.shift) + 1,
        )
        return scaled.reshape(values.shape)

    def unscaled(self, values: Floats) -> Floats:
        """Back to the columns, logarithms still taken; this much is linear."""
        if self.from_components is not None:
            values = values @ self.from_components
        return values * self.spread + self.shift

    def undo(self, values: Floats) -> Floats:
        raw = self.unscaled(values)
        for column, offset in self.log_offsets.items():
            raw[..., column] = np.exp(raw[..., column]) - offset
        return raw


@dataclass(frozen=True, eq=False)
class Features(FrozenArrays):
    """Rows are in content order, so that shuffling a file changes nothing; `rows` maps them back.

    For a given distance matrix, `given` holds it, and `raw` and `values` have no columns.
    """

    raw: Floats  # (n, m) in the columns' own units
    values: Floats  # (n, d) scaled, not yet weighted; NaN only for pairwise gaps
    rows: Ints  # (n,) the table row of each
    n_table_rows: int
    columns: tuple[Feature, ...]  # (m,) describing raw
    dimensions: tuple[Feature, ...]  # (d,) describing values: the columns, or their components
    scaling: Scaling
    has_gaps: bool = False
    given: Floats | None = None  # (n, n)
    left_out: Mapping[str, Ints] = field(default_factory=dict)  # reason: table rows
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, kept: Ints) -> "Features":
        given = None if self.given is None else self.given[np.ix_(kept, kept)]
        return replace(
            self, raw=self.raw[kept], values=self.values[kept], rows=self.rows[kept], given=given
        )

    def to_table_rows(self, each: NDArray[Any], fill: float) -> NDArray[Any]:
        """Values for each feature row as values for each table row."""
        placed = np.full((self.n_table_rows, *each.shape[1:]), fill, dtype=each.dtype)
        placed[self.rows] = each
        return placed
