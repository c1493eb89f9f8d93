"""Category, yes/no and ordered columns as level numbers."""

import re
from collections.abc import Sequence
from functools import lru_cache
from unicodedata import normalize

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.errors import DataError
from clusterstudio.core.notes import Fix
from clusterstudio.core.words import count, listing

_SHORT = 2000  # cells, which Python goes through before polars has started
_BLANK = "(blank)"
_NOES = {"0", "no", "n", "false", "f", "absent", "none", "negative", "ei", "nein", "non", "falso"}
# Words of common rating scales, from least to most.
_RANKED = (
    "never,none,strongly disagree,very low,very poor,very bad,very small,xs,rarely,seldom,"
    "disagree,low,poor,bad,small,s,mild,short,somewhat disagree,sometimes,fair,neutral,average,"
    "medium,middle,mid,moderate,m,somewhat agree,often,agree,high,good,large,big,l,severe,long,"
    "very high,very good,very large,xl,always,strongly agree,excellent"
)
_RANKS = {word: rank for rank, word in enumerate(_RANKED.split(","))}


def _coded(column: pl.Series) -> tuple[list[str], Ints]:
    """The different texts, with "" for a gap, and each cell's place among them."""
    if column.dtype.is_float():
        column = column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    elif column.dtype != pl.String:
        column = column.cast(pl.String)
    if len(column) > _SHORT:
        column = column.fill_null("")
        texts = column.unique().to_list()
        codes = column.cast(pl.Enum(texts)).to_physical().to_numpy()
    else:
        places: dict[str, int] = {}
        codes = np.array(
            [places.setdefault(cell or "", len(places)) for cell in column.to_list()], int
        )
        texts = list(places)
    return [text.strip() for text in texts], codes


@lru_cache(maxsize=1024)
def folded(level: str) -> str:
    """What 'Male', 'male ' and 'MALE.' have in common."""
    words = " ".join(normalize("NFKC", level).casefold().split())
    return words[:-1] if words.endswith(".") and words[-2:-1].isalpha() else words


@lru_cache(maxsize=1024)
def _natural_key(level: str) -> list[tuple[float, str]]:
    """Sorts 2 before 10, and '5-9 years' before '10-14 years'."""
    parts = re.findall(r"((?:^-)?\d+(?:\.\d+)?)|(\D+)", level.lower())
    return [(float(number), "") if number else (np.inf, text) for number, text in parts]


def find_levels(
    column: pl.Series, role: str, order: str | None = None, gap_codes: Sequence[float] = ()
) -> tuple[str, ...]:
    """The different values, 'Male' and 'male ' being one, in an order that no shuffle changes."""
    texts, codes = _coded(column)
    tally = zip(texts, np.bincount(codes).tolist(), strict=True)
    gaps = {"", *(f"{code:.15g}" for code in gap_codes)}
    spellings: dict[str, str] = {}
    for _, level in sorted((-times, level) for level, times in tally if level not in gaps):
        spellings.setdefault(folded(level), level)
    levels = sorted(spellings.values(), key=lambda level: (_natural_key(level), level))
    if order:
        return _given_order(column.name, order, spellings)
    if role in ("binary", "asymmetric"):
        if len(levels) == 1 and column.has_nulls():  # a tick or nothing
            return (_BLANK, *levels)
        return _no_first(column.name, levels, list(spellings.values()), role)
    if isinstance(column.dtype, pl.Enum):
        declared = [level for level in column.dtype.categories if level not in gaps]
        return tuple({folded(level): level.strip() for level in declared}.values())
    if role == "ordered" and all(word in _RANKS for word in spellings):
        levels.sort(key=lambda level: _RANKS[folded(level)])
    return tuple(levels)


def _given_order(name: str, order: str, spellings: dict[str, str]) -> tuple[str, ...]:
    given = {folded(level): level.strip() for level in order.split("<")}
    if lacking := [level for word, level in spellings.items() if word not in given]:
        raise DataError(f"The order given for {name} lacks {listing(lacking)}. Name every value.")
    return tuple(given.values())


def _no_first(name: str, levels: list[str], by_frequency: list[str], role: str) -> tuple[str, ...]:
    if len(levels) > 2:
        raise DataError(
            f"{name} has {count(len(levels), 'different value')}, so it is not a yes/no column. "
            "Make it a category.",
            [Fix("Make it a category", {"roles": {name: "category"}})],
        )
    if noes := [level for level in levels if folded(level) in _NOES]:
        return (noes[0], *(level for level in levels if level != noes[0]))
    if len(levels) == 1:
        return ("no", *levels)
    # Absence is the usual state, where the words do not say which it is.
    return tuple(by_frequency if role == "asymmetric" else levels)


def level_numbers(column: pl.Series, levels: Sequence[str]) -> Floats:
    """NaN for a gap, and for a value that is none of the levels."""
    numbers = {folded(level): float(number) for number, level in enumerate(levels)}
    if _BLANK in levels[:1]:
        numbers[""] = 0.0
    texts, codes = _coded(column)
    return np.array([numbers.get(folded(text), np.nan) for text in texts])[codes]
