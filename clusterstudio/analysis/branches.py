"""As much of a tree as a drawing has room for, at a cost that does not depend on its shape.

Every merge is the border between two neighbours in the leaf order, and the latest merge among
some borders is the ancestor of them all. So keeping the latest merge of each pixel keeps a tree.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.tree import Tree

_LEAF_PIXELS = 1.5  # thinner leaves are gathered into wedges
_WEDGE_PIXELS = 26
TOP_MERGES = 12  # always drawn, however small their branches
_ANCESTORS = 200  # on each side of a zoomed view
MOST_DRAGGED_CLUSTERS = 1_000


@dataclass(frozen=True, eq=False)
class Branches:
    """The first `n_tips` parts are leaves or wedges, from left to right; the others are merges."""

    nodes: Ints  # (parts,) of the tree
    xs: Floats  # (parts,) leaf i of the order stands at i + 0.5
    heights: Floats  # (parts,)
    edges: Ints  # (n_tips + 1,) tip i holds the leaves from edges[i] up to edges[i + 1]
    children: Ints  # (merges, 2) parts; a merge comes after its children

    @property
    def n_tips(self) -> int:
        return len(self.edges) - 1

    def spread_up(self, of_tips: Ints, mixed: int) -> Ints:
        """(parts,) a merge has its children's value where they agree, and else `mixed`."""
        values = of_tips.tolist()
        for left, right in self.children.tolist():
            values.append(values[left] if values[left] == values[right] else mixed)
        return np.array(values)


@dataclass(frozen=True, eq=False)
class Outline:
    """A tree with what drawing it and dragging its cut need."""

    tree: Tree

    @cached_property
    def borders(self) -> Ints:
        """(n + 1,) the merge that stands before each place of the leaf order; 0 at the ends."""
        tree = self.tree
        borders = np.zeros(tree.n_leaves + 1, np.int32)
        borders[tree.starts[tree.children[:, 1]]] = np.arange(tree.n_leaves, len(tree.sizes))
        return borders

    @cached_property
    def top(self) -> float:
        return float(self.tree.heights.max()) or 1.0

    @cached_property
    def stops(self) -> Floats:
        """Falling heights; a line under i of them cuts i + 1 clusters.

        They are the merges' own, sorted, with ties drawn a little apart, so that every k has room.
        """
        heights = np.sort(self.tree.linkage[-MOST_DRAGGED_CLUSTERS:, 2])[::-1]
        heights = heights.astype(np.float32).astype(float)  # ties that differ by rounding
        heights = heights[heights > 0]
        values, firsts, counts = np.unique(-heights, return_index=True, return_counts=True)
        room = np.minimum(np.diff(np.r_[values, 0]), self.top / 8)
        ranks = np.arange(len(heights)) - np.repeat(firsts, counts)
        return heights - ranks * np.repeat(room / counts, counts)

    def k_at(self, height: float) -> int:
        return min(1 + int((self.stops > height).sum()), MOST_DRAGGED_CLUSTERS)

    def height_for(self, k: int) -> float:
        bounds = np.r_[1.08 * self.top, self.stops, 0]
        return float(bounds[min(k, len(bounds)) - 1 : k + 1].mean())

    def branches(
        self, pixels: float, left: float = 0, right: float = np.inf, k: int = 1
    ) -> Branches:
        """For a view of the places from left to right; the merges above a cut at k are kept."""
        tree, n = self.tree, self.tree.n_leaves
        first, last = int(np.clip(left, 0, n - 1)), int(np.clip(np.ceil(right), 1, n))
        a_pixel = max(last - first, 1) / max(pixels, 1)
        merges = self.borders[first : last + 1]
        if a_pixel * _LEAF_PIXELS > 1:
            stride = max(1, round(2 * a_pixel))
            merges = np.maximum.reduceat(merges, np.arange(0, len(merges), stride))
            is_top = merges >= 2 * n - max(k, TOP_MERGES)
            merges = merges[is_top | (tree.sizes[merges] > _WEDGE_PIXELS * a_pixel)]
        outside = self._ancestors(self.borders[:first][::-1]), self._ancestors(self.borders[last:])
        merges = np.unique(np.concatenate([merges, *outside]))
        return self._joined(merges[merges >= n].astype(np.int64))

    @staticmethod
    def _ancestors(outwards: Ints) -> Ints:
        if not len(outwards):
            return outwards
        rising = np.maximum.accumulate(outwards)
        records = rising[np.r_[True, rising[1:] > rising[:-1]]]
        return np.r_[records[:_ANCESTORS], records[-1]]

    def _joined(self, merges: Ints) -> Branches:
        tree = self.tree
        places = tree.starts[tree.children[merges - tree.n_leaves, 1]]
        edges = np.r_[0, np.sort(places), tree.n_leaves]
        inside = np.c_[edges[:-1] + 1, edges[1:]].ravel().clip(max=tree.n_leaves)
        tops = np.maximum.reduceat(self.borders, inside)[::2]
        tips = np.where(np.diff(edges) > 1, tops, tree.order[edges[:-1]])
        # Each run of tips that is joined so far is known at both of its ends.
        part_at, other_end = list(range(len(tips))), list(range(len(tips)))
        children = []
        for part, after in enumerate(np.searchsorted(edges, places).tolist(), len(tips)):
            children.append((part_at[after - 1], part_at[after]))
            begin, end = other_end[after - 1], other_end[after]
            other_end[begin], other_end[end] = end, begin
            part_at[begin] = part_at[end] = part
        nodes = np.r_[tips, merges]
        xs = np.r_[tree.middles[tips].clip(edges[:-1] + 0.5, edges[1:] - 0.5), tree.middles[merges]]
        return Branches(
            nodes, xs, tree.heights[nodes], edges, np.array(children, int).reshape(-1, 2)
        )
