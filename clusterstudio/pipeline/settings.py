"""Every option of an analysis, checked and sorted into its holder."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from clusterstudio.core.errors import SettingsError
from clusterstudio.core.options import (
    Choice,
    Item,
    Number,
    Option,
    Several,
    Switch,
    changed,
    option,
    options_of,
    values_of,
)
from clusterstudio.core.preparation import Preparation
from clusterstudio.core.reading import Reading
from clusterstudio.core.words import listing
from clusterstudio.distances.catalogue import DISTANCES
from clusterstudio.methods.catalogue import METHODS
from clusterstudio.methods.method import Method

Options = Mapping[str, Any]  # by keyword name; what is absent has its default

_AUTO_DISTANCE = Item(
    "auto", "Automatic", "Euclidean for numbers; Gower once a category column is used."
)
_BRANCHES = Several(Number(least=0, whole=True))
EDITS = ("split", "merge", "inside")  # made by pointing at a result, and senseless on another
UNEDITED: dict[str, Any] = dict.fromkeys(EDITS)


@dataclass(frozen=True)
class Inside:
    """The kind of an option that names a cluster, and into how many it is clustered again."""

    def parse(self, value: Any) -> Any:
        text = str(value).replace(" ", "").lower()
        if not re.fullmatch(r"[1-9][0-9]{0,8}(:([1-9][0-9]{0,8}|auto))?", text):
            raise ValueError("a cluster's number and a count, such as 2:3 or 2:auto")
        return text if ":" in text else f"{text}:auto"


@dataclass(frozen=True)
class Settings:
    method: str = option(
        "agglomerative",
        Choice(
            tuple(Item(one.name, one.label, one.help) for one in METHODS.values()),
            aliases={"k-means": "kmeans", "k-medians": "kmedians", "k-medoids": "kmedoids"},
        ),
        "Method",
        "How the groups are found.",
    )
    distance: str = option(
        "auto",
        Choice(
            (_AUTO_DISTANCE, *(Item(one.name, one.label, one.help) for one in DISTANCES.values())),
            aliases={"maximum": "chebyshev"},
        ),
        "Distance",
        "How unlike two rows are.",
    )
    p: float = option(
        2.0,
        Number(least=0, above_least=True),
        "Power p",
        "The power of the Minkowski distance.",
        applies=lambda settings: settings.distance == "minkowski",
    )
    k: int | None = option(
        None, Number(least=1, whole=True, unset="auto"), "Clusters", "The number of clusters."
    )
    height: float | None = option(
        None, Number(least=0, unset="off"), "Height", "Cut a tree at this height instead of at k."
    )
    split: tuple[int, ...] | None = option(
        None, _BRANCHES, "Split", "A branch of the tree to split after the cut, by its node number."
    )
    merge: tuple[int, ...] | None = option(
        None, _BRANCHES, "Merge", "A branch of the tree to keep whole, by its node number."
    )
    inside: tuple[str, ...] | None = option(
        None,
        Several(Inside()),
        "Cluster inside",
        "Cluster one cluster's rows again, on their own: 2:3 makes three of cluster 2.",
    )
    two_stage: bool = option(
        False,
        Switch(),
        "Two-stage (approximate)",
        "For large tables: reduce the rows to a few thousand small groups, and cluster those.",
        advanced=True,
    )
    seed: int = option(
        0,
        Number(least=0, most=2**32 - 1, whole=True),
        "Seed",
        "Fixes every random choice, so that a run can be repeated.",
        advanced=True,
    )
    preparation: Preparation = Preparation()
    parameters: Any = None  # the method's own

    @property
    def record(self) -> Method:
        return METHODS[self.method]

    def unedited(self) -> "Settings":
        return replace(self, split=None, merge=None, inside=None)

    def values(self) -> dict[str, Any]:
        """Every option, flat."""
        return values_of(self) | values_of(self.parameters) | values_of(self.preparation)

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults, which is all it takes to repeat a run."""
        defaults = Settings(parameters=self.record.parameters()).values()
        return {name: value for name, value in self.values().items() if value != defaults[name]}


def method_options() -> dict[str, Option]:
    """The options of all the methods; methods that share a name share its meaning."""
    every = (options_of(method.parameters) for method in reversed(METHODS.values()))
    return {name: one for declared in every for name, one in declared.items()}


def settings_from(options: Options) -> Settings:
    if str(options.get("distance")).lower() == "pearson":
        raise SettingsError(
            "The word pearson means the cosine distance in R's amap, and the correlation to most "
            "people. Choose cosine or correlation."
        )
    settings = changed(Settings(), options)
    settings = replace(
        settings,
        preparation=changed(Preparation(), options),
        parameters=changed(settings.record.parameters(), options),
    )
    for name in options.keys() - settings.values().keys():
        _check_is_idle(name, options[name], settings)
    if settings.k is not None and settings.height is not None:
        raise SettingsError("Give either k or height, not both.")
    if settings.height is not None and settings.record.k_comes_from not in ("cut", "data"):
        raise SettingsError(f"height cuts a tree, and {settings.method} builds none. Give k.")
    if (settings.split or settings.merge) and settings.record.k_comes_from not in ("cut", "data"):
        raise SettingsError(
            f"split and merge name branches of a tree, and {settings.method} builds none. "
            "Use inside to divide a cluster."
        )
    if settings.p != Settings.p and settings.distance != "minkowski":
        raise SettingsError("p is the power of the Minkowski distance. Add distance=minkowski.")
    return settings


def _check_is_idle(name: str, value: Any, settings: Settings) -> None:
    """Another method's option is let pass only at its default, where it asks for nothing."""
    owners = [method for method in METHODS.values() if name in options_of(method.parameters)]
    if not owners:
        known = [*settings.values(), *method_options(), *options_of(Reading)]
        close = difflib.get_close_matches(name, known, n=1)
        hint = f"Did you mean {close[0]}?" if close else "`clusterstudio run --help` lists them."
        raise SettingsError(f"There is no option named {name}. {hint}")
    defaults = [method.parameters() for method in owners]
    if all(changed(default, {name: value}) != default for default in defaults):
        users = listing((method.name for method in owners), most=8)
        raise SettingsError(
            f"{name} is an option of {users}, not of {settings.method}. "
            "Drop it, or change the method."
        )


def updated(options: Options, changes: Options) -> dict[str, Any]:
    """The options after a change in the window or a fix, less those that it makes senseless."""
    before = settings_from(options)
    merged = {name: value for name, value in options.items() if name not in EDITS}
    if changes.get("method", before.method) != before.method:
        stale = options_of(before.parameters).keys() | {"height"}
        merged = {name: value for name, value in merged.items() if name not in stale}
    if changes.get("distance", "minkowski") != "minkowski":
        merged.pop("p", None)
    if "k" in changes or "height" in changes:
        merged.pop("k", None)
        merged.pop("height", None)
        if before.record.implied_k(before.parameters) not in (None, changes.get("k")):
            merged.pop("start", None)
    for name, value in changes.items():
        by_column = isinstance(value, Mapping)
        merged[name] = {**merged.get(name, {}), **value} if by_column else value
    after = settings_from(merged)
    if "start" in changes and after.record.implied_k(after.parameters):
        after = replace(after, k=None)
    return replace(after, **_lasting_edits(before, after, changes)).given()


def _lasting_edits(before: Settings, after: Settings, changes: Options) -> dict[str, Any]:
    """Edits name nodes and clusters, so they go when those change."""
    old, new = before.values(), after.values()
    compared = old.keys() - {*EDITS, "leaf_order"}
    if changes.keys() & {"k", "height"} or any(old[name] != new.get(name) for name in compared):
        return {}
    lasting = ("split", "merge") if changes.keys() & {"split", "merge"} else EDITS
    return {name: old[name] for name in lasting if name not in changes}


def split_reading(options: Options) -> tuple[Reading, dict[str, Any]]:
    """The options that say how a file is read, and the others."""
    of_reading = options_of(Reading)
    others = {name: value for name, value in options.items() if name not in of_reading}
    return changed(Reading(), options), others
