"""Which decimal mark each column uses. Only cells such as 2.216 can be read both ways."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Mask
from clusterstudio.core.errors import SettingsError
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.reading import MARK_SIGNS, Reading
from clusterstudio.core.words import listing
from clusterstudio.data.draft import quoted
from clusterstudio.data.numbers import IS_GAP, TIDIED, Notation, is_number
from clusterstudio.data.spelling import other_mark
from clusterstudio.data.stacks import CELL, apply, by_column, spread, stack

_SAMPLE_CELLS = 100_000
_HAS_MARK = CELL.str.contains("[.,]")


@dataclass(frozen=True, eq=False)
class Survey:
    """What a sample of the rows says about the columns."""

    decimal: str  # of the file as a whole
    notations: list[Notation | None]  # None for a column of text
    codes: Mask  # digits that a number would not keep, such as 007
    notes: tuple[Note, ...]


class _Census:
    """Each mask is (columns, sampled rows)."""

    def __init__(self, sample: pl.DataFrame, thousands: str | None, exact_points: bool) -> None:
        self.names = sample.columns
        self.cells = apply(stack(sample.get_columns()), TIDIED)
        self.filled = self.where(~IS_GAP)
        point = self.where(is_number("point", thousands))
        comma = self.where(is_number("comma", thousands))
        self.numbers = (point | comma).sum(axis=1)
        self.is_text = 3 * self.numbers < self.filled.sum(axis=1)
        telling = ~self.is_text[:, None] & self.where(_HAS_MARK)
        if exact_points:
            telling &= self.where(CELL.cast(pl.Float64, strict=False).is_null())
        self.for_point = (telling & point & ~comma).sum(axis=1)
        self.for_comma = (telling & comma & ~point).sum(axis=1)
        self.ties = telling & point & comma
        self.bare = point & ~self.where(_HAS_MARK)

    def where(self, test: pl.Expr) -> Mask:
        return by_column(self.cells, len(self.names), test)

    def digits(self, mask: Mask) -> pl.Series:
        """The masked cells without signs and units."""
        return self.cells.filter(mask.ravel()).str.replace_all("[^0-9.,]", "")


def survey(cells: pl.DataFrame, reading: Reading, exact_points: bool = False) -> Survey:
    if reading.decimal and reading.decimal == reading.thousands:
        raise SettingsError(
            f"The {reading.decimal} cannot be both the decimal mark and the thousands mark. "
            "Set one of them to auto.",
            [Fix("Work out the thousands mark", {"thousands": None})],
        )
    exact_points &= reading.decimal != "comma" and reading.thousands != "point"
    census = _census(cells, reading.thousands, exact_points)
    lead = census.for_comma - census.for_point
    # One slip of the finger does not outvote a column of thousands.
    speaks_for_itself = (lead != 0) & (20 * abs(lead) >= census.ties.sum(axis=1))
    undecided = census.ties & ~speaks_for_itself[:, None]
    notes: tuple[Note, ...] = ()
    if reading.decimal:
        decimal = reading.decimal
    elif reading.thousands in ("point", "comma"):
        decimal = other_mark(reading.thousands)
    elif lead.any():
        decimal = "comma" if lead.sum() > 0 else "point"
        notes = _doubts_despite_the_file(census, undecided, decimal)
    elif undecided.any():
        decimal, notes = _break_tie(census, undecided, reading.separator)
    else:
        decimal = "point"

    marks = np.where(speaks_for_itself, np.where(lead > 0, "comma", "point"), decimal)
    notation = {
        mark: Notation(
            reading.decimal or mark, reading.thousands, bool(reading.decimal), exact_points
        )
        for mark in ("point", "comma")
    }
    codes = _codes(census)
    texts = census.is_text | codes
    notations = [None if text else notation[mark] for mark, text in zip(marks, texts, strict=True)]
    return Survey(decimal, notations, codes, notes)


def _census(cells: pl.DataFrame, thousands: str | None, exact_points: bool) -> _Census:
    rows = min(max(_SAMPLE_CELLS // cells.width, 20), 1000)
    sample = spread(cells, rows)
    census = _Census(sample, thousands, exact_points)
    if cells.height <= rows or census.for_point.any() or census.for_comma.any():
        return census
    # Marks may be too rare to have been sampled.
    columns = [column for column, text in zip(cells, census.is_text, strict=True) if not text]
    if not columns:
        return census
    marked = np.asarray(by_column(stack(columns), len(columns), _HAS_MARK).any(axis=0))
    if not marked.any():
        return census
    return _Census(sample.vstack(spread(cells.filter(marked), rows)), thousands, exact_points)


def _codes(census: _Census) -> Mask:
    digits = census.where(CELL.str.contains("^[0-9]+$"))
    filled = census.filled.sum(axis=1)
    lengths = census.cells.str.len_bytes().fill_null(0).to_numpy().reshape(digits.shape)
    longest = np.where(digits, lengths, 0).max(axis=1)
    one_width = (~digits | (lengths == longest[:, None])).all(axis=1) & (longest >= 3)
    padded = census.where(CELL.str.contains("^0[0-9]+$")).sum(axis=1)
    is_code = (one_width & ((padded > 0) | (longest > 15))) | (2 * padded > filled)
    return is_code & (digits.sum(axis=1) == filled)


def _groups_thousands(census: _Census, ties: Mask) -> bool | None:
    """What the bare numbers beside the ties say: 850 beside 2.216 is a count, 1850 is not."""
    beside = census.digits(census.bare & ties.any(axis=1, keepdims=True)).cast(
        pl.Float64, strict=False
    )
    bare = beside.filter(beside > 0).to_numpy()
    if not len(bare):
        return None
    tied = census.digits(ties)
    as_decimals = tied.str.replace(",", ".").cast(pl.Float64).to_numpy()
    # Where 3.000 is written 3, some of many values would have lost one zero, and none keeps it.
    zeros_may_be_trimmed = len(tied) < 30 and not tied.str.ends_with("0").any()
    fits_decimals = zeros_may_be_trimmed and bare.max() < min(100, 3 * as_decimals.max())
    return bool(bare.max() < 1000 and not fits_decimals)


def _break_tie(census: _Census, ties: Mask, separator: str | None) -> tuple[str, tuple[Note, ...]]:
    points = ties & census.where(CELL.str.contains(".", literal=True))
    mark = "point" if 2 * points.sum() >= ties.sum() else "comma"
    groups = _groups_thousands(census, ties)
    is_settled = groups is True and (mark, separator) != ("comma", "semicolon")
    if groups is None:
        groups = mark == "comma" and separator in ("comma", "tab")
    decimal = other_mark(mark) if groups else mark
    if decimal == "point" and separator in ("comma", "spaces"):
        return decimal, ()  # such files come from programs that write decimal points
    return decimal, (_tie_note(census, ties, decimal, warning=not is_settled),)


def _doubts_despite_the_file(census: _Census, ties: Mask, decimal: str) -> tuple[Note, ...]:
    """Counts with thousands marks in a file whose other columns use that mark for decimals."""
    ties = ties & census.where(CELL.str.contains(MARK_SIGNS[decimal], literal=True))
    ties &= (census.for_point + census.for_comma == 0)[:, None]
    if ties.any() and _groups_thousands(census, ties):
        return (_tie_note(census, ties, decimal, warning=True),)
    return ()


def _tie_note(census: _Census, ties: Mask, decimal: str, warning: bool) -> Note:
    names = listing(quoted(census.names[j]) for j in np.flatnonzero(ties.any(axis=1)))
    cell = census.digits(ties)[0]
    mark = "point" if "." in cell else "comma"
    whole = cell.replace(MARK_SIGNS[mark], "")
    if mark == decimal:
        text = f"is read as a decimal number. If it means {whole}, set the thousands mark"
        flag, fix = "thousands", Fix(f"Read as {whole}", {"decimal": None, "thousands": mark})
    else:
        text = f"is read as {whole}. If it is a decimal number, set the decimal mark"
        flag, fix = "decimal", Fix("Read as decimals", {"decimal": mark, "thousands": None})
    return Note(f"In {names}, {cell} {text} (--{flag} {mark}).", [fix], warning=warning)
