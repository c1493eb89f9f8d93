"""The rows that stand best for each cluster."""

import numpy as np

from clusterstudio.analysis.closest import sampled
from clusterstudio.core.arrays import Floats, Ints, read_only
from clusterstudio.core.result import Result
from clusterstudio.core.steps import Step, Work
from clusterstudio.distances.space import Space
from clusterstudio.kernels.moments import moments
from clusterstudio.kernels.rows import measure_rows

_STAGE = "Finding typical rows"
_WORK_A_STEP = 2e7  # pairs times their columns and 8 more
_WORK_IN_ALL = 2e9
_LEAST_MATES = 30


def typical_rows(result: Result, space: Space, most: int = 5) -> Work[list[Ints]]:
    """For each cluster, table rows counted from 0, the most typical first.

    Those are the nearest to its mean under the Euclidean distance; else those with the least mean
    distance to its other rows, or to a sample of them where it is large.
    """
    members, k = result.members, result.k
    order = np.argsort(members, kind="stable")
    bounds = np.searchsorted(members[order], np.arange(k + 1))
    means = moments(space.points, members, k).means if space.is_euclidean and k else None
    mates = max(_LEAST_MATES, _WORK_IN_ALL / (len(space) * (space.terms + 8)))
    found = []
    for cluster in range(k):
        rows = order[bounds[cluster] : bounds[cluster + 1]]
        marks = space.points[rows[sampled(len(rows), mates)]] if means is None else means[[cluster]]
        remoteness = yield from _remoteness(space, rows, marks)
        if result.fit.medoids is not None:
            remoteness[rows == result.fit.medoids[result.fit_order[cluster]]] = -np.inf
        last = min(most, len(rows)) - 1
        near = np.flatnonzero(remoteness <= np.partition(remoteness, last)[last])
        best = near[np.argsort(remoteness[near], kind="stable")[:most]]
        found.append(result.features.rows[rows[best]])
    return found


def _remoteness(space: Space, rows: Ints, marks: Floats) -> Work[Floats]:
    size, means = max(1, int(_WORK_A_STEP / (len(marks) * (space.terms + 8)))), []
    for start in range(0, len(rows), size):
        yield Step(_STAGE)
        part = space.take(rows[start : start + size])
        distances = np.empty((len(marks), len(part)))
        measure_rows(space.metric, read_only(marks), part.columns, 0, distances)
        means.append(distances.mean(axis=0))
    return np.concatenate(means)
