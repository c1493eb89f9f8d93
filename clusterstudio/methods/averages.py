"""The centre of each cluster, column by column. Gaps are skipped."""

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.features import Features
from clusterstudio.kernels.centers import column_sums


def category_columns(features: Features) -> list[int]:
    """The dimensions whose values name categories, so that an average of them means nothing."""
    return [j for j, one in enumerate(features.dimensions) if one.levels and one.role != "ordered"]


def means(features: Features, labels: Ints, k: int) -> Floats:
    """(k, d) means, and the commonest level of each category column."""
    values = features.values
    sums, counts = np.zeros((2, k, values.shape[1]))
    column_sums(values, labels, sums, counts)
    # A cluster that has only gaps in a column takes the mean of all rows.
    overall = sums.sum(axis=0) / np.maximum(counts.sum(axis=0), 1)
    centers = np.where(counts > 0, sums / np.maximum(counts, 1), overall)
    for j in category_columns(features):
        centers[:, j] = _commonest(values[:, j], labels, k, len(features.dimensions[j].levels))
    return centers


def _commonest(column: Floats, labels: Ints, k: int, levels: int) -> Ints:
    filled = ~np.isnan(column)
    cells = labels[filled].astype(np.int64) * levels + column[filled].astype(np.int64)
    counts = np.bincount(cells, minlength=k * levels).reshape(k, levels)
    return np.where(counts.any(axis=1), counts.argmax(axis=1), counts.sum(axis=0).argmax())
