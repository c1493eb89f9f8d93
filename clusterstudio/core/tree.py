"""A hierarchy. Every node is a contiguous range of the leaf order, so a cut costs k ranges."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clusterstudio.core.arrays import Floats, FrozenArrays, Ints, read_only
from clusterstudio.kernels.leaves import lay_out


@dataclass(frozen=True, eq=False)
class Tree(FrozenArrays):
    # (n - 1, 4) in SciPy's layout: left, right, height, size. Row i makes node n + i, and a
    # cut at k keeps the first n - k rows, whatever their heights.
    linkage: Floats
    height_label: str = "Distance"
    # The heights are Ward's on Euclidean distances: height² / 2 is the rise in sum of squares.
    is_ward: bool = False

    @property
    def n_leaves(self) -> int:
        return len(self.linkage) + 1

    @cached_property
    def children(self) -> Ints:
        return read_only(self.linkage[:, :2].astype(np.int64))

    @cached_property
    def sizes(self) -> Ints:
        """(2n - 1,) leaves under each node."""
        merged = self.linkage[:, 3].astype(np.int64)
        return read_only(np.concatenate([np.ones(self.n_leaves, np.int64), merged]))

    @cached_property
    def heights(self) -> Floats:
        """(2n - 1,) height of each node."""
        return read_only(np.concatenate([np.zeros(self.n_leaves), self.linkage[:, 2]]))

    @cached_property
    def _layout(self) -> tuple[Ints, Floats]:
        starts, middles = lay_out(self.children, self.sizes)
        return read_only(starts), read_only(middles)

    @property
    def starts(self) -> Ints:
        """(2n - 1,) where each node's range begins in the leaf order."""
        return self._layout[0]

    @property
    def middles(self) -> Floats:
        """(2n - 1,) where each node's stem is drawn; leaf i of the order stands at i + 0.5."""
        return self._layout[1]

    @cached_property
    def order(self) -> Ints:
        """(n,) the leaves from left to right."""
        order = np.empty(self.n_leaves, np.int64)
        order[self.starts[: self.n_leaves]] = np.arange(self.n_leaves)
        return read_only(order)

    def leaves_of(self, node: int) -> Ints:
        return self.order[self.starts[node] : self.starts[node] + self.sizes[node]]

    def roots(self, k: int) -> Ints:
        """The nodes that are the k clusters of a cut, from left to right."""
        n = self.n_leaves
        if k == 1:
            return np.array([2 * n - 2])
        below = self.children[n - k :].ravel()
        nodes = below[below < 2 * n - k]
        return nodes[np.argsort(self.starts[nodes])]

    def cut(self, k: int, min_size: int = 1) -> Ints:
        """(n,) labels from 0, left to right; -1 for branches smaller than min_size."""
        sizes = self.sizes[self.roots(k)]
        large = sizes >= min_size
        numbers = np.where(large, np.cumsum(large) - 1, -1).astype(np.int32)
        return np.repeat(numbers, sizes)[self.starts[: self.n_leaves]]

    @cached_property
    def levels(self) -> Floats:
        """(n - 1,) heights made to rise, so that a height names a cut despite inversions."""
        return read_only(np.maximum.accumulate(self.linkage[:, 2]))

    def k_at(self, height: float) -> int:
        """The number of clusters when the merges up to this height are kept."""
        return self.n_leaves - int(np.searchsorted(self.levels, height, side="right"))
