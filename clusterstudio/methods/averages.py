"""The centre of each cluster, column by column. Gaps are skipped."""

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.features import Features
from clusterstudio.core.steps import Step, Work
from clusterstudio.kernels.centers import column_sums, pulls
from clusterstudio.methods.nearest import in_waves

MOVING = "Moving the centres"
WEISZFELD_STEPS = 3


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
    return _with_commonest(centers, features, labels)


def medians(features: Features, labels: Ints, k: int) -> Work[Floats]:
    """The same with medians."""
    values = features.values
    order = np.argsort(labels.astype(np.min_scalar_type(k)), kind="stable")
    members = np.split(order, np.cumsum(np.bincount(labels, minlength=k))[:-1])
    centers = np.empty((k, values.shape[1]))

    def some(start: int, stop: int) -> None:
        for cluster in range(start, stop):
            centers[cluster] = _column_medians(values.take(members[cluster], axis=0))

    yield from in_waves(some, k, 40 * values.size // k, MOVING)
    for j in np.flatnonzero(np.isnan(centers).any(axis=0)):
        centers[np.isnan(centers[:, j]), j] = _column_medians(values[:, [j]])[0]
    return _with_commonest(centers, features, labels)


def spatial_medians(points: Floats, labels: Ints, centers: Floats) -> Work[Floats]:
    """Centres with a lower sum of Euclidean distances, by Vardi and Zhang's Weiszfeld steps."""
    centers = np.array(centers, order="C")
    k, d = centers.shape

    def some(start: int, stop: int) -> Floats:
        out = np.zeros((k, d + 2))
        pulls(points[start:stop], centers, labels[start:stop], out)
        return out

    for _ in range(WEISZFELD_STEPS):
        sums = np.sum((yield from in_waves(some, len(points), 4 * d + 20, MOVING)), axis=0)
        pull, weight, held = sums[:, :d], sums[:, d], sums[:, d + 1]
        strength = np.linalg.norm(pull, axis=1)
        free = strength > held
        centers[free] += pull[free] * ((1 - held[free] / strength[free]) / weight[free])[:, None]
        yield Step(MOVING)
    return centers


def _column_medians(values: Floats) -> Floats:
    """Sorting beats numpy's selection here, and puts the gaps last."""
    columns = np.array(values.T, order="C")
    columns.sort(axis=1)
    filled, each = len(values) - np.isnan(columns).sum(axis=1), np.arange(len(columns))
    return (columns[each, (filled - 1) // 2] + columns[each, filled // 2]) / 2


def _with_commonest(centers: Floats, features: Features, labels: Ints) -> Floats:
    for j in category_columns(features):
        levels = len(features.dimensions[j].levels)
        centers[:, j] = _commonest(features.values[:, j], labels, len(centers), levels)
    return centers


def _commonest(column: Floats, labels: Ints, k: int, levels: int) -> Ints:
    filled = ~np.isnan(column)
    cells = labels[filled].astype(np.int64) * levels + column[filled].astype(np.int64)
    counts = np.bincount(cells, minlength=k * levels).reshape(k, levels)
    return np.where(counts.any(axis=1), counts.argmax(axis=1), counts.sum(axis=0).argmax())
