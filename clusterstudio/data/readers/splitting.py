"""Text to a grid of cells, a piece at a time.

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
from clusterstudio.data.limits import check_shape
from clusterstudio.data.stacks import CELL, apply, unstack

HEAD = 1 << 17  # characters whose rows have their fields counted
_PIECE = 1 << 23
_SLOW_PIECE = 1 << 20
_QUOTED = r'"(?:[^"]|"")*"'


def whole_lines(text: str, start: int, size: int) -> str:
    return text[start : text.find("\n", start + size) + 1 or len(text)]


def split(text: str, separator: str) -> Work[Grid]:
    """Lines end in LF or CRLF."""
    piece, fields, start = _split_loosely(text, 0, HEAD, separator)
    pieces, rows, width = [piece], piece.height, int(fields.max())
    while start < len(text):
        yield Step("Reading rows", 0.5 * start / len(text))
        # Each piece costs a little for every column, so a wide table takes longer ones.
        lines = whole_lines(text, start, max(_PIECE, 1000 * width))
        check_shape(rows, width)
        strict = _split_strictly(lines, separator, width)
        end = start + len(lines)
        if strict is not None:
            pieces.append(strict)
            rows, start = rows + strict.height, end
        while start < end:
            piece, counts, start = _split_loosely(text, start, _SLOW_PIECE, separator)
            pieces.append(piece)
            rows, width = rows + piece.height, max(width, int(counts.max()))
            yield Step("Reading rows", 0.5 * start / len(text))
    check_shape(rows, max(piece.width for piece in pieces))
    return Grid(pl.concat(pieces, how="diagonal", rechunk=False), fields.tolist())


def _names(width: int) -> list[str]:
    return [f"column_{j}" for j in range(width)]


def _split_strictly(lines: str, separator: str, width: int) -> pl.DataFrame | None:
    if separator == "none":
        return None
    sign = SEPARATOR_SIGNS[separator]
    if separator == "spaces":
        if '"' in lines:
            return None
        data = _single_spaced(lines.encode())
    else:
        data = lines.encode()
        end = f"[{re.escape(sign)}\n]"
        field = f'(?:{_QUOTED}\r?|[^"{end[1:-1]}]*)'
        if '"' in lines and not pl.Series([lines]).str.contains(f"^(?:{field}{end})*{field}$")[0]:
            return None
    try:
        # The empty first row fixes the width, and stops polars from taking text for a format mark.
        cells = pl.read_csv(
            (sign * (width - 1) + "\n").encode() + data,
            has_header=False,
            separator=sign,
            schema=dict.fromkeys(_names(width), pl.String),
        ).slice(1)
    except pl.exceptions.PolarsError:  # a row is longer than any before it
        return None
    return cells.select(pl.when(pl.all() != "").then(pl.all())) if '""' in lines else cells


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


def _split_loosely(
    text: str, start: int, size: int, separator: str
) -> tuple[pl.DataFrame, Ints, int]:
    """The cells of about `size` characters, the fields in each row, and where to go on."""
    # Reading further than is kept lets a quoted cell that spans lines find its end.
    lines = whole_lines(text, start, size + HEAD)
    is_last = start + len(lines) == len(text)
    ended = lines if lines.endswith("\n") else lines + "\n"
    tokens = pl.Series([ended]).str.extract_all(_field_pattern(separator)).explode()
    ends = np.flatnonzero(tokens.str.ends_with("\n").to_numpy()) + 1
    reach = tokens.str.len_chars().to_numpy().cumsum(dtype=np.int64)[ends - 1]
    kept = len(ends) if is_last else min(int(np.searchsorted(reach, size)) + 1, len(ends))
    fields = np.diff(ends[:kept], prepend=0)
    cells = _unquoted(tokens.head(int(ends[kept - 1])), separator)

    row = np.repeat(np.arange(kept), fields)
    column = np.arange(len(cells)) - np.repeat(ends[:kept] - fields, fields)
    is_filled = cells.is_not_null().to_numpy()
    width = int(column[is_filled].max(initial=0)) + 1
    check_shape(kept, width)
    places = np.full(width * kept, len(cells))
    places[column[is_filled] * kept + row[is_filled]] = np.flatnonzero(is_filled)
    padded = cells.extend_constant(None, 1).gather(places)
    return pl.DataFrame(unstack(padded, _names(width))), fields, start + int(reach[kept - 1])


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
