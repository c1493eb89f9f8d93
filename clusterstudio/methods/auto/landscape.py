"""The pieces of one island, joined into groups wherever no valley divides them."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.steps import Step, Work
from clusterstudio.methods.auto.valleys import NO_VALLEY, Valley, valley_between

LEAST_GROUP = 5  # fewer rows are outliers
_BY_CHANCE = (1.0, 1.6)  # the usual evidence on a border within a flat cloud, and a curved one
_FEW_LINKS, _FOR_EACH_HALVING = 16, 0.6  # a cut through one cloud severs dozens
_SADDLE = 1.3  # neighbours this much farther than at a peak mark a bridge
_PLENTY = 5.0  # evidence beyond this counts no more in a mean
_SOLID = 0.5  # of the usual reach of a point's neighbours
_STEP = Step("Looking for valleys")

Pair = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Joined:
    groups: Ints  # (pieces,) the group of each, from 0
    valleys: list[Valley]  # between groups that touch


class Landscape:
    def __init__(
        self, points: Floats, radii: Floats, links: Ints, rows: Ints, pieces: Ints
    ) -> None:
        """Of all points, their distances to their neighbours and their links, takes these rows."""
        self.points, self.count = points[rows], int(pieces.max()) + 1
        self.members = [np.flatnonzero(pieces == piece) for piece in range(self.count)]
        self.pieces, self.radii = pieces, radii[rows]
        self.sizes = np.bincount(pieces)
        self.sparseness = np.array([np.quantile(radii[rows[own]], 0.25) for own in self.members])
        places = np.full(len(points), -1)
        places[rows] = np.arange(len(rows))
        ends = places[links[:, places[links].min(axis=0) >= 0]]
        self.crossings = ends[:, pieces[ends[0]] != pieces[ends[1]]]
        pairs = np.sort(pieces[self.crossings], axis=0)
        self.crossed = pairs[0] * self.count + pairs[1]
        tally = np.zeros((self.count, self.count))
        np.add.at(tally, tuple(pairs), 1)
        self.links = tally
        self._valleys: dict[Pair, Valley] = {}

    def typical_evidence(self) -> Work[float]:
        """The mean over the borders between pieces, each weighed by its links."""
        total = 0.0
        for first, second in np.argwhere(self.links).tolist():
            total += self.links[first, second] * min(
                self._valley((first, second)).evidence, _PLENTY
            )
            yield _STEP
        return float(total / max(self.links.sum(), 1))

    def joined(self, least_evidence: float) -> Work[Joined]:
        """Joins across the weakest border until all have this much evidence."""
        peaks = np.arange(self.count)  # the densest piece of each piece's group
        borders = {(a, b): [(a, b)] for a, b in np.argwhere(self.links).tolist()}
        valleys: dict[Pair, Valley] = {}
        while True:
            for pair in borders.keys() - valleys.keys():
                valleys[pair] = self._along(borders[pair], pair, peaks)
                yield _STEP
            weak = [
                (one.evidence, at) for at, one in valleys.items() if one.evidence < least_evidence
            ]
            if not weak:
                groups = np.unique(peaks, return_inverse=True)[1]
                return Joined(groups, [valleys[pair] for pair in sorted(valleys)])
            high, low = sorted(min(weak)[1], key=lambda peak: self.sparseness[peak])
            peaks[peaks == low] = high
            borders = _renamed(borders, low, high)
            valleys = {pair: one for pair, one in valleys.items() if not {high, low} & set(pair)}

    def _along(self, border: list[Pair], between: Pair, peaks: Ints) -> Valley:
        """The evidence of all the pairs of pieces on a border, each weighed by its links."""
        if min(self.sizes[peaks == peak].sum() for peak in between) < LEAST_GROUP:
            return NO_VALLEY._replace(evidence=-sum(self.links[pair] for pair in border))
        weights = np.array([self.links[pair] for pair in border])
        evidence, levels = np.array([self._valley(pair) for pair in border]).T
        pooled = self._usual + weights @ (evidence - self._usual) / np.sqrt(weights @ weights)
        valley = Valley(float(pooled), float(weights @ levels / weights.sum()))
        first, second = (np.flatnonzero(peaks[self.pieces] == peak) for peak in between)
        if np.isin(peaks, between).sum() > 2 and self._is_solid(first) and self._is_solid(second):
            # A neck between two solid groups shows only in their whole width.
            valley = max(valley, valley_between(self.points, first, second, self._seam(border)))
            # A sparse piece slopes up to either side with no valley: it is the valley.
            saddle = max(border[weights.argmax()], key=lambda piece: self.sparseness[piece])
            if all(self._is_sparser(saddle, peak) for peak in between):
                valley = max(valley, self._valley(between))
        halvings = max(0.0, np.log2(_FEW_LINKS / weights.sum()))
        return valley._replace(evidence=float(valley.evidence + _FOR_EACH_HALVING * halvings))

    @cached_property
    def _usual(self) -> float:
        evidence = [self._valley((a, b)).evidence for a, b in np.argwhere(self.links).tolist()]
        return float(np.clip(np.median(evidence), *_BY_CHANCE))

    def _is_solid(self, rows: Ints) -> bool:
        """Whether there are points at their middle, as there are not for a ring or an arc."""
        own = self.points[rows]
        nearest = np.linalg.norm(own - own.mean(axis=0), axis=1).min()
        return bool(nearest < _SOLID * np.median(self.radii[rows]))

    def _seam(self, border: list[Pair]) -> Ints:
        crossing = np.isin(self.crossed, [first * self.count + second for first, second in border])
        return np.unique(self.crossings[:, crossing])

    def _valley(self, pair: Pair) -> Valley:
        if pair not in self._valleys:
            first, second = (self.members[piece] for piece in pair)
            self._valleys[pair] = valley_between(self.points, first, second, self._seam([pair]))
        return self._valleys[pair]

    def _is_sparser(self, piece: int, peak: int) -> bool:
        error = np.sqrt(1 / self.sizes[piece] + 1 / self.sizes[peak])
        return bool(self.sparseness[piece] > (_SADDLE + error) * self.sparseness[peak])


def _renamed(borders: dict[Pair, list[Pair]], old: int, new: int) -> dict[Pair, list[Pair]]:
    merged: dict[Pair, list[Pair]] = defaultdict(list)
    for pair, border in borders.items():
        first, second = sorted(new if peak == old else peak for peak in pair)
        if first != second:
            merged[first, second] += border
    return merged
