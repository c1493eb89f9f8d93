"""What a heat map needs: the values, their colour limits, a tree of the columns, and tiles."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clusterstudio.analysis.closest import sampled
from clusterstudio.analysis.separation import overall
from clusterstudio.core.arrays import Floats, FrozenArrays, Ints
from clusterstudio.core.features import Feature, Features, Scaling
from clusterstudio.core.result import Result
from clusterstudio.core.steps import Step, Work, quietly
from clusterstudio.core.tree import Tree
from clusterstudio.core.words import count
from clusterstudio.distances.minkowski import EUCLIDEAN
from clusterstudio.kernels.moments import moments
from clusterstudio.methods.catalogue import METHODS
from clusterstudio.methods.method import Problem

_STAGE = "Ordering the columns"
_MOST_WORK = 4e10  # pairs of columns times rows
_LEAST_ROWS, _MOST_ROWS = 100, 5_000
_CELLS_A_STEP = 2_000_000
_MOST_A_PIXEL = 4  # rows, and likewise columns, that are averaged
_CLIPPED = 0.01  # at each end, so that a few wild cells do not pale the rest


@dataclass(frozen=True, eq=False)
class Heat(FrozenArrays):
    """It depends only on the features, so it outlasts any change of method or k."""

    values: NDArray[np.float32]  # (n, m) by feature row; NaN for a gap
    names: tuple[str, ...]  # (m,) empty for a given matrix, whose columns are its rows
    limits: tuple[float, float]  # of the colour scale
    is_diverging: bool  # 0 is the middle of the scale
    legend: str
    column_tree: Tree | None  # None for one column, and for a given matrix
    remark: str = ""

    def column_order(self, rows: Ints) -> Ints:
        """From left to right, given the order of the rows."""
        if not self.names:
            return rows
        return self.column_tree.order if self.column_tree else np.arange(len(self.names))

    def tile(self, rows: Ints, columns: Ints, height: int, width: int) -> NDArray[np.float32]:
        """These rows and columns in at most height by width pixels; each is a mean of cells."""
        down, across = _by_pixel(rows, height), _by_pixel(columns, width)
        sums = np.zeros((down.shape[1], across.shape[1]), np.float32)
        counts = np.zeros(sums.shape, np.float32)
        for some_rows in down:
            band = self.values[some_rows]
            for some_columns in across:
                cells = band.take(some_columns, axis=1)
                known = cells == cells
                np.add(sums, cells, out=sums, where=known)
                counts += known
        return np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)


def _by_pixel(items: Ints, pixels: int) -> Ints:
    """(a few, pixels) items spread evenly over each pixel's range."""
    pixels = max(1, min(pixels, len(items)))
    each = min(_MOST_A_PIXEL, -(-len(items) // pixels))
    places = (2 * np.arange(pixels * each) + 1) * len(items) // (2 * pixels * each)
    return items[places].reshape(pixels, each).T


def row_order(result: Result) -> Ints:
    """Feature rows in the order of the tree's leaves; with no tree, by cluster, noise last."""
    tree = result.fit.tree
    if tree is not None and tree.n_leaves == len(result.features):
        return tree.order
    return np.argsort(np.where(result.members < 0, result.k, result.members), kind="stable")


def heat_of(features: Features, standardised: bool | None = None) -> Work[Heat]:
    """By default the columns are standardised, unless they were clustered unscaled on one scale."""
    yield Step(_STAGE)
    if features.given is not None:
        distances = features.given.astype(np.float32)
        return Heat(distances, (), (0.0, _limits(distances, False)[1]), False, "Distance", None)
    raw, scaling = features.scaling.logged(features.raw), features.scaling
    means, deviations = overall(moments(raw))
    units = np.where(deviations > 0, deviations, np.inf)
    if standardised is None:
        standardised = bool((scaling.spread != 1).any()) or not _share_a_scale(means, deviations)
    values, size = np.empty(raw.shape, np.float32), max(1, _CELLS_A_STEP // raw.shape[1])
    for start in range(0, len(raw), size):
        part = raw[start : start + size]
        values[start : start + size] = (part - means) / units if standardised else part
        yield Step(_STAGE)
    rows = sampled(len(raw), np.clip(_MOST_WORK / raw.shape[1] ** 2, _LEAST_ROWS, _MOST_ROWS))
    tree = yield from _column_tree(np.nan_to_num((raw[rows] - means) / units).T)
    low, high = _limits(values, False)
    is_diverging = standardised or low < 0 < high
    sampled_rows = f"columns ordered on a sample of {count(len(rows), 'row')}"
    return Heat(
        values,
        tuple(column.name for column in features.columns),
        _limits(values, is_diverging),
        is_diverging,
        "Standard deviations from the mean" if standardised else "Value",
        tree,
        sampled_rows if tree and len(rows) < len(raw) else "",
    )


def _share_a_scale(means: Floats, deviations: Floats) -> bool:
    """Whether one range of colours shows the variation within every column."""
    varies = deviations > 0
    spread_of_all = np.sqrt(means.var() + (deviations**2).mean())
    return not varies.any() or bool(np.quantile(deviations[varies], 0.1) > spread_of_all / 4)


def _limits(values: NDArray[np.float32], is_diverging: bool) -> tuple[float, float]:
    cells = values[sampled(len(values), max(20, 200_000 // values.shape[1]))]
    cells = cells[np.isfinite(cells)]
    low, high = np.quantile(cells, [_CLIPPED, 1 - _CLIPPED]).tolist()
    if low == high:
        low, high = float(cells.min()), float(cells.max())
    if is_diverging:
        reach = max(-low, high) or 1.0
        return -reach, reach
    return low, high if high > low else low + 1


def _column_tree(columns: Floats) -> Work[Tree | None]:
    """Ward's method on the standardised columns, which joins those that are correlated."""
    m, n = columns.shape
    if m < 2:
        return None
    points, dimensions = np.ascontiguousarray(columns) / np.sqrt(n), (Feature(""),) * n
    scaling = Scaling(np.zeros(n), np.ones(n))
    turned = Features(points, points, np.arange(m), m, dimensions, dimensions, scaling)
    method = METHODS["agglomerative"]
    work = method.run(Problem(turned, EUCLIDEAN, EUCLIDEAN.space(turned, 2.0)), method.parameters())
    tree = (yield from quietly(work, _STAGE)).tree
    assert tree is not None
    _ = tree.order  # worked out here, not while painting
    return tree
