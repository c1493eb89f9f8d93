"""Euclidean, Manhattan, Chebyshev and Minkowski: p-th roots of sums of p-th powers."""

import numpy as np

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

_NAMED = {
    1.0: (codes.MANHATTAN, "Manhattan"),
    2.0: (codes.EUCLIDEAN, "Euclidean"),
    np.inf: (codes.CHEBYSHEV, "Chebyshev"),
}
_MOST_DIGITS = 100  # of a distance, so that sums of its square still fit a float


def _space(features: Features, p: float) -> Space:
    code, label = _NAMED.get(p, (codes.MINKOWSKI, "Minkowski"))
    require_numbers(features, label)
    weights = column_weights(features)
    digits = np.abs(np.log10([weights.sum(), *weights[weights > 0]])).max()
    if digits > _MOST_DIGITS * p:
        least = float(np.ceil(1000 * digits / _MOST_DIGITS)) / 1000
        raise DataError(
            f"With p = {p:g} the distances are too large to compute. Use at least {least:g}.",
            [Fix(f"Use p = {least:g}", {"p": least})],
        )
    stretch = weights if p == np.inf else weights ** (1 / p)
    formula = formulas.powers if features.has_gaps or code == codes.MINKOWSKI else None
    return Space(
        points=unchanged(features.values if (weights == 1).all() else features.values * stretch),
        metric=codes.metric(code, p, features.has_gaps, formula, weights[None]),
        embed=lambda values: values * stretch,
        restore=lambda points: points / np.where(stretch > 0, stretch, 1.0),
        is_metric=p >= 1 and not features.has_gaps,
        terms_a_column=8.0 if code == codes.MINKOWSKI else 1.0,
    )


EUCLIDEAN = Distance(
    "euclidean",
    "Euclidean",
    "Straight-line distance. One large difference counts for more than many small ones.",
    lambda features, p: _space(features, 2.0),
    family="minkowski",
    is_euclidean=True,
    scale="z",
)
MANHATTAN = Distance(
    "manhattan",
    "Manhattan",
    "The sum of the differences. Steadier against outliers, but it favours the axes' directions.",
    lambda features, p: _space(features, 1.0),
    family="minkowski",
    scale="z",
)
CHEBYSHEV = Distance(
    "chebyshev",
    "Chebyshev",
    "The largest difference in any column. One noisy column can decide everything.",
    lambda features, p: _space(features, np.inf),
    family="minkowski",
    scale="z",
)
MINKOWSKI = Distance(
    "minkowski",
    "Minkowski",
    "Manhattan at p = 1, Euclidean at p = 2. The higher p, the more the largest difference rules.",
    _space,
    is_metric=lambda p: p >= 1,
    family="minkowski",
    scale="z",
)
