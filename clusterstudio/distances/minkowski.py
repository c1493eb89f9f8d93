"""Euclidean, Manhattan, Chebyshev and Minkowski: p-th roots of sums of p-th powers."""

import numpy as np

from clusterstudio.core.features import Features
from clusterstudio.distances.space import Distance, Space
from clusterstudio.kernels import metric as codes


def _space(features: Features, p: float) -> Space:
    weights = np.array([dimension.weight for dimension in features.dimensions])
    stretch = weights if p == np.inf else weights ** (1 / p)
    special = {1.0: codes.MANHATTAN, 2.0: codes.EUCLIDEAN, np.inf: codes.CHEBYSHEV}
    return Space(
        points=features.values if (weights == 1).all() else features.values * stretch,
        metric=codes.metric(special.get(p, codes.MINKOWSKI), p),
        embed=lambda values: values * stretch,
        restore=lambda points: points / stretch,
        is_metric=p >= 1,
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
