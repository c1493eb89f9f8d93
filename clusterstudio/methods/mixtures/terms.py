"""How each column enters a mixture: in the ellipses, as a category, or not at all."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from clusterstudio.core.arrays import Floats, Ints, Mask
from clusterstudio.core.features import Features
from clusterstudio.kernels.expectation import BLOCK, Blocks, aligned, lay_blocks
from clusterstudio.kernels.moments import column_ranges
from clusterstudio.kernels.threads import in_chunks

MOST_ORDERED_LEVELS = 10  # an ordered column with more is taken as a number
MOST_TILTED_COLUMNS = 200  # beyond it, the search leaves out models with full matrices
_ROWS_TO_JUDGE = 5000
_EXACT = 1e-10  # the share of its variance that a derived column may have left


class Terms(NamedTuple):
    numbers: Ints  # (d,) dimensions that are normal or t within a component
    stretch: Floats  # (d,) the roots of their weights
    categories: Ints  # (c,) dimensions that have a share for each level
    level_values: Floats  # (levels,) rising within each category
    level_owners: Ints  # (levels,) the position in `categories`
    level_weights: Floats  # (levels,)
    derived: Ints  # (e,) dimensions left out because they follow exactly from the numbers
    slopes: Floats  # (d, e) how they do so

    def numbers_of(self, values: Floats) -> Floats:
        return values[:, self.numbers] * self.stretch

    def levels_of(self, values: Floats) -> Ints:
        """(n, c) positions in `level_values`; a value that is none of them takes the nearest."""
        levels = np.empty((len(values), len(self.categories)), np.int32)
        for at, dimension in enumerate(self.categories):
            own = np.flatnonzero(self.level_owners == at)
            borders = (self.level_values[own[1:]] + self.level_values[own[:-1]]) / 2
            levels[:, at] = own[0] + borders.searchsorted(values[:, dimension])
        return levels

    @property
    def level_counts(self) -> Floats:
        return np.bincount(self.level_owners)[self.level_owners].astype(float)


def terms_of(features: Features) -> Terms:
    """Constant columns say nothing. Numbers with only two values are a yes/no, not a bell."""
    values, dimensions = features.values, features.dimensions
    lows, highs, _ = column_ranges(values)
    weights = np.array([dimension.weight for dimension in dimensions], float)
    used = np.flatnonzero((highs > lows) & (weights > 0))
    head = values[:: len(values) // 100 + 1]
    may_be_pair = ((head == lows) | (head == highs)).all(axis=0) & (len(used) > 1)
    levels = {}
    for j in used.tolist():
        named, column = len(dimensions[j].levels), values[:, j]
        if named and (dimensions[j].role != "ordered" or named <= MOST_ORDERED_LEVELS):
            levels[j] = np.unique(column)
        elif may_be_pair[j] and ((column == lows[j]) | (column == highs[j])).all():
            levels[j] = np.array([lows[j], highs[j]])
    numbers, categories = np.setdiff1d(used, list(levels)), np.array(list(levels), np.int64)
    is_derived, slopes = _derived(values, numbers)
    numbers, derived = numbers[~is_derived], numbers[is_derived]
    owners = np.repeat(np.arange(len(levels)), [len(own) for own in levels.values()])
    return Terms(
        numbers,
        np.sqrt(weights[numbers]),
        categories,
        np.concatenate([[], *levels.values()]),
        owners,
        weights[categories[owners]],
        derived,
        slopes,
    )


def _derived(values: Floats, numbers: Ints) -> tuple[Mask, Floats]:
    """Totals and copies of earlier columns, with which every tilted ellipse would be flat."""
    d, stride = len(numbers), len(values) // _ROWS_TO_JUDGE + 1
    none = np.zeros(d, bool), np.zeros((d, 0))
    if not 1 < d <= min(len(values) / 2, MOST_TILTED_COLUMNS):
        return none
    for rows in (values[::stride], values):
        offsets = rows[:, numbers] - rows[0, numbers]
        # Rows are brought to one length, or a single wild row would pass for a line.
        units = np.maximum(np.abs(offsets).mean(axis=0), 1e-300)
        offsets /= units
        offsets /= np.maximum(np.abs(offsets).max(axis=1, keepdims=True), 1e-300)
        products = np.einsum("ij,ik->jk", offsets, offsets)
        rest, is_derived = products.copy(), np.zeros(d, bool)
        for j in range(d):
            is_derived[j] = rest[j, j] <= _EXACT * products[j, j]
            if not is_derived[j]:
                rest -= np.outer(rest[j], rest[j] / rest[j, j])
        if not is_derived.any():
            return none
    kept = ~is_derived
    slopes = np.linalg.solve(products[kept][:, kept], products[kept][:, is_derived])
    return is_derived, slopes * units[is_derived] / units[kept, None]


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows of Features.values, and what EM needs to know of them."""

    terms: Terms
    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def blocks(self) -> Blocks:
        terms, n = self.terms, len(self)
        count = -(-n // BLOCK)
        numbers = aligned(count * len(terms.numbers))
        columns, stretch = np.array(terms.numbers, np.int64), np.array(terms.stretch)
        values = np.ascontiguousarray(self.values).view()
        values.flags.writeable = False
        in_chunks(lambda at, to: lay_blocks(values, columns, stretch, at, to, numbers), count, 256)
        levels = np.zeros((count * BLOCK, len(terms.categories)), np.int32)
        levels[:n] = terms.levels_of(self.values)
        by_block = levels.reshape(count, BLOCK, len(terms.categories)).transpose(0, 2, 1).copy()
        present = np.ones((count, BLOCK))
        present.reshape(-1)[n:] = 0.0
        return Blocks(numbers, by_block, present)

    @cached_property
    def numbers(self) -> Floats:
        return self.terms.numbers_of(self.values)

    @cached_property
    def floors(self) -> Floats:
        """(d,) the variance that rounding alone gives; below it a component sits on one value."""
        rising = np.sort(self.terms.numbers_of(self.values[:: len(self) // _ROWS_TO_JUDGE + 1]), 0)
        gaps = np.diff(rising, axis=0)
        is_step = gaps > 1e-12 * np.abs(rising[1:])
        steps = np.where(is_step, gaps, np.inf).min(axis=0, initial=np.inf)
        return np.minimum(steps**2 / 12, rising.var(axis=0) / 10)

    @cached_property
    def mean(self) -> Floats:
        return self.numbers.mean(axis=0)

    @cached_property
    def variances(self) -> Floats:
        return self.numbers.var(axis=0, ddof=1)

    @cached_property
    def covariance(self) -> Floats:
        return np.atleast_2d(np.cov(self.numbers, rowvar=False))

    @cached_property
    def log_noise(self) -> float:
        """Even over the levels, and over the smaller box on the columns or principal axes."""
        terms, d = self.terms, len(self.terms.numbers)
        sides = np.ptp(self.numbers, axis=0)
        log_volume = np.log(sides).sum()
        if 1 < d < min(len(self), MOST_TILTED_COLUMNS):
            turned = np.ptp((self.numbers - self.mean) @ np.linalg.eigh(self.covariance)[1], axis=0)
            if turned.min() > 1e-6 * sides.min():
                log_volume = min(log_volume, np.log(turned).sum())
        counts = terms.level_counts
        return float(-log_volume - (terms.level_weights * np.log(counts) / counts).sum())
