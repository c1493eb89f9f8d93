"""Whole rows of a distance matrix, a few at a time."""

from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel
from clusterstudio.kernels.metric import Metric, distances_to

_BLOCK = 256


@kernel
def measure_rows(
    metric: Metric, points: NDArray, columns: NDArray, start: int, out: NDArray
) -> None:
    """out[i] = the distances from points[i] to every column from `start` on."""
    n = columns.shape[1]
    for at in range(start, n, _BLOCK):
        stop = at + _BLOCK if at + _BLOCK < n else n
        for i in range(len(points)):
            distances_to(metric, points[i], columns, at, stop, out[i, at - start :])
