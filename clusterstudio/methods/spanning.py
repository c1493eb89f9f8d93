"""The minimum spanning tree that single linkage, Genie and HDBSCAN share."""

from collections.abc import Iterator

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.steps import Work
from clusterstudio.distances.space import Space
from clusterstudio.kernels.spanning import grow_prim, join_along
from clusterstudio.methods.joins import Joins
from clusterstudio.methods.pacing import portions

Edges = tuple[Ints, Floats]  # (edges, 2) their ends, and (edges,) their lengths


def spanning_edges(space: Space, cores: Floats | None = None) -> Iterator[Edges]:
    """The tree's edges in batches, perhaps empty, each as soon as its join is certain.

    With `cores`, no edge is shorter than the core distance of either end.
    """
    return _prim(space, np.zeros(len(space)) if cores is None else cores)


def _prim(space: Space, cores: Floats) -> Iterator[Edges]:
    m = len(space)
    columns, cores, lengths = space.points.T.copy(), cores.copy(), np.full(m, np.inf)
    ends = np.column_stack([np.arange(m), np.full(m, m - 1)])
    outside, waiting, steps = m - 1, np.empty(0, np.int64), portions()
    while outside:
        before = outside
        outside = grow_prim(space.metric, columns, cores, ends, lengths, outside, next(steps))
        waiting = np.concatenate([np.arange(outside, before), waiting])
        # Prim finishes a cluster before leaving it, so a longer edge settles the earlier ones.
        is_ready = lengths[waiting] < np.maximum.accumulate(lengths[waiting])
        ready = waiting[is_ready] if outside else waiting
        waiting = waiting[~is_ready]
        yield ends[ready], lengths[ready]


def single_linkage(joins: Joins, cores: Floats | None = None) -> Work[Floats]:
    parents, nodes = np.arange(len(joins.nodes)), joins.nodes.copy()
    for ends, lengths in spanning_edges(joins.distinct, cores):
        order = shortest_first(ends, lengths)
        join_along(ends[order], lengths[order], parents, nodes, joins.rows, joins.made)
        yield joins.step()
    return (yield from joins.by_height())


def shortest_first(ends: Ints, lengths: Floats) -> Ints:
    return np.lexsort((ends.max(axis=1), ends.min(axis=1), lengths))
