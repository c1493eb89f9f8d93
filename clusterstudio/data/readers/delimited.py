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
from clusterstudio.data.readers.splitting import HEAD, line_end, split
from clusterstudio.data.readers.wrapped import text_in_one_column, without_brackets
from clusterstudio.data.tabulate import tabulate

_JUDGED = 1 << 20  # bytes


def as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text and the encoding that it had. Latin-1 comes last because it accepts any bytes."""
    if encoding in (None, "utf-8") and data.isascii():  # most files, and the largest
        return data, "utf-8"
    from bs4 import UnicodeDammit

    usual = ["utf-8", locale.getencoding(), "cp1252", "latin-1"]
    decoded = UnicodeDammit(data, [encoding] if encoding else [], user_encodings=usual)
    found = codecs.lookup(decoded.original_encoding or "utf-8").name
    if encoding and found != codecs.lookup(encoding).name:
        raise ReadError(f"It is not {encoding} text.", [Fix("Work it out", {"encoding": None})])
    if found == "utf-8" and not decoded.contains_replacement_characters:
        return decoded.markup, found  # the same bytes, less any byte-order mark
    return (decoded.unicode_markup or "").encode(errors="replace"), found


def read_delimited(text: bytes, reading: Reading) -> Work[Draft]:
    if re.search(rb"\r[^\n]", text[:_JUDGED]) or text.endswith(b"\r"):
        text = re.sub(rb"\r+\n?", b"\n", text)
    text = without_brackets(text)
    head = text[: min(line_end(text, HEAD), _JUDGED)].decode(errors="ignore")
    separator = reading.separator or find_separator(head)
    grid = yield from split(text, separator)
    if reading.separator != "none" and separator != "spaces" and (rows := text_in_one_column(grid)):
        separator = reading.separator or find_separator(rows[:HEAD].decode(errors="ignore"))
        grid = yield from split(rows, separator)
    notes = []
    if separator == "spaces":
        grid = yield from realigned(text, grid)
    elif separator == "tab" and (closed_up := without_doubled_tabs(grid)):
        grid = closed_up
        notes.append(Note("Some cells have several tabs between them, which are read as one."))
    draft = yield from tabulate(grid, replace(reading, separator=separator))
    return replace(draft, notes=(*notes, *draft.notes))
