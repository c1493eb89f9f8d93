"""Slices of the distance matrix, for work that never needs all of it at once."""

import numpy as np

from clusterstudio.core.arrays import Floats
from clusterstudio.distances.space import Space
from clusterstudio.kernels.rows import measure_rows


def rows_a_task(space: Space) -> int:
    """As many as take about a millisecond."""
    return 1 + 2_000_000 // (len(space) * (space.terms + 8))


def distance_rows(space: Space, first: int, last: int, start: int = 0) -> Floats:
    """From each of the rows first to last - 1, to all rows from `start` on."""
    distances = np.empty((last - first, len(space) - start))
    measure_rows(space.metric, space.points[first:last], space.columns, start, distances)
    return distances
