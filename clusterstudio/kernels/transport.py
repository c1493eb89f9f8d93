"""The cheapest assignment of rows to clusters of limited size, by successive shortest paths.

Each cluster has a price, and every row stays in a cluster that is cheapest once prices are added.
Node k stands for the slack between the least and the greatest size. A cluster's `quota` is the
size that it should end with; rows flow from clusters above their quota to clusters below it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import exact_kernel
from clusterstudio.kernels.integers import int64, uint32


class Flow(NamedTuple):
    costs: NDArray  # (k, n)
    prices: NDArray  # (k + 1,)
    labels: NDArray  # (n,)
    quota: NDArray  # (k,)
    excess: NDArray  # (k + 1,) rows above the quota
    after: NDArray  # (n + k,) the members of cluster c form a ring through n + c
    before: NDArray
    # For each pair of clusters, the rows of the first that are cheapest to move to the second,
    # dearest first. Some may have left since; an empty list is filled when it is next needed.
    movers: NDArray  # (k, k, room)
    lengths: NDArray  # (k, k)
    steps: NDArray  # (k + 1, k + 1) what the cheapest move from one node to another costs
    is_stale: NDArray  # (k,) the cluster's members have changed since its steps were found


def flow(costs: NDArray, prices: NDArray, labels: NDArray, least: int, most: int) -> Flow:
    """The start, given each row's cheapest cluster at these prices."""
    k, n = costs.shape
    sizes = np.bincount(labels, minlength=k)
    free = np.clip(sizes, least, most)
    quota = np.select([prices[:k] > prices[k], prices[:k] < prices[k]], [most, least], free)
    excess = np.append(sizes - quota, quota.sum() - n)
    after, before = np.tile(np.arange(n + k, dtype=np.int32), (2, 1))
    _link_all(labels, after, before)
    lists = np.empty((k, k, list_room(n, k)), np.int32), np.zeros((k, k), np.int32)
    steps = np.full((k + 1, k + 1), np.inf)
    return Flow(
        costs, prices, labels, quota, excess, after, before, *lists, steps, np.ones(k, bool)
    )


def list_room(n: int, k: int) -> int:
    return max(int(np.sqrt(n / k) / 2), 1)


@exact_kernel
def cheapest_clusters(costs: NDArray, prices: NDArray, start: int, labels: NDArray) -> None:
    """For as many rows from `start` on as there are labels; the first cluster on a tie."""
    lowest = np.empty(len(labels))
    for c in range(len(costs)):
        line, price = costs[c, start:], prices[c]
        for i in range(len(labels)):
            if c == 0 or line[i] + price < lowest[i]:
                labels[i], lowest[i] = c, line[i] + price


@exact_kernel
def _link(after: NDArray, before: NDArray, row: int, ring: int) -> None:
    last = before[ring]
    after[last], before[row], after[row], before[ring] = row, last, ring, row


@exact_kernel
def _link_all(labels: NDArray, after: NDArray, before: NDArray) -> None:
    for row in range(len(labels)):
        _link(after, before, row, len(labels) + labels[row])


@exact_kernel
def _enlist(costs: NDArray, movers: NDArray, length: int, row: int, a: int, b: int) -> int:
    """Put a row in its place on the list from a to b; a full list loses its dearest."""
    price, at = costs[b, row] - costs[a, row], 0
    if length < movers.shape[2]:
        at = length
        while at and costs[b, movers[a, b, at - 1]] - costs[a, movers[a, b, at - 1]] < price:
            movers[a, b, at] = movers[a, b, at - 1]
            at -= 1
        length += 1
    else:
        while at + 1 < length:
            other = movers[a, b, at + 1]
            if costs[b, other] - costs[a, other] < price:
                break
            movers[a, b, at] = other
            at += 1
    movers[a, b, at] = row
    return length


@exact_kernel
def _refresh(flow: Flow, a: int) -> None:
    """Make each list from cluster a end with one of its members, if it has any."""
    costs, labels, movers, after = flow.costs, flow.labels, flow.movers, flow.after
    k, n = costs.shape
    for b in range(k):
        length = int64(flow.lengths[a, b])
        while length and labels[movers[a, b, length - 1]] != a:
            length -= 1
        if not length and b != a:
            row, dearest = uint32(after[n + a]), np.inf
            while row < n:
                if costs[b, row] - costs[a, row] < dearest:
                    length = _enlist(costs, movers, length, int64(row), a, b)
                    if length == movers.shape[2]:
                        dearest = costs[b, movers[a, b, 0]] - costs[a, movers[a, b, 0]]
                row = uint32(after[row])
        flow.lengths[a, b], flow.steps[a, b] = length, np.inf
        if length:
            cheapest = movers[a, b, length - 1]
            flow.steps[a, b] = costs[b, cheapest] - costs[a, cheapest]
    flow.is_stale[a] = False


@exact_kernel
def _move(flow: Flow, row: int, a: int) -> None:
    costs, movers, after, before = flow.costs, flow.movers, flow.after, flow.before
    after[before[row]], before[after[row]] = after[row], before[row]
    _link(after, before, row, len(flow.labels) + a)
    flow.is_stale[flow.labels[row]] = flow.is_stale[a] = True
    flow.labels[row] = a
    for b in range(len(costs)):
        length = int64(flow.lengths[a, b])
        if length:
            dearest = movers[a, b, 0]
            if costs[b, row] - costs[a, row] < costs[b, dearest] - costs[a, dearest]:
                flow.lengths[a, b] = _enlist(costs, movers, length, row, a, b)


@exact_kernel
def augment(flow: Flow, least: int, most: int, paths: int) -> bool:
    """Send one row along each of so many shortest paths; whether the assignment is then done."""
    costs, prices, quota, excess = flow.costs, flow.prices, flow.quota, flow.excess
    k, steps = len(costs), flow.steps
    # `waiting` is `reach` for the nodes that are not settled, and infinite for those that are.
    reach, waiting, came_from = np.empty(k + 1), np.empty(k + 1), np.empty(k + 1, np.int64)
    for _ in range(paths):
        source = int64(0)
        for node in range(k + 1):
            reach[node] = waiting[node] = np.inf
            source = node if excess[node] > excess[source] else source
        if excess[source] <= 0:
            return True
        for node in range(k):
            steps[node, k] = 0.0 if quota[node] < most else np.inf
            steps[k, node] = 0.0 if quota[node] > least else np.inf
        a, reach[source] = source, 0.0
        while excess[a] >= 0:
            if a < k and flow.is_stale[a]:
                _refresh(flow, a)
            waiting[a], here, price, onward = np.inf, reach[a], prices[a], steps[a]
            for b in range(k + 1):
                # No step is negative, so a settled node is never reached sooner.
                step = onward[b] + prices[b] - price
                step = here + (step if step > 0 else 0.0)
                if step < reach[b]:
                    reach[b], waiting[b], came_from[b] = step, step, a
            nearest = np.inf
            for b in range(k + 1):
                if waiting[b] < nearest:
                    a, nearest = b, waiting[b]
            if nearest == np.inf:
                raise ValueError("the sizes cannot be met")
        for node in range(k + 1):
            if reach[node] < reach[a]:
                prices[node] += reach[a] - reach[node]
        excess[source] -= 1
        excess[a] += 1
        while a != source:
            if a == k:
                quota[came_from[a]] += 1
            elif came_from[a] == k:
                quota[a] -= 1
            else:
                giver = came_from[a]
                _move(flow, int64(flow.movers[giver, a, flow.lengths[giver, a] - 1]), a)
            a = came_from[a]
    return False
