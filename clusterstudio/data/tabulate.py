"""A grid of text, from a delimited file or a sheet, becomes the draft of a table."""

from dataclasses import replace

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Mask
from clusterstudio.core.errors import ReadError
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.words import count, listing
from clusterstudio.data.cells import type_cells
from clusterstudio.data.cut import Cut, cut_grid
from clusterstudio.data.draft import Draft, Verdict, column_names
from clusterstudio.data.grid import Grid
from clusterstudio.data.matrix import as_matrix, matrix_in_cells
from clusterstudio.data.numbers import IS_GAP, TIDIED, Notation, parse_numbers
from clusterstudio.data.roles import ROW_WEIGHT, row_names_verdict
from clusterstudio.data.spelling import NUMBER_OR_QUANTITY, Kind
from clusterstudio.data.stacks import CELL, apply, by_column, stack

_CLUSTER3_COLUMNS = ("GWEIGHT", "GORDER")


def tabulate(grid: Grid, reading: Reading) -> Work[Draft]:
    lines = grid.filled_lines()
    if not len(lines):
        raise ReadError("It is empty.")
    lines = lines[lines >= (reading.skip_lines or 0)]
    if not len(lines):
        raise ReadError("Nothing is left below the lines that are skipped. Skip fewer lines.")
    yield Step("Finding the table", 0.5)
    matrix = yield from matrix_in_cells(grid.take(lines), reading, grid.exact_points)
    if matrix:
        return matrix

    cut = cut_grid(grid, lines, reading)
    if not len(cut.rows):
        raise ReadError(
            "It has no rows of data" + (", only a header." if cut.header else "."),
            [Fix("Read the first line as data", {"header": False})] if cut.header else [],
        )
    cells = grid.take(cut.rows)
    headings = grid.line(cut.header.line) if cut.header else [""] * cells.width
    written = cut.header.fields if cut.header else _usual_fields(cut)
    if headings[0].strip() == "#" and written == (_usual_fields(cut) or 0) + 1:
        headings, written = [*headings[1:], ""], written - 1  # a header written as a comment
    if cut.header and written and _has_r_row_names(cells, written, cut):
        headings, written = ["", *headings[:-1]], written + 1
    shifted, ragged_notes = _shifted_rows(cells, written, cut)
    weights = _cluster3_weights(grid, cut)

    kept = [j for j, text in enumerate(headings) if text.strip() or _has_text(cells.to_series(j))]
    headings = [headings[j] for j in kept]
    names = column_names(headings)
    cells = pl.DataFrame([cells.to_series(j) for j in kept]) if len(kept) < cells.width else cells
    cells = cells.clone()
    cells.columns = names
    trusted = cells
    if shifted.any():
        is_sound = ~pl.lit(pl.Series(shifted))
        trusted = cells.select(pl.first(), pl.when(is_sound).then(pl.nth(range(1, cells.width))))

    draft = yield from type_cells(trusted, replace(cut.reading, matrix=False), grid.exact_points)
    verdicts = {name: Verdict("ignored", ROW_WEIGHT) for name in _CLUSTER3_COLUMNS if name in names}
    if cut.header and not headings[0].strip():
        verdicts |= row_names_verdict(draft.frame.to_series(0))
    draft = replace(
        draft,
        headings=headings,
        load_cells=lambda: cells,
        notes=(*ragged_notes, *cut.notes, *draft.notes),
        verdicts={**verdicts, **draft.verdicts},
        weights={name: weights[j] for name, j in zip(names, kept, strict=True) if j in weights},
    )
    return as_matrix(draft, reading)


def _has_text(column: pl.Series) -> bool:
    if column.null_count() == len(column):
        return False
    return bool((column[0] or "").strip()) or bool((column.str.strip_chars() != "").any())


def _usual_fields(cut: Cut) -> int | None:
    fields = [row.fields for row in cut.body.rows if row.fields]
    usual = max(fields, key=fields.count, default=None)
    return usual if usual and fields.count(usual) >= 0.9 * len(fields) else None


def _has_r_row_names(cells: pl.DataFrame, header_fields: int, cut: Cut) -> bool:
    """R gives its row names no heading, so the header is one field short."""
    if (
        header_fields >= cells.width
        or 2 * cells.to_series(header_fields).null_count() > cells.height
    ):
        return False
    names = cells.to_series(0).head(1000)
    are_measures = cut.body.kinds.get(0) is Kind.NUMBER and names.str.contains("[.,]").any()
    is_one_short = not any(map(_has_text, cells[:, header_fields + 1 :]))
    return is_one_short and not are_measures and names.n_unique() == len(names)


def _shifted_rows(cells: pl.DataFrame, fields: int | None, cut: Cut) -> tuple[Mask, list[Note]]:
    """Rows in which a separator too many has pushed values into the wrong columns."""
    shifted = np.zeros(cells.height, dtype=bool)
    if fields is None or fields >= cells.width:
        return shifted, []

    def any_cell(columns: list[int], test: pl.Expr) -> Mask:
        tidied = apply(stack(cells[:, columns].get_columns()), TIDIED)
        return np.asarray(by_column(tidied, len(columns), test).any(axis=0))

    beyond = list(range(fields, cells.width))
    is_long = any_cell(beyond, CELL != "")
    if 2 * is_long.sum() > cells.height:
        text = (
            f"The header names {count(fields, 'column')}, but most rows have more cells. "
            "Check the separator (--separator)."
        )
        return shifted, [Note(text, warning=True)]
    is_number = CELL.str.contains(NUMBER_OR_QUANTITY)
    shifted = any_cell(beyond, is_number)
    numeric = [j for j, kind in cut.body.kinds.items() if kind is Kind.NUMBER and j < fields]
    if numeric and is_long.any():
        shifted |= is_long & any_cell(numeric, ~is_number & ~IS_GAP)
    rows = np.flatnonzero(shifted)
    if not len(rows):
        return shifted, []
    text = (
        f"{'Row' if len(rows) == 1 else 'Rows'} {listing(rows + 1)}: more cells than the "
        f"table's {count(fields, 'column')}, so the values cannot be placed and count as "
        "missing. Look for a separator inside a cell, and put that cell in quotes."
    )
    return shifted, [Note(text, rows=rows, warning=True)]


def _cluster3_weights(grid: Grid, cut: Cut) -> dict[int, float]:
    for line in cut.under_header:
        cells = grid.line(line)
        if cells[0].strip() == "EWEIGHT":
            weights = parse_numbers(pl.Series(cells), Notation()).values
            return {j: float(weight) for j, weight in enumerate(weights) if 0 <= weight < np.inf}
    return {}
