"""Columns lined up for the eye, where blanks also occur inside cells or stand for gaps."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl

from clusterstudio.core.steps import Step, Work
from clusterstudio.data.grid import Grid
from clusterstudio.data.limits import check_shape
from clusterstudio.data.readers.splitting import HEAD
from clusterstudio.data.spelling import Kind, kind_of

_MOST_BYTES = 200_000_000
_HAS_NUMBER = re.compile(r"(?:^|\s)[-+]?[.,]?\d[\d.,]*(?:\s|$)")


def without_doubled_tabs(grid: Grid) -> Grid | None:
    """Rows that differ in length but not in the number of filled cells were padded with tabs."""
    cells = grid.cells
    lengths = Counter(grid.fields)
    if len(lengths) == 1 and cells.width <= grid.fields[0]:
        return None
    filled = np.stack([column.is_not_null().to_numpy() for column in cells], axis=1)
    counts = filled.sum(axis=1)
    width = int(counts.max())
    full = np.flatnonzero(counts == width)
    if width == cells.width or len(full) < 0.9 * np.count_nonzero(counts > 1):
        return None
    written = {grid.fields[i] for i in full[full < len(grid.fields)]}
    if len(written) < 2 and written != {width}:
        return None
    places = np.tile(np.arange(width), (cells.height, 1))
    places[full] = np.nonzero(filled[full])[1].reshape(-1, width)
    stacked = pl.concat(cells.get_columns(), rechunk=True)
    rows = np.arange(cells.height)
    columns = {
        cells.columns[j]: stacked.gather(places[:, j] * cells.height + rows) for j in range(width)
    }
    return replace(grid, cells=pl.DataFrame(columns), fields=[min(n, width) for n in grid.fields])


def realigned(text: bytes, grid: Grid) -> Work[Grid]:
    """The grid as split at blanks, unless its rows of numbers came out in different lengths."""
    if len(text) > _MOST_BYTES:
        return grid
    head = text[:HEAD].decode(errors="ignore").expandtabs().split("\n")[: len(grid.fields)]
    data = _data_lines(head)
    if not data or any('"' in head[i] for i in data):
        return grid
    lengths = {grid.fields[i] for i in data[1:]}
    header = data[0] - 1 if data[0] else None
    while header and not re.search(r"\w", head[header]):
        header -= 1
    is_even = len(lengths) <= 1 and grid.fields[data[0]] >= max(lengths, default=0)
    header_fits = header is None or grid.fields[header] <= grid.fields[data[-1]]
    # Without a heading for each word, names such as "North Bay" are one cell, not two.
    if header is not None and 1 < grid.fields[header] < grid.fields[data[-1]]:
        firsts = [head[i].split()[0] for i in data]
        is_joined = len(_with_joined_words(head[data[-1]])) == grid.fields[header]
        is_even &= not is_joined or len(set(firsts)) == len(firsts)
    if is_even and header_fits and not _words_may_pair(head[data[-1]]):
        return grid

    lines = text.decode().expandtabs().replace("\r", "").split("\n")
    data = _data_lines(lines)
    spans = _column_spans([lines[i] for i in data])
    by_position = len(spans) > 1 and all(
        not re.search(r"\d +[-+]?[.,]?\d+[.,]?\d*$", lines[i][start:end].strip())
        for i in data[:1000]
        for start, end in spans
    )
    if not by_position and is_even:
        return grid
    rows, inside = [], range(data[0], data[-1] + 1)
    for i, line in enumerate(lines):
        if i % 20_000 == 0:
            yield Step("Lining up the columns", 0.5 * i / len(lines))
        if i not in inside and (i != header or not by_position):
            rows.append(line.split() if i == header else [line])
        elif i == header:
            rows.append(_headings(line, spans))
        elif by_position:
            rows.append([line[start:end].strip() for start, end in spans])
        else:
            rows.append(_with_joined_words(line))
    width = max(map(len, rows))
    check_shape(len(rows), width)
    columns = {
        f"column_{j}": [row[j] or None if j < len(row) else None for row in rows]
        for j in range(width)
    }
    return Grid(
        pl.DataFrame(columns, dict.fromkeys(columns, pl.String)), [len(row) for row in rows[:2000]]
    )


def _data_lines(lines: list[str]) -> list[int]:
    """Lines with a number, less titles and footnotes, which are mostly words."""
    numbered = [i for i, line in enumerate(lines) if _HAS_NUMBER.search(line) and line[:1] != "#"]

    def numbers(i: int) -> int:
        return sum(kind_of(word) is not Kind.TEXT for word in lines[i].split())

    def is_prose(i: int, usual: int) -> bool:
        return numbers(i) < usual and len(lines[i].split()) > 2 * numbers(i) + 1

    usual = numbers(numbered[len(numbered) // 2]) if numbered else 0
    for end in (0, -1):
        while numbered and is_prose(numbered[end], usual):
            numbered.pop(end)
    return numbered


def _words_may_pair(line: str) -> bool:
    """One space between words, and more between columns."""
    return bool(re.search(r"[^\W\d] [^\W\d]", line)) and "  " in line.strip()


def _column_spans(lines: list[str]) -> list[tuple[int, int]]:
    """The stretches in which some line has a sign; words a single space apart belong together."""
    inked = np.zeros(max(map(len, lines)) + 2, dtype=bool)
    shapes = (
        pl.Series(lines).str.replace_all(r"(\pL) (\pL)", "${1}_${2}").str.replace_all(r"\S", "x")
    )
    for shape in shapes.unique():
        inked[1 : len(shape) + 1] |= np.frombuffer(
            shape.encode("ascii", "replace"), np.uint8
        ) == ord("x")
    edges = np.flatnonzero(np.diff(inked)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _headings(line: str, spans: list[tuple[int, int]]) -> list[str]:
    """Each heading goes to the column that it overlaps most, or stands nearest to."""
    for headings in (re.split(r" {2,}", line.strip()), line.split()):
        if len(headings) == len(spans):
            return headings
    words: list[list[str]] = [[] for _ in spans]
    for word in re.finditer(r"\S+", line):
        overlaps = [min(word.end(), end) - max(word.start(), start) for start, end in spans]
        words[overlaps.index(max(overlaps))].append(word[0])
    return [" ".join(own) for own in words]


def _with_joined_words(line: str) -> list[str]:
    """A name of several words at the start of the line stays one cell."""
    words = line.split()
    name = next((i for i, word in enumerate(words) if kind_of(word) is not Kind.TEXT), len(words))
    return [" ".join(words[:name]), *words[name:]] if name > 1 else words
