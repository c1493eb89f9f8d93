"""How people spell numbers, gaps and dates. The patterns suit both `re` and polars."""

import re
from enum import Enum
from functools import lru_cache

from clusterstudio.core.reading import MARK_SIGNS

# Gaps in any column, letter for letter: "Na" is sodium, and "none" is an answer.
GAPS = (
    *("", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N", "?", "."),
    *("#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"),
    *("#N/D", "#NV", "#N/B", "#PUUTTUU!", "#JAKO/0!", "#VALORE!", "#VALEUR!", "#WERT!", "#ARVO!"),
)
# Gaps among numbers, in lower case. Statistics offices write dots and colons.
GAPS_AMONG_NUMBERS = (
    *{gap.lower() for gap in GAPS},
    *("-", "--", "---", "—", "..", "...", "…", ":", "*", "n.a.", "n.a", "none", "nil", "missing"),
    *(": c", ": u", ": z"),
)

# Signs that typesetting and East Asian keyboards put in place of the plain ones.
LOOKALIKES = {
    **dict.fromkeys("\u00a0\u202f\u2009\u2007\u3000", " "),
    **dict.fromkeys("−–‐‑－", "-"),
    **dict.fromkeys("\u200b\u200e\u200f\ufeff\x00", ""),
    **dict(zip("０１２３４５６７８９．，＋％’", "0123456789.,+%'", strict=True)),
}
_PLAIN_SIGNS = str.maketrans(LOOKALIKES)

_CURRENCIES = (
    *"$€£¥￥₹₽₩₺₪₫฿₴₦₱¢", "R$", "US$", "A$", "C$", "kr", "zł", "Kč", "Ft", "lei", "EUR", "USD",
    "GBP", "CHF", "SEK", "NOK", "DKK", "PLN", "JPY", "CNY", "INR", "CAD", "AUD", "BRL",
)  # fmt: skip
_UNITS = (
    *"%‰°", "°C", "°F", "mm", "cm", "km", "µm", "nm", "ft", "m²", "km²", "m³", "ha", "mg", "kg",
    "lb", "lbs", "oz", "ml", "min", "ms", "km/h", "kW", "kWh",
)  # fmt: skip
_LETTER_UNITS = tuple("mgtlLsh")  # only after a space: 12m may be a code
UNIT_NAMES = frozenset([*_CURRENCIES, *_UNITS, *_LETTER_UNITS])
# Any other word after a number is a unit only if most of the column has it.
OTHER_UNIT = r" [A-Za-zµ°À-я][A-Za-zµ°À-я0-9/%²³]*"
# Statistics offices flag a value as provisional, estimated and so on.
FLAG_LETTERS = "[bdepru]{1,2}"
FLAG = rf"(?: ?[*†]{{1,3}}| {FLAG_LETTERS}| ?\({FLAG_LETTERS}\))"
FORMULA = '^="([^"]*)"$'  # how exports keep a spreadsheet from changing a cell
UNIT_SIGNS = "".join(sorted(set("".join(UNIT_NAMES))))


def _any_of(words: tuple[str, ...]) -> str:
    return f"(?:{'|'.join(map(re.escape, words))})"


def number_pattern(decimal: str, groupings: tuple[str, ...], units: bool = True) -> str:
    """Matches -1 234,5 €, (12.50) or 12 %, given the names of the marks."""
    point = re.escape(MARK_SIGNS[decimal])
    wholes = ["[0-9]+"]
    wholes += [f"[1-9][0-9]{{0,2}}(?:[{MARK_SIGNS[mark]}][0-9]{{3}})+" for mark in groupings]
    if "comma" in groupings:
        wholes.append("[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}")  # India's lakhs and crores
    digits = f"(?:(?:{'|'.join(wholes)})(?:{point}[0-9]*)?|{point}[0-9]+)"
    before = f"(?:{_any_of(_CURRENCIES)} *)?"
    after = f" ?{_any_of(_CURRENCIES)}|{FLAG}"
    if units:
        after += f"| ?{_any_of(_UNITS)}"
    after = f"(?:{after})?"
    forms = (
        f"[-+]?{before}{digits}(?:{after}|{OTHER_UNIT if units else ''})",
        f"{before}[-+]{digits}{after}",
        f"{digits}-{after}",
        rf"{before}\({before}{digits}{after}\){after}",
        f"[-+]?{digits}(?:[eE][-+]?|D[-+])[0-9]+",
    )
    return f"^(?:{'|'.join(forms)})$"


def groupings_for(decimal: str, thousands: str | None = None) -> tuple[str, ...]:
    """The marks that may group digits beside this decimal mark."""
    marks = ("comma", "point", "space", "apostrophe")
    return tuple(mark for mark in marks if mark != decimal and thousands in (None, mark))


def other_mark(decimal: str) -> str:
    return "comma" if decimal == "point" else "point"


_MONTHS = (
    "jan gen ene tammi", "feb fév helmi", "mar mär maalis", "apr avr abr huhti",
    "may mag mai touko", "jun giu juin kesä", "jul lug juil heinä", "aug ago aoû elo",
    "sep set syys", "oct ott okt loka", "nov marras", "dec dic dez déc joulu",
)  # fmt: skip
MONTH_STARTS = {start: month for month, line in enumerate(_MONTHS, 1) for start in line.split()}
_MONTH = rf"(?:{'|'.join(MONTH_STARTS)})[a-zäéû]*"
_TIME = r"[0-9]{1,2}(?::[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?|\.[0-9]{2}\.[0-9]{2})(?: ?[ap]m)?"
_DAYS = (
    r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}",
    r"[0-9]{1,2}[-/.] ?[0-9]{1,2}[-/.] ?(?:[0-9]{4}|[0-9]{2})",
    rf"[0-9]{{1,2}}[-/. ]*{_MONTH}[-/., ]*(?:[0-9]{{4}}|[0-9]{{2}})",
    rf"{_MONTH}\.? [0-9]{{1,2}},? [0-9]{{4}}",
)
_PERIODS = rf"[12][0-9]{{3}}(?:-[01][0-9]|[- ]?q[1-4]|m[01][0-9])|{_MONTH}[- ][0-9]{{4}}"
DATE_OR_TIME = (
    rf"(?i)^(?:(?:{'|'.join(_DAYS)})(?:(?:t|,? ){_TIME} ?(?:z|utc|[-+][0-9:]{{2,5}})?)?"
    rf"|{_TIME}|{_PERIODS})$"
)


class Kind(Enum):
    EMPTY = "empty"
    GAP = "gap"
    NUMBER = "number"
    QUANTITY = "quantity"  # a number with a unit: "30 min" may well head a column of numbers
    DATE = "date"
    TEXT = "text"


def _either_mark(units: bool) -> str:
    return "|".join(number_pattern(mark, groupings_for(mark), units) for mark in ("point", "comma"))


NUMBER_OR_QUANTITY = _either_mark(units=True)
_PLAIN = re.compile(r"(?i)[-+]?(?:[0-9]+(?:[.,][0-9]*)?|inf(?:inity)?)")
_UNSPLIT_CELLS = re.compile(r"[;|\t]|\.[0-9]+,[0-9]+\.|[0-9],[A-Za-z]|[A-Za-z],[0-9]")
_KINDS = {
    _either_mark(units=False): Kind.NUMBER,
    DATE_OR_TIME: Kind.DATE,
    NUMBER_OR_QUANTITY: Kind.QUANTITY,
}


def plain_signs(cell: str) -> str:
    cell = cell.translate(_PLAIN_SIGNS).strip()
    return re.sub(FORMULA, r"\1", cell) if cell.startswith("=") else cell


@lru_cache(maxsize=4096)
def kind_of(cell: str) -> Kind:
    """What one cell looks like, whichever the decimal mark."""
    cell = plain_signs(cell)
    if cell.lower() in GAPS_AMONG_NUMBERS:
        return Kind.GAP if cell else Kind.EMPTY
    # The commonest cells are settled without the long patterns, which are slow to compile.
    if _PLAIN.fullmatch(cell):
        return Kind.NUMBER
    if not re.search("[0-9]", cell) or _UNSPLIT_CELLS.search(cell):
        return Kind.TEXT
    return next((kind for pattern, kind in _KINDS.items() if re.match(pattern, cell)), Kind.TEXT)
