"""Each cluster in each column, unused ones too: means, box plots and shares of categories."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from clusterstudio.analysis import separation
from clusterstudio.core.arrays import Floats, FrozenArrays, Ints, Mask, read_only
from clusterstudio.core.errors import DataError
from clusterstudio.core.features import Feature
from clusterstudio.core.options import changed
from clusterstudio.core.preparation import Preparation
from clusterstudio.core.result import Result, plain
from clusterstudio.core.steps import Step, Work
from clusterstudio.data.choosing import UNCLUSTERED_ROLES
from clusterstudio.data.prepare import cleaned_numbers
from clusterstudio.kernels.moments import Moments, moments

_STAGE = "Describing the clusters"
_CELLS_A_STEP = 1_000_000
_MOST_LEVELS = 12
_MOST_UNUSED_LEVELS = 1_000
OTHER_LEVELS = "(others)"
_QUARTERS = np.linspace(0, 1, 5)
_WHISKER = 1.5  # interquartile ranges


@dataclass(frozen=True, eq=False)
class Shares(FrozenArrays):
    levels: tuple[str, ...]  # the rarest of many are joined as the last
    counts: Ints  # (k, levels)
    within: Floats  # (k, levels) each cluster's shares, which add up to 1
    among_all: Floats  # (levels,)


@dataclass(frozen=True, eq=False)
class Profiles(FrozenArrays):
    """Cluster c (from 1) is at index c - 1; noise is left out. The clustered columns come first.

    Ordered and yes/no columns count as their level numbers. A category has NaN for every figure
    but `counts` and `separation`.
    """

    columns: tuple[Feature, ...]  # (m,)
    is_used: Mask  # (m,) clustered on
    counts: Floats  # (k, m) filled cells
    means: Floats  # (k, m) in the columns' own units
    standing: Floats  # (k, m) standard deviations from the mean of all
    boxes: Floats  # (k, m, 5) least, lower quartile, median, upper quartile, greatest
    whiskers: Floats  # (k, m, 2) the last values within 1.5 box lengths of the box
    separation: Floats  # (m,) the share of the column's variation that lies between clusters
    shares: Mapping[int, Shares]  # by index, for each column that has levels

    @cached_property
    def ranking(self) -> Ints:
        """(m,) the columns, from the one that separates the clusters best."""
        return read_only(np.argsort(-self.separation, kind="stable"))

    def summary(self, most: int = 50) -> list[dict[str, Any]]:
        """Plain values for the best-separating columns."""
        entries = []
        for index in self.ranking[:most].tolist():
            entry = {
                "column": self.columns[index].name,
                "used": self.is_used[index],
                "separation": self.separation[index],
            }
            if shares := self.shares.get(index):
                entry["shares"] = dict(zip(shares.levels, shares.within.T, strict=True))
            else:
                entry |= {"means": self.means[:, index], "five_numbers": self.boxes[:, index]}
            entries.append(entry)
        return plain(entries)


def profiles_of(result: Result) -> Work[Profiles]:
    yield Step(_STAGE)
    k, members, used = result.k, result.members, result.features.columns
    unused, unused_raw = _unused_columns(result)
    yield Step(_STAGE)
    blocks = (result.features.raw, unused_raw)
    parts = [moments(raw, members, max(k, 1)) for raw in blocks]
    by_cluster = Moments(*(np.hstack(both)[:k] for both in zip(*parts, strict=True)))
    figures = np.concatenate(
        [(yield from _boxes(blocks[0], members, k)), (yield from _boxes(blocks[1], members, k))], 1
    )
    means, apart = by_cluster.means.copy(), separation.number_separation(by_cluster)
    standing = np.where(by_cluster.counts > 0, separation.standing(by_cluster), np.nan)
    shares = {}
    for index, column in enumerate(used + unused):
        if not column.levels:
            continue
        yield Step(_STAGE)
        numbers = blocks[0][:, index] if index < len(used) else unused_raw[:, index - len(used)]
        shares[index] = _shares(column, numbers, members, k)
        if column.role == "category":
            apart[index] = separation.level_separation(shares[index].counts)
            means[:, index] = standing[:, index] = figures[:, index] = np.nan
    return Profiles(
        columns=used + unused,
        is_used=np.arange(len(apart)) < len(used),
        counts=by_cluster.counts,
        means=means,
        standing=standing,
        boxes=figures[..., :5],
        whiskers=figures[..., 5:],
        separation=apart,
        shares=shares,
    )


def _unused_columns(result: Result) -> tuple[tuple[Feature, ...], Floats]:
    """Read as they would be if ticked. Names, and text that is as good as a name, are left out."""
    table, rows = result.table, result.features.rows
    nothing = (), np.empty((len(rows), 0))
    if result.features.given is not None or result.settings["transpose"]:
        return nothing
    asked = changed(Preparation(), result.settings)
    used, roles = {column.name for column in result.features.columns}, {}
    for column in table.columns:
        role = asked.roles.get(column.name, "ignored")
        role = column.role if role == "ignored" else role
        if column.name in used or role in UNCLUSTERED_ROLES or column.gaps == table.n_rows:
            continue
        most = min(_MOST_UNUSED_LEVELS, max(_MOST_LEVELS, table.n_rows // 2))
        if role == "number" or table.frame[column.name].n_unique() <= most:
            roles[column.name] = role
    if not roles:
        return nothing
    ticked = replace(asked, columns=tuple(roles), roles=roles, weights=dict.fromkeys(roles, 1.0))
    try:
        raw, columns, _, _ = cleaned_numbers(table, ticked)
    except DataError:  # ticking them would be refused, with the reason
        return nothing
    return columns, raw[rows]


def _shares(column: Feature, numbers: Floats, members: Ints, k: int) -> Shares:
    levels, known = column.levels, (members >= 0) & ~np.isnan(numbers)
    pairs = members[known] * np.int64(len(levels)) + numbers[known].astype(np.int64)
    counts = np.bincount(pairs, minlength=k * len(levels)).reshape(k, len(levels))
    if len(levels) > _MOST_LEVELS and column.role == "category":
        common = np.argsort(-counts.sum(axis=0), kind="stable")[: _MOST_LEVELS - 1]
        counts = np.c_[counts[:, common], np.delete(counts, common, axis=1).sum(axis=1)]
        levels = (*(levels[at] for at in common), OTHER_LEVELS)
    return Shares(levels, counts, *separation.level_shares(counts))


def _boxes(raw: Floats, members: Ints, k: int) -> Work[Floats]:
    """(k, m, 7) the five numbers, then the two whiskers."""
    order = np.argsort(members.astype(np.min_scalar_type(-k - 1)), kind="stable")
    bounds = np.searchsorted(members[order], np.arange(k + 1))
    figures = np.empty((k, raw.shape[1], 7))
    for cluster in range(k):
        rows = order[bounds[cluster] : bounds[cluster + 1]]
        width = max(1, _CELLS_A_STEP // len(rows))
        for start in range(0, raw.shape[1], width):
            yield Step(_STAGE, bounds[cluster] / len(raw))
            rising = np.ascontiguousarray(raw[rows, start : start + width].T)
            rising.sort(axis=1)
            figures[cluster, start : start + width] = _box(rising)
    return figures


def _box(rising: Floats) -> Floats:
    """From columns in rising order with their gaps last. Quartiles are R's default, type 7."""
    last = np.maximum((~np.isnan(rising)).sum(axis=1, keepdims=True) - 1, 0)
    places = last * _QUARTERS
    below = places.astype(int)
    low, high = (np.take_along_axis(rising, at, 1) for at in (below, np.minimum(below + 1, last)))
    five = low + (high - low) * (places - below)
    reach = _WHISKER * (five[:, [3]] - five[:, [1]])
    ends = (rising < five[:, [1]] - reach).sum(axis=1), (rising <= five[:, [3]] + reach).sum(1) - 1
    return np.c_[five, np.take_along_axis(rising, np.transpose(ends), 1)]
