"""Where the nodes of a tree stand in its leaf order."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel


@kernel
def lay_out(children: NDArray, sizes: NDArray, starts: NDArray, middles: NDArray) -> None:
    """Fills in each node's first position and the position of its stem."""
    n = len(children) + 1
    starts[2 * n - 2] = 0
    for merge in range(n - 2, -1, -1):
        left, right = children[merge, 0], children[merge, 1]
        starts[left] = starts[n + merge]
        starts[right] = starts[n + merge] + sizes[left]
    for leaf in range(n):
        middles[leaf] = starts[leaf] + 0.5
    for merge in range(n - 1):
        middles[n + merge] = (middles[children[merge, 0]] + middles[children[merge, 1]]) / 2


@kernel
def close_forest(linkage: NDArray, made: int) -> None:
    """Fills the rows from `made` on by pairing loose nodes, each at its taller part's height."""
    n = len(linkage) + 1
    joined = np.zeros(2 * n - 1, np.bool_)
    for merge in range(made):
        joined[int(linkage[merge, 0])] = joined[int(linkage[merge, 1])] = True
    node = 0
    for merge in range(made, n - 1):
        height = size = 0.0
        for side in range(2):
            while joined[node]:
                node += 1
            linkage[merge, side] = node
            height = max(height, linkage[node - n, 2] if node >= n else 0.0)
            size += linkage[node - n, 3] if node >= n else 1.0
            node += 1
        linkage[merge, 2], linkage[merge, 3] = height, size
