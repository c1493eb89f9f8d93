"""The rows and columns that the user asked for, as unscaled numbers."""

import difflib
from collections.abc import Sequence

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.errors import DataError, SettingsError
from clusterstudio.core.features import Feature
from clusterstudio.core.notes import Fix
from clusterstudio.core.preparation import Preparation
from clusterstudio.core.row_list import row_mask
from clusterstudio.core.table import Column, Table
from clusterstudio.core.words import count, listing
from clusterstudio.data.filters import meeting
from clusterstudio.data.levels import find_levels, level_numbers
from clusterstudio.data.read import as_numbers

UNCLUSTERED_ROLES = ("name", "ignored")


def _check_names(table: Table, asked: Preparation) -> None:
    known = {column.name for column in table.columns}
    coded = [code.rpartition("=")[0] for code in asked.missing_codes or () if "=" in code]
    named = (asked.columns, asked.roles, asked.weights, asked.levels, asked.log, coded)
    for name in (name for names in named for name in names or () if name not in known):
        close = difflib.get_close_matches(name, known, n=1)
        hint = f"Did you mean {close[0]}?" if close else ""
        hint = hint or f"Its columns are {listing((one.name for one in table.columns), most=12)}."
        raise SettingsError(f"{table.name} has no column named {name}. {hint}")


def role_of(table: Table, column: Column, asked: Preparation) -> str:
    """A column that is named is always used, so it takes a role that can be clustered."""
    role = asked.roles.get(column.name, column.role)
    if role in UNCLUSTERED_ROLES and column.name in (asked.columns or ()):
        dtype = table.frame.schema[column.name]
        return "number" if dtype.is_numeric() or dtype.is_temporal() else "category"
    return role


def chosen_names(table: Table, asked: Preparation) -> list[str]:
    """The ticked columns, in the table's order. Giving a column a role ticks or unticks it."""
    if asked.columns is not None:
        named = set(asked.columns)
        return [column.name for column in table.columns if column.name in named]
    return [
        column.name
        for column in table.columns
        if (
            asked.roles[column.name] not in UNCLUSTERED_ROLES
            if column.name in asked.roles
            else column.used
        )
    ]


def chosen_columns(table: Table, asked: Preparation) -> list[Feature]:
    _check_names(table, asked)
    by_name = {column.name: column for column in table.columns}
    names = asked.columns if asked.columns is not None else chosen_names(table, asked)
    features = []
    for column in (by_name[name] for name in dict.fromkeys(names)):
        weight = asked.weights.get(column.name, column.weight)
        if weight == 0:
            continue
        role = role_of(table, column, asked)
        levels: tuple[str, ...] = ()
        if role != "number":
            levels = find_levels(table.frame[column.name], role, asked.levels.get(column.name))
        features.append(Feature(column.name, role, levels, weight))
    if not features:
        raise DataError(
            f"No column of {table.name} is in use. Tick at least one (--column NAME).",
            [Fix("Use the default columns", {"columns": None, "weights": None, "roles": None})],
        )
    return features


def chosen_rows(table: Table, asked: Preparation) -> tuple[Ints, dict[str, Ints]]:
    """The table rows that are kept, and the others under their reasons."""
    try:
        out = row_mask(asked.exclude, table.n_rows)
    except ValueError as row:
        raise SettingsError(
            f"Row {row} cannot be left out: {table.name} has {count(table.n_rows, 'row')}.",
            [Fix("Leave no row out", {"exclude": None})],
        ) from None
    left_out: dict[str, Ints] = {"left out by hand": np.flatnonzero(out)}
    for condition in asked.where or ():
        failing = ~out & ~meeting(table, condition)
        left_out[f"does not meet the filter {condition}"] = np.flatnonzero(failing)
        out |= failing
    return np.flatnonzero(~out), left_out


def numbers_of(table: Table, columns: Sequence[Feature]) -> Floats:
    """(table rows, columns) in C order, with NaN for gaps; levels are numbered."""
    names = [column.name for column in columns]
    plain = not any(column.levels for column in columns)
    if plain and table.array is not None and names == [column.name for column in table.columns]:
        return table.array
    frame = table.frame.select(pl.selectors.by_name(names))
    series = [_numbers(table, one, column) for one, column in zip(frame, columns, strict=True)]
    return pl.DataFrame(series).cast(pl.Float64).to_numpy(order="c")


def _numbers(table: Table, series: pl.Series, column: Feature) -> pl.Series:
    if column.role != "number":
        return pl.Series(series.name, level_numbers(series, column.levels))
    if series.dtype.is_numeric() or series.dtype == pl.Boolean:
        return series
    return series.to_physical() if series.dtype.is_temporal() else as_numbers(table, series.name)
