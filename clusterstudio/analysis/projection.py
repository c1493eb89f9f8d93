"""The few directions along which the rows differ most, for the scatter."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clusterstudio.core.arrays import Floats, FrozenArrays
from clusterstudio.core.features import Features
from clusterstudio.data.scaling import principal_axes
from clusterstudio.distances.space import Distance, Space

MOST_COMPONENTS = 4
_MOST_FITTED_ROWS = 50_000
_MOST_FITTED_SIDE = 1_000  # the smaller side of the matrix sets the cost of its eigenvectors
_MOST_LEVELS = 30


@dataclass(frozen=True, eq=False)
class Projection(FrozenArrays):
    name: str  # "PC" or "MDS"
    coordinates: Floats  # (c, n)
    shares: Floats  # (c,) of the variance
    place: Callable[[Floats], Floats] | None  # (k, d) in the units of Features.values to (k, c)


def _evenly(n: int, most: int) -> slice:
    return slice(None, None, -(-n // most))


def project(features: Features, distance: Distance, space: Space) -> Projection:
    if features.given is not None:
        return _classical_scaling(features.given)
    as_seen = distance.family == "profile" or distance.family == "minkowski"
    encode = space.embed if as_seen else _encoder(features)
    rows = space.points if as_seen else encode(features.values)
    most = _MOST_FITTED_ROWS if rows.shape[1] <= _MOST_FITTED_SIDE else _MOST_FITTED_SIDE
    sample = rows[_evenly(len(rows), most)]
    middle = np.nansum(sample, axis=0) / np.maximum((~np.isnan(sample)).sum(axis=0), 1)
    axes, shares = principal_axes(np.nan_to_num(sample - middle), MOST_COMPONENTS)

    def turn(points: Floats) -> Floats:
        offsets = points - middle
        offsets[np.isnan(offsets)] = 0
        return offsets @ axes

    return Projection(
        "PC", np.ascontiguousarray(turn(rows).T), shares, lambda values: turn(encode(values))
    )


def _encoder(features: Features) -> Callable[[Floats], Floats]:
    """Each column on a range of 1 and each category as indicators, as Gower's distance has them."""
    spans = np.nanmax(features.values, axis=0) - np.nanmin(features.values, axis=0)
    weights = np.sqrt([dimension.weight for dimension in features.dimensions])
    factors = weights / np.where(spans > 0, spans, 1)
    indicated = {}
    for index, dimension in enumerate(features.dimensions):
        if dimension.role == "category":
            numbers = features.values[:, index]
            tally = np.bincount(numbers[~np.isnan(numbers)].astype(int))
            indicated[index], factors[index] = np.argsort(-tally)[:_MOST_LEVELS], 0

    def encode(values: Floats) -> Floats:
        indicators = [
            (values[:, [index]] == levels) * weights[index] / np.sqrt(2)
            for index, levels in indicated.items()
        ]
        return np.hstack([values * factors, *indicators])

    return encode


def _classical_scaling(distances: Floats) -> Projection:
    """Torgerson's scaling of landmark rows, from which all are placed; exact if they are all."""
    landmarks = _evenly(len(distances), _MOST_FITTED_SIDE)
    squares = distances[:, landmarks] ** 2
    products = -(squares - squares[landmarks].mean(axis=0)) / 2
    products -= products.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(products[landmarks])
    variances = np.maximum(variances[::-1], 0)
    kept = max(1, int((variances[:MOST_COMPONENTS] > 1e-9 * variances[0]).sum()))
    coordinates = products @ axes[:, ::-1][:, :kept] / np.sqrt(variances[:kept].clip(1e-300))
    shares = variances[:kept] / (variances.sum() or 1)
    return Projection("MDS", np.ascontiguousarray(coordinates.T), shares, None)
