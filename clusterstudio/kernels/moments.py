"""One-pass summaries of columns, for all rows or by cluster."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel
from clusterstudio.kernels.threads import in_chunks

_CELLS_A_TASK = 500_000


class Moments(NamedTuple):
    """Each (k, m). Gaps are skipped; a mean of nothing is NaN."""

    counts: NDArray
    means: NDArray
    squares: NDArray  # sums of squared deviations from the means


def _locked(array: NDArray, dtype: type) -> NDArray:
    """One type, layout and write flag, so that each kernel is compiled once."""
    view: NDArray = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


@kernel
def _widen(values: NDArray, lows: NDArray, highs: NDArray, gaps: NDArray) -> None:
    for i in range(len(values)):
        for j in range(values.shape[1]):
            value = values[i, j]
            finite = abs(value) < np.inf
            gaps[j] += 0.0 if finite else 1.0
            lows[j] = value if finite and value < lows[j] else lows[j]
            highs[j] = value if finite and value > highs[j] else highs[j]


def column_ranges(values: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Each column's least and greatest finite value, and its count of other values."""
    values, m = _locked(values, np.float64), values.shape[1]

    def part(start: int, stop: int) -> NDArray:
        found = np.repeat([[np.inf], [-np.inf], [0.0]], m, axis=1)
        _widen(values[start:stop], found[0], found[1], found[2])
        return found

    parts = np.array(in_chunks(part, max(1, len(values)), max(64, _CELLS_A_TASK // max(1, m))))
    return parts[:, 0].min(axis=0), parts[:, 1].max(axis=0), parts[:, 2].sum(axis=0)


@kernel
def _add_up(values: NDArray, labels: NDArray, origins: NDArray, sums: NDArray) -> None:
    for i in range(len(values)):
        label = labels[i]
        if label < 0:
            continue
        for j in range(values.shape[1]):
            offset = values[i, j] - origins[label, j]
            known = offset == offset
            offset = offset if known else 0.0
            sums[0, label, j] += 1.0 if known else 0.0
            sums[1, label, j] += offset
            sums[2, label, j] += offset * offset


def moments(values: NDArray, labels: NDArray | None = None, k: int = 1) -> Moments:
    """By cluster; negative labels are passed over."""
    values, m = _locked(values, np.float64), values.shape[1]
    groups = _locked(np.zeros(len(values), np.int32) if labels is None else labels, np.int32)
    # Measuring from a member keeps the digits of values such as 1e9 + 1.
    members = np.zeros(k + 1, np.int64)
    stride = max(1, len(values) // (256 * max(k, 1)))
    members[groups[::stride]] = np.arange(0, len(values), stride)
    origins = np.nan_to_num(values[members[:k]])

    def part(start: int, stop: int) -> NDArray:
        sums = np.zeros((3, k, m))
        _add_up(values[start:stop], groups[start:stop], origins, sums)
        return sums

    size = max(_CELLS_A_TASK // max(1, m), 32 * k)
    counts, sums, squares = np.sum(in_chunks(part, len(values), size), axis=0)
    offsets = sums / np.maximum(counts, 1)
    means = np.where(counts > 0, origins + offsets, np.nan)
    return Moments(counts, means, np.maximum(squares - sums * offsets, 0))
