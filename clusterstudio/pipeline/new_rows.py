"""The rows of another table in the units of a result: its columns, levels and stored scaling."""

from dataclasses import replace

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Floats, Mask
from clusterstudio.core.errors import DataError
from clusterstudio.core.features import Feature, Features
from clusterstudio.core.result import Result
from clusterstudio.core.table import Table
from clusterstudio.core.words import listing
from clusterstudio.data.choosing import numbers_of
from clusterstudio.data.gap_codes import without_codes
from clusterstudio.data.gaps import filled_in
from clusterstudio.data.prepare import LARGEST_VALUE, left_out_notes
from clusterstudio.distances.catalogue import DISTANCES


def _matching_columns(result: Result, table: Table) -> list[Feature]:
    """The clustered columns under the names that they have in the new table."""
    wanted, names = result.features.columns, [column.name for column in table.columns]
    if table.format == "Array" and result.table.format != "Array" and len(names) == len(wanted):
        return [replace(one, name=name) for one, name in zip(wanted, names, strict=True)]
    loose: dict[str, list[str]] = {}
    for name in names:
        loose.setdefault(name.strip().casefold(), []).append(name)
    exact, others = set(names), set(names) - {column.name for column in wanted}
    matched, lacking = [], []
    for column in wanted:
        alike = [name for name in loose.get(column.name.strip().casefold(), ()) if name in others]
        if column.name in exact:
            matched.append(column)
        elif len(alike) == 1:
            matched.append(replace(column, name=alike[0]))
            others.remove(alike[0])
        else:
            lacking.append(column.name)
    if lacking:
        raise DataError(
            f"{table.name} has no column named {listing(lacking, joint='or')}, which the clusters "
            f"were made from. Its columns are {listing(names, most=8)}."
        )
    return matched


def _numbers(result: Result, table: Table, columns: list[Feature]) -> Floats:
    """A date and a date with a time are counted in different units, so the old type is used."""
    if table.array is None and result.table.array is None:
        old_types, new_types = result.table.frame.schema, table.frame.schema
        casts = [
            pl.selectors.by_name(new.name).cast(old_types[old.name])
            for old, new in zip(result.features.columns, columns, strict=True)
            if old_types[old.name].is_temporal() and new_types[new.name].is_temporal()
        ]
        frame = table.frame.with_columns(casts)
        table = replace(table, load_frame=lambda: frame)
    return without_codes(numbers_of(table, columns), columns)


def _is_filled(table: Table, name: str) -> Mask:
    return table.frame[name].cast(pl.String).str.strip_chars().fill_null("").ne("").to_numpy()


def new_features(result: Result, table: Table) -> Features:
    """Rows that cannot be placed are left out, each under its first reason."""
    old, columns = result.features, _matching_columns(result, table)
    raw, missing = _numbers(result, table, columns), result.settings["missing"]
    # Under Gower's distance a new category simply matches no row; nothing else has a place for it.
    takes_new_levels = result.settings["distance"] == "gower" and result.fit.model is None
    faults: dict[str, Mask] = {"has no values": np.asarray(np.isnan(raw).all(axis=1))}
    logged = old.scaling.logged(raw)
    for at in np.flatnonzero(~(np.abs(logged) <= LARGEST_VALUE).all(axis=0)):
        column, gaps = columns[at], np.isnan(raw[:, at])
        beyond = ~(np.abs(logged[:, at]) <= LARGEST_VALUE) & ~gaps
        unseen = gaps & (_is_filled(table, column.name) if column.levels else False)
        if takes_new_levels and column.role == "category":
            raw[unseen, at], gaps = len(column.levels), gaps & ~unseen
        else:
            faults[f"has a new value in {column.name}"] = unseen
        faults[f"has a value that {column.name} cannot take"] = beyond
        if missing == "drop":
            faults[f"has a gap in {column.name}"] = gaps
    if missing == "impute" and np.isnan(raw).any():
        fills = filled_in(np.r_[old.raw, np.full((1, len(columns)), np.nan)], old.columns)[-1]
        raw = np.where(np.isnan(raw), fills, raw)
    out, left_out = np.zeros(table.n_rows, bool), {}
    for reason, faulty in faults.items():
        left_out[reason], out = np.flatnonzero(faulty & ~out), out | faulty
    rows = np.flatnonzero(~out)
    values = old.scaling.apply(raw[rows])
    if undefined_rows := DISTANCES[result.settings["distance"]].undefined_rows:
        shapeless, reason = undefined_rows(values)
        left_out[reason] = rows[shapeless]
        rows, values = np.delete(rows, shapeless), np.delete(values, shapeless, axis=0)
    return replace(
        old,
        raw=raw[rows],
        values=values,
        rows=rows,
        n_table_rows=table.n_rows,
        has_gaps=bool(np.isnan(values).any()),
        left_out={reason: rows for reason, rows in left_out.items() if len(rows)},
        notes=tuple(left_out_notes(left_out)),
    )
