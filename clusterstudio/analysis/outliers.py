"""How crowded each row's surroundings are, and the rows that lie far from all others."""

from dataclasses import dataclass

import numpy as np

from clusterstudio.analysis.closest import closest, pair_cost, sampled
from clusterstudio.core.arrays import Floats, FrozenArrays, Ints
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.words import count
from clusterstudio.distances.space import Space

_STAGE = "Looking for outliers"
_MOST_NEIGHBOURS = 10
_MOST_WORK = 4.5e10  # as `pair_cost` counts it: 50,000 rows of 10 columns are exact
_LEAST_SAMPLE = 300
_YARDSTICK_ROWS = 400


@dataclass(frozen=True, eq=False)
class Density(FrozenArrays):
    spacing: Floats  # (n,) the mean distance to the nearest rows
    ranks: Floats  # (n,) for colour: 0 for the loneliest row, 1 for the most crowded
    outliers: Ints  # feature rows, the loneliest first
    neighbours: int
    sample: int | None = None  # among how many rows the neighbours were sought, if not all

    @property
    def remark(self) -> str:
        return f"measured against a sample of {count(self.sample, 'row')}" if self.sample else ""


def density_of(space: Space) -> Work[Density]:
    n = len(space)
    wanted = min(max(2, n // 5), _MOST_NEIGHBOURS, n - 1)
    among = _affordable(space, np.arange(n))
    distances, neighbours = yield from closest(space, np.arange(n), among, wanted, _STAGE)
    spacing = distances.mean(axis=1)
    yield Step(_STAGE)
    # The middle neighbour, so that a few outliers side by side do not hide each other.
    reach = distances[:, (wanted - 1) // 2].copy()
    usual, fence = yield from _yardstick(space)
    far = np.flatnonzero(reach > fence)
    # A wide, thin cluster is judged by its own spacing.
    fences = fence * np.maximum(1, reach[neighbours[far]].min(axis=1) / usual)
    if len(among) < n and len(far):
        # The sample may have missed a small cluster, whose rows then all seem far.
        company = np.union1d(among, _affordable(space, far))
        reach[far] = (yield from closest(space, far, company, (wanted + 1) // 2, _STAGE))[0][:, -1]
    outliers = far[reach[far] > fences]
    yield Step(_STAGE)
    return Density(
        spacing,
        _crowding(spacing),
        outliers[np.argsort(-reach[outliers], kind="stable")],
        wanted,
        len(among) if len(among) < n else None,
    )


def _affordable(space: Space, rows: Ints) -> Ints:
    most = max(_LEAST_SAMPLE, _MOST_WORK / (len(rows) * pair_cost(space)))
    return rows[sampled(len(rows), most)]


def _crowding(spacing: Floats) -> Floats:
    _, places, ties = np.unique(spacing, return_inverse=True, return_counts=True)
    middles = np.cumsum(ties) - (ties + 1) / 2
    return (1 - middles / (len(spacing) - 1))[places]


def _yardstick(space: Space) -> Work[tuple[float, float]]:
    """A usual distance to a near row, and one beyond the tail of any bell-shaped cloud.

    They come from a few hundred distinct rows: in a large table the spacing in the middle of a
    cloud shrinks to nothing, while that at its rim hardly changes.
    """
    rows = sampled(len(space), _YARDSTICK_ROWS)
    rows = np.array(list({space.points[row].tobytes(): row for row in rows}.values()))
    if len(rows) < 5:
        return 1.0, np.inf
    wanted = int(np.clip(len(rows) // 20, 3, 8))
    distances, _ = yield from closest(space, rows, rows, wanted, _STAGE)
    middle, usual = np.quantile(distances[:, -1], [0.5, 0.8], method="lower")
    if not usual:
        return 1.0, np.inf
    # One over the number of dimensions that the rows really fill. The fewer, the longer the tail.
    inner = np.maximum(distances[:, :-1], 1e-3 * usual)
    flatness = min(1.0, float(np.log(np.maximum(distances[:, -1:], inner) / inner).mean()))
    tail = (7 + 30 * flatness**2) * (1 + 5 / len(rows))
    fence = usual + tail * max(usual - middle, (0.03 + 0.1 * flatness) * usual)
    # Many columns that follow one factor look round at close range, yet have its long tail.
    rim = np.quantile(distances[distances[:, -1] <= fence, -1], 0.96, method="lower")
    return usual, max(fence, rim + 5 * (rim - middle))
