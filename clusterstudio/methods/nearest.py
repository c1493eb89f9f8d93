"""Rows against centres, on every core and in pieces short enough to be stopped between."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.steps import Step, Work, finish
from clusterstudio.distances.space import Space
from clusterstudio.kernels.centers import distance_table, two_least
from clusterstudio.kernels.squares import square_table, two_nearest_squares
from clusterstudio.kernels.threads import in_chunks, thread_count

R = TypeVar("R")

# Work is counted in differences between two numbers, of which a core does a few each nanosecond.
CHUNK_WORK = 20_000_000
WORTH_A_THREAD = 1_000_000
CHUNKS_A_THREAD = 4  # in one wave, between two chances to stop


class Ranking(NamedTuple):
    labels: Ints  # (n,) the nearest centre, the first on a tie
    near: Floats  # (n,) the cost of joining it
    far: Floats  # (n,) the cost of joining the second nearest


def pair_work(space: Space) -> int:
    """Roughly the work in one distance."""
    return space.terms + 4


def in_waves(task: Callable[[int, int], R], n: int, work_each: int, stage: str) -> Work[list[R]]:
    """task(from, to) over n items, in chunks that do not depend on the thread count."""
    chunks = max(min(n * work_each // WORTH_A_THREAD, 4), -(-n * work_each // CHUNK_WORK), 1)
    if chunks == 1:
        return [task(0, n)]
    size = -(-n // chunks)
    wave = size * CHUNKS_A_THREAD * thread_count()
    results: list[R] = []
    for start in range(0, n, wave):
        if start:
            yield Step(stage)
        results += in_chunks(task, min(start + wave, n), size, start)
    return results


def cost_table(space: Space, centers: Floats, power: int, stage: str) -> Work[Floats]:
    """(k, n) distances to the given power, from centres in the units of the points."""
    centers = np.array(centers, float, order="C")
    table = np.empty((len(centers), len(space)))
    squares = space.is_euclidean and power == 2

    def fill(start: int, stop: int) -> None:
        if squares:
            square_table(space.points, np.arange(start, stop, dtype=np.uint32), centers, table)
        else:
            table[:, start:stop] = _distances(space, centers, start, stop) ** power

    yield from in_waves(fill, len(space), len(centers) * pair_work(space), stage)
    return table if squares else _finite(table)


def rank_centers(space: Space, centers: Floats, power: int, stage: str) -> Work[Ranking]:
    """Each row's nearest centre, and its distances to the nearest two, to the given power."""
    centers = np.array(centers, float, order="C")
    n = len(space)
    labels, near, far = np.empty(n, np.int32), np.empty(n), np.empty(n)

    def fill(start: int, stop: int) -> None:
        found = labels[start:stop], near[start:stop], far[start:stop]
        if space.is_euclidean:
            rows = np.arange(start, stop, dtype=np.uint32)
            two_nearest_squares(space.points, rows, centers, *found)
        else:
            two_least(_distances(space, centers, start, stop), *found)

    yield from in_waves(fill, n, len(centers) * pair_work(space), stage)
    exponent = power / 2 if space.is_euclidean else power
    return Ranking(labels, _finite(near) ** exponent, far**exponent)


def nearest(space: Space, centers: Floats) -> tuple[Ints, Floats]:
    """Each row's nearest centre, given in the units of the points, and its distance from it."""
    labels, distances, _ = finish(rank_centers(space, centers, 1, ""))
    return labels, distances


def _distances(space: Space, centers: Floats, start: int, stop: int) -> Floats:
    table = np.empty((len(centers), stop - start))
    distance_table(space.metric, centers, space.columns, start, stop, table)
    return table


def _finite(costs: Floats) -> Floats:
    """An undefined distance, as to a constant centre under correlation, is the largest one."""
    if costs.max(initial=0.0) == np.inf:
        undefined = np.isinf(costs)
        costs[undefined] = costs[~undefined].max(initial=0.0) or 1.0
    return costs
