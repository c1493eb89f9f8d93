"""How a file is read. None means that the reader works it out."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from clusterstudio.core.options import Choice, Item, Number, Several, Text, option

AUTO = Item("auto", "Automatic")


@dataclass(frozen=True)
class Guess(Choice):
    """A choice in which the item "auto" is stored as None."""

    def parse(self, value: Any) -> Any:
        name = super().parse(self.aliases.get(str(value), "auto" if value is None else value))
        return None if name == AUTO.name else name


@dataclass(frozen=True)
class Encoding(Guess):
    """The menu lists the usual encodings; any other that Python knows can be named."""

    def parse(self, value: Any) -> Any:
        if value is None or str(value).strip().lower() == AUTO.name:
            return None
        try:
            name = codecs.lookup(str(value)).name
            "".encode(name)  # refuses codecs that are not for text, such as zip
        except LookupError:
            raise ValueError("the name of an encoding, such as utf-8 or cp1252") from None
        return name


def _menu(labels: Mapping[str, str]) -> tuple[Item, ...]:
    return (AUTO, *(Item(name, label) for name, label in labels.items()))


SEPARATOR_SIGNS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": " "}
MARK_SIGNS = {"point": ".", "comma": ",", "space": " ", "apostrophe": "'", "none": ""}

ENCODINGS = Encoding(
    _menu(
        {
            "utf-8": "Unicode (UTF-8)",
            "utf-16-le": "Unicode (UTF-16)",
            "utf-16-be": "Unicode (UTF-16, big-endian)",
            "cp1252": "Western European (Windows)",
            "mac-roman": "Western European (Mac)",
            "cp850": "Western European (DOS)",
            "cp1250": "Central European",
            "cp1257": "Baltic",
            "cp1251": "Cyrillic",
            "cp1253": "Greek",
            "cp1254": "Turkish",
            "cp1255": "Hebrew",
            "cp1256": "Arabic",
            "cp1258": "Vietnamese",
            "cp874": "Thai",
            "cp932": "Japanese",
            "gb18030": "Chinese, simplified",
            "cp950": "Chinese, traditional",
            "cp949": "Korean",
        }
    )
)
SEPARATORS = Guess(
    _menu({name: name.capitalize() for name in SEPARATOR_SIGNS} | {"none": "None (one column)"}),
    aliases={sign: name for name, sign in SEPARATOR_SIGNS.items()}
    | {"\\t": "tab", "space": "spaces", "pipe": "bar"},
)
DECIMALS = Guess(
    _menu({"point": "Point (1.5)", "comma": "Comma (1,5)"}),
    aliases={".": "point", "dot": "point", ",": "comma"},
)
THOUSANDS = Guess(
    _menu(
        {
            "none": "None (1000)",
            "comma": "Comma (1,000)",
            "point": "Point (1.000)",
            "space": "Space (1 000)",
            "apostrophe": "Apostrophe (1'000)",
        }
    ),
    aliases={sign: name for name, sign in MARK_SIGNS.items()} | {"dot": "point"},
)
DATE_ORDERS = Guess(
    _menu({"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"})
)


@dataclass(frozen=True)
class YesOrNo(Guess):
    """Stored as True or False; the menu's items are "auto", "true" and "false"."""

    def parse(self, value: Any) -> Any:
        name = super().parse(value)
        return None if name is None else name == "true"


YES_OR_NO = YesOrNo(
    _menu({"true": "Yes", "false": "No"}),
    aliases={"yes": "true", "1": "true", "no": "false", "0": "false"},
)
LINES = Number(least=0, whole=True, unset="auto")


@dataclass(frozen=True)
class Reading:
    sheet: str | None = option(
        None, Text(), "Sheet", "The sheet of a workbook, or the object in an R workspace."
    )
    encoding: str | None = option(
        None, ENCODINGS, "Encoding", "Change it if accented letters look wrong."
    )
    separator: str | None = option(None, SEPARATORS, "Separator", "What stands between cells.")
    decimal: str | None = option(None, DECIMALS, "Decimal mark", "What stands before decimals.")
    thousands: str | None = option(
        None, THOUSANDS, "Thousands mark", "What groups the digits of large numbers."
    )
    header: bool | None = option(
        None, YES_OR_NO, "Header", "Whether the table's first row names the columns."
    )
    skip_lines: int | None = option(
        None, LINES, "Lines above", "Lines above the table, such as titles and comments."
    )
    skip_under_header: int | None = option(
        None,
        LINES,
        "Lines under header",
        "Lines between header and data, such as units.",
        advanced=True,
    )
    skip_footer: int | None = option(
        None, LINES, "Lines below", "Lines with text below the table, such as totals and footnotes."
    )
    matrix: bool | None = option(
        None, YES_OR_NO, "Distance matrix", "Whether the cells are distances between the rows."
    )
    date_order: str | None = option(
        None, DATE_ORDERS, "Date order", "How a date such as 01/02/2024 is meant.", advanced=True
    )
    missing_marks: tuple[str, ...] | None = option(
        None,
        Several(),
        "Missing marks",
        "Text that stands for a gap, besides the usual NA, ? and their kin.",
        advanced=True,
        flag="missing-mark",
    )
