"""The scatter's axes and colouring: what can be chosen, and the numbers of each choice."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from clusterstudio.analysis.projection import Projection
from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.data.levels import find_levels, level_numbers
from clusterstudio.pipeline.preparing import Prepared

COLUMN, COMPONENT, PER_ROW, MAP = "column:", "component:", "row:", "map:"
NO_AXIS, SQUARES = "none", "squares"
_MOST_LEVELS = 60
_MOST_IN_LINE = 12
FILE_ORDER = "file"
_MOST_AVERAGED = 10_000
# Several views ask at once, and there may be 50,000 columns.
_COLUMN_CHOICES: WeakKeyDictionary[Prepared, dict[str, str]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Look:
    """Each is a key, such as 'column:Age' or 'component:0'; empty chooses by itself."""

    x: str = ""
    y: str = ""
    color: str = ""
    heights: str = ""  # SQUARES shows Ward's heights as the rise in the sum of squares
    profile: str = ""  # the column whose boxes or shares are drawn; empty for all as lines
    columns: str = ""  # FILE_ORDER keeps the heat map's columns as the file has them
    measure: str = ""  # of the curve against k


@dataclass(frozen=True, eq=False)
class Axis:
    key: str
    label: str
    values: Floats  # (n,) NaN where the row has none
    place: Callable[[Floats], Floats] | None = None  # (k, d) Features.values to (k,) positions
    levels: tuple[str, ...] = ()

    def spread_out(self, stride: int, seed: int) -> Floats:
        """Every so many values, shaken a little along an axis of levels, or they would pile up."""
        values = self.values[::stride]
        if self.levels or (self.key == NO_AXIS and len(values) > _MOST_IN_LINE):
            return values + np.random.default_rng(seed).uniform(-0.25, 0.25, len(values))
        return values


@dataclass(frozen=True, eq=False)
class Plane:
    x: Axis
    y: Axis

    @cached_property
    def points(self) -> Floats:
        """(n, 2)."""
        return np.column_stack([self.x.spread_out(1, 0), self.y.spread_out(1, 1)])

    def place(self, values: Floats) -> Floats | None:
        """(k, 2) for centres, unless an axis is something that they have no value of."""
        if self.x.place is None or self.y.place is None:
            return None
        return np.column_stack([self.x.place(values), self.y.place(values)])

    def means(self, members: Ints, k: int) -> Floats:
        """Of every so many points where they are very many: a marker needs no more."""
        stride = len(members) // _MOST_AVERAGED + 1
        points, bins = self.points[::stride], members[::stride] + np.intp(1)
        known = np.isfinite(points[:, 0] + points[:, 1])
        points, bins = (points, bins) if known.all() else (points[known], bins[known])
        sums = np.column_stack([np.bincount(bins, values, k + 1) for values in points.T])
        counts = np.bincount(bins, minlength=k + 1)[:, None]
        return (sums / np.where(counts > 0, counts, np.nan))[1:]

    def shapes(self, centers: Floats, covariances: Floats) -> Floats | None:
        """(k, 2, 2) the covariances as they look in this plane."""
        moved = self.place(
            centers[0] + np.r_[[np.zeros(centers.shape[1])], np.eye(centers.shape[1])]
        )
        if moved is None:
            return None
        slopes = moved[1:] - moved[0]
        return slopes.T @ covariances @ slopes


def _column_choices(prepared: Prepared) -> dict[str, str]:
    """The clustered columns first, then the other numbers and categories."""
    if prepared not in _COLUMN_CHOICES:
        names = [column.name for column in prepared.features.columns]
        if prepared.features.given is None:
            others = prepared.table.columns
            names += [column.name for column in others if column.role not in ("name", "ignored")]
        _COLUMN_CHOICES[prepared] = {COLUMN + name: name for name in dict.fromkeys(names)}
    return _COLUMN_CHOICES[prepared]


def axis_choices(prepared: Prepared, projection: Projection) -> dict[str, str]:
    """Key: label."""
    alone = len(prepared.features.columns) == 1
    shares = [] if alone else projection.shares.tolist()
    components = {
        f"{COMPONENT}{at}": f"{projection.name}{at + 1} ({share:.0%} of variance)"
        for at, share in enumerate(shares)
    }
    maps = {} if alone else {f"{MAP}{at}": f"t-SNE {at + 1}" for at in (0, 1)}
    return components | maps | _column_choices(prepared) | {NO_AXIS: "None (strip plot)"}


def color_choices(prepared: Prepared, per_row: Mapping[str, Floats]) -> dict[str, str]:
    figures = {PER_ROW + name: name.capitalize() for name in per_row}
    return {"": "Cluster"} | figures | _column_choices(prepared)


def axis_keys(prepared: Prepared, choices: Mapping[str, str], look: Look) -> tuple[str, str]:
    columns = [COLUMN + column.name for column in prepared.features.columns[:3]]
    components = [key for key in (f"{COMPONENT}0", f"{COMPONENT}1") if key in choices]
    x, y, *_ = [*(columns if 0 < len(columns) <= 2 else components), NO_AXIS]
    return look.x if look.x in choices else x, look.y if look.y in choices else y


def plane_for(
    prepared: Prepared, projection: Projection, look: Look, tsne: Floats | None = None
) -> Plane | None:
    """None while it waits for the (2, n) t-SNE map."""
    choices, axes = axis_choices(prepared, projection), []
    for key in axis_keys(prepared, choices, look):
        if not key.startswith(MAP):
            axes.append(_axis(prepared, projection, key, choices[key]))
        elif tsne is None:
            return None
        else:
            axes.append(Axis(key, choices[key], tsne[int(key.removeprefix(MAP))]))
    return Plane(*axes)


def center_at(prepared: Prepared, plane: Plane, nearest: int, place: tuple[float, float]) -> Floats:
    """In the columns' own units: the nearest row's values, but for the columns that are axes."""
    features = prepared.features
    center = features.raw[nearest].copy()
    for index, column in enumerate(features.columns):
        for axis, value in zip((plane.x, plane.y), place, strict=True):
            if axis.key == COLUMN + column.name and not column.levels:
                offset = features.scaling.log_offsets.get(index)
                center[index] = value if offset is None else np.exp(value) - offset
    return center


def _axis(prepared: Prepared, projection: Projection, key: str, label: str) -> Axis:
    if key == NO_AXIS:
        return Axis(key, "", np.zeros(len(prepared.features)), lambda values: np.zeros(len(values)))
    if key.startswith(COLUMN):
        return column_axis(prepared, label)
    at, place = int(key.removeprefix(COMPONENT)), projection.place
    along = (lambda values: place(values)[:, at]) if place else None
    return Axis(key, label, projection.coordinates[at], along)


def column_axis(prepared: Prepared, name: str) -> Axis:
    features, key = prepared.features, COLUMN + name
    for index, column in enumerate(features.columns):
        if column.name != name:
            continue
        values, offset = features.raw[:, index], features.scaling.log_offsets.get(index)
        if offset is not None:
            name, values = f"log({'1 + ' * bool(offset)}{name})", np.log(values + offset)

        def place(centers: Floats, index: int = index) -> Floats:
            return features.scaling.unscaled(centers)[:, index]

        return Axis(key, name, values, place, column.levels)
    series = prepared.table.frame[name]
    role = next(column.role for column in prepared.table.columns if column.name == name)
    if role == "number":
        values = series.cast(pl.Float64).to_numpy()[features.rows]
        return Axis(key, name, np.where(np.isfinite(values), values, np.nan))
    levels = find_levels(series, "category")[:_MOST_LEVELS]
    return Axis(key, name, level_numbers(series, levels)[features.rows], levels=levels)


def tint_for(prepared: Prepared, per_row: Mapping[str, Floats], look: Look) -> Axis | None:
    """The values that colour the points; None where their clusters do."""
    if not look.color or look.color not in (choices := color_choices(prepared, per_row)):
        return None
    if look.color.startswith(PER_ROW):
        return Axis(look.color, choices[look.color], per_row[look.color.removeprefix(PER_ROW)])
    return column_axis(prepared, choices[look.color])
