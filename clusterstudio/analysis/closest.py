"""Nearest neighbours under any distance, and samples that keep such work within seconds."""

from collections.abc import Callable

import numpy as np

from clusterstudio.core.arrays import Floats, Ints, read_only
from clusterstudio.core.steps import Step, Work
from clusterstudio.distances.space import Space
from clusterstudio.kernels.threads import in_chunks, thread_count
from clusterstudio.kernels.tiles import keep_closest, tile_of
from clusterstudio.kernels.wide_lanes import WIDTH
from clusterstudio.methods.pacing import spans

_WORK_A_TILE = 4e8
_MOST_WIDTH = 128


def sampled(n: int, most: float, seed: int = 0) -> Ints:
    """At most so many of the rows 0 to n - 1, in order."""
    if n <= most:
        return np.arange(n)
    return np.sort(np.random.default_rng(seed).choice(n, int(most), replace=False))


def closest(
    space: Space, rows: Ints, among: Ints, wanted: int, stage: str
) -> Work[tuple[Floats, Ints]]:
    """(rows, wanted) distances to the nearest other rows of `among`, rising; and those rows."""
    # Rows in content order would come ever nearer, and each would have to be kept for a while.
    among = np.random.default_rng(0).permutation(among)
    others = read_only(space.points[among])
    best, found = np.full((len(rows), wanted), np.inf), np.zeros((len(rows), wanted), np.int32)

    def task(part: slice, tile: Floats) -> None:
        keep_closest(space.metric, tile, rows[part].copy(), others, among, best[part], found[part])

    yield from in_tiles(task, space, rows, len(among), stage)
    return best, found


def pair_cost(space: Space) -> int:
    """The work of one distance and its use, in Euclidean columns."""
    return (space.terms + 8) * (1 if space.is_euclidean else 4)


def in_tiles(
    task: Callable[[slice, Floats], None], space: Space, rows: Ints, others: int, stage: str
) -> Work[None]:
    """task(part, tile) for each part of the rows, which it measures against so many others."""
    affordable = int(_WORK_A_TILE / (others * pair_cost(space)))
    least = WIDTH if space.is_euclidean else 1
    width = max(least, min(_MOST_WIDTH, affordable) // least * least)

    def one(start: int, stop: int) -> None:
        task(slice(start, stop), tile_of(space.points[rows[start:stop]]))

    wave = width * thread_count()
    for first, last in spans(-(-len(rows) // wave), first=1):
        yield Step(stage, first * wave / len(rows))
        in_chunks(one, min(len(rows), last * wave), width, first * wave)
