"""A finished clustering, as every door shows it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clusterstudio.core.arrays import Floats, FrozenArrays, Ints, read_only
from clusterstudio.core.cut import Cut
from clusterstudio.core.features import Features
from clusterstudio.core.fit import Fit
from clusterstudio.core.notes import Note
from clusterstudio.core.table import Table
from clusterstudio.core.tree import Tree
from clusterstudio.kernels.moments import Moments, moments

NOISE, LEFT_OUT = 0, -1


@dataclass(frozen=True, eq=False, repr=False)
class Result(FrozenArrays):
    """Cluster c (from 1) is at index c - 1 of every array that has one entry for each cluster."""

    table: Table
    features: Features
    fit: Fit  # with labels, in the method's own numbering
    fit_order: Ints  # (k,) the fit's label of each cluster
    asked: Mapping[str, Any]  # the options as given, which repeat this result
    settings: Mapping[str, Any]  # every option, with whatever `auto` became
    title: str  # "Ward's method, Euclidean distance"
    within: Floats  # (k,) sums of squares, or W outside the Euclidean distance
    total: float  # the same for all rows as one cluster
    notes: tuple[Note, ...] = ()
    cut: Cut | None = None  # where the clusters are branches of the tree, in the fit's numbering

    def __repr__(self) -> str:
        return f"<Result: {self.k} clusters of {len(self.features):,} rows; {self.title}>"

    @property
    def k(self) -> int:
        return len(self.fit_order)

    @cached_property
    def numbering(self) -> Ints:
        """(k + 1,) the cluster index of each of the fit's labels; noise, -1, stays -1."""
        numbering = np.full(self.k + 1, -1, np.int32)
        numbering[self.fit_order] = np.arange(self.k)
        return read_only(numbering)

    @cached_property
    def members(self) -> Ints:
        """(n,) the cluster index of each feature row, -1 for noise."""
        if self.cut is not None:
            return read_only(self.cut.by_feature_row(self.numbering[:-1], -1))
        assert self.fit.labels is not None
        return read_only(self.numbering.take(self.fit.labels))

    @cached_property
    def labels(self) -> Ints:
        """For each table row: 1 to k, 0 for noise, -1 for a row left out."""
        if self.cut is not None:
            return read_only(self.cut.by_table_row(self.numbering[:-1] + 1, NOISE, LEFT_OUT))
        numbers = np.add(self.members, 1, dtype=np.int64)
        return read_only(self.features.to_table_rows(numbers, LEFT_OUT))

    @cached_property
    def column_moments(self) -> Moments:
        """(k, m) in the columns' own units."""
        if self.cut is not None:
            parts = self.cut.raw_moments()
            return Moments(*(part[self.fit_order] for part in parts))
        return moments(self.features.raw, self.members, self.k)

    @cached_property
    def sizes(self) -> Ints:
        if self.cut is not None:
            return read_only(self.cut.sizes[self.fit_order])
        return read_only(np.bincount(self.members + 1, minlength=self.k + 1)[1:])

    @property
    def n_noise(self) -> int:
        return len(self.features) - int(self.sizes.sum())

    @property
    def objective(self) -> float:
        return float(self.within.sum() if self.fit.objective is None else self.fit.objective)

    @property
    def explained(self) -> float:
        """The share of the spread that lies between the clusters."""
        return max(0.0, 1 - float(self.within.sum()) / self.total) if self.total else 0.0

    @cached_property
    def center_numbers(self) -> Floats:
        """(k, m) in the columns' own units; levels as the number of the commonest."""
        features, fit = self.features, self.fit
        if fit.medoids is not None:
            return read_only(features.raw[fit.medoids[self.fit_order]])
        if fit.centers is not None:
            centers = features.scaling.undo(fit.centers[self.fit_order])
        else:
            centers = self.column_moments.means.copy()
        for index, column in enumerate(features.columns):
            if column.levels:
                tally = self.level_counts(index)
                centers[:, index] = np.where(tally.any(axis=1), tally.argmax(axis=1), np.nan)
        return read_only(centers)

    def level_counts(self, column: int) -> Ints:
        """(k, levels) how often each cluster has each level of a clustered column."""
        n_levels, numbers = len(self.features.columns[column].levels), self.features.raw[:, column]
        known = (self.members >= 0) & ~np.isnan(numbers)
        pairs = self.members[known] * np.int64(n_levels) + numbers[known].astype(np.int64)
        return np.bincount(pairs, minlength=self.k * n_levels).reshape(self.k, n_levels)

    @cached_property
    def centers(self) -> NDArray[Any] | None:
        """(k, m) in the columns' own units, with levels by name; None for a given matrix."""
        columns = self.features.columns
        if not columns:
            return None
        if not any(column.levels for column in columns):
            return self.center_numbers
        named = self.center_numbers.astype(object)
        for index, column in enumerate(columns):
            if column.levels:
                numbers = self.center_numbers[:, index]
                named[:, index] = [
                    None if np.isnan(at) else column.levels[int(at)] for at in numbers
                ]
        return read_only(named)

    @cached_property
    def medoids(self) -> Ints | None:
        """(k,) the table row, from 0, that stands for each cluster, where one does."""
        if self.fit.medoids is None:
            return None
        return read_only(self.features.rows[self.fit.medoids[self.fit_order]])

    @cached_property
    def memberships(self) -> Floats | None:
        """(table rows, k) probabilities, NaN for a row left out."""
        if self.fit.memberships is None:
            return None
        return self.features.to_table_rows(self.fit.memberships[:, self.fit_order], np.nan)

    @cached_property
    def per_row(self) -> dict[str, Floats]:
        """Whatever else the method has for each table row, such as uncertainty."""
        parts = self.fit.per_row.items()
        return {name: self.features.to_table_rows(each, np.nan) for name, each in parts}

    @cached_property
    def tree(self) -> Tree | None:
        """The hierarchy, with the rows in use as its leaves, in the order of the file."""
        if self.fit.tree is None:
            return None
        n = len(self.features)
        nodes = np.r_[np.argsort(np.argsort(self.features.rows)), n : 2 * n - 1]
        linkage = self.fit.tree.linkage.copy()
        linkage[:, :2] = nodes[self.fit.tree.children]
        tree = replace(self.fit.tree, linkage=linkage)
        # SciPy's compiled routines refuse read-only arrays, and this copy is the caller's own.
        object.__setattr__(tree, "linkage", linkage)
        return tree

    def summary(self) -> dict[str, Any]:
        """Plain values, as `run --json` prints them."""
        summary = {
            "rows": self.table.n_rows,
            "rows_used": len(self.features),
            "columns": [column.name for column in self.features.columns],
            "settings": self.settings,
            "k": self.k,
            "sizes": self.sizes,
            "centers": self.centers,
            "objective": self.objective,
            "within": self.within,
            "explained": self.explained,
            **self.fit.figures,
            "labels": self.labels,
            "notes": self.notes,
        }
        if self.medoids is not None:
            summary["medoids"] = [self.table.row_name(row) for row in self.medoids.tolist()]
        return plain(summary)


def plain(value: Any) -> Any:
    """Lists, dictionaries and Python's own scalars, with None for NaN: what JSON can hold."""
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "iub":
            return value.tolist()
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [plain(one) for one in value]
    if isinstance(value, float) and not np.isfinite(value):
        return None
    return str(value) if isinstance(value, str) else value
