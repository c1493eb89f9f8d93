"""Rows in the order of their content, which makes every method blind to the order in the file."""

import numpy as np

from clusterstudio.core.arrays import Floats, Ints

_SIGN = np.uint64(1 << 63)


def _row_keys(rows: Floats) -> np.ndarray:
    """Each row as bytes that sort as its numbers do, column by column."""
    bits = np.where(np.isnan(rows), np.inf, rows + 0.0).view(np.uint64)
    rising = np.where(bits >= _SIGN, ~bits, bits | _SIGN).astype(">u8", order="C")
    return rising.view(f"S{8 * rows.shape[1]}").ravel()


def content_order(rows: Floats) -> Ints:
    """Lexicographic, so that shifting or rescaling a column does not change it."""
    first = np.nan_to_num(rows[:, 0], nan=np.inf)
    order = np.argsort(first)
    same = np.diff(first[order]) == 0
    tied = np.r_[same, False] | np.r_[False, same]
    if tied.any():
        among = np.sort(order[tied])
        order[tied] = among[np.argsort(_row_keys(rows[among]), kind="stable")]
    return order


def count_distinct(rows: Floats, enough: int) -> int:
    """The number of different rows, or `enough` if there are at least so many."""
    for stride in (max(1, len(rows) // (8 * enough)), 1):
        found = len(np.unique(_row_keys(rows[::stride])))
        if found >= enough or stride == 1:
            break
    return min(found, enough)
