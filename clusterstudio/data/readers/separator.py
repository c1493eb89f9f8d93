"""Which sign separates the cells: the one that leaves the tidiest cells on the most lines."""

import re
from collections import Counter

from clusterstudio.core.reading import SEPARATOR_SIGNS
from clusterstudio.data.layout import COMMENT
from clusterstudio.data.spelling import Kind, kind_of

# A tie goes to the sign that is rarer inside cells.
_PREFERENCE = {"tab": 1.0, "semicolon": 0.99, "bar": 0.98, "comma": 0.97, "spaces": 0.9}
_QUOTED = re.compile(r'(?<![^\n,;\t| ])"((?:\\"(?![,;\t|\r\n])|[^"]|"")*)"(?![^\r\n,;\t| ])')
_UNSPLIT = re.compile(r"[\t;|]|\d,|,[-\d.\"]|,$|\d +[-.]?\d")
_JUDGED_LINES = 100
_JUDGED_CELLS = 30


def find_separator(head: str) -> str:
    """From whole lines at the start of the text."""
    told = re.match(r'"?sep=(.)', head)
    for name, sign in SEPARATOR_SIGNS.items():
        if told and told[1] == sign:
            return name
    lines = [line for line in _QUOTED.sub(_placeholder, head).splitlines() if line.strip()]
    lines = [line for line in lines if not re.match(COMMENT + "|```", line)] or lines
    lines = lines[:: len(lines) // _JUDGED_LINES + 1]
    if not lines or _is_one_column_of_numbers(lines):
        return "none"
    merits = {name: _merit(lines, name) * weight for name, weight in _PREFERENCE.items()}
    best = max(merits, key=lambda name: merits[name])
    return best if merits[best] > 0.25 else "none"


def _placeholder(quoted: re.Match[str]) -> str:
    return "0" if quoted[1][:1].isdigit() else "q"


def _merit(lines: list[str], separator: str) -> float:
    sign = None if separator == "spaces" else SEPARATOR_SIGNS[separator]
    rows = [row for row in (line.split(sign) for line in lines) if len(row) > 1]
    if not rows:
        return 0.0
    cells = [cell.strip() for row in rows for cell in row[:_JUDGED_CELLS]]
    words = [cell for cell in cells if kind_of(cell) is Kind.TEXT]
    width, alike = Counter(map(len, rows)).most_common(1)[0]
    if separator == "spaces" and len(words) > 0.85 * len(cells):
        is_table_of_words = alike == len(lines) > 2 and (width > 2 or set(cells) == {"q"})
        if not is_table_of_words:
            return 0.0
    tidy = 1 - sum(bool(_UNSPLIT.search(word)) for word in words) / len(cells)
    is_header = all(
        kind_of(cell) is Kind.TEXT and not _UNSPLIT.search(cell) for cell in rows[0][:_JUDGED_CELLS]
    )
    if is_header and alike == len(lines) and separator != "spaces":
        tidy = max(tidy, 0.8)  # the header bears it out, whatever the cells hold
    return len(rows) / len(lines) * (0.75 + 0.25 * alike / len(rows)) * (0.3 + 0.7 * tidy)


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """1,5 on every line is two columns, unless a heading, a 2 or a 1,05 shows that it is one."""
    heading, rest = lines[0].strip(), [line.strip() for line in lines[1:]]
    kinds = Counter(map(kind_of, rest))
    if not rest or kinds[Kind.TEXT] > len(rest) / 10:
        return False
    if kinds[Kind.DATE] or kinds[Kind.QUANTITY]:
        sign = "," if all("," in line for line in rest) else " " if kinds[Kind.QUANTITY] else None
        is_split_alike = sign and all(line.count(sign) == heading.count(sign) for line in rest)
        return not is_split_alike or (sign == " " and bool(re.search(r" [(\[]", heading)))
    marked = [line for line in rest if re.search("[, ]", line)]
    sign = "," if any("," in line for line in marked) else " "
    if kind_of(heading) is Kind.TEXT:
        is_one_heading = len(marked) < 0.8 * len(rest) and not re.search(r",\S", heading)
        return sign not in heading or is_one_heading
    return (
        sign not in heading
        or len(marked) < len(rest)
        or any(re.search(r"[, ]0\d", line) for line in marked)
    )
