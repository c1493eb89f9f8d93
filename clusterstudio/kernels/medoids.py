"""What exchanging a medoid would do to the sum of distances."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel
from clusterstudio.kernels.metric import Metric, distances_to

BLOCK = 256


@kernel
def swap_changes(
    metric: Metric,
    candidates: NDArray,
    columns: NDArray,
    labels: NDArray,
    near: NDArray,
    far: NDArray,
    out: NDArray,
) -> None:
    """out[i, c] += the change if candidate i took the place of medoid c, for all c in one pass.

    Rows that share a label should be adjacent, so that their losses add up in vector registers.
    """
    n, distances = len(labels), np.empty(BLOCK)
    gains = np.zeros(len(candidates))
    start = 0
    while start < n:
        stop = start + 1
        while stop < min(start + BLOCK, n) and labels[stop] == labels[start]:
            stop += 1
        own, second = near[start:stop], far[start:stop]
        for candidate in range(len(candidates)):
            distances_to(metric, candidates[candidate], columns, start, stop, distances)
            gain, loss = 0.0, 0.0
            for i in range(stop - start):
                change = (distances[i] if distances[i] < second[i] else second[i]) - own[i]
                gain += change if change < 0 else 0.0
                loss += change if change > 0 else 0.0
            gains[candidate] += gain
            out[candidate, labels[start]] += loss
        start = stop
    for candidate in range(len(candidates)):
        for c in range(out.shape[1]):
            out[candidate, c] += gains[candidate]
