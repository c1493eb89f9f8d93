"""The one distance kernel. Integer codes choose the formula, which keeps callers cacheable."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel

EUCLIDEAN, MANHATTAN, CHEBYSHEV, MINKOWSKI = range(4)


class Metric(NamedTuple):
    code: int
    p: float
    has_gaps: bool
    table: NDArray  # 2-D, writable float64: whatever else the formula needs


def metric(code: int, p: float = 2.0) -> Metric:
    return Metric(code, float(p), False, np.zeros((0, 0)))


@kernel
def squares_to(point: NDArray, columns: NDArray, start: int, stop: int, out: NDArray) -> None:
    """out[i] = squared Euclidean distance from point (d,) to columns[:, start + i]."""
    for i in range(stop - start):
        out[i] = 0.0
    for j in range(len(point)):
        column, value = columns[j, start:stop], point[j]
        for i in range(stop - start):
            gap = column[i] - value
            out[i] += gap * gap


@kernel
def distances_to(
    metric: Metric, point: NDArray, columns: NDArray, start: int, stop: int, out: NDArray
) -> None:
    """out[i] = distance from point (d,) to columns[:, start + i]; fastest for 64 to 512 of them."""
    count = stop - start
    if metric.code == EUCLIDEAN:
        squares_to(point, columns, start, stop, out)
        for i in range(count):
            out[i] = np.sqrt(out[i])
        return
    for i in range(count):
        out[i] = 0.0
    for j in range(len(point)):
        column, value = columns[j, start:stop], point[j]
        if metric.code == MANHATTAN:
            for i in range(count):
                out[i] += abs(column[i] - value)
        elif metric.code == CHEBYSHEV:
            for i in range(count):
                out[i] = max(out[i], abs(column[i] - value))
        else:
            for i in range(count):
                out[i] += abs(column[i] - value) ** metric.p
    if metric.code == MINKOWSKI:
        for i in range(count):
            out[i] = out[i] ** (1 / metric.p)
