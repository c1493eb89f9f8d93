"""Core values as JSON, with their arrays and frames kept aside. Only listed types are rebuilt."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from clusterstudio.core import features, fit, notes, preparation, reading, table, tree
from clusterstudio.core.notes import Note
from clusterstudio.pipeline.guide import Guide
from clusterstudio.pipeline.preparing import Recipe

Bulk = np.ndarray | pl.DataFrame

_TYPES = {
    name: value
    for module in (features, fit, notes, preparation, reading, table, tree)
    for name, value in vars(module).items()
    if isinstance(value, type) and dataclasses.is_dataclass(value)
} | {"Guide": Guide, "Recipe": Recipe}


def fields_of(value: Any, *without: str) -> dict[str, Any]:
    names = (field.name for field in dataclasses.fields(value))
    return {name: getattr(value, name) for name in names if name not in without}


def rebuilt(kind: type[Any], stored: Mapping[str, Any], **others: Any) -> Any:
    """A field that the file lacks takes its default; one that the type has lost is dropped."""
    names = {field.name for field in dataclasses.fields(kind)}
    return kind(**{name: value for name, value in stored.items() if name in names} | others)


class Packer:
    """Gathers the bulk by member name; an array that two values share is stored once."""

    def __init__(self) -> None:
        self.bulk: dict[str, Bulk] = {}
        self._names: dict[int, str] = {}

    def pack_each(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.pack(value) for name, value in values.items()}

    def pack(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, np.ndarray | pl.DataFrame):
            kind = "array" if isinstance(value, np.ndarray) else "frame"
            name = self._names.setdefault(id(value), f"{kind}s/{len(self.bulk)}")
            self.bulk[name] = value
            return {"$": kind, "name": name}
        if isinstance(value, Note):
            return {"$": "Note", "text": str(value), **self.pack_each(vars(value))}
        if isinstance(value, float) and not math.isfinite(value):
            return {"$": "float", "text": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list | tuple):
            return [self.pack(one) for one in value]
        if isinstance(value, Mapping):
            return {"$": "mapping", "items": self.pack(list(value.items()))}
        if _TYPES.get(type(value).__name__) is not type(value):
            raise TypeError(f"a project cannot hold a {type(value).__name__}")
        return {"$": type(value).__name__, **self.pack_each(fields_of(value))}


def unpack(value: Any, bulk: Mapping[str, Bulk]) -> Any:
    """Lists come back as tuples, and an object without a type as a dictionary."""
    if isinstance(value, list):
        return tuple(unpack(one, bulk) for one in value)
    if not isinstance(value, dict):
        return value
    parts = {name: unpack(one, bulk) for name, one in value.items() if name != "$"}
    match value.get("$"):
        case None:
            return parts
        case "array" | "frame":
            return bulk[parts["name"]]
        case "float":
            return float(parts["text"])
        case "mapping":
            return dict(parts["items"])
        case "Note":
            return Note(parts["text"], parts["fixes"], parts["rows"], parts["warning"])
        case name:
            return rebuilt(_TYPES[name], parts)
