"""Distances against the heights at which the same pairs are joined."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel


@kernel
def pair_moments(
    distances: NDArray, merges: NDArray, heights: NDArray, first: int, moments: NDArray
) -> None:
    """For leaves from `first` on, against all later ones: two means and three centred products.

    distances[i, j] is between leaves first + i and first + j; merges[i] joins leaves i and i + 1.
    """
    joined = np.empty(distances.shape[1])
    for i in range(len(distances)):
        apart, later = distances[i, i + 1 :], merges[first + i :]
        latest, x_mean, y_mean = 0, 0.0, 0.0
        for j in range(len(apart)):
            latest = later[j] if later[j] > latest else latest  # a parent follows its children
            joined[j] = heights[latest]
        for j in range(len(apart)):
            x_mean += apart[j] / len(apart)
            y_mean += joined[j] / len(apart)
        xx, yy, xy = 0.0, 0.0, 0.0
        for j in range(len(apart)):
            x, y = apart[j] - x_mean, joined[j] - y_mean
            xx, yy, xy = xx + x * x, yy + y * y, xy + x * y
        out = moments[first + i]
        out[0], out[1], out[2], out[3], out[4] = x_mean, y_mean, xx, yy, xy
