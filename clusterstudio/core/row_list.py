"""Sets of rows as people write them: '3,10-12', counted from 1."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterstudio.core.arrays import Ints, Mask

_ROW_LIST = re.compile(r"(?:[1-9]\d{0,9}(?:-[1-9]\d{0,9})?(?:,|$))*+")


@dataclass(frozen=True)
class RowList:
    """The kind of an option that names rows, as text or as numbers."""

    def parse(self, value: Any) -> Any:
        if value is None:
            return None
        text = value if isinstance(value, str) else ",".join(map(str, np.ravel(value)))
        text = text.replace(" ", "")
        if not _ROW_LIST.fullmatch(text):
            raise ValueError("row numbers from 1, such as 3,10-12")
        return text.rstrip(",") or None


def row_mask(text: str | None, n_rows: int) -> Mask:
    mask = np.zeros(n_rows, bool)
    for part in text.split(",") if text else ():
        first, _, last = part.partition("-")
        low, high = sorted((int(first), int(last or first)))
        if high > n_rows:
            raise ValueError(high)
        mask[low - 1 : high] = True
    return mask


def with_rows(text: str | None, rows: Ints) -> str:
    """The list, and these rows (counted from 0) after it."""
    numbers = np.unique(rows) + 1
    breaks = np.flatnonzero(np.diff(numbers) > 1)
    firsts, lasts = numbers[np.r_[0, breaks + 1]].tolist(), numbers[np.r_[breaks, -1]].tolist()
    ranges = [f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True)]
    return ",".join([text, *ranges] if text else ranges)
