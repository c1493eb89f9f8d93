"""The choice among a workbook's sheets, a workspace's objects or an archive's files."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from clusterstudio.core.errors import ReadError
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import Work
from clusterstudio.core.words import listing
from clusterstudio.data.draft import Draft, quoted


def read_one_of(
    sheets: Sequence[str], reading: Reading, read: Callable[[str], Work[Draft]], noun: str
) -> Work[Draft]:
    """The one that is named, or else the first table of numbers: a cover page is passed over."""
    if not sheets:
        raise ReadError("It holds no table.")
    drafts, refusals = {}, []
    for sheet in sheets if reading.sheet is None else [_named(sheets, reading.sheet, noun)]:
        try:
            drafts[sheet] = yield from read(sheet)
        except ReadError as refusal:
            refusals.append(refusal)
            continue
        if _merit(drafts[sheet]) == (True, True):
            break
    if not drafts:
        raise refusals[0]
    chosen = max(drafts, key=lambda sheet: _merit(drafts[sheet]))
    draft, others = drafts[chosen], [sheet for sheet in sheets if sheet != chosen]
    notes = draft.notes
    if others and reading.sheet is None:
        text = f"This is the {noun} {quoted(chosen)}; there is also {listing(map(quoted, others))}"
        notes = (Note(f"{text} (--sheet).", _fixes(others)), *notes)
    reading = replace(draft.reading, sheet=chosen)
    return replace(draft, reading=reading, notes=notes, sheets=tuple(sheets))


def _merit(draft: Draft) -> tuple[bool, bool]:
    has_rows = draft.frame.height > 2
    return has_rows, any(dtype.is_numeric() for dtype in draft.frame.dtypes)


def _named(sheets: Sequence[str], wanted: str, noun: str) -> str:
    by_number = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
    spellings = by_number | {sheet.strip().casefold(): sheet for sheet in sheets}
    if wanted in sheets or wanted.strip().casefold() in spellings:
        return wanted if wanted in sheets else spellings[wanted.strip().casefold()]
    choices = listing(map(quoted, sheets), most=20, joint="or")
    raise ReadError(f"It has no {noun} {quoted(wanted)}. Choose {choices}.", _fixes(sheets))


def _fixes(sheets: Sequence[str]) -> list[Fix]:
    return [Fix(f"Open {quoted(sheet)}", {"sheet": sheet}) for sheet in sheets[:3]]
