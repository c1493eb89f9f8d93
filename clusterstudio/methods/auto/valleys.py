"""Whether the points thin out between two pieces.

Points are counted along a tube through both pieces. One log-concave cloud, however stretched or
skewed, thins out in the middle of no tube, and so a piece's own outline cannot feign a valley.
"""

from typing import NamedTuple

import numpy as np

from clusterstudio.core.arrays import Floats, Ints

_TUBE_SHARES = (0.6, 0.9)  # of the two pieces' own points
_PEAK_WIDTHS = np.array([0.5, 1.0, 1.5])  # to either side, in deviations of the piece
_VALLEYS = np.array([[0, 1], [0, 0.5], [0.25, 0.75], [0.5, 1], [0.375, 0.625]])  # of the stretch


class Valley(NamedTuple):
    evidence: float  # in standard errors
    level: float  # the density in it, as a share of the lower peak's


NO_VALLEY = Valley(0.0, 1.0)


def valley_between(points: Floats, first: Ints, second: Ints, seam: Ints) -> Valley:
    """`first` and `second` are the points of two pieces; all the points are counted.

    The tube is widened to take in the `seam`, where they touch, or a bend would pass for a valley.
    """
    middles = points[first].mean(axis=0), points[second].mean(axis=0)
    offsets = np.vstack([points[first] - middles[0], points[second] - middles[1]])
    whitener = whitener_of(offsets)
    axis = (middles[1] - middles[0]) @ whitener
    length = float(axis @ axis)
    if not length > 1e-12:
        return NO_VALLEY
    white = (points - middles[0]) @ whitener
    along = white @ axis / length
    aside = np.einsum("ij,ij->i", white, white) - along**2 * length
    widths = np.maximum(*(np.quantile(aside[piece], _TUBE_SHARES) for piece in (first, second)))
    radii = np.sqrt(widths.clip(0)) + _bend(white[seam] - np.outer(along[seam], axis))
    spreads = along[first].std(), along[second].std()
    tubes = (aside <= radius**2 + 1e-9 * (1 + length) for radius in radii)
    return max(_deepest(np.sort(along[tube]), *spreads) for tube in tubes)


def _bend(offsets: Floats) -> float:
    """How far the seam lies off the axis, less what chance accounts for."""
    if len(offsets) < 2:
        return 0.0
    middle, (m, d) = offsets.mean(axis=0), offsets.shape
    chance = (d - 1) * (0.15 * (d - 2) + 2 / m)  # in many dimensions, seams are outlying rows
    return float(np.sqrt(max(0.0, middle @ middle - chance)))


def whitener_of(offsets: Floats) -> Floats:
    """Correlations are shrunk as far as chance could have made them."""
    m, d = offsets.shape
    spreads = np.sqrt((offsets**2).mean(axis=0))
    spreads = np.maximum(spreads, 1e-6 * (spreads.max() or 1))
    scaled = offsets / spreads
    products = scaled.T @ scaled / m
    strength = ((products - np.diag(np.diag(products))) ** 2).sum()
    shrunk = np.clip(d * (d - 1) / m / max(strength, 1e-12), 1e-6, 1.0)
    variances, axes = np.linalg.eigh((1 - shrunk) * products + shrunk * np.eye(d))
    return axes / np.sqrt(variances) / spreads[:, None]


def _deepest(places: Floats, first_spread: float, second_spread: float) -> Valley:
    """Of sorted places, with the peaks at 0 and 1."""

    def counted(starts: Floats, stops: Floats) -> tuple[Floats, Floats]:
        return places.searchsorted(stops) - places.searchsorted(starts) + 0.0, stops - starts

    left, right = (
        np.clip(_PEAK_WIDTHS * spread, 0.01, 0.35)[:, None]
        for spread in (first_spread, second_spread)
    )
    stretch = 1 - left - right
    valley = counted(left + stretch * _VALLEYS[:, 0], left + stretch * _VALLEYS[:, 1])
    peaks = counted(-left, left), counted(1 - right, 1 + right)
    evidence = np.minimum(*(_shortfall(*valley, *peak) for peak in peaks))
    lower = np.minimum(*(count / width for count, width in peaks))
    levels = valley[0] / valley[1] / np.maximum(lower, 1e-12)
    return Valley(float(evidence.max()), min(1.0, float(levels.flat[evidence.argmax()])))


def _shortfall(few: Floats, few_width: Floats, many: Floats, many_width: Floats) -> Floats:
    """The signed root of the deviance between two Poisson rates."""
    rate = np.maximum(few + many, 1e-12) / (few_width + many_width)
    deviance = sum(
        2 * count * np.log(np.maximum(count, 1e-12) / (rate * width))
        for count, width in ((few, few_width), (many, many_width))
    )
    return np.sqrt(np.maximum(deviance, 0)) * np.sign(many / many_width - few / few_width)
