"""Numbers that stand for gaps: those that the user declares, and plain cases such as -999."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clusterstudio.core.arrays import Floats
from clusterstudio.core.errors import SettingsError
from clusterstudio.core.features import Feature
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.preparation import Preparation
from clusterstudio.core.words import listing

_NINES = [10.0**digits - less for digits in range(2, 10) for less in (1, 2, 3)]
_USUAL = np.array(
    [*_NINES, *(-code for code in _NINES), -9, -200, 888, -888, 8888, -8888]
    + [sign * code for sign in (1, -1) for code in (99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99)]
)


def with_gap_codes(
    raw: Floats, columns: Sequence[Feature], ends: tuple[Floats, Floats], asked: Preparation
) -> tuple[tuple[Feature, ...], list[Note]]:
    """The columns with their codes; `ends` holds each one's least and greatest value."""
    declared = declared_codes(asked.missing_codes or ())
    suspect = np.isin(ends[0], _USUAL) | np.isin(ends[1], _USUAL)
    repeated: dict[str, list[float]] = {}
    lone: dict[str, list[float]] = {}
    coded = []
    for index, column in enumerate(columns):
        codes = [*declared.get("", ()), *declared.get(column.name, ())]
        if suspect[index] and column.role == "number" and not asked.keep_codes:
            for code, times in _far_off(raw[:, index], codes):
                (repeated if times > 1 else lone).setdefault(column.name, []).append(code)
        codes += repeated.get(column.name, [])
        coded.append(replace(column, gap_codes=tuple(codes)) if codes else column)
    notes = []
    if repeated:
        text = (
            f"{_codes_in(repeated)} is repeated far outside the other values, and counts as a gap."
        )
        notes.append(Note(text, [Fix("Keep as numbers", {"keep_codes": True})]))
    if lone:
        named = [f"{name}={code:.10g}" for name, codes in lone.items() for code in codes]
        fix = Fix("Count as a gap", {"missing_codes": [*(asked.missing_codes or ()), *named]})
        text = f"{_codes_in(lone)} is far outside the other values. It may be a code for missing."
        notes.append(Note(text, [fix], warning=True))
    return tuple(coded), notes


def declared_codes(entries: Sequence[str]) -> dict[str, list[float]]:
    """Codes by column; those for every column are under the empty name."""
    declared: dict[str, list[float]] = {}
    for entry in entries:
        name, _, code = entry.rpartition("=")
        try:
            declared.setdefault(name, []).append(float(code.replace(",", ".")))
        except ValueError:
            raise SettingsError(
                f"A missing code must be a number, or NAME=number; it was '{entry}'."
            ) from None
    return declared


def _far_off(values: Floats, declared: list[float]) -> list[tuple[float, int]]:
    values = values[np.isfinite(values) & ~np.isin(values, declared)]
    is_code = np.isin(values, _USUAL)
    others = values[~is_code]
    if len(others) < 3 or others.min() == others.max():
        return []
    low, high = others.min(), others.max()
    return [
        (float(code), int(times))
        for code, times in zip(*np.unique(values[is_code], return_counts=True), strict=True)
        if code > high + 3 * (high - low)
        or code < low - 2 * (high - low)
        or (code <= -99 and low >= 0)
    ]


def _codes_in(found: dict[str, list[float]]) -> str:
    codes = sorted({code for codes in found.values() for code in codes})
    return (
        f"The value {listing((f'{code:.10g}' for code in codes), joint='or')} in {listing(found)}"
    )


def without_codes(raw: Floats, columns: Sequence[Feature]) -> Floats:
    """A copy in which infinities and each column's codes are NaN."""
    cleaned = np.where(np.isinf(raw), np.nan, raw)
    for index, column in enumerate(columns):
        if column.gap_codes and column.role == "number":
            cleaned[np.isin(raw[:, index], column.gap_codes), index] = np.nan
    return cleaned
