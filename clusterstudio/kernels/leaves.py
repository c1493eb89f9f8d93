"""Where the nodes of a tree stand in its leaf order."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel


@kernel
def lay_out(children: NDArray, sizes: NDArray) -> tuple[NDArray, NDArray]:
    """Each node's first position and the position of its stem."""
    n = len(children) + 1
    starts = np.zeros(2 * n - 1, np.int64)
    for merge in range(n - 2, -1, -1):
        left, right = children[merge, 0], children[merge, 1]
        starts[left] = starts[n + merge]
        starts[right] = starts[n + merge] + sizes[left]
    middles = np.empty(2 * n - 1)
    for leaf in range(n):
        middles[leaf] = starts[leaf] + 0.5
    for merge in range(n - 1):
        middles[n + merge] = (middles[children[merge, 0]] + middles[children[merge, 1]]) / 2
    return starts, middles
