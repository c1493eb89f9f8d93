"""Columns of text become columns of numbers, dates or tidy text."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Floats, Ints, Mask
from clusterstudio.core.notes import Note
from clusterstudio.core.reading import MARK_SIGNS, Reading
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.words import count, listing
from clusterstudio.data import spelling
from clusterstudio.data.dates import parse_dates
from clusterstudio.data.draft import Draft, Verdict, quoted
from clusterstudio.data.limits import check_cells
from clusterstudio.data.notation import survey
from clusterstudio.data.numbers import UNIT, Notation, parse_numbers
from clusterstudio.data.roles import CODE, DATE, PARTLY_TEXT
from clusterstudio.data.stacks import CELL, apply, batches, by_column, spread, stack, unstack

_COLUMN = pl.col("column")


def type_cells(cells: pl.DataFrame, reading: Reading, exact_points: bool = False) -> Work[Draft]:
    """The draft of a table whose cells are all text."""
    given = without_marks(cells, reading.missing_marks)
    found = survey(given, reading, exact_points)
    columns, names = given.get_columns(), cells.columns
    numbers, done = _Numbers(), 0
    for notation in dict.fromkeys(filter(None, found.notations)):
        alike = [c for c, own in zip(columns, found.notations, strict=True) if own == notation]
        for batch in batches(alike, cells.height):
            yield Step("Reading numbers", 0.5 + 0.45 * done / cells.width)
            numbers.read(batch, notation)
            done += len(batch)

    typed, dated = dict(numbers.columns), []
    others = [column for column, name in zip(columns, names, strict=True) if name not in typed]
    for batch in batches(others, cells.height):
        yield Step("Reading text", 0.5 + 0.45 * len(typed) / cells.width)
        texts = _tidy_text(batch)
        typed |= {column.name: column for column in texts}
        dated += _date_columns(texts)
    dates, date_order, date_notes = yield from parse_dates(dated, reading.date_order)
    typed |= {column.name: column for column in dates}

    verdicts = dict.fromkeys(numbers.partly_text, Verdict("ignored", PARTLY_TEXT))
    verdicts |= {columns[j].name: Verdict("name", CODE) for j in np.flatnonzero(found.codes)}
    verdicts |= {column.name: Verdict("ignored", DATE) for column in dates}
    if not exact_points:
        reading = numbers.marks_used(reading, found.decimal)
    return Draft(
        pl.DataFrame([typed[name] for name in names]),
        names,
        lambda: cells,
        replace(reading, date_order=date_order),
        (*found.notes, *numbers.notes(), *date_notes),
        verdicts,
        has_decimal_commas=found.decimal == "comma",
    )


def without_marks(cells: pl.DataFrame, marks: Sequence[str] | None) -> pl.DataFrame:
    if not marks:
        return cells
    is_mark = pl.all().str.strip_chars().is_in([mark.strip() for mark in marks])
    return cells.select(pl.when(~is_mark).then(pl.all()))


def number_columns(names: Sequence[str], numbers: pl.Series) -> list[pl.Series]:
    """From a stack with null for gaps. Whole numbers become integers."""
    columns = unstack(numbers, names)
    rows = len(columns[0])
    firsts = (np.arange(len(names))[:, None] * rows + np.arange(min(rows, 50))).ravel()
    for j in np.flatnonzero(_are_whole(numbers.gather(firsts).to_numpy().reshape(len(names), -1))):
        if rows <= 50 or _are_whole(columns[j].to_numpy()):
            columns[j] = columns[j].cast(pl.Int64)
    return columns


def _are_whole(values: Floats) -> Mask:
    is_not = (np.abs(values - np.rint(values)) > 0) | (np.abs(values) >= 2**53)
    return ~np.asarray(is_not.any(axis=-1))


class _Numbers:
    """Gathers the columns that prove to be numbers, and what was odd in them."""

    def __init__(self) -> None:
        self.columns: dict[str, pl.Series] = {}
        self.partly_text: list[str] = []
        self.strays: list[pl.DataFrame] = []  # name, row, cell
        self.decimals: set[str] = set()
        self.groupings: set[str] = set()

    def read(self, batch: Sequence[pl.Series], notation: Notation) -> None:
        cells, rows = stack(batch), len(batch[0])
        parsed = parse_numbers(cells, notation)
        place = {"column": pl.col("position") // rows, "row": pl.col("position") % rows}
        spelled = parsed.spelled.with_columns(**place)
        found, strays = parsed.numbers, parsed.strays
        check_cells(strays["cell"])
        # 5 kg and 5 g are not alike, and nothing can be said about a distance to infinity.
        unfit = _in_other_units(spelled, found, rows)
        if not found.is_finite().all():
            unfit, found = np.union1d(unfit, found.is_infinite().arg_true()), found.fill_nan(None)
        if len(unfit):
            found.scatter(unfit, None)
            extra = pl.DataFrame({"position": unfit, "cell": cells.gather(unfit)}, strays.schema)
            strays = strays.vstack(extra).sort("position")
        strays = strays.with_columns(**place)

        refused = set()
        for (j,), own in strays.group_by("column", maintain_order=True):
            numbers = found.slice(j * rows, rows).drop_nulls().to_numpy()
            if not _are_slips(own["cell"], numbers):
                refused.add(j)
                are_measured = len(np.unique(numbers)) > 10 or not _are_whole(numbers)
                if 2 * len(numbers) >= own.height and are_measured:
                    self.partly_text.append(batch[j].name)
        kept = [j for j in range(len(batch)) if j not in refused]
        names = [column.name for column in batch]
        columns = number_columns(names, found)
        self.columns |= {names[j]: columns[j] for j in kept}
        strays = strays.filter(_COLUMN.is_in(kept))
        self.strays.append(
            strays.select("row", "cell", name=pl.Series(names).gather(strays["column"]))
        )
        if kept:
            self.decimals.add(notation.decimal)
            self._record_marks(spelled.filter(_COLUMN.is_in(kept)))

    def _record_marks(self, spelled: pl.DataFrame) -> None:
        for (decimal,), own in spelled.group_by("decimal"):
            self.decimals.add(decimal)
            for mark in spelling.groupings_for(decimal):
                if own["cell"].str.contains(f"[0-9][{MARK_SIGNS[mark]}][0-9]").any():
                    self.groupings.add(mark)

    def marks_used(self, reading: Reading, decimal: str) -> Reading:
        """A file that mixes marks leaves them open, as naming one would shut out the other."""
        if self.decimals - {decimal}:
            return reading
        thousands = None if len(self.groupings) > 1 else next(iter(self.groupings), "none")
        return replace(reading, decimal=decimal, thousands=reading.thousands or thousands)

    def notes(self) -> list[Note]:
        if not any(part.height for part in self.strays):
            return []
        strays = pl.concat(self.strays)
        places = [
            f"{quoted(cell)} in row {row + 1:,} of {quoted(name)}"
            for row, cell, name in strays.head(5).iter_rows()
        ]
        if strays.height > 5:
            places[3:] = [count(strays.height - 3, "more cell")]
        ending = (
            "is not a number, and counts" if strays.height == 1 else "are not numbers, and count"
        )
        text = f"{listing(places)} {ending} as missing."
        return [Note(text, rows=np.unique(strays["row"].to_numpy()))]


def _in_other_units(spelled: pl.DataFrame, numbers: pl.Series, rows: int) -> Ints:
    """Positions of the numbers whose unit is not their column's usual one."""
    unit = pl.col("unit")
    if spelled.is_empty():
        return np.zeros(0, int)
    with_unit = spelled.with_columns(unit=apply(spelled["cell"], UNIT)).drop_nulls("unit")
    units = with_unit["unit"].unique()
    if len(units) < 2 and spelling.UNIT_NAMES.issuperset(units):
        return np.zeros(0, int)
    counts = numbers.is_not_null().to_numpy().reshape(-1, rows).sum(axis=1)
    is_shared = 2 * pl.len().over("column", "unit") > pl.Series(counts).gather(with_unit["column"])
    is_unit = unit.is_in(spelling.UNIT_NAMES) | is_shared
    is_usual = unit == unit.mode().min().over("column")
    return with_unit.filter(~(is_unit & is_usual))["position"].to_numpy()


def _are_slips(strays: pl.Series, numbers: Floats) -> bool:
    """Whether a column is numbers with a few slips or remarks, rather than labels."""
    if len(strays) >= len(numbers):
        return False
    repeated_digits = strays.filter(strays.str.contains("[0-9]") & strays.is_duplicated())
    if len(repeated_digits) >= 3 and len(np.unique(numbers)) <= 10:
        return False  # 0, 1, 2, 3+
    is_own_gap_mark = strays.n_unique() <= 2 and not strays.str.contains("[0-9]").any()
    return is_own_gap_mark or len(strays) <= max(1, len(numbers) // 4)


def _tidy_text(batch: Sequence[pl.Series]) -> list[pl.Series]:
    """Without outer spaces, and with null for gaps."""
    cells = apply(stack(batch), CELL.str.strip_chars().str.replace(spelling.FORMULA, "$1"))
    check_cells(cells)
    is_gap = by_column(cells, len(batch), CELL.is_in(spelling.GAPS))
    if is_gap.any():
        # Among two-letter codes, NA is Namibia or North America.
        is_code = by_column(cells, len(batch), CELL.str.contains("^[A-Z]{2}$"))
        is_other = by_column(cells, len(batch), CELL.is_not_null()) & ~is_code & ~is_gap
        for j in np.flatnonzero(~is_other.any(axis=1) & (is_gap & is_code).any(axis=1)):
            if _names_places(batch[int(j)]):
                is_gap[j] = is_gap[j] & ~is_code[j]
        cells = cells.set(pl.Series(is_gap.ravel()), None)
    return unstack(cells, [column.name for column in batch])


def _names_places(codes: pl.Series) -> bool:
    return codes.n_unique() > 20 or codes.is_in(["EU", "AS", "US", "DE", "ZA"]).any()


def _date_columns(texts: list[pl.Series]) -> list[pl.Series]:
    sample = stack(spread(pl.DataFrame(texts), 200).get_columns())
    dates = by_column(sample, len(texts), CELL.str.contains(spelling.DATE_OR_TIME)).sum(axis=1)
    filled = by_column(sample, len(texts), CELL.is_not_null()).sum(axis=1)
    return [texts[j] for j in np.flatnonzero(dates > 0.7 * filled)]
