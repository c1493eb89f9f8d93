"""Any rows, under any distance, as a sample of points in a few smooth dimensions."""

from dataclasses import dataclass

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.features import Feature
from clusterstudio.core.steps import Step, Work
from clusterstudio.data.scaling import principal_axes
from clusterstudio.methods.method import Problem
from clusterstudio.methods.rows import distance_rows

MOST_ROWS = 5_000
MOST_DIMENSIONS = 20
_MOST_CELLS = 2_000_000
_ROWS_A_DIMENSION = 10
_MOST_RATINGS = 11
_LANDMARKS = 400
_STEP = Step("Laying out the rows")


@dataclass(frozen=True, eq=False)
class Coordinates:
    rows: Ints  # (s,) the feature rows, rising
    points: Floats  # (s, c)
    is_sample: bool
    is_blurred: bool  # ratings or categories were spread out, so a point is not quite its row


def coordinates_of(problem: Problem) -> Work[Coordinates]:
    rng, (n, d) = np.random.default_rng(problem.seed), problem.features.values.shape
    most = int(np.clip(_MOST_CELLS // max(d, 1), 500, MOST_ROWS))
    rows = np.arange(n) if n <= most else np.sort(rng.choice(n, most, replace=False))
    yield _STEP
    if problem.features.given is not None:
        points, is_blurred = _scaled_distances(problem, rows, rng), False
    else:
        rows = rows[_less_repeats(problem.features.values[rows])]
        points, is_blurred = yield from _smooth_points(problem, rows, rng)
    yield _STEP
    return Coordinates(rows, _few_dimensions(points), n > most, is_blurred)


def _less_repeats(values: Floats) -> Ints:
    """Measurements that recur in every column are copies, and no evidence of a dense spot."""
    values = np.nan_to_num(values)
    firsts = np.flatnonzero(np.r_[True, (values[1:] != values[:-1]).any(axis=1)])
    if len(firsts) in (len(values), 1) or values.shape[1] < 2:
        return np.arange(len(values))
    kinds = 1 + (np.diff(np.sort(values[firsts], axis=0), axis=0) > 0).sum(axis=0)
    chances = np.log(kinds).sum() - np.log(len(values))
    return (
        firsts if len(firsts) >= 30 and kinds.max() > 20 and chances > 0 else np.arange(len(values))
    )


def _smooth_points(
    problem: Problem, rows: Ints, rng: np.random.Generator
) -> Work[tuple[Floats, bool]]:
    distance, dimensions = problem.distance, problem.features.dimensions
    values, is_blurred = problem.features.values[rows], False
    if distance.name == "binary":
        values = np.where(np.isnan(values), np.nan, values != 0)
    for index, dimension in enumerate(dimensions):
        values[:, index], is_rating = _smooth(values[:, index], dimension, rng)
        is_blurred |= is_rating
        if index % 100 == 99:
            yield _STEP
    if distance.family == "minkowski" or distance.name in ("cosine", "correlation"):
        return problem.space.embed(values), is_blurred
    if distance.family == "profile":
        ranks = values.argsort(axis=1).argsort(axis=1)
        return ranks + rng.uniform(-0.5, 0.5, ranks.shape), True
    if distance.name == "canberra":
        values = np.where(values.min(axis=0) >= 0, np.sqrt(np.abs(values)), values)
    weights = np.sqrt([dimension.weight for dimension in dimensions])
    spreads = values.std(axis=0)
    return values * weights / np.where(spreads > 0, spreads, 1), is_blurred


def _smooth(column: Floats, feature: Feature, rng: np.random.Generator) -> tuple[Floats, bool]:
    """Undoes rounding, so that tied values are no dense spots; and whether these were ratings."""
    gaps = np.isnan(column)
    if gaps.all():
        return np.zeros(len(column)), False
    column = np.where(gaps, rng.choice(column[~gaps], len(column)), column)
    levels, places, counts = np.unique(column, return_inverse=True, return_counts=True)
    if len(levels) in (1, len(column)):
        return column, False
    steps = np.diff(levels)
    is_even = steps.max() < 1.01 * steps.min() and len(column) >= 3 * len(levels)
    if feature.levels or (is_even and len(levels) <= _MOST_RATINGS):
        # Rare middle levels are narrowed until the column alone has one peak, so that it takes
        # a pattern across columns to make groups.
        outline = np.minimum(
            np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
        )
        widths = counts / outline
        spread = np.cumsum(widths)[places] - widths[places] * rng.random(len(column))
        return (spread - spread.mean()) * column.std() / spread.std() + column.mean(), True
    return column + _cell_widths(steps, counts)[places] * rng.uniform(-0.5, 0.5, len(column)), False


def _cell_widths(steps: Floats, counts: Ints) -> Floats:
    """The step of the rounding at each value; after a logarithm it differs from value to value."""
    nearest = np.minimum(np.r_[steps, np.inf], np.r_[np.inf, steps])
    return np.where(counts > 1, np.minimum(nearest, 8 * np.median(steps)), 0.0)


def _scaled_distances(problem: Problem, rows: Ints, rng: np.random.Generator) -> Floats:
    """Torgerson's scaling of some landmark rows, from which all are placed."""
    count = min(len(rows), _LANDMARKS)
    order = rng.permutation(len(rows))
    squares = distance_rows(problem.space.take(rows[order]), 0, count).T ** 2
    products = (squares[:count].mean(axis=0) - squares) / 2
    products -= products.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(products[:count])
    # Axes no longer than the negative ones only make up for distances that fit no flat space.
    kept = variances > max(-variances[0], 1e-9 * variances[-1])
    return (products @ axes[:, kept] / np.sqrt(variances[kept]))[np.argsort(order)]


def _few_dimensions(points: Floats) -> Floats:
    """Centred, of about unit size, and with no more dimensions than the rows can fill."""
    points = points[:, np.ptp(points, axis=0) > 0]
    points = points - points.mean(axis=0)
    if not points.size:
        return np.zeros((len(points), 1))
    points /= np.abs(points).max()
    most = int(np.clip(len(points) // _ROWS_A_DIMENSION, 2, MOST_DIMENSIONS))
    d = points.shape[1]
    if d > most or np.linalg.matrix_rank(points / points.std(axis=0), rtol=1e-6) < d:
        axes, shares = principal_axes(points, most)
        points = points @ axes[:, shares > 1e-12]
    return np.ascontiguousarray(points / points.std())
