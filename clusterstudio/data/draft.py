"""What a reader hands over: typed columns, before they have roles."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from unicodedata import normalize

import polars as pl

from clusterstudio.core.notes import Note
from clusterstudio.core.reading import Reading


@dataclass(frozen=True)
class Verdict:
    """A column's role and, if it is not to be clustered by default, why not."""

    role: str
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Draft:
    frame: pl.DataFrame
    headings: list[str]
    load_cells: Callable[[], pl.DataFrame]
    reading: Reading
    notes: tuple[Note, ...] = ()
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)  # those the reader can give
    weights: Mapping[str, float] = field(default_factory=dict)
    is_distance_matrix: bool = False
    has_decimal_commas: bool = False
    format: str = "Delimited text"
    sheets: tuple[str, ...] = ()
    preview: tuple[str, ...] = ()


def column_names(headings: Iterable[str]) -> list[str]:
    """A distinct one-line name for each heading: 'x', 'x_2', 'Column 3'."""
    wanted = []
    for position, heading in enumerate(headings, 1):
        name = " ".join(normalize("NFC", heading).split()) or f"Column {position}"
        is_polars_pattern = name == "*" or (name.startswith("^") and name.endswith("$"))
        wanted.append(f"({name})" if is_polars_pattern else name)
    taken, copies, names = set(wanted), dict.fromkeys(wanted, 0), []
    for name in wanted:
        copies[name] += 1
        while copies[name] > 1 and f"{name}_{copies[name]}" in taken:
            copies[name] += 1
        names.append(name if copies[name] == 1 else f"{name}_{copies[name]}")
        taken.add(names[-1])
    return names


def quoted(text: str, longest: int = 40) -> str:
    """The user's text as it stands in a message."""
    text = " ".join(text.split())
    return f"“{text if len(text) <= longest else text[: longest - 1] + '…'}”"


def preview_of(lines: Iterable[str]) -> tuple[str, ...]:
    return tuple(line[:500] for _, line in zip(range(30), lines, strict=False))
