"""The small picture of a column in the data panel."""

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Floats

_BARS = 14
_MOST_ROWS = 20_000


def bars(column: pl.Series) -> Floats:
    """Heights from 0 to 1: a histogram of numbers, or the counts of the commonest texts."""
    sample = column.gather_every(max(1, len(column) // _MOST_ROWS)).drop_nulls()
    if sample.dtype.is_numeric() or sample.dtype.is_temporal():
        numbers = sample.to_physical() if sample.dtype.is_temporal() else sample
        values = numbers.cast(pl.Float64).to_numpy()
        values = values[np.isfinite(values)]
        distinct, counts = np.unique(values, return_counts=True)
        if len(distinct) > _BARS:
            shares = (values / 2 - distinct[0] / 2) / (distinct[-1] / 2 - distinct[0] / 2)
            counts = np.histogram(shares, _BARS)[0]
    else:
        counts = np.sort(sample.cast(pl.String).unique_counts().to_numpy())[::-1][:_BARS]
    return counts / counts.max(initial=1)
