"""Delimited text, from a file or the clipboard."""

import codecs
import locale
import re
from dataclasses import replace

from clusterstudio.core.errors import ReadError
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import Work
from clusterstudio.data.draft import Draft
from clusterstudio.data.readers.aligned import realigned, without_doubled_tabs
from clusterstudio.data.readers.separator import find_separator
from clusterstudio.data.readers.splitting import HEAD, split, whole_lines
from clusterstudio.data.tabulate import tabulate


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text and its encoding. Latin-1 comes last because it accepts any bytes."""
    from bs4 import UnicodeDammit

    usual = ["utf-8", locale.getencoding(), "cp1252", "latin-1"]
    decoded = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=usual)
    found = codecs.lookup(decoded.original_encoding or "utf-8").name
    if encoding and found != codecs.lookup(encoding).name:
        raise ReadError(f"It is not {encoding} text.", [Fix("Work it out", {"encoding": None})])
    return decoded.unicode_markup or "", found


def read_delimited(text: str, reading: Reading) -> Work[Draft]:
    if "\r" in text and re.search(r"\r(?!\n)", text):
        text = re.sub(r"\r+\n?", "\n", text)
    separator = reading.separator or find_separator(whole_lines(text, 0, HEAD))
    grid = yield from split(text, separator)
    notes = []
    if separator == "spaces":
        grid = yield from realigned(text, grid)
    elif separator == "tab" and (closed_up := without_doubled_tabs(grid)):
        grid = closed_up
        notes.append(Note("Some cells have several tabs between them, which are read as one."))
    draft = yield from tabulate(grid, replace(reading, separator=separator))
    return replace(draft, notes=(*notes, *draft.notes))
