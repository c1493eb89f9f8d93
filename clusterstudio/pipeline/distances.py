"""Distances between the rows of a table, in the order of the file."""

from dataclasses import replace

import numpy as np
import psutil

from clusterstudio.core.arrays import Floats
from clusterstudio.core.errors import DataError
from clusterstudio.core.steps import Work
from clusterstudio.core.table import Table
from clusterstudio.distances.pairs import condensed
from clusterstudio.pipeline.preparing import recipe_for, rows_in_space
from clusterstudio.pipeline.settings import Settings


def row_distances(table: Table, settings: Settings) -> Work[Floats]:
    """In pdist order over all the table's rows; NaN for a pair with a row that is left out."""
    recipe = replace(recipe_for(table, settings), in_file_order=True)
    prepared = yield from rows_in_space(table, recipe)
    n, order = prepared.table.n_rows, np.argsort(prepared.features.rows)
    needed = 4 * (n**2 + (len(order) ** 2 if len(order) < n else 0))
    if needed > psutil.virtual_memory().available:
        raise DataError(
            f"The distances between {n:,} rows need {needed / 1e9:,.1f} GB of memory, more than "
            "is free. Use fewer rows."
        )
    used = yield from condensed(prepared.space.take(order))
    if len(order) == n:
        return used
    rows, taken = prepared.features.rows[order], 0
    every = np.full(n * (n - 1) // 2, np.nan)
    for at, row in enumerate(rows):
        later = rows[at + 1 :]
        every[row * (2 * n - row - 3) // 2 + later - 1] = used[taken : taken + len(later)]
        taken += len(later)
    return every
