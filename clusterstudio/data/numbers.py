"""Text to numbers, once the decimal mark is known."""

from dataclasses import dataclass
from functools import cache

import polars as pl

from clusterstudio.core.arrays import Floats
from clusterstudio.core.reading import MARK_SIGNS
from clusterstudio.data import spelling
from clusterstudio.data.stacks import CELL, apply

TIDIED = (
    CELL.str.replace_many(spelling.LOOKALIKES).str.strip_chars().str.replace(spelling.FORMULA, "$1")
)
IS_GAP = CELL.str.to_lowercase().is_in(spelling.GAPS_AMONG_NUMBERS)  # of a tidied cell
_BESIDE_DIGITS = CELL.str.strip_chars("0123456789.,' +-()*†")
UNIT = (
    pl.when(~_BESIDE_DIGITS.str.contains(f"^(?:{spelling.FLAG_LETTERS}|[ED])?$")).then(
        _BESIDE_DIGITS.str.replace("([a-z]{2})s$", "$1")
    )  # 1 day, 2 days
)


@dataclass(frozen=True)
class Notation:
    decimal: str = "point"
    thousands: str | None = None  # None allows any
    strict: bool = False  # else a cell that only the other decimal mark explains is read by it
    exact_points: bool = False  # plain numbers were stored as numbers, as in a workbook


@dataclass(frozen=True, eq=False)
class Parsed:
    numbers: pl.Series  # null or NaN for gaps and for text; infinities are kept
    spelled: pl.DataFrame  # position, cell, decimal: the numbers that were not plainly written
    strays: pl.DataFrame  # position, cell: text that is neither a number nor a gap

    @property
    def values(self) -> Floats:
        return self.numbers.to_numpy()


def parse_numbers(cells: pl.Series, notation: Notation) -> Parsed:
    """Nearly all cells are plain; each slower way of reading sees only what is left."""
    first = _plain("point" if notation.exact_points else notation.decimal)
    numbers = apply(cells, first)
    left = pl.DataFrame(schema={"position": pl.get_index_type(), "cell": pl.String})
    spelled = [left.with_columns(decimal=pl.lit(""))]
    if numbers.null_count() == cells.null_count():
        return Parsed(numbers, spelled[0], left)

    positions = (numbers.is_null() & cells.is_not_null()).arg_true()
    left = pl.DataFrame({"position": positions, "cell": apply(cells.gather(positions), TIDIED)})
    ways = [("", first), (notation.decimal, _spelled(notation.decimal, notation.thousands))]
    if not notation.strict:
        other = spelling.other_mark(notation.decimal)
        ways.append((other, _spelled(other, notation.thousands)))
    for decimal, way in ways:
        if left.is_empty():
            break
        found = apply(left["cell"], way)
        read = left.filter(found.is_not_null())
        if read.height:
            numbers.scatter(read["position"], found.drop_nulls())
        if decimal:
            spelled.append(read.with_columns(decimal=pl.lit(decimal)))
        left = left.filter(found.is_null() & ~apply(left["cell"], IS_GAP))
    return Parsed(numbers, pl.concat(spelled), left)


@cache
def is_number(decimal: str, thousands: str | None) -> pl.Expr:
    """Whether a tidied cell is a number with these marks."""
    groupings = spelling.groupings_for(decimal, thousands)
    return CELL.str.contains(spelling.number_pattern(decimal, groupings))


def _plain(decimal: str) -> pl.Expr:
    if decimal == "point":
        return CELL.cast(pl.Float64, strict=False)
    number = CELL.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return pl.when(~CELL.str.contains(".", literal=True)).then(number)


@cache
def _spelled(decimal: str, thousands: str | None) -> pl.Expr:
    marks = {MARK_SIGNS[mark]: "" for mark in spelling.groupings_for(decimal)}
    bare = CELL.str.replace(f"(?:{spelling.FLAG}|{spelling.OTHER_UNIT})$", "")
    digits = bare.str.strip_chars(spelling.UNIT_SIGNS + " +-()")
    size = digits.str.replace_many(marks | {MARK_SIGNS[decimal]: ".", "D": "e"}).cast(
        pl.Float64, strict=False
    )
    negative = CELL.str.contains(r"^[^0-9]*[-(]|[0-9]-")  # but 12,- is a round price
    return pl.when(is_number(decimal, thousands)).then(size * (1 - 2 * negative.cast(pl.Int8)))
