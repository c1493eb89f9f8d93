"""UTF-8 text to a grid of cells, a piece at a time.

Polars reads the pieces that follow RFC 4180. The rest, with their stray quotes, uneven rows and
runs of spaces, are cut up by a pattern that accepts anything and loses nothing.
"""

import re

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Ints
from clusterstudio.core.reading import SEPARATOR_SIGNS
from clusterstudio.core.steps import Step, Work
from clusterstudio.data.grid import Grid
from clusterstudio.data.limits import MOST_LINE_BYTES, MOST_ROWS, check_line, check_shape
from clusterstudio.data.stacks import CELL, apply, unstack

HEAD = 1 << 17  # bytes whose rows have their fields counted
_PIECE = 1 << 24
_SLOW_PIECE = 1 << 20
_QUOTED = r'"(?:[^"]|"")*"'
_NO_SIGN = "\x1f"  # for one column; text that holds it is split loosely
_WIDE = 50


def line_end(text: bytes, place: int) -> int:
    """Just past the end of the line that holds this place."""
    end = text.find(b"\n", place, place + MOST_LINE_BYTES + 1) + 1 or len(text)
    check_line(end - place)
    return end


def split(text: bytes, separator: str) -> Work[Grid]:
    """Lines end in LF or CRLF."""
    head = _Fields(text, 0, HEAD, separator)
    if len(text) / head.end * len(head.counts) > MOST_ROWS / 2:
        check_shape(text.count(b"\n"), 1)
    pieces = [head.cells()] if head.end == len(text) else []
    start, rows, width = len(text) if pieces else 0, 0, head.width
    while start < len(text):
        yield Step("Reading rows", 0.5 * start / len(text))
        # Each piece costs a little for every column, so a wide table takes longer ones.
        end = line_end(text, start + max(_PIECE, 2000 * width))
        check_shape(rows + (text.count(b"\n", start, end) if width > _WIDE else 0), width)
        strict = _split_strictly(memoryview(text)[start:end], separator, width)
        if strict is not None:
            pieces.append(strict)
            rows, start = rows + strict.height, end
        while start < end:
            fields = _Fields(text, start, _SLOW_PIECE, separator)
            pieces.append(fields.cells())
            start, rows, width = fields.end, rows + len(fields.counts), max(width, fields.width)
            check_shape(rows, width)
            yield Step("Reading rows", 0.5 * start / len(text))
    check_shape(rows, width)
    return Grid(pl.concat(pieces, how="diagonal", rechunk=False), head.counts.tolist())


def _names(width: int) -> list[str]:
    return [f"column_{j}" for j in range(width)]


def _split_strictly(lines: memoryview, separator: str, width: int) -> pl.DataFrame | None:
    sign = SEPARATOR_SIGNS.get(separator, _NO_SIGN)
    # The empty first row fixes the width, and stops polars from taking text for a format mark.
    first = (sign * (width - 1) + "\n").encode()
    data = b"".join((first, _single_spaced(bytes(lines)) if separator == "spaces" else lines))
    has_quotes = b'"' in data
    if has_quotes and (separator == "spaces" or not _is_well_quoted(data, sign)):
        return None
    try:
        schema = dict.fromkeys(_names(width), pl.String)
        cells = pl.read_csv(data, has_header=False, separator=sign, schema=schema).slice(1)
    except pl.exceptions.PolarsError:  # a row is longer than any before it
        return None
    if has_quotes and b'""' in data:
        return cells.select(pl.when(pl.all() != "").then(pl.all()))
    return cells


def _is_well_quoted(data: bytes, sign: str) -> bool:
    # Only the lines from the first quote to the last need looking at: often just the header.
    start, end = data.rfind(b"\n", 0, data.find(b'"')) + 1, line_end(data, data.rfind(b'"'))
    ends = f"\\x{ord(sign):02x}\n"
    field = f'(?:{_QUOTED}\r?|[^"{ends}]*)'
    lines = pl.Series([data[start:end]]).cast(pl.String)
    return bool(lines.str.contains(f"^(?:{field}[{ends}])*{field}$")[0])


def _single_spaced(data: bytes) -> bytes:
    signs = np.frombuffer(data.replace(b"\t", b" ").replace(b"\r", b""), np.uint8)
    is_blank = signs == ord(" ")
    follows_text = np.append(False, ~is_blank[:-1] & (signs[:-1] != ord("\n")))
    return signs[~is_blank | follows_text].tobytes().replace(b" \n", b"\n")


def _field_pattern(separator: str) -> str:
    """One field and the sign that ends it. A quote that closes nothing is plain text."""
    if separator == "spaces":
        end, plain, lead = r"(?:[ \t]*\r?\n|[ \t]+)", r"[^ \t\n]*", r"[ \t]*"
    else:
        sign = re.escape(SEPARATOR_SIGNS.get(separator, ""))
        end, plain, lead = rf"\r?[{sign}\n]", rf"[^{sign}\n]*", ""
    quoted = rf' *(?:{_QUOTED}|"(?:[^"\\\n]|\\.)*")'
    return f"{lead}(?:{quoted}{'' if lead else ' *'}|{plain}){end}"


class _Fields:
    """About `size` bytes of whole rows, split loosely."""

    def __init__(self, text: bytes, start: int, size: int, separator: str) -> None:
        # Reading further than is kept lets a quoted cell that spans lines find its end.
        end = line_end(text, start + size + HEAD)
        lines = text[start:end].removesuffix(b"\n") + b"\n"
        if separator not in ("none", "spaces") and b'"' not in lines:
            signs = lines.count(SEPARATOR_SIGNS[separator].encode())
            check_shape(1, signs // lines.count(b"\n"))
        pattern = _field_pattern(separator)
        tokens = pl.Series([lines.decode()]).str.extract_all(pattern).explode()
        ends = np.flatnonzero(tokens.str.ends_with("\n").to_numpy()) + 1
        reach = tokens.str.len_bytes().to_numpy().cumsum(dtype=np.int64)[ends - 1]
        kept = len(ends)
        if end < len(text):
            kept = min(int(np.searchsorted(reach, size)) + 1, kept)
        self.end = min(start + int(reach[kept - 1]), len(text))
        self.counts: Ints = np.diff(ends[:kept], prepend=0)
        self.width = int(self.counts.max())
        self._tokens, self._separator = tokens.head(int(ends[kept - 1])), separator

    def cells(self) -> pl.DataFrame:
        cells, rows = _unquoted(self._tokens, self._separator), len(self.counts)
        row = np.repeat(np.arange(rows), self.counts)
        column = np.arange(len(cells)) - np.repeat(self.counts.cumsum() - self.counts, self.counts)
        is_filled = cells.is_not_null().to_numpy()
        width = int(column[is_filled].max(initial=0)) + 1
        check_shape(rows, width)
        places = np.full(width * rows, len(cells))
        places[column[is_filled] * rows + row[is_filled]] = np.flatnonzero(is_filled)
        return pl.DataFrame(unstack(cells.extend_constant(None, 1).gather(places), _names(width)))


def _unquoted(tokens: pl.Series, separator: str) -> pl.Series:
    if separator == "spaces":
        bare = CELL.str.strip_chars(" \t\r\n")
    else:
        bare = CELL.str.head(-1).str.strip_suffix("\r")
    cells = apply(tokens, bare)
    if cells.str.contains('"', literal=True).any():
        inner = CELL.str.strip_chars(" ").str.slice(1).str.head(-1)
        doubled = pl.when(CELL.str.contains(f"^ *{_QUOTED} *$")).then(
            inner.str.replace_all('""', '"')
        )
        escaped = doubled.when(CELL.str.contains(r'^ *"(?:[^"\\]|\\.)*" *$'))
        cells = apply(
            cells, escaped.then(inner.str.replace_all('\\"', '"', literal=True)).otherwise(CELL)
        )
    return apply(cells, pl.when(CELL != "").then(CELL))
