"""Plain values as JSON, with their arrays and frames kept aside."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

Bulk = np.ndarray | pl.DataFrame


class Packer:
    """Gathers the bulk by member name; an array that two values share is stored once."""

    def __init__(self) -> None:
        self.bulk: dict[str, Bulk] = {}
        self._names: dict[int, str] = {}

    def pack(self, value: Any) -> Any:
        if type(value) in (str, int, bool):  # a wide table has hundreds of thousands
            return value
        if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and not value.ndim):
            value = value.item()
        if isinstance(value, np.ndarray | pl.DataFrame):
            kind = "array" if isinstance(value, np.ndarray) else "frame"
            name = self._names.setdefault(id(value), f"{kind}s/{len(self.bulk)}")
            self.bulk[name] = value
            return {"$": kind, "name": name}
        if isinstance(value, float) and not math.isfinite(value):
            return {"$": "float", "text": str(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list | tuple):
            return [self.pack(one) for one in value]
        if not isinstance(value, Mapping):
            raise TypeError(f"a project cannot hold a {type(value).__name__}")
        if all(isinstance(key, str) and key != "$" for key in value):
            return {key: self.pack(one) for key, one in value.items()}
        return {"$": "pairs", "items": self.pack(list(value.items()))}


def unpack(value: Any, bulk: Mapping[str, Bulk]) -> Any:
    """Lists come back as tuples."""
    if isinstance(value, list):
        return tuple(unpack(one, bulk) for one in value)
    if not isinstance(value, dict):
        return value
    match value.get("$"):
        case None:
            return {key: unpack(one, bulk) for key, one in value.items()}
        case "array" | "frame":
            return bulk[value["name"]]
        case "float":
            return float(value["text"])
        case "pairs":
            return dict(unpack(value["items"], bulk))
    raise ValueError("an unknown kind of value")
