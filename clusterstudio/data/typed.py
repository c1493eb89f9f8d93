"""Columns that come with types, from a frame or a statistics file, become the draft of a table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from clusterstudio.core.errors import ReadError
from clusterstudio.core.notes import Note
from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.words import listing
from clusterstudio.data.cells import number_columns, type_cells
from clusterstudio.data.draft import Draft, Verdict, column_names, quoted
from clusterstudio.data.limits import check_shape
from clusterstudio.data.matrix import as_matrix
from clusterstudio.data.roles import row_names_verdict
from clusterstudio.data.stacks import batches

_NO_VALUE = Verdict("ignored", "neither numbers nor text")


def draft_of_columns(
    columns: Sequence[pl.Series],
    reading: Reading,
    roles: Mapping[int, str] | None = None,
    originals: Mapping[int, pl.Series] | None = None,
) -> Work[Draft]:
    """Series are named by their headings. By position: declared roles, and other cell texts."""
    if not columns or not len(columns[0]):
        raise ReadError("It has no rows." if columns else "It has no columns.")
    rows = len(columns[0])
    check_shape(rows, len(columns))
    headings = [column.name for column in columns]
    names = column_names(headings)
    given = [column.alias(name) for column, name in zip(columns, names, strict=True)]
    verdicts = {names[j]: Verdict(role) for j, role in (roles or {}).items()}
    typed: dict[str, pl.Series] = {}
    infinite = []
    for batch in batches(given, rows):
        yield Step("Reading columns", 0.5 + 0.4 * len(typed) / len(given))
        for column in batch:
            typed[column.name], has_infinity = _plainly_typed(column)
            infinite += [quoted(column.name)] * has_infinity
            if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object):
                verdicts[column.name] = _NO_VALUE
    notes = [Note(f"Infinite values in {listing(infinite)} count as missing.")] if infinite else []

    texts = [c for c in given if c.dtype == pl.String and c.name not in verdicts]
    if texts:
        read = yield from type_cells(pl.DataFrame(texts), reading)
        # Digits that were stored as text, such as postal codes, were meant as text.
        digits = {c.name for c in texts if read.frame[c.name].dtype.is_integer() and _all_digits(c)}
        typed |= {column.name: column for column in read.frame if column.name not in digits}
        verdicts |= read.verdicts
        notes += read.notes
    if not headings[0]:
        verdicts = row_names_verdict(typed[names[0]]) | verdicts

    def load_cells() -> pl.DataFrame:
        written = [(originals or {}).get(j, column) for j, column in enumerate(given)]
        return pl.DataFrame([as_text(c).alias(n) for c, n in zip(written, names, strict=True)])

    frame = pl.DataFrame(list(typed.values()))
    plain = replace(reading, matrix=False)
    draft = Draft(frame, headings, load_cells, plain, tuple(notes), verdicts)
    return as_matrix(draft, reading)


def _all_digits(column: pl.Series) -> bool:
    return bool(column.str.contains("^[0-9]*$").all())


def _plainly_typed(column: pl.Series) -> tuple[pl.Series, bool]:
    """Numbers as Int64 or Float64 with null for gaps, and whether any was infinite."""
    dtype = column.dtype
    if dtype.is_float() or dtype.is_decimal():
        numbers = column if dtype == pl.Float64 else column.cast(pl.Float64)
        has_infinity = False
        if not numbers.is_finite().all():
            has_infinity = numbers.is_infinite().any()
            numbers = numbers.set(numbers.is_infinite() | numbers.is_nan(), None)
        return _whole_if_it_can_be(numbers), has_infinity
    if dtype.is_integer() and dtype != pl.Int64:
        whole = column.cast(pl.Int64, strict=False)
        return whole if whole.null_count() == column.null_count() else column.cast(pl.String), False
    if (
        dtype == pl.Categorical
        or dtype == pl.Null
        or dtype.is_nested()
        or dtype in (pl.Binary, pl.Object)
    ):
        return as_text(column), False
    return column, False


def _whole_if_it_can_be(numbers: pl.Series) -> pl.Series:
    first = numbers.first()
    if isinstance(first, float) and not first.is_integer():
        return numbers
    return number_columns([numbers.name], numbers)[0]


def as_text(column: pl.Series) -> pl.Series:
    """Cells as their program shows them: 3 and not 3.0."""
    dtype = column.dtype
    if dtype.is_nested() or dtype in (pl.Binary, pl.Object, pl.Duration):
        cells = [None if cell is None else str(cell) for cell in column.to_list()]
        return pl.Series(column.name, cells, pl.String)
    if dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    text = column.cast(pl.String)
    return text.str.replace(r"\.0+(\+|-|$)", "$1") if dtype == pl.Datetime else text


def category(column: pl.Series, levels: Sequence[str]) -> pl.Series:
    """Text whose levels keep their order."""
    return column.cast(pl.Enum(list(dict.fromkeys(levels))))
