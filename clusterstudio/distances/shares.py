"""Gower, Canberra and binary: each column adds a term from 0 to 1."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from clusterstudio.core.arrays import Floats, Mask
from clusterstudio.core.errors import DataError
from clusterstudio.core.features import Features
from clusterstudio.core.notes import Fix
from clusterstudio.distances.space import (
    Distance,
    Space,
    column_weights,
    require_numbers,
    unchanged,
)
from clusterstudio.kernels import formulas
from clusterstudio.kernels import metric as codes

_TERM_OF_ROLE = {
    "number": formulas.DIFFERENCE,
    "ordered": formulas.DIFFERENCE,
    "category": formulas.MISMATCH,
    "binary": formulas.MISMATCH,
    "asymmetric": formulas.ASYMMETRIC,
}


def _space(
    features: Features, terms: ArrayLike, ranges: ArrayLike = 1.0, factor: float = 1.0
) -> Space:
    table = np.array(np.broadcast_arrays(column_weights(features), terms, ranges))
    return Space(
        unchanged(features.values),
        codes.metric(codes.OTHER, factor, features.has_gaps, formulas.shares, table),
        embed=unchanged,
        restore=unchanged,
        is_metric=not features.has_gaps,
    )


def _canberra(features: Features, p: float) -> Space:
    require_numbers(features, "Canberra")
    return _space(features, formulas.RATIO, factor=column_weights(features).sum())


def _binary(features: Features, p: float) -> Space:
    require_numbers(features, "Binary")
    if not (features.values == 0).any():
        raise DataError(
            "Binary distance asks only whether a value is 0, and no value here is, so all rows "
            "would be alike. Use another distance, or unscaled columns that hold zeros.",
            [Fix("Choose the distance for me", {"distance": "auto"})],
        )
    return _space(features, formulas.PRESENCE)


def _gower(features: Features, p: float) -> Space:
    if features.given is not None:
        require_numbers(features, "Gower's")
    ranges = np.fmax.reduce(features.values) - np.fmin.reduce(features.values)
    terms = [_TERM_OF_ROLE[dimension.role] for dimension in features.dimensions]
    space = _space(features, terms, np.where(ranges > 0, ranges, 1.0))
    asymmetric = np.equal(terms, formulas.ASYMMETRIC)

    def could_show_nothing(points: Floats) -> Mask:
        gaps = np.isnan(points)
        telling = ~gaps & ~(asymmetric & (points == 0))
        sure = (telling & ~gaps.any(axis=0)).any(axis=1)
        return ~sure & (telling.sum(axis=1) <= gaps.sum(axis=1).max())

    return replace(space, at_risk=could_show_nothing) if asymmetric.any() else space


CANBERRA = Distance(
    "canberra",
    "Canberra",
    "Differences relative to the values' size, for counts and amounts. "
    "Small changes near 0 weigh as much as large ones far from it.",
    _canberra,
)
BINARY = Distance(
    "binary",
    "Binary (Jaccard)",
    "Of the things present in either row, the share that only one has. "
    "Any value but 0 is present, so amounts are lost.",
    _binary,
)
GOWER = Distance(
    "gower",
    "Gower",
    "For numbers and categories together: each column adds from 0 to 1. "
    "Categories tend to outweigh numbers.",
    _gower,
    family="mixed",
)
