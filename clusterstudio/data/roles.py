"""What each column holds, and which columns are clustered unless the user says otherwise."""

import re
from collections import defaultdict

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Ints
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.table import Column
from clusterstudio.core.words import listing
from clusterstudio.data import headings
from clusterstudio.data.draft import Draft, Verdict, quoted
from clusterstudio.data.levels import folded
from clusterstudio.data.stacks import batches

IDENTIFIER = "identifier"
CODE = "code"
COUNTER = "counts the rows"
CLASS_CODE = "likely a class code"
EARLIER_RESULT = "result of an earlier clustering"
CONSTANT = "same in every row"
SPARSE = "under half filled"
EMPTY = "empty"
DATE = "date or time"
FREE_TEXT = "free text"
PARTLY_TEXT = "numbers mixed with text"
ROW_WEIGHT = "weight or order of the rows"
# Nobody expects text and dates to be clustered, so those go without a note.
_NOTED = (
    *(IDENTIFIER, CODE, COUNTER, CLASS_CODE, EARLIER_RESULT),
    *(CONSTANT, SPARSE, EMPTY, PARTLY_TEXT, ROW_WEIGHT),
)
_CATEGORIES = ("ordered", "category", "binary", "asymmetric")
_TICKS = tuple("xX✓✔☑")
_NUMBER = Verdict("number")
_DAYS = ((20_000, 60_000), (19_000_101, 21_001_231), (5e8, 4e9), (5e11, 4e12))
_FEW_SPELLINGS = 12  # of what may be two answers
_CLUSTER_COLUMN = re.compile(headings.CLUSTER_COLUMN)


def describe_columns(draft: Draft) -> Work[tuple[tuple[Column, ...], list[Note]]]:
    """The columns with their roles, and a note for each kind that is left out."""
    series = dict(zip(draft.frame.columns, draft.frame.get_columns(), strict=True))
    gaps = {name: column.null_count() for name, column in series.items()}
    verdicts: dict[str, Verdict] = {}
    for names in batches(list(series), max(draft.frame.height, 1000)):
        yield Step("Looking at the columns", 0.97)
        for name in names:
            position, declared = len(verdicts), draft.verdicts.get(name)
            if draft.is_distance_matrix:
                verdicts[name] = declared or _NUMBER
            else:
                heading = draft.headings[position]
                verdicts[name] = _verdict(series[name], heading, position, declared)
    if not draft.is_distance_matrix:
        verdicts |= _earlier_results(verdicts)
        verdicts |= _defaults(verdicts, {n for n in gaps if 2 * gaps[n] > draft.frame.height})
        verdicts |= _one_name(series, verdicts)
    used_roles = ("number",) if _NUMBER in verdicts.values() else _CATEGORIES
    columns = tuple(
        Column(
            name,
            heading,
            verdict.role,
            gaps[name],
            verdict.role in used_roles and not verdict.reason,
            verdict.reason,
            draft.weights.get(name, 1.0),
        )
        for heading, (name, verdict) in zip(draft.headings, verdicts.items(), strict=True)
    )
    return columns, _notes(columns)


def row_names_verdict(column: pl.Series) -> dict[str, Verdict]:
    """For a first column with no heading, which is how R and pandas write their row labels."""
    if column.dtype.is_float() or column.dtype.is_temporal() or not _mostly_distinct(column):
        return {}
    return {column.name: Verdict("name", IDENTIFIER if column.dtype.is_integer() else "")}


def _verdict(column: pl.Series, heading: str, position: int, declared: Verdict | None) -> Verdict:
    dtype = column.dtype
    if dtype.is_float() and not declared and _is_plainly_measured(column):
        return _NUMBER
    if column.null_count() == len(column):
        return Verdict("number" if dtype.is_numeric() else "ignored", EMPTY)
    if declared and declared.reason == CODE:
        is_label = _text_verdict(column, heading).role == "name"
        return Verdict("name", IDENTIFIER) if is_label else Verdict("category", CODE)
    if declared and declared.role not in _CATEGORIES:
        return declared
    if dtype.is_numeric():
        return _number_verdict(column, heading, position)
    if dtype.is_temporal():
        return Verdict("ignored", DATE)
    verdict = _text_verdict(column, heading)
    return declared if declared and verdict.reason != CONSTANT else verdict


def _is_plainly_measured(column: pl.Series) -> bool:
    """A glance that settles most columns of a wide table: they vary, and are no day numbers."""
    first, last = column.first(), column.last()
    return isinstance(first, float) and last is not None and first != last and first < _DAYS[0][0]


def _number_verdict(column: pl.Series, heading: str, position: int) -> Verdict:
    values = column.drop_nulls().to_numpy() if column.has_nulls() else column.to_numpy()
    if (values[:100] == values[0]).all() and (values == values[0]).all():
        return Verdict("number", CONSTANT)
    if headings.names_a_date(heading) and _could_be_dates(values):
        return Verdict("ignored", DATE)
    if not column.dtype.is_integer():
        return Verdict("number")
    values = values.astype(np.int64, copy=False)
    if headings.names_an_identifier(heading):
        return (
            Verdict("name", IDENTIFIER) if _mostly_distinct(column) else Verdict("category", CODE)
        )
    if _are_moments(values, heading):
        return Verdict("ignored", DATE)
    if headings.names_what_rows_are(heading) and column.n_unique() == len(column):
        return Verdict("name", IDENTIFIER)
    if headings.may_name_an_identifier(heading, position) and _numbers_the_rows(values):
        return Verdict("name", IDENTIFIER)
    if _is_counter(values, heading, position):
        return Verdict("name", COUNTER)
    if _is_class_code(values, heading):
        return Verdict("category", CLASS_CODE)
    return Verdict("number")


def _could_be_dates(values: Ints) -> bool:
    """A spreadsheet's day numbers, 20240131, or seconds or milliseconds since 1970."""
    return any(low <= values.min() and values.max() <= high for low, high in _DAYS)


def _are_moments(values: Ints, heading: str) -> bool:
    """Seconds since 1970 under a heading that says so, or 20240131 under any."""
    if values[0] < _DAYS[1][0] or not _could_be_dates(values):
        return False
    if values[0] > _DAYS[1][1]:
        return headings.names_a_moment(heading)
    days = pl.Series(np.unique(values)).cast(pl.String).str.to_date("%Y%m%d", strict=False)
    return len(days) >= 3 and not days.has_nulls() and not headings.names_a_measure(heading)


def _mostly_distinct(column: pl.Series) -> bool:
    return 2 * column.n_unique() > len(column)


def _numbers_the_rows(values: Ints) -> bool:
    """Distinct, with few numbers skipped, in any order."""
    span = int(values.max()) - int(values.min()) + 1
    return len(values) <= span <= 3 * len(values) and len(np.unique(values)) == len(values)


def _is_counter(values: Ints, heading: str, position: int) -> bool:
    """1, 2, 3 ... in any order, or in order and starting again in each group."""
    rows, least = len(values), int(values.min())
    if rows < (6 if position == 0 else 10) or headings.names_a_measure(heading):
        return False
    if least not in (0, 1) and not (position == 0 and least >= 1000):
        return False
    if int(values.max()) - least + 1 == rows:
        return _numbers_the_rows(values)
    rises, restarts = np.diff(values) == 1, values[1:] == least
    return rows >= 10 and rises.mean() >= 0.6 and (rises | restarts).mean() >= 0.95


def _is_class_code(values: Ints, heading: str) -> bool:
    """A few codes, each in one block of rows or under a heading such as 'class'."""
    if headings.names_a_class(heading):
        return len(np.unique(values)) <= max(len(values) // 2, 2)
    blocks = int(np.count_nonzero(np.diff(values))) + 1
    if blocks > 20 or len(values) < max(4 * blocks, 10) or headings.names_a_measure(heading):
        return False
    return (
        len(np.unique(values)) == blocks and -1 <= values.min() <= 2 and values.max() <= 2 * blocks
    )


def _text_verdict(column: pl.Series, heading: str) -> Verdict:
    filled = len(column) - column.null_count()
    levels = column.unique()
    distinct = len(levels) - (filled < len(column))
    if 1 < distinct <= _FEW_SPELLINGS:
        distinct = len({folded(str(level)) for level in levels.to_list() if level is not None})
    if distinct == 1 and column.has_nulls() and str(column.drop_nulls()[0]) in _TICKS:
        return Verdict("asymmetric")
    if distinct == 1:
        return Verdict("category", CONSTANT)
    if headings.names_remarks(heading):
        return Verdict("ignored", FREE_TEXT)
    if distinct == 2 and filled > 2:
        return Verdict("binary")
    is_label = headings.names_an_identifier(heading) or headings.names_a_name(heading)
    if distinct >= 0.9 * filled or (2 * distinct > filled and (is_label or distinct > 20)):
        lengths = column.drop_nulls().head(200).cast(pl.String).str.len_chars().to_numpy()
        is_prose = lengths.mean() > 50 and not is_label
        return Verdict("ignored", FREE_TEXT) if is_prose else Verdict("name")
    return Verdict("category", CODE if headings.names_an_identifier(heading) else "")


def _earlier_results(verdicts: dict[str, Verdict]) -> dict[str, Verdict]:
    """The columns that an export added: the clusters, and what follows them about each row."""
    results: dict[str, Verdict] = {}
    for name, verdict in verdicts.items():
        if _CLUSTER_COLUMN.fullmatch(name):
            results[name] = Verdict("category", EARLIER_RESULT)
        elif results and re.fullmatch(headings.BESIDE_CLUSTER_COLUMN, name):
            results[name] = Verdict(
                "number" if verdict.role == "number" else "ignored", EARLIER_RESULT
            )
    return results


def _defaults(verdicts: dict[str, Verdict], gappy: set[str]) -> dict[str, Verdict]:
    """Set gappy columns aside, and take back a guess that would leave nothing to cluster."""

    def having(roles: tuple[str, ...], reason: str = "") -> list[str]:
        return [
            name for name, own in verdicts.items() if own.role in roles and own.reason == reason
        ]

    numbers = having(("number",)) or having(("category",), CLASS_CODE)
    categories = having(_CATEGORIES)
    if not numbers and not categories:
        numbers = having(("name",), COUNTER)
    changes = dict.fromkeys(numbers, _NUMBER)
    sparse = [name for name in numbers or categories if name in gappy]
    if len(sparse) < len(numbers or categories):
        changes |= {
            name: Verdict(changes.get(name, verdicts[name]).role, SPARSE) for name in sparse
        }
    return changes


def _one_name(series: dict[str, pl.Series], verdicts: dict[str, Verdict]) -> dict[str, Verdict]:
    """The best label keeps the role of row name; the first one wins among equals."""

    def merit(name: str) -> tuple[bool, ...]:
        is_whole = 10 * series[name].null_count() <= len(series[name])
        return is_whole, not verdicts[name].reason, headings.names_a_name(name)

    names = [name for name, verdict in verdicts.items() if verdict.role == "name"]
    best = max(names, key=merit, default=None)
    return {
        name: Verdict("ignored", verdicts[name].reason or "names the rows")
        for name in names
        if name != best
    }


def _notes(columns: tuple[Column, ...]) -> list[Note]:
    left_out = defaultdict(list)
    for column in columns:
        if column.reason in _NOTED and not (column.reason == CONSTANT and column.role != "number"):
            left_out[column.reason].append(column.name)
    notes = []
    for reason, names in left_out.items():
        text = f"Not clustered by default ({reason}): {listing(map(quoted, names))}."
        if reason == PARTLY_TEXT:
            text += " Give the role number (--role NAME=number) to take the text for gaps."
            fix = Fix("Take the text for gaps", {"roles": dict.fromkeys(names, "number")})
            notes.append(Note(text, [fix], warning=True))
        else:
            notes.append(Note(text))
    return notes
