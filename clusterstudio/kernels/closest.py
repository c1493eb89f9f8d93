"""Each row's nearest rows under any distance, by comparing all pairs."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel
from clusterstudio.kernels.metric import Metric, distances_to

_BLOCK = 256


@kernel
def keep_closest(
    metric: Metric,
    points: NDArray,  # (count, d)
    names: NDArray,  # (count,) the row of each point, which is no neighbour of itself
    columns: NDArray,  # (d, n) the candidates
    candidates: NDArray,  # (n,) their rows
    best: NDArray,  # (count, wanted) infinite; out: distances, rising
    found: NDArray,  # (count, wanted) out: rows
) -> None:
    n, last = columns.shape[1], best.shape[1] - 1
    distances = np.empty(_BLOCK)
    for start in range(0, n, _BLOCK):
        count = min(_BLOCK, n - start)
        for row in range(len(points)):
            distances_to(metric, points[row], columns, start, start + count, distances)
            limit, closer = best[row, last], 0
            for i in range(count):
                closer += distances[i] < limit
            for i in range(count if closer else 0):
                if distances[i] < limit and candidates[start + i] != names[row]:
                    at = last
                    while at and best[row, at - 1] > distances[i]:
                        best[row, at], found[row, at] = best[row, at - 1], found[row, at - 1]
                        at -= 1
                    best[row, at], found[row, at] = distances[i], candidates[start + i]
                    limit = best[row, last]
