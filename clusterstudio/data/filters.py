"""Conditions on rows, such as 'age >= 18', 'sex = female' or 'note is missing'."""

import operator
import re
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Mask
from clusterstudio.core.errors import SettingsError
from clusterstudio.core.table import Column, Table
from clusterstudio.data.dates import Dates
from clusterstudio.data.levels import folded, level_numbers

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
_TEST = re.compile(
    r"\s*(>=|<=|!=|==|=|>|<|contains\b|is missing$|is not missing$)\s*(.*)", re.S | re.I
)


def meeting(table: Table, condition: str, order_of: Callable[[Column], Sequence[str]]) -> Mask:
    """The rows that meet it. Text is compared without regard to case; a gap meets no comparison."""
    described, test, value = _parts(table, condition)
    column = table.frame[described.name]
    if test.endswith("missing"):
        met = column.is_null() if test == "is missing" else column.is_not_null()
    elif test == "contains":
        met = _folded(column).str.contains(folded(value), literal=True)
    elif column.dtype.is_numeric():
        met = _COMPARISONS[test](column.cast(pl.Float64), _number(condition, value))
    elif column.dtype in (pl.Date, pl.Datetime):
        met = _COMPARISONS[test](*_moments(column, condition, value, table.reading.date_order))
    elif folded(value) in map(folded, levels := order_of(described)):
        ranks = pl.Series(level_numbers(column, levels), nan_to_null=True)
        met = _COMPARISONS[test](ranks, level_numbers(pl.Series([value]), levels)[0])
    else:
        met = _COMPARISONS[test](_folded(column), folded(value))
    return np.asarray(met.fill_null(False))


def _folded(column: pl.Series) -> pl.Series:
    texts = column.cast(pl.String)
    spellings = {text: folded(text) for text in texts.drop_nulls().unique()}
    return texts.replace_strict(spellings, default=None, return_dtype=pl.String)


def _moments(
    column: pl.Series, condition: str, value: str, order: str | None
) -> tuple[pl.Series, pl.Series]:
    """The column and the value, alike in type: a day with no time stands for the whole day."""
    dates = Dates(pl.Series([value]))
    fitting = dates.orders() or ["dmy"]
    moment = dates.parsed(order if order in fitting else fitting[0])
    if moment.dtype == pl.String:
        raise SettingsError(
            f"The filter '{condition}' compares dates with '{value}'. Write one as 2024-01-31."
        )
    local = column.dt.replace_time_zone(None) if column.dtype == pl.Datetime else column
    return local.cast(moment.dtype), moment


def _parts(table: Table, condition: str) -> tuple[Column, str, str]:
    """Names may hold spaces and signs, so the longest that begins the condition is taken."""
    text = condition.strip()
    fitting = [one for one in table.columns if text[: len(one.name)].lower() == one.name.lower()]
    for column in sorted(fitting, key=lambda one: (-len(one.name), not text.startswith(one.name))):
        if match := _TEST.fullmatch(text[len(column.name) :]):
            value = match[2]
            is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
            return column, match[1].lower(), value[1:-1] if is_quoted else value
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
