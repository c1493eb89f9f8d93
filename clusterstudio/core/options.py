"""Options, each declared once as a dataclass field.

The form, the flags, the keywords and the project file are all made from these declarations,
and `changed` is their one validator. A kind parses both Python values and command-line text.
"""

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import numpy as np

from clusterstudio.core.errors import SettingsError
from clusterstudio.core.words import listing

T = TypeVar("T")


class Kind(Protocol):
    def parse(self, value: Any) -> Any:
        """The value as it is stored, or a ValueError that completes 'X must be ...'."""


@dataclass(frozen=True)
class Item:
    """One choice: its name in scripts, its label in the window, and one plain sentence."""

    name: str
    label: str
    help: str = ""


@dataclass(frozen=True)
class Choice:
    items: tuple[Item, ...]
    aliases: Mapping[str, str] = field(default_factory=dict)  # keys in lower case

    def parse(self, value: Any) -> Any:
        word = str(value).strip().lower()
        word = self.aliases.get(word, word).lower()
        for item in self.items:
            if item.name.lower() == word:
                return item.name
        raise ValueError(listing((item.name for item in self.items), most=30, joint="or"))

    def item(self, name: str) -> Item:
        return next(item for item in self.items if item.name == name)


@dataclass(frozen=True)
class ChoiceOrCenters(Choice):
    """A choice, or rows of numbers: an array, or text such as '1,2;10,8'."""

    def parse(self, value: Any) -> Any:
        if isinstance(value, str) and value[:1].isalpha():
            return super().parse(value)
        try:
            if isinstance(value, str):
                value = [row.split(",") for row in value.split(";")]
            centers = np.array(value, dtype=float)
        except (TypeError, ValueError):
            raise ValueError("a name, or rows of numbers of equal length") from None
        if centers.ndim not in (1, 2) or not centers.size or not np.isfinite(centers).all():
            raise ValueError("a name, or one row of finite numbers for each centre")
        return tuple(map(tuple, centers.reshape(len(centers), -1).tolist()))


@dataclass(frozen=True)
class Number:
    least: float = -math.inf
    most: float = math.inf
    whole: bool = False
    above_least: bool = False  # `least` itself is not allowed
    unset: str | None = None  # the word for None, such as "auto", where None is allowed

    def parse(self, value: Any) -> Any:
        if self.unset and (value is None or str(value).strip().lower() == self.unset):
            return None
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError):
            number = math.nan
        fits = math.isfinite(number) and self.least <= number <= self.most
        if not fits or (self.above_least and number == self.least):
            raise ValueError(self._wanted())
        if self.whole and not number.is_integer():
            raise ValueError(self._wanted())
        return int(number) if self.whole else number

    def _wanted(self) -> str:
        words = "a whole number" if self.whole else "a number"
        if self.least > -math.inf:
            words += f" {'above' if self.above_least else 'of at least'} {self.least:g}"
        if self.most < math.inf:
            words += f", at most {self.most:,.15g}"
        return f"{words}, or {self.unset}" if self.unset else words


@dataclass(frozen=True)
class Switch:
    def parse(self, value: Any) -> Any:
        word = str(value).strip().lower()
        if word not in ("true", "yes", "1", "false", "no", "0"):
            raise ValueError("true or false")
        return word in ("true", "yes", "1")


@dataclass(frozen=True)
class Text:
    def parse(self, value: Any) -> Any:
        return None if value is None else str(value)


@dataclass(frozen=True)
class Several:
    """A tuple of values; on the command line, a repeated flag."""

    each: Kind = Text()

    def parse(self, value: Any) -> Any:
        if value is None:
            return None
        if isinstance(value, str) or not isinstance(value, Iterable):
            value = [value]
        return tuple(self.each.parse(one) for one in value)


@dataclass(frozen=True)
class ByColumn:
    """A value for each named column; on the command line, a repeated NAME=VALUE."""

    each: Kind

    def parse(self, value: Any) -> Any:
        if not isinstance(value, Mapping):
            pairs = [text.rpartition("=") for text in Several().parse(value) or ()]
            if not all(sign for _, sign, _ in pairs):
                raise ValueError("given by column, as NAME=VALUE")
            value = {name: one for name, _, one in pairs}
        return {str(name): self.each.parse(one) for name, one in value.items()}


@dataclass(frozen=True)
class Option:
    kind: Kind
    label: str
    help: str
    advanced: bool = False  # folded away in the window
    flag: str | None = None  # where it is not the keyword with dashes: columns is --column
    applies: Callable[[Any], bool] | None = None  # given its dataclass; else it is not shown


def option(default: Any, kind: Kind, label: str, help: str, **traits: Any) -> Any:
    """A dataclass field that is an option."""
    metadata = {"option": Option(kind, label, help, **traits)}
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


def options_of(holder: Any) -> dict[str, Option]:
    """The options that a dataclass, or an instance of one, declares."""
    fields = dataclasses.fields(holder)
    return {one.name: one.metadata["option"] for one in fields if "option" in one.metadata}


def values_of(holder: Any) -> dict[str, Any]:
    return {name: getattr(holder, name) for name in options_of(holder)}


def changed(holder: T, given: Mapping[str, Any]) -> T:
    """A copy with those of the given options that it declares, parsed and checked."""
    parsed = {}
    for name, declared in options_of(holder).items():
        if name not in given:
            continue
        try:
            parsed[name] = declared.kind.parse(given[name])
        except ValueError as wanted:
            shown = repr(given[name])[:60]
            raise SettingsError(f"{name} must be {wanted}; it was {shown}.") from None
    return dataclasses.replace(holder, **parsed)  # type: ignore[type-var]


def flag_of(name: str, declared: Option) -> str:
    return f"--{declared.flag or name.replace('_', '-')}"
