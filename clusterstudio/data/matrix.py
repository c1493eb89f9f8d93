"""Recognises a square or triangular distance matrix, and completes it."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.errors import ReadError
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import Step, Work
from clusterstudio.data.cells import without_marks
from clusterstudio.data.draft import Draft, Verdict, column_names
from clusterstudio.data.notation import survey
from clusterstudio.data.numbers import Notation, parse_numbers
from clusterstudio.data.stacks import batches, stack, unstack

_MOST_EXTRA_LINES = 12  # of titles, header and footnotes
_DIAGONAL = -1  # in place of a cell that a triangle leaves unwritten
_NOT_A_TABLE = Fix("Read as a table", {"matrix": False})
_SIMILARITIES = Note(
    "This looks like a matrix of correlations or similarities, and its rows are clustered as those "
    "of any table. To use it as distances, save 1 minus each value.",
    warning=True,
)


@dataclass(frozen=True, eq=False)
class _Found:
    places: Ints  # (n, n): where each distance is in the stack of cells
    top: int  # the first row of distances
    left: int  # 1 if the rows have names
    unwritten_row: str = ""  # "first" or "last": a triangle with no diagonal has one row less


def is_distances(square: Floats, told: bool | None = None) -> bool:
    """Zeros down the diagonal, nothing negative, and symmetric or very nearly so."""
    n = len(square)
    if told is False or square.shape != (n, n) or n < (2 if told else 3):
        return False
    noise = 1e-7 * np.nanmax(np.abs(square[0]), initial=0)
    if (np.abs(square.diagonal()) > noise).any() or (square < -noise).any():
        return False
    if told:
        return True
    with np.errstate(invalid="ignore"):
        differs = np.abs(square - square.T)
    if np.isnan(differs).mean() > 0.5 or not (square > 0).any():
        return False
    if not (differs > noise).any():
        return True
    rare_or_slight = (differs > noise).mean() < 0.15 or not (differs > 0.1 * square).any()
    return n >= 4 and (square > 0).mean() >= 0.7 and bool(rare_or_slight)


def _are_similarities(square: Floats) -> bool:
    is_peaked = len(square) > 2 and (square.diagonal() == square.max()).all()
    return bool(is_peaked and np.allclose(square, square.T))


def _refuse_as_matrix() -> ReadError:
    return ReadError(
        "It is not a distance matrix: that is a square of numbers with zeros down the diagonal "
        "and none negative, or one triangle of it.",
        [_NOT_A_TABLE],
    )


def matrix_draft(square: Floats, labels: list[str] | None, reading: Reading) -> Draft:
    """A column of names, if there are any, and the full symmetric matrix."""
    square = np.where(np.isinf(square), np.nan, square)
    text = f"Read as the distances between {len(square):,} rows (--matrix)."
    is_network = bool(np.isin(square[:50], (0, 1)).all())
    text += " It holds only 0 and 1; if 1 means a link, read it as a table." * is_network
    notes = [Note(text, [_NOT_A_TABLE], warning=is_network)]
    if (np.abs(square - square.T) > 1e-6 * square).any():
        notes.append(Note("The two halves of the matrix differ; their mean is used.", warning=True))
    mirrored = np.where(np.isnan(square), square.T, square)
    square = np.maximum((mirrored + mirrored.T) / 2, 0)
    np.fill_diagonal(square, 0)
    headings = ["", *labels] if labels else [""] * len(square)
    names = column_names([*labels, "Name"] if labels else headings)
    columns = [pl.Series(n, row, nan_to_null=True) for n, row in zip(names, square, strict=False)]
    frame = pl.DataFrame([pl.Series(names[-1], labels), *columns] if labels else columns)
    return Draft(
        frame,
        headings,
        lambda: frame.cast(pl.String),
        replace(reading, matrix=True),
        tuple(notes) if reading.matrix is None else tuple(notes[1:]),
        {names[-1]: Verdict("name")} if labels else {},
        is_distance_matrix=True,
    )


def as_matrix(draft: Draft, reading: Reading) -> Draft:
    """A typed table that is a whole matrix, whose columns may stand in any order."""
    frame, texts = draft.frame, []
    if frame.width - frame.height in (0, 1):
        texts = [column for column in frame.get_columns() if not column.dtype.is_numeric()]
        if frame.width > frame.height and not texts:
            texts = [frame.to_series(0)]
    if frame.width - frame.height == len(texts):
        numbers = frame.drop([column.name for column in texts])
        labels = texts[0].cast(pl.String).fill_null("").to_list() if texts else numbers.columns
        if sorted(labels) == sorted(numbers.columns):
            numbers = numbers[labels]
        square = numbers.to_numpy().astype(np.float64, copy=False)
        if is_distances(square, reading.matrix):
            matrix = matrix_draft(square, labels, replace(draft.reading, matrix=reading.matrix))
            return replace(matrix, has_decimal_commas=draft.has_decimal_commas)
        if not reading.matrix and _are_similarities(square):
            return replace(draft, notes=(*draft.notes, _SIMILARITIES))
    if reading.matrix:
        raise _refuse_as_matrix()
    return draft


def matrix_in_cells(
    cells: pl.DataFrame, reading: Reading, exact_points: bool
) -> Work[Draft | None]:
    """None where the cells are an ordinary table."""
    if reading.matrix is False:
        return None
    if reading.skip_footer:
        cells = cells.head(max(cells.height - reading.skip_footer, 1))
    filled = [column for column in cells.get_columns() if column.null_count() < cells.height]
    draft = None
    if -2 <= cells.height - len(filled) <= _MOST_EXTRA_LINES:
        draft = yield from _search(pl.DataFrame(filled), reading, exact_points)
    return draft


def _search(cells: pl.DataFrame, reading: Reading, exact_points: bool) -> Work[Draft | None]:
    given = without_marks(cells, reading.missing_marks)
    decimal = survey(given, reading, exact_points).decimal
    notation = Notation(decimal, reading.thousands, exact_points=exact_points)
    parts = []
    for batch in batches(given.get_columns(), cells.height):
        yield Step("Looking for distances", 0.5)
        parts.append(parse_numbers(stack(batch), notation).values)
    values = np.concatenate(parts).reshape(cells.width, cells.height).T
    found = _locate(values, reading)
    if found is None:
        return None
    square = np.append(values.T.ravel(), 0.0)[found.places]
    labels = _labels(cells, found)
    draft = matrix_draft(square, labels, reading)

    def load_cells() -> pl.DataFrame:
        written = stack([*cells.get_columns(), pl.Series(["0"])]).gather(found.places.T.ravel())
        columns = unstack(written, draft.frame.columns[-len(square) :])
        return pl.DataFrame([draft.frame.to_series(0), *columns] if labels else columns)

    marked = draft.reading if exact_points else replace(draft.reading, decimal=decimal)
    return replace(
        draft, load_cells=load_cells, reading=marked, has_decimal_commas=decimal == "comma"
    )


def _locate(values: Floats, reading: Reading) -> _Found | None:
    """Tries the numbers with and without a header, and with and without names."""
    numbered = np.flatnonzero(~np.isnan(values).all(axis=1))
    if not len(numbered):
        return None
    tops = [int(numbered[0])]
    # A first line of numbers may be the names, or the number of rows.
    if reading.header is not False and len(numbered) > 1:
        first = values[tops[0]][~np.isnan(values[tops[0]])]
        tops.insert(not _counts_up(first) and first.tolist() != [len(numbered) - 1], tops[0] + 1)
    for top in tops:
        names = values[top:, 0]
        is_named = np.isnan(names).all() or _counts_up(names[~np.isnan(names)])
        for left in (1, 0) if is_named else (0, 1):
            rows = np.flatnonzero(~np.isnan(values[top:, left:]).all(axis=1))
            if not len(rows):
                continue
            found = _shape(
                values, top + int(rows[0]), top + int(rows[-1]) + 1, left, reading.matrix
            )
            if found:
                return found
    return None


def _counts_up(numbers: Floats) -> bool:
    return len(numbers) > 2 and numbers[0] in (0, 1, 2) and bool((np.diff(numbers) == 1).all())


def _shape(values: Floats, top: int, bottom: int, left: int, told: bool | None) -> _Found | None:
    block = values[top:bottom, left:]
    m, written = len(block), ~np.isnan(block)
    place = np.arange(values.size).reshape(values.shape[::-1]).T[top:bottom, left:]
    counts, rising = written.sum(axis=1), np.arange(1, m + 1)
    is_lower, is_upper = (counts == rising).all(), (counts == rising[::-1]).all()
    if (is_lower or is_upper) and m >= 2 and not (block < 0).any():
        ends = block[written][np.cumsum(counts) - (1 if is_lower else counts)]
        has_diagonal = not ends.any()
        is_similarity = (
            m > 2 and ends.min() == ends.max() >= block[written].max() and not has_diagonal
        )
        n = m + (not has_diagonal)
        is_too_small = m < 3 and not told and (has_diagonal or not _is_bare(values, top, left))
        if is_too_small or is_similarity:
            return None
        offset = int(not has_diagonal)
        i, j = np.tril_indices(n, -offset) if is_lower else np.triu_indices(n, offset)
        places = np.full((n, n), _DIAGONAL)
        places[i, j] = places[j, i] = place[written]
        return _Found(places, top, left, "" if has_diagonal else "first" if is_lower else "last")
    if block.shape[1] < m or written[:, m:].any():
        return None
    square, places = block[:, :m], place[:, :m]
    for half in (np.triu(np.ones((m, m), bool), 1), np.tril(np.ones((m, m), bool), -1)):
        if m >= 4 and not (square[half] > 0).any() and (square.T[half] > 0).mean() > 0.8:
            square, places = np.where(half, square.T, square), np.where(half, places.T, places)
            break
    return _Found(places, top, left) if is_distances(square, told) else None


def _is_bare(values: Floats, top: int, left: int) -> bool:
    """Three distances are a matrix only in its very shape; else they are a table with a gap."""
    return top == 0 and left == 0 and values.shape == (2, 2)


def _labels(cells: pl.DataFrame, found: _Found) -> list[str] | None:
    n = len(found.places)

    def texts(line: list[str | None]) -> list[str]:
        return [cell.strip() for cell in line if cell and cell.strip()]

    # A triangle with no diagonal may keep its empty first row, for the name's sake.
    top = found.top
    if (
        found.unwritten_row == "first"
        and found.left
        and top
        and len(texts(list(cells.row(top - 1)))) == 1
    ):
        top -= 1
    across = texts(list(cells.row(top - 1))) if top else []
    down = texts(cells.to_series(0).slice(top, n).to_list()) if found.left else []
    if len(down) == n and (top < found.top or found.unwritten_row != "first"):
        return down
    if len(across) >= n - 1 and len(down) >= n - 1:
        # R prints such a triangle with all names but the last across, and all but the first down.
        is_lower = found.unwritten_row == "first"
        first = across[-n] if across[-1] == down[n - 2] and len(across) >= n else across[1 - n]
        return [first, *down[: n - 1]] if is_lower else [*down[: n - 1], across[-1]]
    if len(across) in (n, n + 1):
        return across[-n:]
    if len(down) >= n - 1:
        return ["", *down[: n - 1]] if found.unwritten_row == "first" else [*down[: n - 1], ""]
    return None
