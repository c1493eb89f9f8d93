"""What the user should be told, and the one click that deals with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from clusterstudio.core.arrays import Ints


@dataclass(frozen=True)
class Fix:
    """A button: its label and the options that it sets, by their keyword names."""

    label: str
    options: Mapping[str, Any]


class Note(str):
    """A plain sentence, which is all that scripts see, with the window's extras attached."""

    fixes: tuple[Fix, ...]
    rows: Ints | None  # table rows that the note is about, counted from 0
    warning: bool  # the result may mislead unless the user acts

    def __new__(
        cls,
        text: str,
        fixes: Sequence[Fix] = (),
        rows: Ints | None = None,
        warning: bool = False,
    ) -> Self:
        note = super().__new__(cls, text)
        note.fixes = tuple(fixes)
        note.rows = rows
        note.warning = warning
        return note
