"""Sets of points, of any shape, that empty space divides."""

from dataclasses import dataclass

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.steps import Step, Work
from clusterstudio.methods.neighbours import Index, build_index

NEIGHBOURS = 10
_SHORE = 5  # rows too few to tell the density by
_LINKED = 3  # neighbours that hold a point to its island
_LEAST_EMPTINESS = 30.0
_STEP = Step("Looking for gaps")


@dataclass(frozen=True, eq=False)
class Neighbours:
    index: Index
    lists: Ints  # (n, NEIGHBOURS) the nearest first
    radii: Floats  # (n,) the distance to the last of them


def neighbours_of(points: Floats) -> Work[Neighbours]:
    index = yield from build_index(points, _STEP)
    distances, lists = yield from _nearest(index, min(NEIGHBOURS, len(points) - 1))
    return Neighbours(index, lists, distances[:, -1])


def _nearest(index: Index, count: int, groups: Ints | None = None) -> Work[tuple[Floats, Ints]]:
    """For each point, the nearest ones outside its group, rising."""
    order = index.order
    costs = index.costs(groups=None if groups is None else groups[order])
    squares, lists = np.empty((len(order), count)), np.empty((len(order), count), np.int64)
    for part, best, found in index.nearest(costs, np.arange(len(order)), count):
        squares[order[part]], lists[order[part]] = best, order[found]
        yield _STEP
    rising = np.lexsort((lists, squares), axis=1)
    return np.sqrt(np.take_along_axis(squares, rising, 1)), np.take_along_axis(lists, rising, 1)


def connected(n: int, firsts: Ints, seconds: Ints) -> Ints:
    """Labels from 0 for n things, of which these pairs are linked."""
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(firsts), bool), (firsts, seconds)), (n, n))
    return csgraph.connected_components(links, directed=False)[1].astype(np.int64)


def islands_of(neighbours: Neighbours) -> Work[tuple[Ints, Ints]]:
    """Parts of the neighbour graph, each joined to the next until its gap is beyond chance.

    Returns each point's island, and (2, links) the pairs of points that are linked.
    """
    linked = neighbours.lists[:, :_LINKED]
    n = len(linked)
    labels = connected(n, np.repeat(np.arange(n), linked.shape[1]), linked.ravel())
    links = [
        np.array([np.repeat(np.arange(n), neighbours.lists.shape[1]), neighbours.lists.ravel()])
    ]
    while count := int(labels.max()):
        distances, across = yield from _nearest(neighbours.index, 1, labels)
        order = np.lexsort((distances[:, 0], labels))
        shores = np.split(order, np.cumsum(np.bincount(labels))[:-1])
        facing = labels[across[:, 0]]
        shores = [shore[facing[shore] == facing[shore[0]]] for shore in shores]
        emptiness = np.array([_emptiness(distances[shore, 0]) for shore in shores])
        is_weak = emptiness < _LEAST_EMPTINESS
        if not is_weak.any():
            break
        # A scrap close by makes a sound island look weak, so scraps go first.
        sizes = np.bincount(labels)
        weak = np.flatnonzero(is_weak & (sizes <= 2 * sizes[is_weak].min()))
        capes = np.array([shores[island][0] for island in weak])
        links.append(np.array([capes, across[capes, 0]]))
        labels = connected(count + 1, *labels[links[-1]])[labels]
    return labels, np.hstack(links)


def _emptiness(distances: Floats) -> float:
    """Minus the log of the chance that the rows along a shore would all miss the gap beside it.

    Takes each row's distance from the nearest other island, rising.
    """
    gap = distances[0]
    distances = distances[distances <= 2 * gap]
    inland = distances[_SHORE:]
    if not len(inland) or not gap:
        return 0.0
    depths = np.maximum(inland - gap, 1e-3 * gap)
    return float((np.arange(_SHORE, len(distances)) * np.log1p(gap / depths)).max())
