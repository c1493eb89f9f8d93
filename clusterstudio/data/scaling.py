"""Logarithms, scaling and principal components, fitted to the rows in use."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clusterstudio.core.arrays import Floats
from clusterstudio.core.errors import DataError
from clusterstudio.core.features import Feature, Scaling
from clusterstudio.core.notes import Fix
from clusterstudio.core.words import figure
from clusterstudio.kernels.moments import column_ranges, moments


def fit_scaling(
    raw: Floats, dimensions: Sequence[Feature], scale: str, log: Sequence[str]
) -> Scaling:
    """Columns that hold level numbers are left as they are."""
    m = raw.shape[1]
    scaling = Scaling(np.zeros(m), np.ones(m), _log_offsets(raw, dimensions, log))
    if scale == "none":
        return scaling
    shift, spread = _shift_and_spread(scaling.logged(raw), scale)
    numbers = np.array([dimension.role == "number" for dimension in dimensions])
    return replace(
        scaling,
        shift=np.where(numbers, shift, 0.0),
        spread=np.where(numbers & (spread > 0), spread, 1.0),
    )


def _log_offsets(
    raw: Floats, dimensions: Sequence[Feature], log: Sequence[str]
) -> dict[int, float]:
    offsets, wanted = {}, set(log)
    for index, dimension in enumerate(dimensions):
        if dimension.name not in wanted or dimension.role != "number":
            continue
        least = np.nanmin(raw[:, index])
        if least < 0:
            others = [name for name in log if name != dimension.name]
            raise DataError(
                f"{dimension.name} has negative values, down to {figure(least)}, which have no "
                "logarithm. Cluster it as it is, or filter those rows out.",
                [Fix("Take no logarithm", {"log": others})],
            )
        offsets[index] = 1.0 if least == 0 else 0.0
    return offsets


def _shift_and_spread(columns: Floats, scale: str) -> tuple[Floats, Floats]:
    if scale == "range":
        lows, highs, _ = column_ranges(columns)
        return lows, highs - lows
    counts, means, squares = (part[0] for part in moments(columns))
    deviations = np.sqrt(squares / np.maximum(counts - 1, 1))
    if scale == "z":
        return means, deviations
    quantiles = np.nanquantile if (counts < len(columns)).any() else np.quantile
    low, median, high = quantiles(columns, [0.25, 0.5, 0.75], axis=0)
    # A column that is mostly one value has no interquartile range, and would stay unscaled.
    return median, np.where(high > low, high - low, deviations)


def principal_axes(centered: Floats, most: int) -> tuple[Floats, Floats]:
    """The first axes (m, c), and the share of the variance along each."""
    n, m = centered.shape
    variances, axes = np.linalg.eigh(centered.T @ centered if m <= n else centered @ centered.T)
    variances, axes = np.maximum(variances[::-1], 0), axes[:, ::-1][:, :most]
    if m > n:
        axes = centered.T @ axes
        axes /= np.maximum(np.linalg.norm(axes, axis=0), np.finfo(float).tiny)
    # The sign of an axis is arbitrary, so fix it: its largest loading is positive.
    largest = axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])]
    return axes * np.where(largest < 0, -1, 1), variances[:most] / (variances.sum() or 1)


def with_components(
    scaling: Scaling, raw: Floats, weights: Floats, count: int
) -> tuple[Scaling, Floats]:
    """The scaling followed by a turn to the weighted columns' first components; their shares."""
    scaled = scaling.apply(raw)
    middle, stretch = scaled.mean(axis=0), np.sqrt(weights)
    axes, shares = principal_axes((scaled - middle) * stretch, count)
    turned = replace(
        scaling,
        shift=scaling.shift + middle * scaling.spread,
        to_components=axes * stretch[:, None],
        from_components=axes.T / stretch,
    )
    return turned, shares
