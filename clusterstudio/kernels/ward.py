"""Ward's joins from short lists of neighbours.

A cluster lists its nearest few and has a bound below which no other can cost. Joins never bring
clusters closer, so a list stays good until all on it cost more than the bound.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel
from clusterstudio.kernels.joining import join, root_of

FREE, IN_CHAIN, WAITING, MUST_SEARCH = range(4)
_ROUNDING = 1 + 1e-12  # the search adds up the same squares in another order


class Clusters(NamedTuple):
    centers: NDArray  # (m, d)
    sizes: NDArray
    nodes: NDArray
    parents: NDArray  # a cluster that is gone leads to the one that took it in
    lists: NDArray  # (m, listed), -1 where empty
    bounds: NDArray
    states: NDArray
    links: NDArray  # the chain of nearest neighbours
    link_costs: NDArray  # of each link to the one before
    counts: NDArray  # the chain's length, and how far the sweep has come


@kernel
def _cost(centers: NDArray, sizes: NDArray, a: int, b: int) -> float:
    """The rise in the sum of squares."""
    square = 0.0
    for j in range(centers.shape[1]):
        gap = centers[a, j] - centers[b, j]
        square += gap * gap
    return square * (sizes[a] * sizes[b]) / (sizes[a] + sizes[b])


@kernel
def sweep(
    clusters: Clusters, live: NDArray, least_size: float, rows: NDArray, made: NDArray, steps: int
) -> None:
    """Follow a chain from each live cluster, joining all that the lists allow; some steps of it."""
    centers, sizes, nodes, parents, lists, bounds, states, links, link_costs, counts = clusters
    listed = lists.shape[1]
    names, costs = np.empty(2 * listed, np.int64), np.empty(2 * listed)
    length, cursor = counts[0], counts[1]
    for _ in range(steps):
        if length == 0:
            while cursor < len(live) and states[root_of(parents, live[cursor])] != FREE:
                cursor += 1
            if cursor == len(live):
                break
            links[0], link_costs[0], length = root_of(parents, live[cursor]), np.inf, 1
        tip, link_cost = links[length - 1], link_costs[length - 1]
        states[tip] = IN_CHAIN
        nearest, best = tip, np.inf
        for at in range(listed):
            if lists[tip, at] >= 0:
                other = lists[tip, at] = root_of(parents, lists[tip, at])
                cost = _cost(centers, sizes, tip, other)
                if cost < best:
                    nearest, best = other, cost
        is_sure = nearest != tip and min(best, link_cost) <= bounds[tip] * _ROUNDING
        is_mutual = length > 1 and (link_cost <= best or states[nearest] == IN_CHAIN)
        if not is_sure or (not is_mutual and states[nearest] != FREE):
            for at in range(length):
                states[links[at]] = WAITING
            states[tip], length = WAITING if is_sure else MUST_SEARCH, 0
            continue
        if not is_mutual:
            links[length], link_costs[length] = nearest, best
            length += 1
            continue

        length -= 2
        kept, gone = (tip, links[length]) if tip < links[length] else (links[length], tip)
        a, b, c = sizes[kept], sizes[gone], least_size
        for j in range(centers.shape[1]):
            centers[kept, j] += b / (a + b) * (centers[gone, j] - centers[kept, j])
        nodes[kept] = join(rows, made, nodes[kept], nodes[gone], np.sqrt(2 * link_cost), True)
        sizes[kept], parents[gone], states[kept] = a + b, kept, FREE
        count = 0
        for part in (kept, gone):  # both lists as one, cheapest first
            for at in range(listed):
                other = root_of(parents, lists[part, at]) if lists[part, at] >= 0 else kept
                is_known = other == kept
                for known in range(count):
                    is_known |= names[known] == other
                if not is_known:
                    cost, place = _cost(centers, sizes, kept, other), count
                    while place and costs[place - 1] > cost:
                        names[place], costs[place] = names[place - 1], costs[place - 1]
                        place -= 1
                    names[place], costs[place] = other, cost
                    count += 1
        for at in range(listed):
            lists[kept, at] = names[at] if at < count else -1
        # Lance and Williams' update, for the smallest cluster that could be on neither list.
        bound = ((a + c) * bounds[kept] + (b + c) * bounds[gone] - c * link_cost) / (a + b + c)
        bounds[kept] = min(bound, costs[listed]) if count > listed else bound
    counts[0], counts[1] = length, cursor
