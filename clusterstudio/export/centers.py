"""The table of clusters: size, sum of squares and centre."""

import numpy as np
import polars as pl

from clusterstudio.core.result import Result
from clusterstudio.export.labels import Names, cluster_title, number_series
from clusterstudio.export.nearness import medoid_rows
from clusterstudio.export.sheet import Sheet, free_name, new_sheet, row_names


def center_columns(result: Result) -> dict[str, pl.Series]:
    """In the columns' own units; categories as the commonest."""
    columns = {}
    for column, numbers in zip(result.features.columns, result.center_numbers.T, strict=True):
        series = number_series(np.ascontiguousarray(numbers))
        if column.levels:
            series = pl.Series(column.levels).gather(series.cast(pl.Int32))
        columns[column.name] = series
    return columns


def medoid_names(result: Result) -> pl.Series | None:
    if (medoids := medoid_rows(result)) is None:
        return None
    return row_names(result.table).gather(result.features.rows[medoids])


def centers_sheet(result: Result, names: Names | None = None) -> Sheet:
    numbers = range(1, result.k + 1)
    titles = pl.Series([cluster_title(number, names) for number in numbers], dtype=pl.String)
    about = {
        "cluster": pl.Series(numbers, dtype=pl.Int32),
        "cluster_name": titles if names else None,
        "cluster_size": pl.Series(result.sizes),
        "cluster_share": pl.Series(result.sizes / len(result.features)),
        "cluster_sum_of_squares": pl.Series(result.within),
        "cluster_medoid": medoid_names(result),
    }
    centers = center_columns(result)
    taken = {name.casefold() for name in centers}
    ours = {free_name(name, taken): one for name, one in about.items() if one is not None}
    return new_sheet("Clusters", ours | centers, result.table)
