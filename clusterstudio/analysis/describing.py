"""A few words on what sets each cluster apart."""

import numpy as np

from clusterstudio.core.arrays import Floats
from clusterstudio.core.result import Result

_NOTABLE = 0.35  # standard deviations from the mean of all rows
_MOST_TRAITS = 3


def standing(result: Result) -> Floats:
    """(k, m) how many standard deviations each cluster's mean lies above the mean of all."""
    counts, means, squares = result.column_moments
    means, n = np.nan_to_num(means), np.maximum(counts.sum(axis=0), 1)
    offsets = np.where(counts > 0, means - (counts * means).sum(axis=0) / n, 0)
    deviations = np.sqrt((squares + counts * offsets**2).sum(axis=0) / n)
    varies = deviations > 1e-13 * np.abs(means).max(axis=0, initial=0)
    return offsets / np.where(varies, deviations, np.inf)


def describe(result: Result) -> list[str]:
    """'income high, age low', for each cluster."""
    columns = result.features.columns
    if result.k < 2 or not columns:
        medoids = [] if result.medoids is None else result.medoids.tolist()
        return [f"around {result.table.row_name(row)}" for row in medoids] or [""] * result.k
    scores, commonest = standing(result), {}
    for index, column in enumerate(columns):
        if column.levels and column.role != "ordered":
            tally = result.level_counts(index)
            overall = tally.sum(axis=0) / max(1, tally.sum())
            shares = tally / np.maximum(tally.sum(axis=1, keepdims=True), 1)
            excess = (shares - overall) / np.sqrt(np.maximum(overall * (1 - overall), 1e-9))
            excess[shares < 0.5] = 0
            scores[:, index], commonest[index] = excess.max(axis=1).clip(0), excess.argmax(axis=1)

    def trait(cluster: int, index: int) -> str:
        if index in commonest:
            return f"{columns[index].name} {columns[index].levels[commonest[index][cluster]]}"
        return f"{columns[index].name} {'high' if scores[cluster, index] > 0 else 'low'}"

    strongest = np.argsort(-np.abs(scores), axis=1, kind="stable")[:, :_MOST_TRAITS].tolist()
    return [
        ", ".join(trait(at, index) for index in indices if abs(scores[at, index]) >= _NOTABLE)
        or "near the average in every column"
        for at, indices in enumerate(strongest)
    ]
