"""A distance, and the rows as that distance sees them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clusterstudio.core.arrays import Floats, FrozenArrays, Ints, Mask, read_only
from clusterstudio.core.errors import DataError
from clusterstudio.core.features import Features
from clusterstudio.core.notes import Fix
from clusterstudio.kernels.metric import EUCLIDEAN, Metric


@dataclass(frozen=True, eq=False)
class Space(FrozenArrays):
    """Weights and row transforms are in `points`, so a method needs only them and the metric."""

    points: Floats  # (n, e), C order
    metric: Metric
    embed: Callable[[Floats], Floats]  # from the units of Features.values, for centres or new rows
    restore: Callable[[Floats], Floats] | None = None  # the way back, where embed is linear
    is_metric: bool = True  # the triangle inequality holds, so bounds may rely on it
    # Given the points: those that gaps may leave without a distance though columns are shared.
    at_risk: Callable[[Floats], Mask] | None = None
    terms_a_column: float = 1.0  # work against a Euclidean column, for sizing steps

    def __len__(self) -> int:
        return len(self.points)

    @property
    def is_euclidean(self) -> bool:
        """Plain Euclidean between the points, so that means and sums of squares apply."""
        return self.metric.code == EUCLIDEAN and not self.metric.has_gaps

    @property
    def terms(self) -> int:
        """The work of one distance, in Euclidean columns."""
        return max(1, round(self.points.shape[1] * self.terms_a_column))

    @cached_property
    def columns(self) -> Floats:
        """(e, n) the points column by column, as `distances_to` takes them."""
        return read_only(np.ascontiguousarray(self.points.T))

    def take(self, kept: Ints) -> "Space":
        return replace(self, points=self.points[kept])


@dataclass(frozen=True)
class Distance:
    name: str
    label: str
    help: str  # what it finds and when it misleads
    space: Callable[[Features, float], Space]  # given the features and Minkowski's p
    is_metric: Callable[[float], bool] = lambda p: True  # given p
    family: str = "other"  # "minkowski" (Mahalanobis too), "profile", "mixed", "given" or "other"
    is_euclidean: bool = False  # after a linear change of the columns
    scale: str = "none"  # what scale="auto" becomes
    # Rows of values that have no distance, such as a constant row under correlation, and why.
    undefined_rows: Callable[[Floats], tuple[Ints, str]] | None = None


def unchanged(values: Floats) -> Floats:
    return np.ascontiguousarray(values, np.float64)


def column_weights(features: Features) -> Floats:
    return np.array([dimension.weight for dimension in features.dimensions], np.float64)


def require_numbers(features: Features, label: str) -> None:
    """Refuse what only Gower's distance or a given matrix can serve."""
    if features.given is not None:
        raise DataError(
            f"The table is a matrix of distances, so {label} distance has no columns to work on.",
            [Fix("Use the given distances", {"distance": "precomputed"})],
        )
    for dimension in features.dimensions:
        if dimension.role == "category" and len(dimension.levels) > 2:
            raise DataError(
                f"{label} distance needs numbers, and {dimension.name} holds categories. "
                "Use Gower's distance, or leave the column out.",
                [Fix("Use Gower's distance", {"distance": "gower"})],
            )
