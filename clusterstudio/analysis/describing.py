"""A few words on what sets each cluster apart. Every move of the cut asks, so they are quick."""

from typing import NamedTuple

import numpy as np

from clusterstudio.analysis.separation import level_shares, level_standing, overall, standing
from clusterstudio.core.result import Result
from clusterstudio.core.words import figure

_NOTABLE = 0.35  # standard deviations from the mean of all rows
_MOST_TRAITS = 3


class Trait(NamedTuple):
    column: str
    word: str  # "high", "low", or a category's level
    here: str  # the cluster's mean in the column's own units, or the level's share
    among_all: str  # the same for all clustered rows

    @property
    def phrase(self) -> str:
        return f"{self.column} {self.word} ({self.here})"

    @property
    def sentence(self) -> str:
        return f"{self.column} is {self.word}: {self.here}, against {self.among_all} overall."


def traits(result: Result) -> list[list[Trait]]:
    """For each cluster, the few columns in which it differs most from all rows."""
    columns = result.features.columns
    if result.k < 2 or not columns:
        return [[] for _ in range(result.k)]
    by_cluster = result.column_moments
    scores, (middle, deviations), levelled = standing(by_cluster), overall(by_cluster), {}
    for index, column in enumerate(columns):
        if column.levels and column.role != "ordered":
            tally = result.level_counts(index)
            within, among_all = level_shares(tally)
            excess = np.where(within >= 0.5, level_standing(tally), 0)
            scores[:, index] = excess.max(axis=1).clip(0)
            levelled[index] = excess.argmax(axis=1), within, among_all

    def trait(cluster: int, index: int) -> Trait:
        name, levels = columns[index].name, columns[index].levels
        if index in levelled:
            telling, within, among_all = levelled[index]
            level = telling[cluster]
            here = f"{within[cluster, level]:.0%}"
            return Trait(name, levels[level], here, f"{among_all[level]:.0%}")
        word = "high" if scores[cluster, index] > 0 else "low"
        means = float(by_cluster.means[cluster, index]), float(middle[index])
        if levels:
            return Trait(name, word, *(levels[round(mean)] for mean in means))
        return Trait(name, word, *(_mean_in_words(mean, deviations[index]) for mean in means))

    strengths, clusters = np.abs(scores), np.arange(result.k)
    found: list[list[Trait]] = [[] for _ in clusters]
    for _ in range(_MOST_TRAITS):
        strongest = strengths.argmax(axis=1)
        for cluster in np.flatnonzero(strengths[clusters, strongest] >= _NOTABLE).tolist():
            found[cluster].append(trait(cluster, int(strongest[cluster])))
        strengths[clusters, strongest] = 0
    return found


def _mean_in_words(mean: float, deviation: float) -> str:
    """With the digits that tell clusters apart, and without rounding error around 0."""
    if abs(mean) < 1e-4 * deviation:
        return "0"
    return figure(mean, max(3, len(str(int(abs(mean) / deviation))) + 2))


def describe(result: Result) -> list[str]:
    """'income high (82,400), age low (27.3)', for each cluster."""
    if result.k < 2 or not result.features.columns:
        medoids = [] if result.medoids is None else result.medoids.tolist()
        return [f"around {result.table.row_name(row)}" for row in medoids] or [""] * result.k
    return [
        ", ".join(trait.phrase for trait in these) or "near the average in every column"
        for these in traits(result)
    ]
