"""Cuts a grid into its header, its rows of data, and the lines that are neither."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.reading import Reading
from clusterstudio.core.words import count
from clusterstudio.data import layout
from clusterstudio.data.cells import without_marks
from clusterstudio.data.draft import quoted
from clusterstudio.data.grid import JUDGED_COLUMNS, Grid
from clusterstudio.data.layout import Body, Row
from clusterstudio.data.numbers import Notation, parse_numbers
from clusterstudio.data.spelling import Kind
from clusterstudio.data.stacks import CELL, apply, stack

_HEAD_ROWS = 1000
_TAIL_ROWS = 200
_CLUSTER3_ROWS = ("EWEIGHT", "EORDER", "AID")
_DECIMALS = {"point": r"\.(?!\d{3}\b)\d", "comma": r",(?!\d{3}\b)\d"}
_SUBTOTAL, _GROUP_TOTAL = r"^[Ss]ub-?[Tt]otal", r"\S Total$"


@dataclass(frozen=True, eq=False)
class Cut:
    reading: Reading
    body: Body
    header: Row | None
    under_header: Ints  # lines of the grid, as are the rows
    rows: Ints
    notes: tuple[Note, ...]


def cut_grid(grid: Grid, lines: Ints, reading: Reading) -> Cut:
    """`lines` are those that are not blank, from reading.skip_lines on."""
    marks = reading.missing_marks
    narrow = pl.DataFrame(grid.first_columns(JUDGED_COLUMNS))
    judged = replace(grid, cells=without_marks(narrow, marks))
    head = judged.rows(lines, range(min(len(lines), _HEAD_ROWS)))
    body = _sample(judged, lines, min(1, len(lines) - 1))
    start, has_header = layout.find_start(head, body)
    if reading.skip_lines is not None:
        start, has_header = 0, has_header and start == 0
    notes = _left_out(head[:start], "above the table", "skip_lines")
    if reading.header is not None:
        has_header = reading.header
    elif has_header and body.values_in(head[start]) and len(head[start].filled) >= body.fill:
        notes += _numbered_header(head[start])
    first = start + has_header
    if 1 < first < len(lines):
        body = _sample(judged, lines, first)

    under = reading.skip_under_header if has_header else 0
    if under is None:
        under = _count_under_header(judged, lines[first:], head[first : first + 5], body)
        shown = [row for row in head[first : first + under] if row.first not in _CLUSTER3_ROWS]
        notes += _left_out(shown, "under the header", "skip_under_header")
    rows = lines[first + under :]
    footer = reading.skip_footer
    below = head[first + under :]
    following = has_header and footer is None and layout.find_next_table(below, head[start], body)
    if following:
        footer = len(rows) - following[0]
        notes.append(_another_table(below[following[1]]))
    elif footer is None:
        tail = judged.rows(rows, range(max(len(rows) - _TAIL_ROWS, 1), len(rows)))
        footer = layout.count_footer(tail, body)
        if footer < len(tail) and _sums_the_rest(judged, rows[: len(rows) - footer], -1, body):
            footer += 1
        notes += _left_out(tail[len(tail) - footer :], "below the table", "skip_footer")
    rows = rows[: max(len(rows) - footer, 0)]

    header = head[start] if has_header else None
    interruptions = _interruptions(judged, rows, header, body)
    notes += _left_out(interruptions, "of comments, subtotals or repeated headings", None)
    reading = replace(
        reading,
        skip_lines=int(lines[start]) if reading.skip_lines is None else reading.skip_lines,
        header=has_header,
        skip_under_header=under if has_header else None,
        skip_footer=footer,
    )
    rows = np.delete(rows, np.searchsorted(rows, [row.line for row in interruptions]))
    return Cut(reading, body, header, lines[first : first + under], rows, tuple(notes))


def _sample(grid: Grid, lines: Ints, first: int) -> Body:
    places = np.unique(np.linspace(first, len(lines) - 1, 60).astype(int))
    return Body(grid.rows(lines, places.tolist()))


def _count_under_header(grid: Grid, lines: Ints, rows: Sequence[Row], body: Body) -> int:
    for i, row in enumerate(rows[: len(lines) - 1]):
        is_heading = row.first in _CLUSTER3_ROWS or layout.is_under_header(row, body)
        if not is_heading and not _sums_the_rest(grid, lines[i:], 0, body):
            return i
    return len(rows[: len(lines) - 1])


def _sums_the_rest(grid: Grid, lines: Ints, place: int, body: Body) -> bool:
    """Whether the first or last row adds up the others, whatever it is called."""
    columns = [j for j, kind in body.kinds.items() if kind is not Kind.DATE][:8]
    if len(lines) < 4 or not columns:
        return False
    own = grid.rows(lines, [place % len(lines)])[0]
    needed = 1 if layout.is_total(own, body) else max(2, len(columns) // 2)

    def claimed_and_parts(rows: Ints, decimal: str) -> tuple[Floats, Floats]:
        cells = stack([grid.cells.to_series(j).gather(rows) for j in columns])
        values = parse_numbers(cells, Notation(decimal)).values.reshape(len(columns), -1)
        values = np.where(np.abs(values) < 1e100, values, 0)
        return values[:, place], np.delete(values, place, axis=1)

    written = " ".join(row.cells[j] for row in (own, *body.rows) for j in columns)
    # A mark with other than three digits after it can only be the decimal one.
    certain = [m for m in ("point", "comma") if re.search(_DECIMALS[m], written)]
    for decimal in certain or ("point", "comma"):
        # A few rows show at once that an ordinary row is no total.
        claimed, parts = claimed_and_parts(
            lines[np.r_[:50, -50:0]] if len(lines) > 100 else lines, decimal
        )
        if ((claimed > 0) & (claimed >= 0.999 * np.abs(parts).sum(axis=1))).sum() < needed:
            continue
        claimed, parts = claimed_and_parts(lines, decimal)
        # Small whole numbers add up by chance.
        is_telling = (np.count_nonzero(parts, axis=1) >= 3) & (claimed > 30)
        if (is_telling & np.isclose(claimed, parts.sum(axis=1), rtol=1e-4)).sum() >= needed:
            return True
    return False


def _interruptions(grid: Grid, lines: Ints, header: Row | None, body: Body) -> list[Row]:
    """Comments and subtotals among the data, and the header again where files were joined."""
    if not len(lines):
        return []
    suspect = CELL.str.starts_with("#") | CELL.str.starts_with("//")
    if header and header.cells[0]:
        suspect |= CELL.eq(header.cells[0]) | CELL.eq(f"\ufeff{header.cells[0]}")
    if body.kinds and 0 not in body.kinds:
        suspect |= CELL.str.contains(f"{_SUBTOTAL}|{_GROUP_TOTAL}")
    firsts = grid.take(lines).to_series(0)
    places = apply(firsts, suspect).arg_true().to_list()
    if not places or len(places) > min(len(lines) / 2, 10_000):
        return []
    # A spreadsheet puts "North Total" under rows named "North"; "Colgate Total" is a name.
    totals = firsts.gather(places).filter(firsts.gather(places).str.contains(_GROUP_TOTAL))
    groups = totals.str.strip_suffix(" Total")
    group_totals = set(totals.filter(groups.is_in(firsts.implode()) | (groups == "Grand")))
    return [
        row
        for row in grid.rows(lines, places)
        if (header and row.cells[1:] == header.cells[1:] and len(row.filled) > 1)
        or re.search(_SUBTOTAL, row.cells[0])
        or row.cells[0] in group_totals
        or (body.is_remark(row) and body.kinds and not body.values_in(row) and " " in row.cells[0])
    ]


def _another_table(header: Row) -> Note:
    text = (
        f"Another table, headed {quoted(' '.join(header.filled))}, starts in line "
        f"{header.line + 1:,} and is left out. To read it, set --skip-lines {header.line}."
    )
    fix = Fix("Read that table", {"skip_lines": header.line, "skip_footer": None})
    return Note(text, [fix], warning=True)


def _left_out(rows: Sequence[Row], place: str, option: str | None) -> list[Note]:
    if not rows:
        return []
    start = quoted(" ".join(rows[0].filled))
    text = f"Left out {count(len(rows), 'line')} {place}, starting {start}"
    if option is None:
        return [Note(f"{text}.")]
    fixes = [] if option == "skip_lines" else [Fix("Keep as data", {option: 0})]
    return [Note(f"{text} (--{option.replace('_', '-')}).", fixes)]


def _numbered_header(header: Row) -> list[Note]:
    if any(kind is Kind.TEXT for kind in header.kinds):
        return []
    text = f"The first row, {quoted(' '.join(header.filled))}, is read as the names of the columns."
    fix = Fix("It is data", {"header": False})
    return [Note(f"{text} If it is data, turn the header off (--header no).", [fix], warning=True)]
