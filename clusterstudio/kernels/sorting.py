"""Rows sorted by their content, and scaled."""

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import exact_kernel


@exact_kernel
def leading_keys(rows: NDArray, keys: NDArray, mask: int, start: int, stop: int) -> None:
    """Integers that rise with the first column, with the row's number in the masked bits."""
    numbers = keys.view(np.float64)
    for i in range(start, stop):
        numbers[i] = rows[i, 0] + 0.0 if rows[i, 0] == rows[i, 0] else np.inf
    for i in range(start, stop):
        rising = keys[i] ^ ((keys[i] >> 63) & 0x7FFF_FFFF_FFFF_FFFF)
        keys[i] = (rising & ~mask) | i


@exact_kernel
def settle_ties(
    rows: NDArray, keys: NDArray, mask: int, order: NDArray, values: NDArray, stack: NDArray
) -> None:
    """From sorted keys to row numbers. Rows whose keys tie are sorted column by column.

    Quicksort that puts equal values in the middle; gaps come last, and then row numbers decide.
    """
    m, end = rows.shape[1], 0
    for i in range(len(keys)):
        order[i] = keys[i] & mask
    while end < len(keys):
        begin, end = end, end + 1
        while end < len(keys) and (keys[end] ^ keys[begin]) & ~mask == 0:
            end += 1
        stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = begin, end, 0, 1
        depth = 1 if end - begin > 1 else 0
        while depth:
            depth -= 1
            low, high, j, is_new = (
                stack[depth, 0],
                stack[depth, 1],
                stack[depth, 2],
                stack[depth, 3],
            )
            for i in range(low, high if is_new else low):
                value = rows[order[i], j] if j < m else order[i]
                values[i] = value if value == value else np.inf
            # A scrambled place, so that no order of the rows is a slow one.
            pivot = values[low + (low * 40503 + high * 2654435761 >> 7) % (high - low)]
            below = low
            for i in range(low, high):
                value, row = values[i], order[i]
                values[i], order[i] = values[below], order[below]
                values[below], order[below] = value, row
                below += value < pivot
            above = below
            for i in range(below, high):
                value, row = values[i], order[i]
                values[i], order[i] = values[above], order[above]
                values[above], order[above] = value, row
                above += value == pivot
            for first, last, step in ((low, below, 0), (above, high, 0), (below, above, 1)):
                if last - first > 1:
                    stack[depth, 0], stack[depth, 1] = first, last
                    stack[depth, 2], stack[depth, 3] = j + step, step
                    depth += 1


@exact_kernel
def standardise(rows: NDArray, shift: NDArray, spread: NDArray, scaled: NDArray) -> None:
    for i in range(len(rows)):
        for j in range(len(shift)):
            scaled[i, j] = (rows[i, j] - shift[j]) / spread[j]
