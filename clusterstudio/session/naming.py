"""The names and colours that the user gives to clusters.

Numbers change with every move of the cut, so a mark holds on to some of its cluster's rows, and
belongs to whichever cluster has most of them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clusterstudio.core.result import Result

_MOST_ROWS = 51


@dataclass(frozen=True)
class Mark:
    rows: tuple[int, ...]  # of the table, from 0
    name: str = ""
    color: str = ""  # "#rrggbb"


def owners(marks: Sequence[Mark], result: Result) -> Iterator[tuple[int, Mark]]:
    """Each mark that a cluster holds, with that cluster's number."""
    for mark in marks:
        if max(mark.rows) < len(result.labels):
            tally = np.bincount(result.labels[list(mark.rows)].clip(0))
            if (number := int(tally.argmax())) and 2 * tally[number] > len(mark.rows):
                yield number, mark


def names_of(marks: Sequence[Mark], result: Result) -> dict[int, str]:
    names: dict[int, str] = {}
    for number, mark in owners(marks, result):
        if mark.name:
            names[number] = f"{names[number]} + {mark.name}" if number in names else mark.name
    return names


def marked(marks: Sequence[Mark], result: Result, number: int, **changes: Any) -> tuple[Mark, ...]:
    """The marks, with one of this cluster's own in place of those that it holds now."""
    held = [mark for owner, mark in owners(marks, result) if owner == number]
    rows = np.flatnonzero(result.labels == number)
    rows = rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_ROWS), dtype=int)]
    color = next((mark.color for mark in held if mark.color), "")
    new = Mark(tuple(rows.tolist()), names_of(held, result).get(number, ""), color)
    return (*(mark for mark in marks if mark not in held), replace(new, **changes))
