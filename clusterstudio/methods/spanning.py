"""The minimum spanning tree that single linkage, Genie and HDBSCAN share."""

from collections.abc import Generator, Iterator

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.steps import Work
from clusterstudio.distances.space import Space
from clusterstudio.kernels.spanning import grow_prim, join_along
from clusterstudio.kernels.threads import in_chunks
from clusterstudio.methods.boruvka import NO_EDGES, Boruvka, Edges, core_distances
from clusterstudio.methods.joins import Joins
from clusterstudio.methods.neighbours import INDEX_FROM, build_index
from clusterstudio.methods.pacing import portions, spans
from clusterstudio.methods.rows import distance_rows, rows_a_task


def single_linkage(joins: Joins, min_samples: int = 1) -> Work[Floats]:
    parents, nodes = np.arange(len(joins.nodes)), joins.nodes.copy()
    for ends, lengths in spanning_edges(joins, min_samples):
        order = np.argsort(lengths, kind="stable")
        join_along(ends[order], lengths[order], parents, nodes, joins.rows, joins.made)
        yield joins.step()
    return (yield from joins.by_height())


def spanning_edges(joins: Joins, min_samples: int = 1) -> Iterator[Edges]:
    """Edges between distinct rows in batches, often empty, each once its join is certain.

    No edge is shorter than either end must reach to hold `min_samples` rows, itself included.
    """
    space = joins.distinct
    if space.is_euclidean and len(space) >= INDEX_FROM:
        index = yield from build_index(space.points, NO_EDGES)
        yield from Boruvka(index).edges(joins.copies, min_samples)
    else:
        yield from _prim(space, (yield from _cores(space, joins.copies, min_samples)))


def _cores(space: Space, copies: Ints, min_samples: int) -> Generator[Edges, None, Floats]:
    m = len(space)
    cores, count = np.zeros(m), min(min_samples, m)

    def measure(start: int, stop: int) -> None:
        distances = distance_rows(space, start, stop)
        nearest = np.argpartition(distances, count - 1, axis=1)[:, :count]
        lowest = np.take_along_axis(distances, nearest, 1)
        order = np.argsort(lowest, axis=1)
        held = copies[np.take_along_axis(nearest, order, 1)]
        wanted = np.full(stop - start, min_samples)
        cores[start:stop] = core_distances(np.take_along_axis(lowest, order, 1), held, wanted)

    for start, stop in spans(m if min_samples > 1 else 0, rows_a_task(space)):
        in_chunks(measure, stop, rows_a_task(space), start)
        yield NO_EDGES
    return cores


def _prim(space: Space, cores: Floats) -> Iterator[Edges]:
    m = len(space)
    columns, lengths = space.points.T.copy(), np.full(m, np.inf)
    ends = np.column_stack([np.arange(m), np.full(m, m - 1)])
    outside, waiting, steps = m - 1, np.empty(0, np.int64), portions()
    while outside:
        before = outside
        outside = grow_prim(space.metric, columns, cores, ends, lengths, outside, next(steps))
        waiting = np.concatenate([np.arange(outside, before), waiting])
        # Prim finishes a cluster before leaving it, so a longer edge settles the earlier ones.
        is_ready = lengths[waiting] < np.maximum.accumulate(lengths[waiting])
        ready = (waiting[is_ready] if outside else waiting)[::-1]  # ties in the order found
        waiting = waiting[~is_ready]
        yield ends[ready], lengths[ready]
