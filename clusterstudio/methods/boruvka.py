"""The spanning tree of many Euclidean points: in each round, every group takes its shortest way
out (Borůvka). Lists of neighbours settle most of that, and the index is asked only for the rest.
"""

from collections.abc import Generator, Iterator

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.kernels.spanning import link_groups, offer_edges
from clusterstudio.methods.neighbours import Index

Edges = tuple[Ints, Floats]  # (edges, 2) their ends, and (edges,) their lengths
NO_EDGES: Edges = (np.empty((0, 2), np.int64), np.empty(0))
_LISTED = 6
_STRIDES = (256, 16, 1)


def core_distances(lowest: Floats, copies: Ints, wanted: Ints) -> Floats:
    """How far each row must reach for `wanted` other rows, given its neighbours, nearest first."""
    reached = (np.cumsum(copies, axis=1) < wanted[:, None]).sum(axis=1)
    return np.where(wanted > 0, lowest[np.arange(len(lowest)), reached], 0.0)


class Boruvka:
    """Works by place in the index, and on squared lengths."""

    def __init__(self, index: Index) -> None:
        m = len(index.order)
        self.index, self.places = index, np.arange(m)
        self.lists, self.costs = np.empty((m, _LISTED), np.int64), np.empty((m, _LISTED))
        self.cores = np.zeros(m)
        self.bounds = np.empty(m)  # no way out that is not listed costs less
        self.groups = np.arange(m)

    def edges(self, copies: Ints, min_samples: int) -> Iterator[Edges]:
        yield from self._list_neighbours(copies[self.index.order], min_samples)
        ends, costs = NO_EDGES
        while (count := self.groups.max() + 1) > 1:
            best, exits = np.full(count, np.inf), np.zeros((count, 2), np.int64)
            largest = yield from self._find_exits(best, exits)
            # A join is certain once nothing shorter can reach its group from outside.
            is_ready = costs <= best[self.groups[ends[:, 0]]]
            yield self.index.order[ends[is_ready]], np.sqrt(costs[is_ready])
            taken = self._link(np.delete(np.arange(count), largest), exits)
            ends = np.concatenate([ends[~is_ready], exits[taken]])
            costs = np.concatenate([costs[~is_ready], best[taken]])
        yield self.index.order[ends], np.sqrt(costs)

    def _list_neighbours(self, copies: Ints, min_samples: int) -> Iterator[Edges]:
        count = max(_LISTED, min(min_samples, len(copies)) - 1)
        for part, best, found in self.index.nearest(self.index.costs(), self.places, count):
            if min_samples > 1:
                order = np.argsort(best, axis=1, kind="stable")
                best, found = (
                    np.take_along_axis(best, order, 1),
                    np.take_along_axis(found, order, 1),
                )
                self.cores[part] = core_distances(best, copies[found], min_samples - copies[part])
            self.lists[part], self.costs[part] = found[:, :_LISTED], best[:, :_LISTED]
            self.bounds[part] = best[:, _LISTED - 1 if min_samples > 1 else 0]
            yield NO_EDGES
        if min_samples > 1:
            np.maximum(self.bounds, self.cores, out=self.bounds)
            for costs, others in zip(self.costs.T, self.lists.T, strict=True):
                np.maximum(costs, np.maximum(self.cores, self.cores[others]), out=costs)
                yield NO_EDGES

    def _find_exits(self, best: Floats, exits: Ints) -> Generator[Edges, None, int]:
        """The shortest way out of each group but the largest, which gets only a lower bound."""
        groups, bounds = self.groups, self.bounds
        offer_edges(self.places, self.lists, self.costs, groups, best, exits)
        yield NO_EDGES
        largest = int(np.bincount(groups).argmax())
        costs = self.index.costs(floors=self.cores, groups=groups)
        in_doubt = np.flatnonzero(groups != largest)
        for stride in _STRIDES:  # a few points first, whose finds narrow the others' search
            in_doubt = in_doubt[bounds[in_doubt] < best[groups[in_doubt]]]
            places = in_doubt[::stride].copy()
            for part, lowest, found in self.index.nearest(costs, places, 1, best[groups[places]]):
                asked = places[part]
                self.lists[asked, 0] = found[:, 0]
                self.costs[asked, 0] = bounds[asked] = lowest[:, 0]
                yield NO_EDGES
            offer_edges(places, self.lists, self.costs, groups, best, exits)
        best[largest] = min(best[largest], bounds[groups == largest].min())
        return largest

    def _link(self, leaving: Ints, exits: Ints) -> Ints:
        """Unite groups along their exits and number them anew. Returns whose exits were taken."""
        parents, is_new = np.arange(len(exits)), np.empty(len(leaving), bool)
        link_groups(self.groups[exits[leaving]], parents, is_new)
        numbers = np.cumsum(parents == np.arange(len(parents))) - 1
        self.groups = numbers[parents][self.groups]
        return leaving[is_new]
