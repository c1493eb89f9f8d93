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
    n, distances, cuts = len(labels), np.empty(BLOCK), np.zeros(BLOCK + 1, np.uint64)
    gains = np.zeros(len(candidates))
    for start in range(0, n, BLOCK):
        stop, runs = min(start + BLOCK, n), 0
        own, second, clusters = near[start:stop], far[start:stop], labels[start:stop]
        for i in range(1, stop - start + 1):
            if i == stop - start or clusters[i] != clusters[i - 1]:
                runs += 1
                cuts[runs] = i
        for candidate in range(len(candidates)):
            distances_to(metric, candidates[candidate], columns, start, stop, distances)
            for run in range(runs):
                gain, loss = 0.0, 0.0
                for row in range(cuts[run], cuts[run + 1]):
                    nearest = distances[row] if distances[row] < second[row] else second[row]
                    change = nearest - own[row]
                    gain += change if change < 0 else 0.0
                    loss += change if change > 0 else 0.0
                gains[candidate] += gain
                out[candidate, clusters[cuts[run]]] += loss
    for candidate in range(len(candidates)):
        for c in range(out.shape[1]):
            out[candidate, c] += gains[candidate]
