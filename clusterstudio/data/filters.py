"""Conditions on rows, such as 'age >= 18', 'sex = female' or 'note is missing'."""

import operator
import re

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Mask
from clusterstudio.core.errors import SettingsError
from clusterstudio.core.table import Table

_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}
TESTS = ("=", "!=", ">", ">=", "<", "<=", "contains", "is missing", "is not missing")
_TEST = re.compile(r"\s*(>=|<=|!=|==|=|>|<|contains\b|is missing$|is not missing$)\s*(.*)", re.S)


def meeting(table: Table, condition: str) -> Mask:
    """The rows that meet it. Text is compared without regard to case; a gap meets no comparison."""
    name, test, value = _parts(table, condition)
    column = table.frame[name]
    if test.endswith("missing"):
        met = column.is_null() if test == "is missing" else column.is_not_null()
    elif test == "contains":
        met = _folded(column).str.contains(value.lower(), literal=True)
    elif column.dtype.is_numeric():
        met = _COMPARISONS[test](column.cast(pl.Float64), _number(condition, value))
    elif isinstance(column.dtype, pl.Enum) and value in column.dtype.categories:
        met = _COMPARISONS[test](column, value)
    else:
        met = _COMPARISONS[test](_folded(column), value.lower())
    return np.asarray(met.fill_null(False))


def _folded(column: pl.Series) -> pl.Series:
    return column.cast(pl.String).str.strip_chars().str.to_lowercase()


def _parts(table: Table, condition: str) -> tuple[str, str, str]:
    """Names may hold spaces and signs, so the longest that begins the condition is taken."""
    text = condition.strip()
    names = [column.name for column in table.columns if text.startswith(column.name)]
    for name in sorted(names, key=len, reverse=True):
        if match := _TEST.fullmatch(text[len(name) :]):
            value = match[2]
            is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
            return name, match[1], value[1:-1] if is_quoted else value
    raise SettingsError(
        f"The filter '{condition}' must be a column's name, one of {', '.join(TESTS)}, and a "
        "value. Give each condition as a filter of its own."
    )


def _number(condition: str, value: str) -> float:
    # 1,500 could be either 1500 or 1.5.
    is_ambiguous = re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", value)
    try:
        return float(value if is_ambiguous else value.replace(",", "."))
    except ValueError:
        raise SettingsError(
            f"The filter '{condition}' compares numbers with '{value}'. Write a plain number, "
            "such as 1500 or 1.5."
        ) from None
