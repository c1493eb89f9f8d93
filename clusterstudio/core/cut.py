"""Clusters that are branches of a tree. Each is a range of the leaf order, so little of what
describes them has to visit every row, and a cut can follow the mouse.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.features import Features
from clusterstudio.core.tree import Tree
from clusterstudio.kernels.moments import Moments, moments


@dataclass(frozen=True, eq=False)
class Leaves:
    """What all the cuts of one tree share. A block is a short stretch of the leaf order."""

    tree: Tree
    features: Features
    points: Floats

    @property
    def block_size(self) -> int:
        return max(64, math.isqrt(self.tree.n_leaves) // 3)

    @property
    def n_blocks(self) -> int:
        return -(-self.tree.n_leaves // self.block_size)

    @cached_property
    def blocks(self) -> Ints:
        """The block of each feature row."""
        return self.tree.places // self.block_size

    @cached_property
    def table_blocks(self) -> Ints:
        """The block of each table row; one past the last for a row left out."""
        return self.features.to_table_rows(self.blocks, self.n_blocks)

    @cached_property
    def table_rows(self) -> Ints:
        """(n,) from left to right."""
        return self.features.rows.take(self.tree.order)

    @cached_property
    def first_rows(self) -> Ints:
        """The first table row in each block."""
        starts = np.arange(self.n_blocks) * self.block_size
        return np.minimum.reduceat(self.table_rows, starts)

    @cached_property
    def raw_moments(self) -> Moments:
        return moments(self.features.raw, self.blocks, self.n_blocks)

    @cached_property
    def point_moments(self) -> Moments:
        return moments(self.points, self.blocks, self.n_blocks)


@dataclass(frozen=True, eq=False)
class Cut:
    """A cluster is some whole blocks, and the leaves at its two ends."""

    leaves: Leaves
    roots: Ints  # (k,) the node of each cluster, from left to right; rows under none are noise

    @cached_property
    def sizes(self) -> Ints:
        return self.leaves.tree.sizes[self.roots]

    @cached_property
    def _parts(self) -> tuple[Ints, Ints, Ints, Ints]:
        """The whole blocks and their clusters; the other leaves' places and their clusters."""
        size, starts = self.leaves.block_size, self.leaves.tree.starts[self.roots]
        stops, firsts = starts + self.sizes, -(-starts // size)
        lasts = np.maximum(stops // size, firsts)
        places, ends = _ranges(
            np.column_stack([starts, np.minimum(lasts * size, stops)]).ravel(),
            np.column_stack([np.minimum(firsts * size, stops), stops]).ravel(),
        )
        return *_ranges(firsts, lasts), places, ends >> 1

    def first_rows(self) -> Ints:
        """(k,) the first table row of each cluster."""
        blocks, of_block, places, of_place = self._parts
        first = np.full(len(self.roots), np.iinfo(np.int64).max)
        np.minimum.at(first, of_block, self.leaves.first_rows[blocks])
        np.minimum.at(first, of_place, self.leaves.table_rows[places])
        return first

    def by_feature_row(self, numbers: Ints, noise: int) -> Ints:
        """For each row, the number of its cluster."""
        by_block = np.full(self.leaves.n_blocks, noise, np.int32)
        return self._dealt(numbers, by_block, self.leaves.blocks, self.leaves.tree.order)

    def by_table_row(self, numbers: Ints, noise: int, left_out: int) -> Ints:
        by_block = np.append(np.full(self.leaves.n_blocks, noise), left_out)
        return self._dealt(numbers, by_block, self.leaves.table_blocks, self.leaves.table_rows)

    def _dealt(self, numbers: Ints, by_block: Ints, block_of_row: Ints, row_at: Ints) -> Ints:
        blocks, of_block, places, of_place = self._parts
        by_block[blocks] = numbers[of_block]
        by_row = by_block.take(block_of_row, mode="clip")
        by_row[row_at[places]] = numbers[of_place]
        return by_row

    def raw_moments(self) -> Moments:
        """(k, m) in the columns' own units."""
        return self._moments(self.leaves.features.raw, lambda: self.leaves.raw_moments)

    def point_moments(self) -> Moments:
        return self._moments(self.leaves.points, lambda: self.leaves.point_moments)

    def _moments(self, values: Floats, of_blocks: Callable[[], Moments]) -> Moments:
        k, (blocks, of_block, places, of_place) = len(self.roots), self._parts
        if not 0 < len(places) < len(values) // 4:
            return moments(values, self.by_feature_row(np.arange(k), -1), k)
        ends = moments(values.take(self.leaves.tree.order[places], axis=0), of_place, k)
        at = np.searchsorted(of_block, np.arange(k))
        pairs = zip(of_blocks(), ends, strict=True)
        parts = Moments(*(np.insert(whole[blocks], at, end, axis=0) for whole, end in pairs))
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
