"""The natural groups of a table, if it has any: what the verdict and method="auto" both rest on.

Empty space divides the points into islands. Each island is cut into bells, and the bells are
joined again unless the points thin out between them by more than chance.
"""

from dataclasses import dataclass

import numpy as np

from clusterstudio.core.arrays import Floats, Ints, Mask
from clusterstudio.core.steps import Work, quietly
from clusterstudio.methods.auto.coordinates import Coordinates, coordinates_of
from clusterstudio.methods.auto.haze import without_haze
from clusterstudio.methods.auto.islands import islands_of, neighbours_of
from clusterstudio.methods.auto.landscape import Landscape
from clusterstudio.methods.auto.pieces import flat_problem, pieces_of
from clusterstudio.methods.auto.valleys import Valley
from clusterstudio.methods.method import Problem
from clusterstudio.methods.nearest import nearest
from clusterstudio.methods.ward import ward_tree

LEAST_ROWS = 6
FEW_ROWS = 30
# In standard errors. These were set on the generated tables of tests/shapes.py.
_STRICT, _FOR_EACH_DOUBLING, _LENIENT = 3.3, 0.35, 1.0
_TILES_TO_GROUPS = (2.0, 2.6)
_STRAY = 3.0  # times the reach that nine points in ten need for their neighbours
_PLAIN_GAP = 1.2  # times the width of the widest group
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
    n = len(coordinates.rows)
    if n < LEAST_ROWS or not coordinates.points.any():
        return Discovery(coordinates, np.zeros(n, np.int64))
    found = yield from quietly(_discover(coordinates), STAGE)
    if n < FEW_ROWS and not coordinates.is_blurred:
        labels = yield from quietly(_plain_to_see(coordinates.points), STAGE)
        if (k := int(labels.max()) + 1) > found.k:
            return Discovery(coordinates, labels, n_islands=k, n_pieces=k)
    return found


def _discover(coordinates: Coordinates) -> Work[Discovery]:
    points = coordinates.points
    neighbours = yield from neighbours_of(points)
    islands, links = yield from islands_of(neighbours)
    parts = [_less_strays(islands == one, neighbours.radii) for one in range(islands.max() + 1)]
    cuts = []
    for rows in parts:
        pieces = yield from pieces_of(points[rows])
        cuts.append((yield from without_haze(points[rows], pieces)))
    n_pieces = sum(int(cut.labels.max()) + 1 for cut in cuts)
    labels, valleys = np.full(len(points), -1), []
    for rows, cut in zip(parts, cuts, strict=True):
        landscape = Landscape(points, neighbours.radii, links, rows, cut.labels)
        joined = yield from landscape.joined((yield from _least_evidence(landscape, n_pieces)))
        labels[rows] = labels.max() + 1 + joined.groups[cut.labels]
        valleys += joined.valleys
    if (strays := labels < 0).any():
        space = flat_problem(points[strays]).space
        labels[strays] = labels[~strays][nearest(space, points[~strays])[0]]
    model = max(cuts, key=lambda cut: len(cut.labels)).model
    return Discovery(coordinates, labels, len(parts), n_pieces, model, tuple(valleys))


def _less_strays(island: Mask, radii: Floats) -> Ints:
    """A lone far point would take a bell for itself, and that bell would collapse."""
    return np.flatnonzero(island & (radii <= _STRAY * np.quantile(radii[island], 0.9)))


def _least_evidence(landscape: Landscape, n_pieces: int) -> Work[float]:
    """More borders give chance more tries. But where most are valleys, the bells are no mere
    tiles of some other shape, and little is asked of the rest."""
    strict = _STRICT + _FOR_EACH_DOUBLING * np.log2(max(n_pieces - 1, 1))
    typical = (yield from landscape.typical_evidence()) - 1.1 / np.sqrt(max(landscape.count - 1, 1))
    return float(np.interp(typical, _TILES_TO_GROUPS, [strict, _LENIENT]))


def _plain_to_see(points: Floats) -> Work[Ints]:
    """Too few rows for a test: the cut, if any, whose gaps are well wider than its groups."""
    tree = yield from ward_tree(flat_problem(points).space)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    best, widest = tree.cut(1), _PLAIN_GAP
    for labels in map(tree.cut, range(2, min(len(points) // 3, tree.k_at(0)) + 1)):
        together = labels[:, None] == labels
        gap = distances[~together].min() / max(distances[together].max(), 1e-12)
        if gap > widest and np.bincount(labels).min() > 1:
            best, widest = labels, gap
    return best
