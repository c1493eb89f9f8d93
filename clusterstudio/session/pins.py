"""Earlier labels that the user has kept, and the cross-table of any two groupings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterstudio.analysis.indices import adjusted_rand, cross_table
from clusterstudio.core.arrays import Ints
from clusterstudio.core.table import Table
from clusterstudio.data.levels import find_levels, level_numbers
from clusterstudio.export.labels import cluster_title


@dataclass(frozen=True, eq=False)
class Pin:
    title: str
    options: Mapping[str, Any]  # which bring it back
    labels: Ints  # for each table row, as Result.labels
    names: Mapping[int, str]

    def title_of(self, label: int) -> str:
        return cluster_title(label, self.names)


def column_as_pin(table: Table, name: str) -> Pin:
    levels = find_levels(table.frame[name], "category")
    numbers = level_numbers(table.frame[name], levels)
    labels = np.where(np.isnan(numbers), -1, numbers + 1).astype(np.int32)
    return Pin(name, {}, labels, dict(enumerate(levels, 1)))


@dataclass(frozen=True, eq=False)
class Agreement:
    rows: Ints  # the first grouping's labels
    columns: Ints
    counts: Ints
    adjusted_rand: float

    @property
    def sentence(self) -> str:
        index = f"Adjusted Rand index {self.adjusted_rand:.3f}"
        return f"{index} on {self.counts.sum():,} rows: 1 is the same grouping, 0 is chance."


def agreement(first: Pin, second: Pin) -> Agreement | None:
    """On the rows that both have a label for; None if there are none."""
    if len(first.labels) != len(second.labels):
        return None
    both = (first.labels >= 0) & (second.labels >= 0)
    if both.sum() < 2:
        return None
    ones, others = first.labels[both], second.labels[both]
    table = cross_table(ones, others)
    return Agreement(table.first, table.second, table.counts, adjusted_rand(ones, others))
