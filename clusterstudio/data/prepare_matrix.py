"""From a table that is a distance matrix to features."""

import numpy as np
import polars as pl

from clusterstudio.core.errors import DataError
from clusterstudio.core.features import Features, Scaling
from clusterstudio.core.preparation import Preparation
from clusterstudio.core.table import Table
from clusterstudio.core.words import count
from clusterstudio.data.choosing import chosen_rows
from clusterstudio.data.prepare import check_enough_rows, left_out_notes


def prepare_matrix(table: Table, asked: Preparation) -> Features:
    """Rows are put in the order of their names, which then breaks ties."""
    matrix = table.array
    if matrix is None:
        numeric = [column.name for column in table.columns if column.role == "number"]
        names = table.features if table.is_distance_matrix else numeric
        matrix = table.frame.select(pl.selectors.by_name(names)).cast(pl.Float64).to_numpy()
    if matrix.shape[0] != matrix.shape[1]:
        raise DataError(
            f"A distance matrix is square, but {table.name} has {count(len(matrix), 'row')} and "
            f"{count(matrix.shape[1], 'column')} of numbers. Choose another distance."
        )
    rows, left_out = chosen_rows(table, asked)
    notes = left_out_notes(left_out)
    check_enough_rows(table, rows, notes, asked)
    if table.name_column:
        rows = np.array(sorted(rows.tolist(), key=table.row_name))
    given = np.ascontiguousarray(matrix[np.ix_(rows, rows)])
    noise = 1e-12 * np.max(given[0], where=np.isfinite(given[0]), initial=0)
    given[np.abs(given) <= noise] = 0  # as computing a matrix leaves on its diagonal
    faults = {
        "is missing": ~np.isfinite(given),
        "is negative": given < 0,
        "differs from the distance back": ~np.isclose(given, given.T, rtol=1e-6, atol=0),
        "is not zero": np.diag(np.diag(given) != 0),
    }
    for fault, cells in faults.items():
        if cells.any():
            first, second = (table.row_name(int(rows[at])) for at in np.argwhere(cells)[0])
            raise DataError(
                f"The distance from {first} to {second} {fault}. Correct the matrix, or leave "
                "one of the rows out."
            )
    nothing = np.zeros((len(rows), 0))
    return Features(
        raw=nothing,
        values=nothing,
        rows=rows,
        n_table_rows=table.n_rows,
        columns=(),
        dimensions=(),
        scaling=Scaling(np.zeros(0), np.ones(0)),
        given=(given + given.T) / 2,
        left_out={reason: out for reason, out in left_out.items() if len(out)},
        notes=tuple(notes),
    )
