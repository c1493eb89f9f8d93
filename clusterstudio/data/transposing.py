"""The table turned, so that its columns are the rows to cluster."""

from collections import Counter

import numpy as np
import polars as pl

from clusterstudio.core.errors import DataError
from clusterstudio.core.notes import Fix
from clusterstudio.core.preparation import Preparation
from clusterstudio.core.table import Column, Table
from clusterstudio.core.words import count, listing
from clusterstudio.data.choosing import chosen_rows
from clusterstudio.data.prepare import cleaned_numbers
from clusterstudio.data.scaling import fit_scaling

MOST_ROWS = 100_000
_TURN_BACK = [Fix("Cluster the rows", {"transpose": False})]


def transposed(table: Table, asked: Preparation) -> tuple[Table, Preparation]:
    """Options that name rows or columns mean the table as it was; the rest apply after the turn."""
    rows, _ = chosen_rows(table, asked)
    if not 0 < len(rows) <= MOST_ROWS:
        raise DataError(
            f"Turning the table takes from 1 to {MOST_ROWS:,} rows, and "
            f"{count(len(rows), 'row')} would be used. Change the filter.",
            _TURN_BACK,
        )
    raw, columns, notes, _ = cleaned_numbers(table, asked)
    if categories := [column.name for column in columns if column.role != "number"]:
        raise DataError(
            f"Only columns of numbers can be clustered as rows. Untick {listing(categories)}.",
            _TURN_BACK,
        )
    numbers = fit_scaling(raw[rows], columns, "none", asked.log or ()).logged(raw[rows])
    headings = ["column", *(table.row_name(row) for row in rows.tolist())]
    repeats = Counter(headings)
    names = [
        heading if repeats[heading] == 1 or not at else f"{heading} (row {rows[at - 1] + 1})"
        for at, heading in enumerate(headings)
    ]
    frame = pl.from_numpy(numbers.T, names[1:], orient="row").fill_nan(None)
    frame.insert_column(0, pl.Series("column", [column.name for column in columns]))
    gaps = np.isnan(numbers).sum(axis=1).tolist()
    described = [
        Column(name, heading, "number", n_gaps, used=n_gaps < len(columns))
        for name, heading, n_gaps in zip(names[1:], headings[1:], gaps, strict=True)
    ]
    turned = Table(
        name=table.name,
        n_rows=len(columns),
        columns=(Column("column", "column", "name", 0, used=False), *described),
        load_frame=lambda: frame,
        load_cells=lambda: frame.cast(pl.String),
        reading=table.reading,
        path=table.path,
        notes=(*table.notes, *notes),
    )
    after = Preparation(
        scale=asked.scale, missing=asked.missing, components=asked.components, keep_codes=True
    )
    return turned, after
