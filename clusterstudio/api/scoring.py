"""Judge labels from anywhere: this program's, another's, or a known category."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import polars as pl

from clusterstudio.analysis.indices import (
    adjusted_rand,
    calinski_harabasz,
    cross_table,
    variation_of_information,
)
from clusterstudio.analysis.silhouette import silhouette_of
from clusterstudio.analysis.spread import SAMPLED_ROWS, group_spreads, is_estimate
from clusterstudio.api.clustering import table_from
from clusterstudio.core.arrays import Floats, FrozenArrays, Ints
from clusterstudio.core.errors import DataError, SettingsError
from clusterstudio.core.result import LEFT_OUT, NOISE, Result, plain
from clusterstudio.core.steps import finish
from clusterstudio.core.table import Table
from clusterstudio.core.words import count
from clusterstudio.data.choosing import chosen_names
from clusterstudio.data.levels import find_levels, level_numbers
from clusterstudio.pipeline.preparing import Prepared
from clusterstudio.pipeline.run import get_prepared
from clusterstudio.pipeline.settings import settings_from, split_reading

_MOST_CELLS = 1_000_000  # of a cross-table


@dataclass(frozen=True, eq=False)
class Scores(FrozenArrays):
    """Arrays by row have an entry for each row of the table; those by cluster follow `clusters`."""

    clusters: tuple[Any, ...]  # the labels that were scored, in order
    sizes: Ints
    silhouette: float  # the mean
    silhouettes: Floats  # NaN for a row with no cluster
    cluster_silhouettes: Floats
    neighbors: Ints  # each row's next nearest cluster, from 1; 0 where there is none
    calinski_harabasz: float
    dunn: float
    within_ss: float
    explained: float
    notes: tuple[str, ...]
    # Only where other labels were given:
    adjusted_rand: float | None = None
    variation_of_information: float | None = None
    cross_table: dict[Any, dict[Any, int]] | None = None  # label: other label: rows

    def summary(self) -> dict[str, Any]:
        return plain({field.name: getattr(self, field.name) for field in fields(self)})


@dataclass(frozen=True)
class Agreement:
    adjusted_rand: float
    variation_of_information: float
    cross_table: dict[Any, dict[Any, int]] | None


@dataclass(frozen=True, eq=False)
class _Labels:
    numbers: Ints  # for each table row, as Result.labels has them
    names: dict[int, Any]  # what the user calls each number


def score(data: Any, labels: Any, other: Any = None, **options: Any) -> Scores:
    """Labels are a Result, a column's name, or one label a row. The options are `cluster`'s."""
    reading, options = split_reading(options)
    table = finish(table_from(data, reading))
    if isinstance(labels, Result) and not options:
        options = dict(labels.asked)
    settings = settings_from(options)
    named = [name for name in (labels, other) if isinstance(name, str)]
    if named and settings.preparation.columns is None:
        kept = tuple(one for one in chosen_names(table, settings.preparation) if one not in named)
        settings = replace(settings, preparation=replace(settings.preparation, columns=kept))
    prepared = finish(get_prepared(table, settings))
    given = _labels(labels, prepared.table)
    scores = _scores(prepared, given)
    if other is None:
        return scores
    return replace(scores, **vars(_agreement(given, _labels(other, prepared.table))))


def agreement_with(result: Result, column: str) -> Agreement:
    return _agreement(_labels(result, result.table), _labels(column, result.table))


def _labels(labels: Any, table: Table) -> _Labels:
    series = _series(labels, table)
    if len(series) != table.n_rows:
        raise DataError(
            f"There {'is' if len(series) == 1 else 'are'} {count(len(series), 'label')} for "
            f"{count(table.n_rows, 'row')}. Give one label for each row."
        )
    if not series.dtype.is_numeric():
        levels = find_levels(series, "category")
        numbers = np.nan_to_num(level_numbers(series, levels) + 1, nan=LEFT_OUT).astype(int)
        return _Labels(numbers, dict(enumerate(levels, 1)))
    values = series.cast(pl.Float64).to_numpy()
    counted = np.isfinite(values) & (values != LEFT_OUT)
    # A result calls its noise 0, but most other programs count their clusters from 0.
    numbers = np.full(len(values), LEFT_OUT)
    if isinstance(labels, Result):
        numbers[values == NOISE], counted = NOISE, values > NOISE
    found, places = np.unique(values[counted], return_inverse=True)
    numbers[counted] = places + 1
    names = [int(value) if value.is_integer() else value for value in found.tolist()]
    return _Labels(numbers, {NOISE: NOISE, **dict(enumerate(names, 1))})


def _series(labels: Any, table: Table) -> pl.Series:
    if isinstance(labels, str):
        if labels not in table.frame.columns:
            raise SettingsError(f"{table.name} has no column named {labels} to take labels from.")
        return table.frame[labels]
    if isinstance(labels, pl.Series):
        return labels
    values = np.asarray(labels.labels if isinstance(labels, Result) else labels)
    if values.ndim != 1:
        raise DataError("Labels must be one flat list, a column's name or a result.")
    if values.dtype.kind in "iuf":
        return pl.Series(values)
    cells = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    gaps = ("nan", "<NA>")  # as pandas writes them
    return pl.Series([None if str(cell) in gaps else cell for cell in cells], strict=False)


def _scores(prepared: Prepared, given: _Labels) -> Scores:
    features, space = prepared.features, prepared.space
    numbers = given.numbers[features.rows]
    present = np.unique(numbers[numbers > NOISE])
    if not len(present):
        raise DataError("No row in use has a cluster, so there is nothing to score.")
    members = np.where(numbers > NOISE, np.searchsorted(present, numbers), -1).astype(np.int32)
    k, n = len(present), int((members >= 0).sum())
    silhouette = finish(silhouette_of(space, members, k))
    within = float(finish(group_spreads(space, members, k)).sum())
    total = float(finish(group_spreads(space, np.minimum(members, 0), 1))[0])
    notes: list[str] = list(features.notes)
    if n < len(members):
        notes.append(f"Not scored: {count(len(members) - n, 'row')} with no cluster.")
    if NOISE in (given.names[number] for number in present.tolist()):
        notes.append("The label 0 is scored as a cluster. If it is noise, give -1 or the result.")
    if silhouette.sample:
        notes.append(f"Silhouettes and Dunn's index are {silhouette.remark}.")
    if is_estimate(space):
        notes.append(f"Spreads are estimated from samples of {SAMPLED_ROWS:,} rows.")
    return Scores(
        clusters=tuple(given.names[number] for number in present.tolist()),
        sizes=np.diff(silhouette.bounds),
        silhouette=silhouette.mean,
        silhouettes=features.to_table_rows(silhouette.widths, np.nan),
        cluster_silhouettes=silhouette.cluster_means,
        neighbors=features.to_table_rows(silhouette.neighbours + 1, 0),
        calinski_harabasz=calinski_harabasz(within, total, n, k),
        dunn=silhouette.dunn,
        within_ss=within,
        explained=max(0.0, 1 - within / total) if total else 0.0,
        notes=tuple(notes),
    )


def _agreement(given: _Labels, other: _Labels) -> Agreement:
    both = (given.numbers != LEFT_OUT) & (other.numbers != LEFT_OUT)
    if not both.any():
        raise DataError("No row has a label in both lists, so they cannot be compared.")
    first, second = given.numbers[both], other.numbers[both]
    cells = None
    if len(given.names) * len(other.names) <= _MOST_CELLS:
        table = cross_table(first, second)
        headings = [other.names[number] for number in table.second.tolist()]
        cells = {
            given.names[number]: dict(zip(headings, line, strict=True))
            for number, line in zip(table.first.tolist(), table.counts.tolist(), strict=True)
        }
    return Agreement(adjusted_rand(first, second), variation_of_information(first, second), cells)
