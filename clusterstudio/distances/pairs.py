"""Distances between the rows of a space: all of them, one, or one that is missing."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from clusterstudio.core.arrays import Floats, Mask
from clusterstudio.core.steps import Step, Work
from clusterstudio.distances.space import Space
from clusterstudio.kernels.pairs import fill_pairs, first_disjoint
from clusterstudio.kernels.threads import in_chunks

_TERMS_A_TASK = 1_000_000  # column terms, a few milliseconds under most distances
_TASKS_A_STEP = 8


def _pairs_before(row: int, n: int) -> int:
    return row * (2 * n - row - 1) // 2


def _rounds(n: int, terms_a_pair: int) -> Iterator[tuple[int, int, int]]:
    """(first row, last row, rows a task) for each step of a walk over all pairs."""
    first = 0
    while first < n:
        size = max(1, _TERMS_A_TASK // ((n - first) * max(1, terms_a_pair)))
        last = min(n, first + size * _TASKS_A_STEP)
        yield first, last, size
        first = last


def _measure(space: Space, first: int, last: int, size: int, out: Floats) -> None:
    n, columns = len(space), space.columns

    def task(start: int, stop: int) -> None:
        at = _pairs_before(start, n) - _pairs_before(first, n)
        fill_pairs(space.metric, space.points, columns, start, stop, out[at:])

    in_chunks(task, last, size, first)


def condensed(space: Space) -> Work[Floats]:
    """All distances in the order of scipy's pdist, NaN where undefined."""
    n = len(space)
    out = np.empty(_pairs_before(n, n))
    for first, last, size in _rounds(n, space.terms):
        done = _pairs_before(first, n)
        yield Step("Measuring distances", done / max(1, len(out)))
        _measure(space, first, last, size, out[done:])
    return out


def between(space: Space, i: int, j: int) -> float:
    out = np.empty(1)
    _measure(space.take(np.array([i, j])), 0, 1, 1, out)
    return float(out[0])


def undefined_pair(space: Space) -> Work[tuple[int, int] | None]:
    """Two rows that have no distance because of their gaps, if there are any."""
    if not space.metric.has_gaps or len(space) < 2:
        return None
    pair = yield from _pair_sharing_no_column(space)
    if pair is None and space.at_risk:
        pair = yield from _first_undefined(space, space.at_risk(space.points))
    return pair


def _pair_sharing_no_column(space: Space) -> Work[tuple[int, int] | None]:
    filled = ~np.isnan(space.points)
    counts = filled.sum(axis=1)
    # Two rows must overlap if between them they fill more cells than there are columns.
    suspects = np.flatnonzero(counts + counts.min() <= filled.shape[1])
    if counts.min() == 0:
        empty = int(counts.argmin())
        return (0, empty) if empty else (0, 1)
    if not len(suspects) or filled[suspects].all(axis=0).any():
        return None
    bits = np.packbits(filled[suspects], axis=1)
    words = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8))).view(np.uint64)
    patterns, owners = np.unique(words, axis=0, return_index=True)
    for first, last, size in _rounds(len(patterns), patterns.shape[1]):
        yield Step("Checking the gaps", first / len(patterns))
        for one, other in in_chunks(partial(first_disjoint, patterns), last, size, first):
            if one >= 0:
                low, high = sorted(suspects[owners[[one, other]]].tolist())
                return low, high
    return None


def _first_undefined(space: Space, at_risk: Mask) -> Work[tuple[int, int] | None]:
    """Measures only the pairs that hold a row at risk."""
    n = len(space)
    order = np.argsort(~at_risk, kind="stable")
    space, suspects = space.take(order), int(at_risk.sum())
    for first, last, size in _rounds(n, space.terms):
        if first >= suspects:
            break
        yield Step("Checking the gaps", first / suspects)
        starts = [_pairs_before(row, n) - _pairs_before(first, n) for row in range(first, last + 1)]
        out = np.empty(starts[-1])
        _measure(space, first, last, size, out)
        for at in np.flatnonzero(np.isnan(out))[:1]:
            row = int(np.searchsorted(starts, at, "right")) - 1
            low, high = sorted(order[[first + row, first + row + 1 + at - starts[row]]].tolist())
            return low, high
    return None
