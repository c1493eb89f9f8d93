"""Commands that bring a table in. Until one has been read, the open analysis is untouched."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from clusterstudio.core.errors import ClusterStudioError
from clusterstudio.core.notes import Note
from clusterstudio.core.options import changed
from clusterstudio.core.reading import Reading
from clusterstudio.core.row_list import row_mask, with_rows
from clusterstudio.core.steps import Work
from clusterstudio.core.table import Table
from clusterstudio.data.examples import Example
from clusterstudio.data.read import read_file, read_text
from clusterstudio.session.job import Errand
from clusterstudio.session.session import READING, Action, Session
from clusterstudio.session.state import Document


def reading_of(document: Document) -> Reading:
    return changed(Reading(), document.reading)


def _read(
    session: Session, path: Path | None, document: Document, then: Callable[[Document], None]
) -> None:
    """Reads the file, or else the document's pasted text, as the document says."""

    def errand() -> Errand:
        try:
            reading = reading_of(document)
            if path is None:
                table = yield from read_text(document.pasted or "", "Pasted table", reading)
            else:
                table = yield from read_file(path, reading)
        except ClusterStudioError as refusal:
            again = [
                Action(
                    fix.label, {}, partial(_read, session, path, _with(document, fix.options), then)
                )
                for fix in refusal.fixes
            ]
            yield {"message": Note(str(refusal), again, warning=True)}
        else:
            _ = table.frame
            yield lambda: then(replace(document, table=table))

    session.start(READING, errand())


def _with(document: Document, reading: Mapping[str, Any]) -> Document:
    return replace(document, reading={**document.reading, **reading})


def _begin(session: Session, document: Document) -> None:
    session.decide(document, saved=document)


def open_table(session: Session, path: Path) -> None:
    _read(session, path, Document(), partial(_begin, session))


def paste(session: Session, text: str) -> None:
    _read(session, None, Document(pasted=text), partial(_begin, session))


def open_example(session: Session, example: Example) -> None:
    def errand(work: Work[Table]) -> Errand:
        about = f"{example.shows} {example.credit}"
        document = Document((yield from work), example.options, about=about)
        yield lambda: _begin(session, document)

    session.start(READING, errand(example.read()))


def can_read_again(document: Document) -> bool:
    return document.pasted is not None or bool(document.table and document.table.path)


def read_again(session: Session, **reading: Any) -> None:
    """With other guesses, or because the file has changed. The settings stay where they can."""
    old = session.state.document
    if old.table is None or not can_read_again(old):
        session.tell(Note("This table has no file to read again.", warning=True))
        return

    def adopt(read: Document) -> None:
        now = session.state.document
        assert now.table is not None and read.table is not None
        options, message = _carried_over(now.options, now.table, read.table)
        marks = tuple(
            mark
            for mark in now.marks
            if _has_same_rows(now.table, read.table, with_rows(None, np.array(mark.rows)))
        )
        document = replace(
            now, table=read.table, reading=read.reading, options=options, marks=marks
        )
        if document.pins and not now.table.cells.equals(read.table.cells):
            document = replace(document, pins=())
        session.decide(document, message=message)

    # What was overruled for one sheet says nothing of another.
    base = replace(old, reading={}) if "sheet" in reading else old
    _read(session, old.table.path, _with(base, reading), adopt)


def _carried_over(
    options: Mapping[str, Any], old: Table, new: Table
) -> tuple[dict[str, Any], Note | None]:
    """Less the options that name columns or rows which are no longer there."""
    names = {column.name for column in new.columns}
    kept = dict(options)
    for option in ("columns", "log"):
        kept[option] = tuple(name for name in options.get(option) or () if name in names) or None
    for option in ("roles", "weights", "levels"):
        kept[option] = {name: one for name, one in options.get(option, {}).items() if name in names}
    conditions, codes = options.get("where") or (), options.get("missing_codes") or ()
    kept["where"] = tuple(text for text in conditions if text.startswith(tuple(names)))
    kept["missing_codes"] = tuple(code for code in codes if code.rpartition("=")[0] in {"", *names})
    if options.get("exclude") and not _has_same_rows(old, new, options["exclude"]):
        del kept["exclude"]
    kept = {name: one for name, one in kept.items() if one not in (None, (), {})}
    if lost := [name.replace("_", " ") for name in options if kept.get(name) != options[name]]:
        text = f"Settings for rows or columns that have changed were dropped: {', '.join(lost)}."
        return kept, Note(text, warning=True)
    return kept, None


def _has_same_rows(old: Table, new: Table, row_list: str) -> bool:
    try:
        return old.cells.filter(row_mask(row_list, old.n_rows)).equals(
            new.cells.filter(row_mask(row_list, new.n_rows))
        )
    except ValueError:
        return False
