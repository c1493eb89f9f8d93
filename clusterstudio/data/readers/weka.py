"""Weka's ARFF files."""

import re

import arff
import polars as pl

from clusterstudio.core.errors import ReadError
from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import Work
from clusterstudio.data.draft import Draft
from clusterstudio.data.typed import category, draft_of_columns

_ATTRIBUTE = r"""(?im)^[ \t]*@attribute[ \t]+('[^']*'|"[^"]*"|[^\s{]+)[ \t]*(.*?)[ \t\r]*$"""
_NUMERIC = ("numeric", "real", "integer")


def read(data: bytes, reading: Reading) -> Work[Draft]:
    # liac-arff refuses dates and forgets how numbers were written, so it is told all are strings.
    kinds: list[str] = []

    def as_string(attribute: re.Match[str]) -> str:
        kinds.append(attribute[2].lower())
        return f"@attribute {attribute[1]} {attribute[2] if attribute[2][:1] == '{' else 'string'}"

    text = re.sub(_ATTRIBUTE, as_string, data.decode())
    if any(kind.startswith("relational") for kind in kinds):
        raise ReadError(
            "It has tables inside its cells (relational attributes). Flatten it in Weka."
        )
    text = re.sub(r"(?im)^[ \t]*@relation\b.*", "@relation table", text, count=1)
    try:
        parsed = arff.loads(text)
    except arff.ArffException as fault:
        raise ReadError(f"It is not valid ARFF, or is cut short. {fault}") from None
    columns, originals = [], {}
    for j, ((name, levels), kind) in enumerate(zip(parsed["attributes"], kinds, strict=True)):
        # The cells that a sparse row leaves out come as the number 0.
        cells = [row[j] if row[j] != 0 else "0" for row in parsed["data"]]
        column = originals[j] = pl.Series(name, cells, pl.String)
        if isinstance(levels, list):
            column = category(column, levels)
        elif kind.startswith(_NUMERIC):
            numbers = column.cast(pl.Float64, strict=False)
            column = numbers if numbers.null_count() == column.null_count() else column
        columns.append(column)
        originals[j] = originals[j].fill_null("?")
    return (yield from draft_of_columns(columns, reading, originals=originals))
