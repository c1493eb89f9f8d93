"""R's saved objects and workspaces: data frames, matrices, vectors and `dist` objects.

They are taken from the parsed file one by one, so that a model or a function saved beside them
does no harm.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from rdata.conversion import convert_char
from rdata.parser import RObject, RObjectType, parse_data

from clusterstudio.core.errors import ReadError
from clusterstudio.core.reading import Reading
from clusterstudio.core.steps import Work
from clusterstudio.data.draft import Draft
from clusterstudio.data.limits import check_shape
from clusterstudio.data.matrix import matrix_draft
from clusterstudio.data.readers.sheets import read_one_of
from clusterstudio.data.typed import category, draft_of_columns

_VECTORS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR)


def read(data: bytes, reading: Reading) -> Work[Draft]:
    is_workspace = data.startswith(b"RD")
    parsed = parse_data(data, extension=".rda" if is_workspace else ".rds")
    top = _Value(parsed.object, reading.encoding or parsed.extra.encoding or "utf-8")
    if top.is_table:
        return (yield from _draft(top, reading))
    members = dict(top.pairs()) if is_workspace else dict(top.members())
    tables = {name: value for name, value in members.items() if value.is_table}
    if not tables:
        raise ReadError("It holds no data frame, matrix or dist object. Save one from R.")
    names = sorted(tables, key=lambda name: not tables[name].attributes)  # bare vectors last
    return (yield from read_one_of(names, reading, lambda n: _draft(tables[n], reading), "object"))


class _Value:
    def __init__(self, node: RObject, encoding: str) -> None:
        self.node = node.referenced_object or node
        self.encoding = encoding
        self.type = self.node.info.type
        listed = self.node.attributes
        self.attributes = dict(_Value(listed, encoding).pairs()) if listed else {}
        self.classes = self.texts("class")

    def pairs(self) -> Iterator[tuple[str, "_Value"]]:
        node = self.node
        while node.info.type is RObjectType.LIST and node.tag:
            symbol = node.tag.referenced_object or node.tag
            yield self._text(symbol.value) or "", _Value(node.value[0], self.encoding)
            node = node.value[1]

    def members(self) -> list[tuple[str, "_Value"]]:
        if self.type is not RObjectType.VEC:
            return []
        values = [_Value(node, self.encoding) for node in self.node.value]
        names = self.texts("names") or [str(j + 1) for j in range(len(values))]
        return list(zip(names, values, strict=True))

    def _text(self, node: RObject) -> str | None:
        text = convert_char(node, default_encoding=self.encoding)
        return text.decode("latin-1") if isinstance(text, bytes) else text

    def texts(self, attribute: str) -> list[str]:
        value = self.attributes.get(attribute)
        return value.labels() if value else []

    def labels(self) -> list[str]:
        return (
            self.series().cast(pl.String).fill_null("").to_list() if self.type in _VECTORS else []
        )

    @property
    def is_table(self) -> bool:
        is_flat = self.type in _VECTORS and len(self.texts("dim")) <= 2
        return "data.frame" in self.classes or (is_flat and len(self.node.value) > 1)

    def series(self) -> pl.Series:
        values = self.node.value
        if self.type is RObjectType.STR:
            return pl.Series([self._text(node) for node in values], dtype=pl.String)
        series = pl.Series(np.ma.getdata(values)).set(pl.Series(np.ma.getmaskarray(values)), None)
        if "factor" in self.classes:
            levels = self.texts("levels")
            return category(pl.Series(levels, dtype=pl.String).gather(series - 1), levels)
        if "Date" in self.classes:
            return series.cast(pl.Int32, strict=False).cast(pl.Date)
        if "POSIXct" in self.classes:
            moments = (series * 1e6).cast(pl.Int64, strict=False)
            return moments.cast(pl.Datetime("us", "UTC"))
        if "integer64" in self.classes:
            whole = pl.Series(values.view(np.int64))
            return whole.set(whole == np.iinfo(np.int64).min, None)
        return series


def _draft(value: _Value, reading: Reading) -> Work[Draft]:
    if "dist" in value.classes:
        n = int(float(value.texts("Size")[0]))
        check_shape(n, n)
        square = np.zeros((n, n))
        square[np.triu_indices(n, 1)] = value.series().to_numpy()
        return matrix_draft(square + square.T, value.texts("Labels") or None, reading)
    row_names = _row_names(value)
    columns = [pl.Series("", row_names)] if row_names else []
    roles = dict.fromkeys(range(len(columns)), "name")
    for column, is_ordered in _columns(value, ""):
        if is_ordered:
            roles[len(columns)] = "ordered"
        columns.append(column)
    return (yield from draft_of_columns(columns, reading, roles))


def _dimension_names(value: _Value, axis: int) -> list[str]:
    members = value.attributes["dimnames"].members() if "dimnames" in value.attributes else []
    return members[axis][1].labels() if axis < len(members) else []


def _row_names(value: _Value) -> list[str]:
    """Empty where they only count the rows, which R stores as NA and the count."""
    if "data.frame" in value.classes:
        names = value.texts("row.names")
    else:
        names = _dimension_names(value, 0) or value.texts("names")
    is_count = len(names) == 2 and not names[0]
    return [] if is_count or names == [str(i + 1) for i in range(len(names))] else names


def _columns(value: _Value, name: str) -> Iterator[tuple[pl.Series, bool]]:
    """A column of a data frame may itself be a matrix, as scale() leaves it, or a data frame."""
    shape = [int(size) for size in value.texts("dim")]
    if "data.frame" in value.classes:
        for heading, member in value.members():
            yield from _columns(member, f"{name}.{heading}" if name else heading)
    elif value.type is RObjectType.VEC:
        yield pl.Series(name, [", ".join(v.labels()) for _, v in value.members()], pl.String), False
    elif value.type not in _VECTORS or len(shape) > 2:
        raise ReadError(f"Its column {name} holds neither numbers nor text. Remove it in R.")
    elif len(shape) == 2 and not (name and shape[1] == 1):
        cells = value.series()
        headings = _dimension_names(value, 1) or [f"V{j + 1}" for j in range(shape[1])]
        for j, heading in enumerate(headings):
            column = cells.slice(j * shape[0], shape[0])
            yield column.alias(f"{name}.{heading}" if name else heading), False
    else:
        yield value.series().alias(name or "x"), "ordered" in value.classes
