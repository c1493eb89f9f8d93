"""Figures that judge one partition, or say how well two agree. Labels count from 0."""

import math
from dataclasses import dataclass

import numpy as np

from clusterstudio.core.arrays import FrozenArrays, Ints


def calinski_harabasz(within: float, total: float, n: int, k: int) -> float:
    """The spread between clusters over that within them, each for one degree of freedom."""
    if not 1 < k < n or total <= 0:
        return math.nan
    return (total - within) / (k - 1) / (within / (n - k)) if within > 0 else math.inf


@dataclass(frozen=True, eq=False)
class CrossTable(FrozenArrays):
    counts: Ints  # (a, b) rows with each pair of labels
    first: Ints  # (a,) the labels that occur in the first partition, rising
    second: Ints  # (b,) likewise


def _numbered(labels: Ints) -> tuple[Ints, Ints]:
    """The labels that occur, and each row's place among them."""
    least = int(labels.min(initial=0))
    shifted = np.subtract(labels, least, dtype=np.int64)
    occurs = np.bincount(shifted) > 0
    return np.flatnonzero(occurs) + least, (np.cumsum(occurs) - 1)[shifted]


def cross_table(first: Ints, second: Ints) -> CrossTable:
    """Every label counts as a group, noise too; leave out beforehand the rows that should not."""
    (ones, row), (others, column) = _numbered(first), _numbered(second)
    counts = np.bincount(row * len(others) + column, minlength=len(ones) * len(others))
    return CrossTable(counts.reshape(len(ones), len(others)), ones, others)


def _tallies(first: Ints, second: Ints) -> tuple[Ints, Ints, Ints]:
    """The sizes of the groups of each, and of their overlaps, with no table of k by k."""
    row, (others, column) = _numbered(first)[1], _numbered(second)
    overlaps = np.unique(row * len(others) + column, return_counts=True)[1]
    return np.bincount(row), np.bincount(column), overlaps


def adjusted_rand(first: Ints, second: Ints) -> float:
    """1 for equal partitions, and about 0 for unrelated ones (Hubert and Arabie, 1985)."""
    in_first, in_second, in_both = (
        int((sizes * (sizes - 1) // 2).sum()) for sizes in _tallies(first, second)
    )
    if in_first == in_second == in_both:
        return 1.0
    by_chance = in_first * in_second / math.comb(len(first), 2)
    return (in_both - by_chance) / ((in_first + in_second) / 2 - by_chance)


def variation_of_information(first: Ints, second: Ints) -> float:
    """In nats; 0 for equal partitions (Meilă, 2007)."""
    shares = (sizes / len(first) for sizes in _tallies(first, second))
    one, other, joint = (-float(share @ np.log(share)) for share in shares)
    return max(0.0, 2 * joint - one - other)
