"""Ward's method on Euclidean distances: exact, and with no distance matrix."""

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.tree import Tree
from clusterstudio.distances.space import Space
from clusterstudio.kernels.chain import WARD
from clusterstudio.kernels.joining import join
from clusterstudio.kernels.ward import FREE, MUST_SEARCH, Clusters, sweep
from clusterstudio.methods.chain import chain_linkage
from clusterstudio.methods.joins import Joins, near_origin
from clusterstudio.methods.method import Groups
from clusterstudio.methods.neighbours import INDEX_FROM, build_index
from clusterstudio.methods.pacing import portions

_SMALL = 2_500_000  # about 300 rows of a few columns


def ward_tree(space: Space, groups: Groups | None = None) -> Work[Tree]:
    """The tree of a Euclidean space, with the heights of R's ward.D2."""
    joins = Joins(space, groups)
    m, d = joins.distinct.points.shape
    if m * m * (d + 20) <= _SMALL:
        work = _by_matrix(joins)
    else:
        work = chain_linkage(joins, WARD) if m < INDEX_FROM else _by_lists(joins)
    return Tree((yield from work), "Ward distance", is_ward=True)


def _by_matrix(joins: Joins) -> Work[Floats]:
    """The textbook way, which spares a first launch on a small table seconds of compiling."""
    points, sizes, nodes = joins.distinct.points, joins.copies.astype(float), joins.nodes.tolist()
    gaps = points[:, None] - points
    costs = np.einsum("ijk,ijk->ij", gaps, gaps) * 2 * np.outer(sizes, sizes)
    costs /= sizes[:, None] + sizes
    np.fill_diagonal(costs, np.inf)
    for _ in range(joins.remaining):
        a, b = divmod(int(costs.argmin()), len(costs))
        nodes[a] = join(joins.rows, joins.made, nodes[a], nodes[b], costs[a, b] ** 0.5, True)
        merged = (sizes[a] + sizes) * costs[a] + (sizes[b] + sizes) * costs[b] - sizes * costs[a, b]
        sizes[a] += sizes[b]
        costs[a] = costs[:, a] = merged / (sizes[a] + sizes)
        costs[b] = costs[:, b] = np.inf
    return (yield from joins.by_height())


def _by_lists(joins: Joins) -> Work[Floats]:
    """Search for the clusters whose lists have run out, join all that can be, and repeat."""
    yield joins.step()
    m, d = joins.distinct.points.shape
    clusters = Clusters(
        centers=near_origin(joins.distinct.points),
        sizes=joins.copies.astype(float),
        nodes=joins.nodes.copy(),
        parents=np.arange(m),
        lists=np.empty((m, min(5 + d // 4, 16)), np.int64),  # longer where a search costs more
        bounds=np.empty(m),
        states=np.full(m, MUST_SEARCH, np.int8),
        links=np.empty(m, np.int64),
        link_costs=np.empty(m),
        counts=np.zeros(2, np.int64),
    )
    live: Ints = np.arange(m)
    while joins.remaining:
        live = yield from _renew_lists(clusters, live, joins.step())
        clusters.states[live], clusters.counts[:] = FREE, 0
        least_size, steps = clusters.sizes[live].min(), portions(1 + 100_000 // d)
        while clusters.counts[1] < len(live):
            sweep(clusters, live, least_size, joins.rows, joins.made, next(steps))
            yield joins.step()
        live = live[clusters.parents[live] == live]
    return (yield from joins.by_height())


def _renew_lists(clusters: Clusters, live: Ints, step: Step) -> Work[Ints]:
    """Returns the live clusters in an order that keeps neighbours together."""
    yield step
    index = yield from build_index(clusters.centers.take(live, axis=0), step)
    live = live[index.order]
    costs = index.costs(lightness=1 / clusters.sizes[live])
    places = np.flatnonzero(clusters.states[live] == MUST_SEARCH)
    names = np.append(live, -1)
    for part, best, found in index.nearest(costs, places, clusters.lists.shape[1]):
        asked = live[places[part]]
        clusters.lists[asked], clusters.bounds[asked] = names[found], best[:, 0]
        yield step
    return live
