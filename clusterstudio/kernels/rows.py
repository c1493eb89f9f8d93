"""Whole rows of a distance matrix, a few at a time."""

from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel
from clusterstudio.kernels.metric import Metric, distances_to

_BLOCK = 256


@kernel
def measure_rows(metric: Metric, points: NDArray, columns: NDArray, out: NDArray) -> None:
    """out[i] = the distances from points[i] to every column."""
    n = columns.shape[1]
    for start in range(0, n, _BLOCK):
        stop = start + _BLOCK if start + _BLOCK < n else n
        for i in range(len(points)):
            distances_to(metric, points[i], columns, start, stop, out[i, start:stop])
