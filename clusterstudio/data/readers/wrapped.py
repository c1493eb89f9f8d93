"""Rows that were wrapped whole: in brackets, in quotes, or in one cell of a sheet."""

import re

from clusterstudio.data.grid import Grid
from clusterstudio.data.readers.separator import find_separator
from clusterstudio.data.spelling import Kind, kind_of

_POINTS = re.compile(rb"(?:\s*+[\[(]++[-+0-9.eE]*+[ ,;][-+0-9.eE ,;]++[\])]++[,;]?)++\s*+")


def without_brackets(text: bytes) -> bytes:
    """Points as exercises and Python write them: (1, 2) (3, 4), or [[1 2] [3 4]]."""
    if not _POINTS.fullmatch(text):
        return text
    return b"\n".join(re.findall(rb"([^\[\]()]+)[\])]", text))


def text_in_one_column(grid: Grid) -> bytes | None:
    """A spreadsheet that opens a CSV file with the wrong separator puts each line in one cell."""
    if grid.cells.width != 1:
        return None
    lines = grid.cells.to_series().fill_null("")
    head = [line[:10_000] for line in lines.head(50) if line]
    are_rows = [kind_of(line) is Kind.TEXT and re.search(r"[,;\t]-?\d", line) for line in head]
    if 2 * sum(map(bool, are_rows)) <= len(head) or find_separator("\n".join(head)) == "none":
        return None
    return bytes(lines.str.join("\n").item().encode())
