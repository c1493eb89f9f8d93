"""The rows and columns that the user asked for, as unscaled numbers."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.errors import DataError, SettingsError
from clusterstudio.core.features import Feature
from clusterstudio.core.notes import Fix
from clusterstudio.core.preparation import Preparation
from clusterstudio.core.row_list import row_mask
from clusterstudio.core.table import Column, Table
from clusterstudio.core.words import count, listing
from clusterstudio.data.filters import meeting
from clusterstudio.data.gap_codes import declared_codes
from clusterstudio.data.levels import find_levels, level_numbers
from clusterstudio.data.read import as_numbers
from clusterstudio.kernels.threads import in_chunks, in_parallel

UNCLUSTERED_ROLES = ("name", "ignored")
_ROWS_A_TASK = 8192


class _Choice(NamedTuple):
    asked: Preparation
    names: list[str]
    unnumbered: dict[str, list[str]]


# Menus ask about one choice many times over, and a table may have 20,000 columns.
_last_choices: WeakKeyDictionary[Table, _Choice] = WeakKeyDictionary()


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
    name = column.name
    role = asked.roles.get(name, "ordered" if asked.levels.get(name) else column.role)
    if role in UNCLUSTERED_ROLES and name in asked.named:
        dtype = table.frame[name].dtype
        return "number" if dtype.is_numeric() or dtype.is_temporal() else "category"
    return role


def _is_ticked(column: Column, asked: Preparation) -> bool:
    if asked.columns is not None:
        return column.name in asked.named
    role = asked.roles.get(column.name)
    return column.used if role is None else role not in UNCLUSTERED_ROLES


def _choice(table: Table, asked: Preparation) -> _Choice:
    choice = _last_choices.get(table)
    if choice is None or choice.asked != asked:
        ticked = [column for column in table.columns if _is_ticked(column, asked)]
        unnumbered: dict[str, list[str]] = {}
        for column in ticked:
            role = role_of(table, column, asked)
            if role != "number" and asked.weights.get(column.name, column.weight):
                unnumbered.setdefault(role, []).append(column.name)
        choice = _last_choices[table] = _Choice(asked, [one.name for one in ticked], unnumbered)
    return choice


def chosen_names(table: Table, asked: Preparation) -> list[str]:
    """The ticked columns, in the table's order. Giving a column a role ticks or unticks it."""
    return _choice(table, asked).names.copy()


def unnumbered_names(table: Table, asked: Preparation) -> Mapping[str, Sequence[str]]:
    """The columns in use that are not plain numbers, under their roles."""
    return _choice(table, asked).unnumbered


def with_row_names(table: Table, asked: Preparation) -> Table:
    """The table with its rows called as the user wishes; itself where that changes nothing."""
    named = [name for name, role in asked.roles.items() if role == "name"]
    if not named or named[-1] == table.name_column:
        return table

    def renamed(column: Column) -> Column:
        if column.name == named[-1]:
            return replace(column, role="name", used=False)
        return replace(column, role="ignored") if column.role == "name" else column

    columns = tuple(map(renamed, table.columns))
    return replace(
        table, columns=columns, load_frame=lambda: table.frame, load_cells=lambda: table.cells
    )


def chosen_columns(table: Table, asked: Preparation) -> list[Feature]:
    _check_names(table, asked)
    by_name = {column.name: column for column in table.columns}
    names = asked.columns if asked.columns is not None else chosen_names(table, asked)
    features, codes = [], declared_codes(asked.missing_codes or ())
    for column in (by_name[name] for name in dict.fromkeys(names)):
        weight = asked.weights.get(column.name, column.weight)
        if weight == 0:
            continue
        role = role_of(table, column, asked)
        levels: tuple[str, ...] = ()
        if role != "number":
            gaps = [*codes.get("", ()), *codes.get(column.name, ())]
            levels = find_levels(
                table.frame[column.name], role, asked.levels.get(column.name), gaps
            )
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
        failing = ~out & ~meeting(table, condition, partial(_order_of, table, asked))
        left_out[f"does not meet the filter {condition}"] = np.flatnonzero(failing)
        out |= failing
    return np.flatnonzero(~out), left_out


def _order_of(table: Table, asked: Preparation, column: Column) -> tuple[str, ...]:
    if role_of(table, column, asked) != "ordered":
        return ()
    return find_levels(table.frame[column.name], "ordered", asked.levels.get(column.name))


def numbers_of(table: Table, columns: Sequence[Feature]) -> Floats:
    """(table rows, columns) in C order, with NaN for gaps; levels are numbered."""
    names = [column.name for column in columns]
    plain = all(column.role == "number" for column in columns)
    if plain and table.array is not None and names == [column.name for column in table.columns]:
        return table.array
    each = (
        in_parallel(partial(_numbers, table), columns)
        if table.n_rows > _ROWS_A_TASK
        else [_numbers(table, column) for column in columns]
    )
    numbers = np.empty((table.n_rows, len(columns)))

    def fill(start: int, stop: int) -> None:  # a block that fits the cache
        block = numbers[start:stop].T
        for j, own in enumerate(each):
            block[j] = own[start:stop]

    in_chunks(fill, table.n_rows, _ROWS_A_TASK)
    return numbers


def _numbers(table: Table, column: Feature) -> Floats:
    series = table.frame.get_column(column.name)
    if column.role != "number":
        return level_numbers(series, column.levels)
    return (series if series.dtype.is_numeric() else as_numbers(table, column.name)).to_numpy()
