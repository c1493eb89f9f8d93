"""How much nearer each row is to its own cluster than to the next (Rousseeuw, 1987)."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clusterstudio.analysis.closest import in_tiles, pair_cost
from clusterstudio.core.arrays import Floats, FrozenArrays, Ints, read_only
from clusterstudio.core.steps import Work
from clusterstudio.core.words import count
from clusterstudio.distances.space import Space
from clusterstudio.kernels import tiles

# Work is counted as in `pair_cost`. This much is exact: 100,000 rows of 10 columns.
_MOST_EXACT_WORK = 1.8e11
_SAMPLED_WORK = 4e10
_LEAST_SAMPLE, _LEAST_A_CLUSTER = 500, 30


@dataclass(frozen=True, eq=False)
class Silhouette(FrozenArrays):
    labels: Ints  # (n,) from 0, -1 for noise
    k: int
    widths: Floats  # (n,) from -1 to 1; NaN for noise, and where there is no second cluster
    neighbours: Ints  # (n,) the next nearest cluster, else -1
    dunn: float  # the least distance between clusters over the largest within one
    sample: int | None = None  # how many rows each row was measured against, if not all

    @cached_property
    def cluster_means(self) -> Floats:
        """(k,)"""
        sums = np.bincount(self.labels + 1, self.widths, self.k + 1)[1:]
        sizes = np.diff(self.bounds)
        return read_only(np.divide(sums, sizes, out=np.full(self.k, np.nan), where=sizes > 0))

    @cached_property
    def mean(self) -> float:
        known = self.widths[self.labels >= 0]
        return float(known.mean()) if len(known) else math.nan

    @cached_property
    def order(self) -> Ints:
        """The clustered rows as the plot has them: cluster by cluster, the widest first."""
        order = np.argsort(self.labels * 4.0 - np.nan_to_num(self.widths))
        return read_only(order[len(order) - self.bounds[-1] :])

    @cached_property
    def bounds(self) -> Ints:
        """(k + 1,) where each cluster begins in `order`."""
        sizes = np.bincount(self.labels + 1, minlength=self.k + 1)[1:]
        return read_only(np.r_[0, np.cumsum(sizes)])

    @property
    def remark(self) -> str:
        return f"measured against a sample of {count(self.sample, 'row')}" if self.sample else ""


def silhouettes(space: Space, labels: Ints, k: int) -> Work[Floats]:
    """(n,) for labels from 0. NaN for noise, -1, and where there is no second cluster."""
    return (yield from silhouette_of(space, labels, k)).widths


def silhouette_of(space: Space, labels: Ints, k: int) -> Work[Silhouette]:
    labels = np.array(labels, np.int32)
    n, rows = len(labels), np.flatnonzero(labels >= 0)
    sizes = np.bincount(labels[rows], minlength=k)
    widths, neighbours = np.full(n, np.nan), np.full(n, -1, np.int32)
    if np.count_nonzero(sizes) < 2:
        return Silhouette(labels, k, widths, neighbours, math.nan)
    targets = _targets(space, labels, rows, sizes)
    found = yield from _measured(space, labels, rows, targets, k)
    is_target = np.zeros(n, bool)
    is_target[targets] = True
    mates = np.bincount(labels[targets], minlength=k)[labels[rows]] - is_target[rows]
    own, other = found[:, tiles.OWN_SUM] / np.maximum(mates, 1), found[:, tiles.OTHER_MEAN]
    larger = np.maximum(own, other)
    widths[rows] = np.where(mates > 0, (other - own) / np.where(larger > 0, larger, 1), 0)
    neighbours[rows] = found[:, tiles.NEIGHBOUR]
    gap, diameter = found[:, tiles.NEAREST_OTHER].min(), found[:, tiles.FARTHEST_OWN].max()
    dunn = float(gap / diameter) if diameter else math.inf if gap else math.nan
    sample = len(targets) if len(targets) < len(rows) else None
    return Silhouette(labels, k, widths, neighbours, dunn, sample)


def _targets(space: Space, labels: Ints, rows: Ints, sizes: Ints) -> Ints:
    """The rows that all are measured against, cluster after cluster."""
    work_a_target = len(rows) * pair_cost(space)
    if len(rows) * work_a_target <= _MOST_EXACT_WORK:
        return rows[np.argsort(labels[rows], kind="stable")]
    wanted = max(_LEAST_SAMPLE, _SAMPLED_WORK / work_a_target)
    quotas = np.minimum(sizes, np.maximum(sizes * wanted // len(rows), _LEAST_A_CLUSTER))
    rows = np.random.default_rng(0).permutation(rows)
    rows = rows[np.argsort(labels[rows], kind="stable")]
    places = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return rows[places < np.repeat(quotas, sizes)]


def _measured(space: Space, labels: Ints, rows: Ints, targets: Ints, k: int) -> Work[Floats]:
    members = read_only(space.points[targets])
    bounds = np.searchsorted(labels[targets], np.arange(k + 1))
    found = np.full((len(rows), 5), np.inf)

    def task(part: slice, tile: Floats) -> None:
        tiles.measure_clusters(space.metric, tile, labels[rows[part]], members, bounds, found[part])

    yield from in_tiles(task, space, rows, len(targets), "Measuring silhouettes")
    return found
