"""Clusters that are branches of a tree. Each is a range of the leaf order, so little of what
describes them has to visit every row, and a cut can follow the mouse.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.features import Features
from clusterstudio.core.tree import Tree
from clusterstudio.kernels.moments import Moments, moments


@dataclass(frozen=True, eq=False)
class Blocks:
    """Columns summed up once, over short stretches of the leaf order."""

    tree: Tree
    values: Floats  # (n, m)

    @property
    def size(self) -> int:
        return max(64, math.isqrt(self.tree.n_leaves) // 3)

    @cached_property
    def moments(self) -> Moments:
        return moments(
            self.values, self.tree.places // self.size, -(-len(self.values) // self.size)
        )


@dataclass(frozen=True, eq=False)
class Leaves:
    """What all the cuts of one tree share."""

    tree: Tree
    features: Features
    points: Floats

    @cached_property
    def table_rows(self) -> Ints:
        """(n,) from left to right."""
        return self.features.rows.take(self.tree.order)

    @cached_property
    def table_places(self) -> Ints:
        """The place of each table row in the leaf order; n for a row left out."""
        return self.features.to_table_rows(self.tree.places, self.tree.n_leaves)

    @cached_property
    def raw_blocks(self) -> Blocks:
        return Blocks(self.tree, self.features.raw)

    @cached_property
    def point_blocks(self) -> Blocks:
        return Blocks(self.tree, self.points)


@dataclass(frozen=True, eq=False)
class Cut:
    leaves: Leaves
    roots: Ints  # (k,) the node of each cluster, from left to right; rows under none are noise

    @cached_property
    def sizes(self) -> Ints:
        return self.leaves.tree.sizes[self.roots]

    @cached_property
    def _bounds(self) -> Ints:
        """(2k,) where each cluster starts and stops."""
        starts = self.leaves.tree.starts[self.roots]
        return np.column_stack([starts, starts + self.sizes]).ravel()

    def first_rows(self) -> Ints:
        """(k,) the first table row of each cluster."""
        inner = self._bounds[self._bounds < self.leaves.tree.n_leaves]
        return np.minimum.reduceat(self.leaves.table_rows, inner)[::2]

    def by_feature_row(self, numbers: Ints, noise: int) -> Ints:
        """For each row, the number of its cluster."""
        return self._by_place(numbers, noise, noise).take(self.leaves.tree.places).astype(np.int32)

    def by_table_row(self, numbers: Ints, noise: int, left_out: int) -> Ints:
        by_place = self._by_place(numbers, noise, left_out)
        return by_place.take(self.leaves.table_places).astype(np.int64)

    def _by_place(self, numbers: Ints, noise: int, beyond: int) -> NDArray[Any]:
        """In the narrowest type, which keeps a million of them in the processor's cache."""
        k, n = len(self.roots), self.leaves.tree.n_leaves
        runs = np.full(2 * k + 2, noise, np.min_scalar_type(-k - 1))
        runs[1:-1:2], runs[-1] = numbers, beyond
        return np.repeat(runs, np.diff(np.concatenate([[0], self._bounds, [n, n + 1]])))

    def moments(self, blocks: Blocks) -> Moments:
        """(k, m) from the blocks that lie within a cluster, and the rows at its two ends."""
        k, size, order = len(self.roots), blocks.size, blocks.tree.order
        if not 0 < 4 * k * size < len(order):
            return moments(blocks.values, self.by_feature_row(np.arange(k), -1), k)
        starts, stops = self._bounds[::2], self._bounds[1::2]
        firsts = -(-starts // size)
        lasts = np.maximum(stops // size, firsts)
        places, owners = _ranges(
            np.concatenate([starts, np.minimum(lasts * size, stops)]),
            np.concatenate([np.minimum(firsts * size, stops), stops]),
        )
        # One row that belongs to no cluster, since there must be a row to measure.
        rows, owners = order[np.append(places, 0)], np.append(owners % k, -1)
        ends = moments(blocks.values.take(rows, axis=0), owners, k)
        whole, owners = _ranges(firsts, lasts)
        at = np.searchsorted(owners, np.arange(k))
        pairs = zip(blocks.moments, ends, strict=True)
        parts = Moments(*(np.insert(inner[whole], at, outer, axis=0) for inner, outer in pairs))
        return pooled(parts, at + np.arange(k))


def _ranges(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """The numbers in all these ranges, and which range each is from."""
    lengths = stops - starts
    owners = np.repeat(np.arange(len(starts)), lengths)
    return np.arange(len(owners)) + (stops - np.cumsum(lengths))[owners], owners


def pooled(parts: Moments, firsts: Ints) -> Moments:
    """The moments of runs of parts, which begin at `firsts`."""
    origins = np.fmax.reduceat(parts.means, firsts)  # near the parts, so that digits are kept
    gaps = parts.means - np.repeat(origins, np.diff(firsts, append=len(parts.means)), axis=0)
    gaps[parts.counts == 0] = 0.0
    weighted = parts.counts * gaps
    counts, sums = np.add.reduceat(parts.counts, firsts), np.add.reduceat(weighted, firsts)
    offsets = sums / np.maximum(counts, 1)
    squares = np.add.reduceat(parts.squares + weighted * gaps, firsts) - sums * offsets
    return Moments(counts, origins + offsets, np.maximum(squares, 0))
