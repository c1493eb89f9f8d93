"""Rows with gaps: left out, filled in or kept for pairwise skipping, and what to say about it."""

from collections.abc import Sequence

import numpy as np

from clusterstudio.core.arrays import Floats, Ints, Mask
from clusterstudio.core.features import Feature
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.words import count, listing

FILL_IN = Fix("Fill in", {"missing": "impute"})


def filled_in(raw: Floats, columns: Sequence[Feature]) -> Floats:
    """Each gap as its column's mean, or its commonest level."""
    fills = np.nanmean(raw, axis=0)
    for index, column in enumerate(columns):
        if column.levels:
            known = raw[~np.isnan(raw[:, index]), index]
            fills[index] = np.bincount(known.astype(int)).argmax()
    return np.where(np.isnan(raw), fills, raw)


def gap_note(gaps: Mask, rows: Ints, columns: Sequence[Feature], missing: str) -> Note:
    """`gaps` is (rows, columns), for these table rows."""
    gappy = gaps.any(axis=1)
    n_gappy, by_column = int(gappy.sum()), gaps.sum(axis=0)
    worst_first = [i for i in np.argsort(-by_column, kind="stable") if by_column[i]]
    where = listing((columns[i].name for i in worst_first), most=2)
    if n_gappy <= 3:
        subject = f"{'Row' if n_gappy == 1 else 'Rows'} {listing(rows[gappy] + 1)}"
    else:
        subject = f"{n_gappy:,} of {count(len(rows), 'row')}"
    has, is_ = ("has a gap", "is") if n_gappy == 1 else ("have gaps", "are")
    start = f"{subject} {has} (in {where})"
    if missing == "impute":
        text = f"{start}, filled in with the column's mean or commonest value."
        return Note(text, rows=rows[gappy])
    if missing == "pairwise":
        return Note(f"{start}, skipped pairwise.", rows=rows[gappy])
    text = f"{start} and {is_} left out."
    if n_gappy * 3 <= len(rows):
        return Note(text, [FILL_IN], rows[gappy])
    text += (
        " That is over a third: fill the gaps in (missing=impute), or untick the gappiest columns."
    )
    return Note(text, [FILL_IN, *_unticking(gaps, columns, worst_first)], rows[gappy], warning=True)


def _unticking(gaps: Mask, columns: Sequence[Feature], worst_first: list[int]) -> list[Fix]:
    """Drops the fewest columns, gappiest first, that bring the loss down to a third."""
    # A row comes back once the last of its gappy columns has gone.
    needed = (gaps[:, worst_first] * np.arange(1, len(worst_first) + 1, dtype=np.int32)).max(axis=1)
    dropped = set(worst_first[: int(np.quantile(needed, 2 / 3, method="higher"))])
    kept = [column.name for i, column in enumerate(columns) if i not in dropped]
    if not kept or not dropped:
        return []
    what = columns[worst_first[0]].name if len(dropped) == 1 else count(len(dropped), "column")
    return [Fix(f"Untick {what}", {"columns": kept})]
