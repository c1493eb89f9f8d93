"""Columns that spoil a clustering: one that rules, too many, or some that add only noise."""

import numpy as np

from clusterstudio.analysis.closest import sampled
from clusterstudio.analysis.separation import (
    level_separation,
    level_standing,
    number_separation,
    overall,
    standing,
)
from clusterstudio.core.arrays import Floats, Ints, Mask
from clusterstudio.core.features import Features
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.result import Result
from clusterstudio.core.steps import Work, quietly
from clusterstudio.core.words import listing
from clusterstudio.distances.catalogue import DISTANCES
from clusterstudio.distances.pairs import condensed
from clusterstudio.distances.space import Space, column_weights
from clusterstudio.kernels.moments import column_ranges

_MOST_CELLS = 1_000_000
_LEAST_CONTRAST = 0.2
_MANY_DIMENSIONS = 20
_COMPONENTS = 10
_LEAST_ROWS = 30  # with fewer, a column may fail to differ by chance
_STAGE = "Checking the columns"


def _some_rows(features: Features) -> Ints:
    return sampled(len(features), np.clip(_MOST_CELLS / max(1, len(features.columns)), 40, 5_000))


def _column_shares(result: Result, space: Space) -> Floats | None:
    """(m,) each column's part in a usual distance, under the distances that one can rule."""
    features, distance = result.features, result.settings["distance"]
    rows = np.random.default_rng(0).permutation(_some_rows(features))
    points = space.points[rows]
    gaps = np.abs(points - np.roll(points, 1, axis=0))
    if distance in ("euclidean", "manhattan", "chebyshev", "minkowski"):
        # Each pair counts once, so that a lone wild value is an outlier and not a ruling column.
        largest = np.fmax.reduce(gaps, axis=1, keepdims=True)
        terms = (gaps / np.where(largest > 0, largest, 1)) ** min(space.metric.p, 50)
    elif distance in ("cosine", "correlation") and not features.has_gaps:
        terms = points**2
    elif distance == "gower":
        lows, highs, _ = column_ranges(features.values)
        spans = highs - lows
        is_amount = [one.role in ("number", "ordered") for one in features.dimensions]
        terms = np.where(is_amount, gaps / np.where(spans > 0, spans, 1), gaps > 0)
        terms *= column_weights(features)
    else:
        return None
    terms = np.nan_to_num(terms)
    totals = terms.sum(axis=1, keepdims=True)
    shares = (terms / np.where(totals > 0, totals, 1)).sum(axis=0)
    return shares / (shares.sum() or 1)


def on_ruling_column(result: Result, space: Space) -> list[Note]:
    features, settings = result.features, result.settings
    if settings["transpose"] or settings["components"] or len(features.columns) < 2:
        return []
    shares = _column_shares(result, space)
    if shares is None:
        return []
    index = int(shares.argmax())
    varying = np.count_nonzero(np.less(*column_ranges(features.values)[:2]))
    if varying < 2 or shares[index] < max(0.5, 7 / (varying + 6)):
        return []
    column = features.columns[index]
    if column.weight > (least := min(one.weight for one in features.columns)):
        fix = Fix("Lower its weight", {"weights": {column.name: least}})
    elif settings["scale"] != "z" and settings["distance"] != "gower":
        fix = Fix("Scale the columns", {"scale": "z"})
    else:
        fix = Fix("Lower its weight", {"weights": {column.name: column.weight / 4}})
    text = (
        f"{column.name} makes up {min(shares[index], 0.99):.0%} of the distance between rows, "
        "so the other columns hardly count."
    )
    return [Note(text, [fix], warning=True)]


def on_lost_contrast(result: Result, space: Space) -> Work[list[Note]]:
    """In many dimensions the nearest row is hardly nearer than any other (Beyer et al., 1999)."""
    features = result.features
    if len(features.dimensions) < _MANY_DIMENSIONS or len(space) < _LEAST_ROWS:
        return []
    rows = sampled(len(space), np.clip(np.sqrt(1e9 / space.terms), _LEAST_ROWS, 500))
    pairs = yield from quietly(condensed(space.take(rows)), _STAGE)
    matrix = np.full((len(rows), len(rows)), np.nan)
    upper = np.triu_indices(len(rows), 1)
    matrix[upper] = matrix.T[upper] = pairs
    usual = np.nanmean(matrix, axis=1)
    contrast = 1 - np.median(np.nanmin(matrix, axis=1) / np.where(usual > 0, usual, np.inf))
    if contrast >= _LEAST_CONTRAST:
        return []
    text = (
        f"With {len(features.dimensions):,} columns, distances have lost their contrast: a row's "
        f"nearest neighbour is only {contrast:.0%} nearer than the average row"
        + (f", in a sample of {len(rows):,} rows" if len(rows) < len(space) else "")
        + ". Fewer columns may show the groups better."
    )
    can_turn = not features.has_gaps and all(one.role == "number" for one in features.dimensions)
    turned = {"components": _COMPONENTS, "distance": "euclidean", "scale": result.settings["scale"]}
    fixes = [Fix(f"Use {_COMPONENTS} principal components", turned)] if can_turn else []
    return [Note(text, fixes, warning=True)]


def idle_columns(result: Result) -> Ints:
    """The clustered columns that look the same in every cluster, while others do not."""
    features, k = result.features, result.k
    if k < 2 or len(features.columns) < 2 or result.sizes.sum() < max(_LEAST_ROWS, 5 * k):
        return np.array([], int)
    by_cluster = result.column_moments
    counts = np.maximum(by_cluster.counts, 1)
    separation, offsets = number_separation(by_cluster), np.abs(standing(by_cluster))
    deviations = overall(by_cluster)[1]
    # A ring and its core have the same mean, and differ in spread.
    widths = np.sqrt(by_cluster.squares / counts) / np.where(deviations > 0, deviations, 1)
    stretches = np.abs(widths - 1)
    is_number = np.array([not column.levels for column in features.columns])
    for index in np.flatnonzero(~is_number).tolist():
        tally = result.level_counts(index)
        separation[index] = level_separation(tally)
        offsets[:, index], stretches[:, index] = np.abs(level_standing(tally)).max(axis=1), 0
    chance = 3.5 / np.sqrt(counts)
    alike = (offsets < np.maximum(0.5, chance)) & (stretches < np.maximum(0.4, chance))
    by_luck = (k - 1 + 3 * np.sqrt(2 * (k - 1))) / counts.sum(axis=0)
    idle = alike.all(axis=0) & (separation < 0.03 + by_luck) & (deviations > 0)
    if separation[~idle].max(initial=0) < 0.3:
        return np.array([], int)
    return np.flatnonzero(idle & ~(is_number & _has_two_humps(features.raw[_some_rows(features)])))


def _has_two_humps(rows: Floats) -> Mask:
    """(m,) whether a column falls into two groups by itself, which a larger k would find."""
    rising = np.sort(rows, axis=0)
    known = (~np.isnan(rising)).sum(axis=0)
    rising = np.nan_to_num(rising - np.nansum(rising, axis=0) / np.maximum(known, 1))
    below = np.arange(1, len(rows) + 1)[:, None]
    between = np.cumsum(rising, axis=0) ** 2 * known / np.maximum(below * (known - below), 1)
    # The best split of an even spread explains 75% of its variance, and of a bell 64%.
    return between.max(axis=0) > (0.77 + 0.6 / np.sqrt(len(rows))) * (rising**2).sum(axis=0)


def on_idle_columns(result: Result) -> list[Note]:
    if result.settings["transpose"] or not len(idle := idle_columns(result)):
        return []
    names = [column.name for column in result.features.columns]
    one = len(idle) == 1
    text = (
        f"{listing(names[index] for index in idle.tolist())} {'looks' if one else 'look'} the "
        f"same in every cluster, so {'it adds' if one else 'they add'} only noise to this grouping."
    )
    kept = tuple(names[index] for index in np.delete(np.arange(len(names)), idle).tolist())
    too_few = len(kept) < 3 and DISTANCES[result.settings["distance"]].family == "profile"
    untick = Fix(f"Untick {'it' if one else 'them'}", {"columns": kept})
    return [Note(text, [] if too_few else [untick])]
