"""From a table to features: choose, deal with gaps, order by content, scale."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.errors import DataError
from clusterstudio.core.features import Feature, Features, Scaling
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.preparation import Preparation
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.table import Table
from clusterstudio.core.words import count, listing
from clusterstudio.data.choosing import chosen_columns, chosen_rows, numbers_of
from clusterstudio.data.gap_codes import with_gap_codes, without_codes
from clusterstudio.data.gaps import FILL_IN, filled_in, gap_note
from clusterstudio.data.ordering import content_order, gathered
from clusterstudio.data.scaling import fit_scaling, with_components
from clusterstudio.kernels.moments import column_ranges

LARGEST_VALUE = 1e140  # beyond it, sums of squares overflow


def cleaned_numbers(
    table: Table, asked: Preparation
) -> tuple[Floats, tuple[Feature, ...], list[Note], bool]:
    """The chosen columns of all rows, with every kind of gap as NaN; whether any may be."""
    chosen = chosen_columns(table, asked)
    raw = numbers_of(table, chosen)
    lows, highs, gaps = column_ranges(raw)
    columns, notes = with_gap_codes(raw, chosen, (lows, highs), asked)
    for index in np.flatnonzero(np.maximum(-lows, highs) > LARGEST_VALUE):
        if not columns[index].gap_codes:
            raise DataError(
                f"{columns[index].name} holds values beyond {LARGEST_VALUE:g}, too large to "
                "square. Divide the column by a constant, or declare them a missing code."
            )
    if not gaps.any() and not any(column.gap_codes for column in columns):
        return raw, columns, notes, False
    return without_codes(raw, columns), columns, notes, True


def prepare(
    table: Table,
    asked: Preparation,
    levels_as_numbers: bool = False,
    in_file_order: bool = False,
    unusable: Mapping[str, Sequence[int]] | None = None,
) -> Work[Features]:
    """`asked.scale` is no longer auto. `unusable` names table rows to leave out, by reason."""
    yield Step("Preparing the columns")
    raw, columns, notes, has_gaps = cleaned_numbers(table, asked)
    yield Step("Choosing the rows")
    rows, left_out = chosen_rows(table, asked)
    for reason, unusable_rows in (unusable or {}).items():
        rows, left_out[reason] = np.setdiff1d(rows, unusable_rows), np.array(unusable_rows)
    notes += left_out_notes(left_out)
    if has_gaps and len(rows) > 1:
        rows, gap_notes = _without_gappy_rows(raw, rows, columns, asked.missing, left_out)
        notes = gap_notes + notes
    check_enough_rows(table, rows, notes, asked)
    if len(rows) < len(raw):
        raw = gathered(raw, rows)
    if not in_file_order:
        yield Step("Ordering the rows")
        order = content_order(raw)
        yield Step("Ordering the rows")
        raw, rows = gathered(raw, order), order if len(rows) == table.n_rows else rows[order]
    has_gaps = has_gaps and bool(np.isnan(raw).any())
    if has_gaps and asked.missing == "impute":
        raw, has_gaps = filled_in(raw, columns), False
    yield Step("Scaling")
    dimensions = columns
    if levels_as_numbers and any(column.levels for column in columns):
        dimensions = tuple(replace(column, role="number", levels=()) for column in columns)
    scaling = fit_scaling(raw, dimensions, asked.scale, asked.log or ())
    notes += _notes_on_columns(columns, scaling)
    if asked.components:
        scaling, dimensions, note = _components(raw, dimensions, scaling, asked, has_gaps)
        notes.append(note)
    return Features(
        raw=raw,
        values=scaling.apply(raw),
        rows=rows,
        n_table_rows=table.n_rows,
        columns=columns,
        dimensions=dimensions,
        scaling=scaling,
        has_gaps=has_gaps,
        left_out={reason: out for reason, out in left_out.items() if len(out)},
        notes=tuple(notes),
    )


def _without_gappy_rows(
    raw: Floats, rows: Ints, columns: Sequence[Feature], missing: str, left_out: dict[str, Ints]
) -> tuple[Ints, list[Note]]:
    gaps = np.isnan(raw)[rows]
    if empty := [columns[index].name for index in np.flatnonzero(gaps.all(axis=0)).tolist()]:
        kept = [columns[index].name for index in np.flatnonzero(~gaps.all(axis=0)).tolist()]
        raise DataError(
            f"No row in use has a value for {listing(empty)}. Untick such columns.",
            [Fix("Untick", {"columns": kept})] if kept else [],
        )
    if not gaps.any():
        return rows, []
    blank = gaps.all(axis=1)
    left_out["has no values"] = rows[blank]
    if missing == "drop":
        gappy = gaps.any(axis=1)
        first_gaps = np.where(gappy & ~blank, gaps.argmax(axis=1), -1)
        dropped, first_gaps = rows[first_gaps >= 0], first_gaps[first_gaps >= 0]
        for index in np.unique(first_gaps):
            left_out[f"has a gap in {columns[index].name}"] = dropped[first_gaps == index]
        return rows[~gappy], [gap_note(gaps, rows, columns, missing)]
    notes = left_out_notes({"has no values": rows[blank]})
    if gaps[~blank].any():
        notes.append(gap_note(gaps[~blank], rows[~blank], columns, missing))
    return rows[~blank], notes


def left_out_notes(left_out: Mapping[str, Ints]) -> list[Note]:
    notes = []
    for reason, rows in left_out.items():
        if not len(rows):
            continue
        which = f"row {listing(rows + 1)}" if len(rows) == 1 else count(len(rows), "row")
        if reason == "left out by hand":
            fix = Fix("Bring back", {"exclude": None})
            notes.append(Note(f"Left out by hand: {which}.", [fix], rows))
        else:
            notes.append(Note(f"Left out: {which} ({reason}).", rows=rows))
    return notes


def check_enough_rows(table: Table, rows: Ints, notes: list[Note], asked: Preparation) -> None:
    if len(rows) >= 2:
        return
    causes = [note for note in notes if note.rows is not None]
    fixes = [fix for note in causes for fix in note.fixes]
    if asked.where:
        fixes.append(Fix("Remove the filter", {"where": None}))
    left = "No row" if not len(rows) else "Only one row"
    raise DataError(
        " ".join([f"{left} of {table.name} can be used, and clustering needs two.", *causes]), fixes
    )


def _notes_on_columns(columns: Sequence[Feature], scaling: Scaling) -> list[Note]:
    notes = []
    if shifted := [columns[index].name for index, offset in scaling.log_offsets.items() if offset]:
        notes.append(Note(f"There are zeros in {listing(shifted)}, so log(1 + x) is used there."))
    for column in columns:
        if column.role == "ordered":
            order = " < ".join(column.levels[:8]) + (" < …" if len(column.levels) > 8 else "")
            notes.append(Note(f"{column.name} is taken in the order {order}."))
    return notes


def _components(
    raw: Floats, dimensions: Sequence[Feature], scaling: Scaling, asked: Preparation, has_gaps: bool
) -> tuple[Scaling, tuple[Feature, ...], Note]:
    off = Fix("Use the columns", {"components": None})
    if has_gaps:
        raise DataError("Principal components cannot skip gaps. Fill them in.", [FILL_IN, off])
    if categories := [one.name for one in dimensions if one.role != "number"]:
        raise DataError(f"Principal components need numbers. Untick {listing(categories)}.", [off])
    weights = np.array([dimension.weight for dimension in dimensions])
    scaling, shares = with_components(scaling, raw, weights, asked.components or 0)
    kept = count(len(shares), "principal component")
    note = Note(f"Clustered on {kept}, with {shares.sum():.0%} of the variance.", [off])
    return scaling, tuple(Feature(f"PC{at + 1}") for at in range(len(shares))), note
