"""Dates in any usual order."""

from functools import cache

import polars as pl

from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.words import listing
from clusterstudio.data.draft import quoted
from clusterstudio.data.spelling import MONTH_STARTS
from clusterstudio.data.stacks import CELL, apply

_PARTS = (
    r"^(?<first>[0-9]+|\pL+)[-/., ]*(?<second>[0-9]+|\pL+)[-/., ]*(?<third>[0-9]+)"
    r"(?:(?:t|,? )(?<hour>[0-9]+)[:.](?<minute>[0-9]+)"
    r"(?:[:.](?<seconds>[0-9.]+))? ?(?<half>[ap]m)?)?$"
)


class Dates:
    """A column of text that looks like dates. Each distinct one is parsed once."""

    def __init__(self, column: pl.Series) -> None:
        self.column = column
        self.distinct = column.drop_nulls().unique()
        parts = CELL.str.to_lowercase().str.extract_groups(_PARTS)
        self.parts = apply(self.distinct, parts).struct.unnest()
        self._moments = cache(self._parse)

    def orders(self) -> list[str]:
        """The orders in which every cell is a date, likeliest first; none if order is no issue."""
        if self.parts["first"].str.contains("^[0-9]{4}$").all():
            return []
        fitting = [order for order in ("dmy", "mdy") if not self._moments(order).has_nulls()]
        if not fitting:
            return [] if self._moments("ymd").has_nulls() else ["ymd"]
        is_plain = self._moments("dmy").equals(self._moments("mdy"))
        return [] if is_plain else fitting

    def parsed(self, order: str) -> pl.Series:
        """The text itself if any of it is no date, so that nothing is lost."""
        moments = self._moments(order)
        if moments.has_nulls():
            return self.column
        if self.parts["hour"].null_count() == self.parts.height:
            moments = moments.dt.date()
        return self.column.replace_strict(self.distinct, moments, default=None)

    def _parse(self, order: str) -> pl.Series:
        first, second, third = pl.col("first"), pl.col("second"), pl.col("third")
        year_first = (first.str.contains("^[0-9]{4}$")) | (order == "ymd")
        month_first = first.str.contains(r"\pL") | (second.str.contains("[0-9]") & (order == "mdy"))
        year = _whole(pl.when(year_first).then(first).otherwise(third))
        year = year + pl.when(year < 69).then(2000).when(year < 100).then(1900).otherwise(0)
        month = pl.when(month_first & ~year_first).then(first).otherwise(second)
        starts = "|".join(sorted(MONTH_STARTS, key=len, reverse=True))
        named = month.str.extract(f"^({starts})").replace_strict(MONTH_STARTS, default=None)
        day = pl.when(year_first).then(third).when(month_first).then(second).otherwise(first)
        hour, half = _whole(pl.col("hour")).fill_null(0), pl.col("half")
        hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
        clock = pl.col("minute").fill_null("0"), pl.col("seconds").fill_null("0")
        text = pl.format(
            "{}-{}-{} {}:{}:{}", year, named.fill_null(_whole(month)), day, hour, *clock
        )
        moment = text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False)
        return self.parts.select(moment).to_series()


def _whole(text: pl.Expr) -> pl.Expr:
    return text.cast(pl.Int32, strict=False)


def parse_dates(
    columns: list[pl.Series], order: str | None
) -> Work[tuple[list[pl.Series], str | None, list[Note]]]:
    """The typed columns, the order that they share if it matters, and a note on any doubt."""
    dates, fitting = [], []
    for column in columns:
        yield Step("Reading dates", 0.95)
        dates.append(Dates(column))
        fitting.append([order] if order else dates[-1].orders())
    certain = [orders[0] for orders in fitting if len(orders) == 1]
    usual = "mdy" if "mdy" in certain and "dmy" not in certain else "dmy"
    chosen = [orders[0] if len(orders) == 1 else usual for orders in fitting]
    parsed = [column.parsed(own) for column, own in zip(dates, chosen, strict=True)]
    doubtful = [quoted(c.name) for c, fit in zip(columns, fitting, strict=True) if len(fit) > 1]
    notes = []
    if doubtful and not certain:
        text = f"Dates in {listing(doubtful)} are read day first; --date-order mdy reads them "
        notes.append(Note(text + "month first.", [Fix("Month first", {"date_order": "mdy"})]))
    is_shared = len(set(chosen)) == 1 and any(fitting)
    return parsed, chosen[0] if is_shared else None, notes
