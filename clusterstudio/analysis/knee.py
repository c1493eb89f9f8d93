"""The quick rule behind k="auto", and the knee that the elbow curve marks."""

import numpy as np

from clusterstudio.core.arrays import Floats

MOST_CLUSTERS = 150


def most_worth_trying(n_distinct: int) -> int:
    """Near one cluster for each distinct row, any split looks decisive."""
    return min(MOST_CLUSTERS, max(min(n_distinct, 3), n_distinct // 3))


def knee(spreads: Floats, most: int) -> int:
    """The k whose split gained most compared with every later one; spreads is W at k = 1, 2, ...

    A gain is taken as a share of the spread that was left, since in absolute terms the first split
    nearly always wins. Splits near one cluster a row gain large shares of nothing, and are ignored.
    """
    left = np.maximum(spreads[: 3 * most // 2 + 2], 1e-12 * spreads[0]) + np.finfo(float).tiny
    gains = np.maximum(-np.diff(np.log(left)), 0)
    if len(gains) < 2 or most < 3 or not gains.any():
        return min(2, most, len(spreads))
    later = np.maximum.accumulate(gains[::-1])[::-1][1:]
    ratios = gains[:-1] / np.maximum(later, 1e-12)
    return 2 + int(ratios[: most - 1].argmax())
