"""The cheapest assignment of rows to clusters whose sizes are limited."""

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.steps import Step, Work
from clusterstudio.kernels.transport import Flow, augment, cheapest_clusters, flow
from clusterstudio.methods.nearest import in_waves
from clusterstudio.methods.pacing import portions

THINNING = 8


def scaled_limits(least: int, most: int, part: int, whole: int) -> tuple[int, int]:
    """The limits for a part of the rows, rounded outwards so that they can still be met."""
    return max(least * part // whole, 1), -(-most * part // whole)


def limited_assignment(
    costs: Floats, least: int, most: int, prices: Floats, stage: str
) -> Work[Ints]:
    """The labels for (k, n) costs. The (k + 1,) prices are updated, to speed the next call."""
    k, n = costs.shape
    state = yield from _at_prices(costs, least, most, prices, stage)
    misplaced = np.maximum(state.excess, 0).sum()
    if n > 100 * THINNING * k and misplaced > 2 * np.sqrt(THINNING * n * k):
        # Each misplaced row takes a path of its own, and the prices for a sample leave fewer.
        thinned = np.ascontiguousarray(costs[:, ::THINNING])
        limits = scaled_limits(least, most, thinned.shape[1], n)
        yield from limited_assignment(thinned, *limits, prices, stage)
        state = yield from _at_prices(costs, least, most, prices, stage)
    for paths in portions(1):
        if augment(state, least, most, min(paths, 1 + 20_000_000 // n)):
            break
        yield Step(stage)
    return state.labels


def _at_prices(costs: Floats, least: int, most: int, prices: Floats, stage: str) -> Work[Flow]:
    k, n = costs.shape
    labels = np.empty(n, np.int32)

    def cheapest(start: int, stop: int) -> None:
        cheapest_clusters(costs, prices, start, labels[start:stop])

    yield from in_waves(cheapest, n, 6 * k, stage)
    yield Step(stage)
    return flow(costs, prices, labels, least, most)
