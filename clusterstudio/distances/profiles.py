"""Cosine, correlation, Spearman and Kendall: rows are compared by their shape, not their level."""

from collections.abc import Callable

import numpy as np

from clusterstudio.core.arrays import Floats, Ints, Mask
from clusterstudio.core.errors import DataError
from clusterstudio.core.features import Features
from clusterstudio.core.notes import Fix
from clusterstudio.distances.space import Distance, Space, column_weights, require_numbers
from clusterstudio.kernels import formulas
from clusterstudio.kernels import metric as codes

Transform = Callable[[Floats, Floats], Floats]  # rows (n, m) and column weights to points


def _bounded(rows: Floats, weights: Floats) -> Floats:
    """Largest value 1, so that squares neither overflow nor vanish."""
    return rows / np.fmax.reduce(np.abs(rows), axis=1, keepdims=True)


def _unit(rows: Floats, weights: Floats) -> Floats:
    rows = _bounded(rows, weights) * np.sqrt(weights)
    return rows / np.sqrt((rows * rows).sum(axis=1, keepdims=True))


def _from_least(rows: Floats, weights: Floats) -> Floats:
    """A constant row becomes exactly 0, and a large common level costs no digits."""
    return _bounded(rows - np.fmin.reduce(rows, axis=1, keepdims=True), weights)


def _centred_unit(rows: Floats, weights: Floats) -> Floats:
    rows = _from_least(rows, weights)
    return _unit(rows - (rows * weights).sum(axis=1, keepdims=True) / weights.sum(), weights)


def _places(rows: Floats, weights: Floats) -> Floats:
    """How many distinct values of its row are below each value; gaps stay gaps."""
    order = np.argsort(rows, axis=1)
    rising = np.take_along_axis(rows, order, axis=1)
    places = np.zeros(rows.shape)
    np.put_along_axis(places, order[:, 1:], np.cumsum(rising[:, 1:] > rising[:, :-1], axis=1), 1)
    return np.where(np.isnan(rows), np.nan, places)


def _centred_ranks(rows: Floats, weights: Floats) -> Floats:
    ranks = _places(rows, weights)
    has_gap = np.isnan(ranks).any(axis=1)
    ranks[has_gap] = 0.0
    formulas.centre_all_ranks(ranks, weights)
    return ranks


def _zero_rows(values: Floats) -> tuple[Ints, str]:
    rows = np.flatnonzero(~(np.abs(values) > 0).any(axis=1))
    return rows, "all values are 0, so there is no direction to compare"


def _constant_rows(values: Floats) -> tuple[Ints, str]:
    rows = np.flatnonzero(~(np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)))
    return rows, "all values are equal, so there is no pattern to correlate"


def _could_lose_shape(points: Floats) -> Mask:
    """Whether the most gaps of any row could leave a row with fewer than two distinct values."""
    rising = np.sort(points, axis=1)
    distinct = 1 + (rising[:, 1:] > rising[:, :-1]).sum(axis=1)
    return distinct < 2 + np.isnan(points).sum(axis=1).max()


def _profile(
    name: str,
    help: str,
    complete: tuple[Transform, Callable[..., None]],
    with_gaps: tuple[Transform, Callable[..., None]],
    first: int = formulas.AS_GIVEN,
) -> Distance:
    label = name.capitalize()

    def space(features: Features, p: float) -> Space:
        require_numbers(features, label)
        weights = column_weights(features)
        if np.count_nonzero(weights) < 2:
            raise DataError(
                f"{label} distance compares patterns across columns, so it needs at least two. "
                "Add columns, or use another distance.",
                [Fix("Use Euclidean distance", {"distance": "euclidean"})],
            )
        transform, formula = with_gaps if features.has_gaps else complete

        def embed(values: Floats) -> Floats:
            rows = np.ascontiguousarray(values, np.float64).reshape(-1, len(weights))
            with np.errstate(invalid="ignore"):  # a row without a shape is at distance NaN
                return transform(rows, weights).reshape(np.shape(values))

        return Space(
            embed(features.values),
            codes.metric(codes.OTHER, first, features.has_gaps, formula, weights[None]),
            embed,
            is_metric=False,
            at_risk=_could_lose_shape,
            terms_a_column=len(weights) if formula is formulas.concordance else 1.0,
        )

    return Distance(
        name,
        label,
        help,
        space,
        is_metric=lambda p: False,
        family="profile",
        undefined_rows=_zero_rows if name == "cosine" else _constant_rows,
    )


COSINE = _profile(
    "cosine",
    "Rows in the same proportions are alike, whatever their size. It depends on where 0 lies.",
    (_unit, formulas.half_squares),
    (_bounded, formulas.shared_profiles),
)
CORRELATION = _profile(
    "correlation",
    "Rows that rise and fall together are alike, whatever their level. "
    "It needs many columns in the same units.",
    (_centred_unit, formulas.half_squares),
    (_from_least, formulas.shared_profiles),
    formulas.CENTRED,
)
SPEARMAN = _profile(
    "spearman",
    "Correlation of the ranks within each row, which one wild value cannot sway. "
    "With few columns, many distances tie.",
    (_centred_ranks, formulas.centred_ranks),
    (_places, formulas.shared_profiles),
    formulas.RANKED,
)
KENDALL = _profile(
    "kendall",
    "How often two rows put a pair of columns in the opposite order. "
    "It ties often with few columns, and is slow with hundreds.",
    (_places, formulas.concordance),
    (_places, formulas.concordance),
)
