"""Rows in the order of their content, which makes every method blind to the order in the file."""

from itertools import pairwise

import numpy as np

from clusterstudio.core.arrays import Floats, Ints, read_only
from clusterstudio.kernels.sorting import leading_keys, settle_ties
from clusterstudio.kernels.threads import in_chunks, in_parallel

_SIGN = np.uint64(1 << 63)
_ROWS_A_TASK = 1 << 15


def _row_keys(rows: Floats) -> np.ndarray:
    """Each row as bytes that sort as its numbers do, column by column."""
    bits = np.where(np.isnan(rows), np.inf, rows + 0.0).view(np.uint64)
    rising = np.where(bits >= _SIGN, ~bits, bits | _SIGN).astype(">u8", order="C")
    return rising.view(f"S{8 * rows.shape[1]}").ravel()


def content_order(rows: Floats) -> Ints:
    """Lexicographic, so that shifting or rescaling a column does not change it."""
    rows, n = read_only(np.ascontiguousarray(rows, np.float64)), len(rows)
    # Sorting plain integers is several times quicker than an argsort.
    keys, order, mask = np.empty(n, np.int64), np.empty(n, np.int64), (1 << n.bit_length()) - 1
    in_chunks(lambda start, stop: leading_keys(rows, keys, mask, start, stop), n, _ROWS_A_TASK)
    keys.sort()

    def settle(part: slice) -> None:
        size = part.stop - part.start
        stack = np.empty((size // 2 + 1, 4), np.int64)
        settle_ties(rows, keys[part], mask, order[part], np.empty(size), stack)

    starts = np.unique(np.searchsorted(keys, keys[::_ROWS_A_TASK] & ~mask)).tolist()
    in_parallel(settle, [slice(start, stop) for start, stop in pairwise([*starts, n])])
    return order


def gathered(rows: Floats, chosen: Ints) -> Floats:
    """rows[chosen], on all cores."""
    taken = np.empty((len(chosen), rows.shape[1]))

    def take(start: int, stop: int) -> None:
        rows.take(chosen[start:stop], axis=0, out=taken[start:stop], mode="clip")

    in_chunks(take, len(chosen), _ROWS_A_TASK)
    return taken


def count_distinct(rows: Floats, enough: int) -> int:
    """The number of different rows, or `enough` if there are at least so many."""
    for stride in (max(1, len(rows) // (8 * enough)), 1):
        found = len(np.unique(_row_keys(rows[::stride])))
        if found >= enough or stride == 1:
            break
    return min(found, enough)
