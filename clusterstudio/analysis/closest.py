"""Nearest neighbours under any distance, and samples that keep such work within seconds."""

import numpy as np

from clusterstudio.core.arrays import Floats, Ints, read_only
from clusterstudio.core.steps import Step, Work
from clusterstudio.distances.space import Space
from clusterstudio.kernels.closest import keep_closest
from clusterstudio.kernels.threads import in_chunks
from clusterstudio.methods.pacing import spans

_WORK_A_TASK = 2e7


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
    columns = space.take(among).columns
    best, found = np.full((len(rows), wanted), np.inf), np.zeros((len(rows), wanted), np.int32)

    def task(start: int, stop: int) -> None:
        names = np.array(rows[start:stop])
        points = read_only(space.points[names])
        keep_closest(
            space.metric, points, names, columns, among, best[start:stop], found[start:stop]
        )

    size = int(np.clip(_WORK_A_TASK / (len(among) * (space.terms + 8)), 1, 256))
    for first, last in spans(-(-len(rows) // (2 * size)), first=1):
        yield Step(stage, 2 * first * size / len(rows))
        in_chunks(task, min(len(rows), 2 * last * size), size, 2 * first * size)
    return best, found
