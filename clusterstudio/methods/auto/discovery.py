"""The natural groups of a table, if it has any: what the verdict and method="auto" both rest on.

Empty space divides the points into islands. Each island is cut into bells, and the bells are
joined again unless the points thin out between them by more than chance.
"""

from dataclasses import dataclass

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.steps import Work, quietly
from clusterstudio.methods.auto.coordinates import Coordinates, coordinates_of
from clusterstudio.methods.auto.islands import islands_of, neighbours_of
from clusterstudio.methods.auto.pieces import pieces_of
from clusterstudio.methods.auto.valleys import Joined, Landscape, Valley
from clusterstudio.methods.method import Problem

LEAST_ROWS = 4
FEW_ROWS = 30
_STRICT, _LENIENT = 3.5, 1.2
STAGE = "Looking for natural groups"


@dataclass(frozen=True, eq=False)
class Discovery:
    coordinates: Coordinates
    labels: Ints  # of those points, from 0
    n_islands: int = 1
    n_pieces: int = 1
    model: str = "EII"  # the shapes of the bells of the largest island
    valleys: tuple[Valley, ...] = ()  # between groups that touch

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1


def discover(problem: Problem) -> Work[Discovery]:
    coordinates = yield from coordinates_of(problem)
    if len(coordinates.rows) < LEAST_ROWS or not coordinates.points.any():
        return Discovery(coordinates, np.zeros(len(coordinates.rows), np.int64))
    return (yield from quietly(_discover(coordinates), STAGE))


def _discover(coordinates: Coordinates) -> Work[Discovery]:
    points = coordinates.points
    neighbours = yield from neighbours_of(points)
    islands = yield from islands_of(neighbours)
    parts = [np.flatnonzero(islands == island) for island in range(islands.max() + 1)]
    cuts, landscapes = [], []
    for rows in parts:
        cuts.append((yield from pieces_of(points[rows])))
        landscapes.append(Landscape(points, neighbours, rows, cuts[-1].labels))
    joined = yield from _joined(landscapes, points)
    labels, taken = np.empty(len(points), np.int64), 0
    for rows, cut, one in zip(parts, cuts, joined, strict=True):
        labels[rows] = taken + one.groups[cut.labels]
        taken += int(one.groups.max()) + 1
    return Discovery(
        coordinates,
        labels,
        len(parts),
        sum(landscape.count for landscape in landscapes),
        max(cuts, key=lambda cut: len(cut.labels)).model,
        tuple(valley for one in joined for valley in one.valleys),
    )


def _joined(landscapes: list[Landscape], points: Floats) -> Work[list[Joined]]:
    """The more of the borders between pieces prove real, the less is asked of the others."""
    borders = sum(landscape.count for landscape in landscapes) - 1
    least = _STRICT
    while True:
        joined = []
        for landscape in landscapes:
            joined.append((yield from landscape.joined(least)))
        real = sum(int(one.groups.max()) + 1 for one in joined) - 1
        asked = float(np.interp(real / max(borders, 1), [0.2, 0.7], [_STRICT, _LENIENT]))
        if asked >= least:
            return joined
        least = asked
