"""Where the table lies among a file's rows: titles, header, units, totals and footnotes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

from clusterstudio.data.spelling import UNIT_NAMES, Kind, kind_of, plain_signs

_VALUES = (Kind.NUMBER, Kind.QUANTITY, Kind.DATE)
_TOTAL = re.compile(
    r"(?i)\W*(?:(?:grand |sub-?|overall )?totals?|sum|mean|average|median|std\.? ?dev\.?"
    r"|totale|totali|totaal|totalt|somma|summa|summe|gesamt|insgesamt|yhteensä|yht|keskiarvo"
    r"|razem|итого|合计|合計)"
    r"\W*(?:\(.*\))?"
)
# Also names and places, so these count only beside a total or after a blank line.
_SUMMARY = re.compile(
    r"(?i)(?:s\.?[de]|sem|st?d\.? ?(?:dev\w*|err\w*)?|var(?:iance)?"
    r"|min(?:imum)?|max(?:imum)?|range|count|n|avg|media|mittelwert|keskihajonta)\W*"
)
_FOOTNOTE = re.compile(
    r"(?i)[*†‡©¹²³]|#\s|//|```|\(?[0-9a-z]\)\s|\[\d\]|\(\d+ rows|[^:]{2,30}:(?:\s|$)"
    r"|(?:sources?|notes?|fonte|lähde|quelle|generated|exported|copyright|end of)\b"
)
_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|.*[%°/²³µ€$].*|units?|years?|yrs?|days?|count|pcs|n"
    r"|ppm|ppb|psu|h?pa|deg ?[cf]?"
)
COMMENT = r"^\s*(?:#|//)"


@dataclass(frozen=True)
class Row:
    """A row with something in it. A very wide one is judged by its first cells."""

    cells: tuple[str, ...]
    line: int  # among all rows, from 0
    follows_blank: bool
    fields: int | None = None  # how many were written, where the format tells

    @cached_property
    def kinds(self) -> list[Kind]:
        return [kind_of(cell) for cell in self.cells]

    @cached_property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]

    @property
    def first(self) -> str:
        """Nothing, if the row holds only declared gaps, or its cells are beyond those judged."""
        return self.filled[0] if self.filled else ""

    @property
    def is_comment(self) -> bool:
        return bool(re.match(COMMENT, self.cells[0])) and self.kinds[0] is Kind.TEXT


class Body:
    """What the rows of the table look like, learnt from a sample of them."""

    def __init__(self, rows: Sequence[Row]) -> None:
        rows = [row for row in rows if not row.is_comment] or rows
        valued = [row for row in rows if any(kind in _VALUES for kind in row.kinds)]
        fullest = max((len(row.filled) for row in valued), default=0)
        # Remarks that happen to hold a date or a number do not make a table of text one of numbers.
        is_valued = 2 * fullest > median(len(row.filled) for row in rows)
        self.rows = valued if is_valued and 4 * len(valued) >= len(rows) else rows
        self.fill = median(len(row.filled) for row in self.rows)
        self.kinds: dict[int, Kind] = {}  # of the columns that hold values
        for j in range(len(rows[0].cells)):
            seen = Counter(row.kinds[j] for row in self.rows)
            kind = max(_VALUES, key=lambda kind: seen[kind])
            if seen[kind] and seen[kind] >= seen[Kind.TEXT]:
                self.kinds[j] = kind

    def values_in(self, row: Row) -> int:
        return sum(_fits(row.kinds[j], kind) for j, kind in self.kinds.items())

    def words_in(self, row: Row) -> list[str]:
        """The row's text in places where the table has values."""
        return [
            row.cells[j].strip()
            for j, kind in self.kinds.items()
            if not _fits(row.kinds[j], kind) and row.kinds[j] not in (Kind.EMPTY, Kind.GAP)
        ]

    def is_data(self, row: Row) -> bool:
        return self.values_in(row) > len(self.words_in(row)) and not self.is_remark(row)

    def is_remark(self, row: Row) -> bool:
        return row.is_comment and 2 * sum(other.is_comment for other in self.rows) < len(self.rows)

    def is_narrow(self, row: Row) -> bool:
        return len(row.filled) <= self.fill / 2


def _fits(cell: Kind, column: Kind) -> bool:
    return cell is column or (cell is Kind.NUMBER and column is Kind.QUANTITY)


def find_start(head: Sequence[Row], body: Body) -> tuple[int, bool]:
    """The table's first row among these, and whether it is a header."""
    if not body.kinds:
        return _start_of_text(head, body)
    full = (i for i, row in enumerate(head) if body.is_data(row) and len(row.filled) >= body.fill)
    data = next(full, len(head) - 1)
    # Details such as "Year, 2024" above a narrow table look like data, until a header follows.
    for i in range(data + 1, min(data + 10, len(head) // 2 + 1)):
        is_set_apart = head[i].follows_blank or head[data].first.endswith(":")
        if is_set_apart and _names_columns(head[i], body) and _are_details(head[data:i]):
            return i, True
    if _is_numbered_header(head[data], body):
        above = head[data - 1] if data else None
        if not (above and _names_columns(above, body) and _fills_as_much(above, head[data])):
            return data, True
    named = [i for i in range(data + 1) if _names_columns(head[i], body)]
    if named:
        return _best_header(head, named), True
    first = next((i for i in range(data) if _is_gappy_data(head[i], head[data], body)), data)
    return first, False


def _are_details(rows: Sequence[Row]) -> bool:
    return all(len(row.filled) <= 2 and row.kinds[0] is Kind.TEXT for row in rows)


def _fills_as_much(row: Row, other: Row) -> bool:
    return len(set(row.filled)) >= len(other.filled) - 1 and not row.is_comment


def _is_gappy_data(row: Row, full: Row, body: Body) -> bool:
    """Data with gaps, as against a line that gives the numbers of rows and columns."""
    if row.fields is not None and row.fields < len(full.filled):
        return False
    return body.is_data(row) or (Kind.GAP in row.kinds and not body.words_in(row))


def _names_columns(row: Row, body: Body) -> bool:
    words = body.words_in(row)
    if len(words) < max(body.values_in(row), 1):
        return False
    if row.is_comment:  # numpy and gnuplot write the header as a comment
        return len(row.filled) >= body.fill > 1 and len(words) >= len(body.kinds) - 1
    if body.values_in(row) and all(re.fullmatch(r"(?i)n\.?[ad]\.?|<.*", word) for word in words):
        return False
    is_title = len(row.filled) == 1 and row.cells[0].strip() and body.fill > 1
    is_short_by_one = body.fill == 2 and row.fields == 1 and " " not in row.first  # as R writes
    return (not is_title or (is_short_by_one and 0 not in body.kinds)) and 3 * len(words) >= len(
        body.kinds
    )


def _best_header(head: Sequence[Row], named: list[int]) -> int:
    """The fullest of the last block of candidates: group names are sparser, units come later."""
    if any(not head[i].is_comment for i in named):
        last = max(i for i in named if not head[i].is_comment)
        named = [i for i in named if not head[i].is_comment or i > last or i == 0]
    else:
        named = named[-1:]

    def merit(i: int) -> tuple[float, ...]:
        row = head[i]
        block = sum(other.follows_blank for other in head[: i + 1])
        is_detail = row.first.endswith(":") or row.first.startswith(("# ", "sep="))
        names = len(set(row.filled)) + (not row.cells[0].strip()) / 2
        return not is_detail, not _are_units(row.filled), names, block, i if names < 2 else -i

    return max(named, key=merit)


def _is_numbered_header(row: Row, body: Body) -> bool:
    """Years, wavelengths or 0, 1, 2 as column names: a steady run that the data do not share."""
    columns = [j for j, kind in body.kinds.items() if kind is Kind.NUMBER]
    others = [other for other in body.rows if other.line > row.line]
    if not others:
        return False
    if body.words_in(row) and body.kinds.get(0) and row.kinds[0] is Kind.TEXT:
        is_labelled = not re.fullmatch(r"(?i)n\.?d\.?|<.*", row.first)
    else:
        is_labelled = not row.cells[0].strip() and all(other.cells[0].strip() for other in others)
    columns = [j for j in columns if row.kinds[j] is Kind.NUMBER]
    run = _numbers(row, columns)
    steps = {round(b - a, 6) for a, b in pairwise(run)}
    if not run or not (all(step > 0 for step in steps) or all(step < 0 for step in steps)):
        return False
    rest = [_numbers(other, columns) for other in others]
    below = [number for numbers in rest for number in numbers]
    if all(map(_is_year, run)):
        years = sum(map(_is_year, below))
        if len(run) > 2:
            return 2 * years < len(below)
        return (
            not years and (len(run) == 2 or row.kinds[0] is Kind.TEXT) and _lies_apart(run, below)
        )
    if len(run) < 2:
        return False
    is_shared = 4 * sum(
        numbers == sorted(numbers, reverse=run[0] > run[1]) for numbers in rest
    ) > 3 * len(rest)
    counts_up = steps == {1} and run[0] in (0, 1)
    has_decimals = 2 * sum(any(number % 1 for number in numbers) for numbers in rest) > len(rest)
    if counts_up and (
        is_labelled or (has_decimals and (len(run) > 2 or (run[0] == 0 and len(rest) >= 10)))
    ):
        return True
    if len(steps) == 1 and len(run) >= 3 and run[0] >= 100 and _lies_apart(run, below):
        return True
    if len(steps) == 1 and len(run) >= 6:
        return not any({round(b - a, 6) for a, b in pairwise(numbers)} == steps for numbers in rest)
    return not is_shared and (len(run) >= 12 or (is_labelled and len(run) >= 3))


def _lies_apart(run: list[float], others: list[float]) -> bool:
    return all(number < run[0] / 2 for number in others) or all(
        number > 2 * run[0] for number in others
    )


def _is_year(number: float) -> bool:
    return 1800 <= number <= 2100 and number.is_integer()


def _numbers(row: Row, columns: Sequence[int]) -> list[float]:
    """Rough values, which is all that telling a header from data needs."""
    found = (re.search(r"-?\d*[.,]?\d+", plain_signs(row.cells[j])) for j in columns)
    return [float(match[0].replace(",", ".")) for match in found if match]


def _start_of_text(head: Sequence[Row], body: Body) -> tuple[int, bool]:
    """With no numbers to go by, a header is a row whose words do not come again below it."""
    wide = (i for i, row in enumerate(head) if not body.is_narrow(row) and not body.is_remark(row))
    start = next(wide, 0)
    first, rest = head[start], head[start + 1 :]
    recurring = [
        any(other.cells[j] == cell for other in rest)
        for j, cell in enumerate(first.cells)
        if cell.strip()
    ]
    return start, 2 * sum(recurring) <= len(recurring) - (sum(recurring) > 0)


def _are_units(cells: Sequence[str]) -> bool:
    units = [c for c in cells if c.lower() != "n/a" and (c in UNIT_NAMES or _UNIT.fullmatch(c))]
    return 2 * len(units) > len(cells)


def is_under_header(row: Row, body: Body) -> bool:
    """Units, or a second line of headings."""
    words = body.words_in(row)
    if set(row.filled) == {"-"}:  # no column has a unit
        return True
    if not words or body.values_in(row):
        return False
    is_second_header = len(set(words)) >= max(2, len(body.kinds) / 2)
    return _are_units(words) or is_second_header


def is_total(row: Row, body: Body) -> bool:
    """Labelled as a total or a mean, unless the table has many such rows."""

    def is_labelled(one: Row) -> bool:
        return any(_TOTAL.fullmatch(cell) for cell in one.filled[:2])

    totals = sum(is_labelled(other) for other in body.rows)
    return (
        is_labelled(row) and totals <= max(3, len(body.rows) / 20) and totals < len(body.rows) / 2
    )


def count_footer(tail: Sequence[Row], body: Body) -> int:
    """How many of the last rows are totals and footnotes. A row with only its name is data."""
    footer = 0
    for depth, row in enumerate(reversed(tail), 1):
        is_slight = body.is_narrow(row) or (bool(body.kinds) and not body.values_in(row))
        if is_total(row, body) or (is_slight and _starts_footnotes(row, body)):
            footer = depth
        elif _SUMMARY.fullmatch(row.first):
            footer = depth if row.follows_blank else footer
        elif not is_slight:
            break
    return footer


def find_next_table(rows: Sequence[Row], header: Row, body: Body) -> tuple[int, int] | None:
    """Where another table, set apart by a blank line, starts among these, and its header."""
    for i in range(2, len(rows) - 1):
        is_set_apart = rows[i].follows_blank or (
            rows[i - 1].follows_blank and len(rows[i - 1].filled) == 1
        )
        if not is_set_apart or rows[i].filled == header.filled or rows[i].is_comment:
            continue
        is_header = len(set(body.words_in(rows[i]))) >= 2 and not body.values_in(rows[i])
        if is_header and body.is_data(rows[i + 1]):
            return i - (not rows[i].follows_blank), i
    return None


def _starts_footnotes(row: Row, body: Body) -> bool:
    first = row.first
    if kind_of(first) is not Kind.TEXT or (body.values_in(row) and not _FOOTNOTE.match(first)):
        return False
    if row.follows_blank or row.is_comment:
        return True
    labels = [other.cells[0] for other in body.rows if other.line < row.line]
    if _FOOTNOTE.match(first) and not any(_FOOTNOTE.match(label) for label in labels):
        return True
    is_sentence = len(first.split()) >= 4 and len(first) > 1.5 * max(map(len, labels), default=0)
    return is_sentence or (
        body.fill > 1 and 0 in body.kinds and row.filled == [row.cells[0].strip()]
    )
