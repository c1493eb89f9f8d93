"""Counts, lists and figures as they read in messages and labels."""

import math
from collections.abc import Iterable


def count(number: int, noun: str, plural: str | None = None) -> str:
    """'1 row', '1,500 rows'."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(items: Iterable[object], most: int = 4, joint: str = "and") -> str:
    """'a, b and c', or 'a, b, c, d and 16 more'."""
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {joint} {words[-1]}"


def figure(value: float, digits: int = 4) -> str:
    """A number to about `digits` significant digits, never rounding its whole part."""
    if not math.isfinite(value):
        return "–"
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e12:
        return f"{value:.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text
