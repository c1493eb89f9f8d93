"""Whether the points thin out between two pieces, and the groups that such valleys divide.

Points are counted along a tube through both pieces. One log-concave cloud, however stretched or
skewed, thins out in the middle of no tube, and so a piece's own outline cannot feign a valley.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.steps import Step, Work
from clusterstudio.methods.auto.islands import Neighbours

_TUBE_SHARE = 0.9  # of the two pieces' own points
_PEAK_WIDTHS = np.array([0.5, 1.0, 1.5])  # to either side, in deviations of the piece
_VALLEYS = np.array([[0, 1], [0, 0.5], [0.25, 0.75], [0.5, 1], [0.375, 0.625]])  # of the stretch
_SADDLE = 1.15  # neighbours this much farther than at both peaks mark a bridge
_STEP = Step("Looking for valleys")


class Valley(NamedTuple):
    evidence: float  # in standard errors
    level: float  # the density in it, as a share of the lower peak's


NO_VALLEY = Valley(0.0, 1.0)


def valley_between(points: Floats, first: Ints, second: Ints) -> Valley:
    """`first` and `second` are the points of two pieces; all the points are counted."""
    middles = points[first].mean(axis=0), points[second].mean(axis=0)
    offsets = np.vstack([points[first] - middles[0], points[second] - middles[1]])
    whitener = _whitener(offsets)
    axis = (middles[1] - middles[0]) @ whitener
    length = float(axis @ axis)
    if not length > 1e-12:
        return NO_VALLEY
    white = (points - middles[0]) @ whitener
    along = white @ axis / length
    aside = np.einsum("ij,ij->i", white, white) - along**2 * length
    width = max(np.quantile(aside[piece], _TUBE_SHARE) for piece in (first, second))
    inside = np.sort(along[aside <= width + 1e-9 * (1 + length)])
    return _deepest(inside, along[first].std(), along[second].std())


def _whitener(offsets: Floats) -> Floats:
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


@dataclass(frozen=True, eq=False)
class Joined:
    groups: Ints  # (pieces,) the group of each, from 0
    valleys: list[Valley]  # between groups that touch


class Landscape:
    """The pieces of one island, and the valleys between those that touch."""

    def __init__(self, points: Floats, neighbours: Neighbours, rows: Ints, pieces: Ints) -> None:
        self.points, self.count = points[rows], int(pieces.max()) + 1
        self.members = [np.flatnonzero(pieces == piece) for piece in range(self.count)]
        radii = neighbours.radii[rows]
        self.sparseness = np.array([np.quantile(radii[own], 0.25) for own in self.members])
        owners = np.full(len(points), -1)
        owners[rows] = pieces
        links = np.zeros((self.count + 1, self.count + 1), np.int64)
        np.add.at(links, (pieces[:, None], owners[neighbours.lists[rows]]), 1)
        links = np.triu((links + links.T)[:-1, :-1], 1)
        firsts, seconds = np.nonzero(links)
        saddles = np.maximum(self.sparseness[firsts], self.sparseness[seconds])
        order = np.lexsort((-links[firsts, seconds], saddles))
        self.borders = list(zip(firsts[order].tolist(), seconds[order].tolist(), strict=True))
        self._valleys: dict[tuple[int, int], Valley] = {}

    def valley(self, first: int, second: int) -> Valley:
        pair = min(first, second), max(first, second)
        if pair not in self._valleys:
            self._valleys[pair] = valley_between(self.points, *(self.members[at] for at in pair))
        return self._valleys[pair]

    def joined(self, least_evidence: float) -> Work[Joined]:
        """From the densest border down, joins what no valley of this much evidence divides."""
        peaks = np.arange(self.count)  # the densest piece of each piece's group
        standing = []
        for first, second in self.borders:
            high, low = sorted(peaks[[first, second]].tolist(), key=lambda at: self.sparseness[at])
            if high == low:
                continue
            valley = self.valley(first, second)
            if self.sparseness[[first, second]].max() > _SADDLE * self.sparseness[low]:
                valley = max(valley, self.valley(high, low))
            if valley.evidence < least_evidence:
                peaks[peaks == low] = high
            else:
                standing.append((first, second, valley))
            yield _STEP
        weakest: dict[frozenset[int], Valley] = {}
        for first, second, valley in standing:
            if len(pair := frozenset(peaks[[first, second]].tolist())) == 2:
                weakest[pair] = min(valley, weakest.get(pair, valley))
        return Joined(np.unique(peaks, return_inverse=True)[1], list(weakest.values()))
