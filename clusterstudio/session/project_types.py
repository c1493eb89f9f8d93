"""Whether a value from a project file is of the type that its field declares."""

from collections.abc import Mapping
from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

_hints = cache(get_type_hints)


def check_types(kind: Any, values: Mapping[str, Any]) -> None:
    for name, value in values.items():
        if not _is_a(value, _hints(kind).get(name, str)):  # a note's text is the note itself
            raise TypeError(f"{name} of a {kind.__name__} cannot be a {type(value).__name__}")


def _is_a(value: Any, hint: Any) -> bool:
    if type(value) is hint:
        return True
    origin, parts = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        return any(_is_a(value, part) for part in parts)
    if origin is tuple:
        return isinstance(value, tuple) and all(_is_a(one, parts[0]) for one in value)
    if origin is Mapping:
        return isinstance(value, dict) and all(
            _is_a(key, parts[0]) and _is_a(one, parts[1]) for key, one in value.items()
        )
    if "ndarray" in str(hint).lower():  # numpy's aliases differ from release to release
        return isinstance(value, np.ndarray)
    return hint in (Any, bool) or isinstance(value, int | float if hint is float else origin)
