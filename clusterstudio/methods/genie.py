"""Genie: single linkage in which the smallest cluster goes next while sizes are too unequal."""

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.steps import Step, Work
from clusterstudio.kernels.genie import Genie, order_joins
from clusterstudio.kernels.spanning import join_along
from clusterstudio.methods.joins import Joins
from clusterstudio.methods.pacing import spans
from clusterstudio.methods.spanning import spanning_edges


def genie_linkage(joins: Joins, threshold: float) -> Work[Floats]:
    """Genie takes long links early, so their lengths would draw a tangle. A height is instead
    the root of the running sum of link² · 2ab / (a + b), where a and b are the sizes joined.
    """
    m = len(joins.nodes)
    ends, lengths, found = np.empty((m - 1, 2), np.int64), np.empty(m - 1), 0
    for new_ends, new_lengths in spanning_edges(joins):
        batch = slice(found, found + len(new_ends))
        ends[batch], lengths[batch], found = new_ends, new_lengths, batch.stop
        yield Step("Linking neighbours", found / m)
    order = np.argsort(lengths, kind="stable")
    ends, lengths = ends[order], lengths[order]

    genie = _begin(ends, joins.copies)
    taken, masses, total = np.empty(m - 1, np.int64), np.empty(m - 1), 0.0
    parents, nodes = np.arange(m), joins.nodes.copy()
    for start, stop in spans(m - 1):
        order_joins(genie, threshold, taken, masses, start, stop)
        edges = taken[start:stop]
        sums = np.cumsum(np.append(total, 2 * masses[start:stop] * lengths[edges] ** 2))
        total = sums[-1]
        join_along(ends[edges], np.sqrt(sums[1:]), parents, nodes, joins.rows, joins.made)
        yield joins.step()
    return joins.as_made()


def _begin(ends: Ints, sizes: Ints) -> Genie:
    m, n = len(sizes), int(sizes.sum())
    tally = np.bincount(sizes, minlength=n + 1)
    in_use = np.flatnonzero(tally)
    larger = np.zeros(n + 1, np.int64)
    larger[np.append(0, in_use)] = np.append(in_use, n + 1)
    differences = (np.sort(sizes) * (2 * np.arange(m) - m + 1)).sum()
    following = np.append(np.arange(1, m), 0)
    counts = np.array([differences, m - 1, 0])
    return Genie(ends, following, np.arange(m), sizes.copy(), tally, larger, counts)
