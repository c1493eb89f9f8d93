"""The covariances that fit given scatter matrices best under each of the 14 models.

Matrices are (d, w): full where w = d, and just the diagonal where w = 1. The formulas are those of
Celeux and Govaert (1995); shared axes are turned pair by pair, each time by the best angle.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel

_SINGULAR = 1e-11  # a column with less of its variance left, given the others, is flat
_SETTLED = 1e-10
_MOST_ROUNDS = 30  # of an inner loop, which the next M-step takes up where it stopped


class Constraint(NamedTuple):
    equal_volumes: bool
    equal_shapes: bool
    volumes: NDArray  # (k,) relative, kept from one step to the next
    axes: NDArray  # (0, 1 or k, d, d) as rows, kept likewise; none if whole matrices will do


@kernel
def whiten(matrix: NDArray, whitener: NDArray) -> float:
    """Sets the inverse of the Cholesky factor. Returns the log determinant, or NaN if singular."""
    d, w = matrix.shape
    log_determinant = 0.0
    for a in range(d):
        variance = rest = matrix[a, a if w > 1 else 0]
        before = a if w > 1 else 0
        for b in range(before):
            whitener[a, b] = 0.0
        for b in range(before):
            factor = 0.0
            for j in range(b + 1):
                factor += whitener[b, j] * matrix[a, j]
            rest -= factor * factor
            for j in range(b + 1):
                whitener[a, j] -= factor * whitener[b, j]
        if not rest > _SINGULAR * abs(variance):
            return np.nan
        whitener[a, before] = 1.0
        scale = 1 / np.sqrt(rest)
        for b in range(before + 1):
            whitener[a, b] *= scale
        log_determinant += np.log(rest)
    return log_determinant


@kernel
def relative_trace(matrix: NDArray, whitener: NDArray) -> float:
    """The trace of the matrix over the covariance that the whitener stands for."""
    d, w = matrix.shape
    trace = 0.0
    for a in range(d):
        for b in range(a + 1 if w > 1 else 1):
            row, inner = b if w > 1 else a, 0.0
            for j in range(a + 1 if w > 1 else 1):
                inner += matrix[row, j] * whitener[a, j]
            trace += whitener[a, b] * inner
    return trace


@kernel
def _size_and_shape(scatters: NDArray, sizes: NDArray, rule: Constraint, out: NDArray) -> None:
    k, d, w = scatters.shape
    volumes, whitener, pooled = rule.volumes, np.empty((d, w)), np.empty((d, w))
    n = 0.0
    for c in range(k):
        n += sizes[c]
    if rule.equal_shapes:
        for _ in range(_MOST_ROUNDS):
            for a in range(d):
                for b in range(w):
                    pooled[a, b] = 0.0
                    for c in range(k):
                        pooled[a, b] += scatters[c, a, b] / (volumes[c] * n)
            if rule.equal_volumes or np.isnan(whiten(pooled, whitener)):
                break
            change = 0.0
            for c in range(k):
                volume = relative_trace(scatters[c], whitener) / (d * sizes[c])
                change += (volume / volumes[c] - 1) ** 2
                volumes[c] = volume
            if not change > _SETTLED:
                break
    else:
        whole = 0.0
        for c in range(k):
            root = np.exp(whiten(scatters[c], whitener) / d) if rule.equal_volumes else sizes[c]
            volumes[c] = 1 / root
            whole += root
        for c in range(k):
            volumes[c] *= whole / n
    for c in range(k):
        source = pooled if rule.equal_shapes else scatters[c]
        for a in range(d):
            for b in range(w):
                out[c, a, b] = volumes[c] * source[a, b]


@kernel
def _sweep(turned: NDArray, costs: NDArray, axes: NDArray) -> float:
    """Turn each pair of axes to lower the sum of cost times variance; returns the largest sine.

    `turned` (m, d, d) holds matrices as seen along the axes, and `costs` is (m, d).
    """
    m, d, _ = turned.shape
    largest = 0.0
    for p in range(d):
        for q in range(p + 1, d):
            along = across = 0.0
            for c in range(m):
                excess = costs[c, p] - costs[c, q]
                along += excess * (turned[c, p, p] - turned[c, q, q]) / 2
                across += excess * turned[c, p, q]
            if abs(across) <= -1e-14 * along:
                continue
            angle = math.atan2(-across, -along) / 2
            cos, sin = math.cos(angle), math.sin(angle)
            largest = max(largest, abs(sin))
            for c in range(m + 1):
                rows = turned[c] if c < m else axes
                for j in range(d):
                    x, y = rows[p, j], rows[q, j]
                    rows[p, j], rows[q, j] = cos * x + sin * y, cos * y - sin * x
                for j in range(d if c < m else 0):
                    x, y = rows[j, p], rows[j, q]
                    rows[j, p], rows[j, q] = cos * x + sin * y, cos * y - sin * x
    return largest


@kernel
def _along(matrix: NDArray, axes: NDArray, out: NDArray) -> None:
    d = len(axes)
    image = np.empty(d)
    for a in range(d):
        for b in range(d):
            inner = 0.0
            for j in range(d):
                inner += matrix[b, j] * axes[a, j]
            image[b] = inner
        for b in range(a + 1):
            inner = 0.0
            for j in range(d):
                inner += image[j] * axes[b, j]
            out[a, b] = out[b, a] = inner


@kernel
def constrain(scatters: NDArray, sizes: NDArray, rule: Constraint, out: NDArray) -> None:
    """out (k, d, w) = the covariances; one that has collapsed is singular or holds NaN."""
    axes = rule.axes
    if not len(axes):
        _size_and_shape(scatters, sizes, rule, out)
        return
    k, d, _ = scatters.shape
    turned, costs = np.empty((k, d, d)), np.empty((k, d))
    lengths, variances = np.empty((k, d, 1)), np.empty((k, d, 1))
    for c in range(k):
        _along(scatters[c], axes[c % len(axes)], turned[c])
        for a in range(d):
            costs[c, a] = a  # rising costs make a sweep Jacobi's method, longest axis first
        for _ in range(_MOST_ROUNDS if len(axes) == k else 0):
            if _sweep(turned[c : c + 1], costs, axes[c]) < 1e-5:
                break
    turning = len(axes) < k
    for rounds in range(_MOST_ROUNDS):
        for c in range(k):
            for a in range(d):
                lengths[c, a, 0] = turned[c, a, a]
        _size_and_shape(lengths, sizes, rule, variances)
        if not turning or rounds * d > _MOST_ROUNDS or rounds == _MOST_ROUNDS - 1:
            break
        for c in range(k):
            for a in range(d):
                costs[c, a] = 1 / variances[c, a, 0]
        turning = _sweep(turned, costs, axes[0]) > 1e-5
    for c in range(k):
        own = axes[c % len(axes)]
        for a in range(d):
            for b in range(d):
                out[c, a, b] = 0.0
        for j in range(d):
            for a in range(d):
                part = variances[c, j, 0] * own[j, a]
                for b in range(d):
                    out[c, a, b] += part * own[j, b]
