"""Centroid and median linkage, with no distance matrix. Inversions stay in join order."""

import numpy as np

from clusterstudio.core.arrays import Floats
from clusterstudio.core.steps import Work
from clusterstudio.kernels.centroids import join_closest
from clusterstudio.methods.joins import Joins, near_origin
from clusterstudio.methods.pacing import portions


def centroid_linkage(joins: Joins, is_median: bool) -> Work[Floats]:
    yield joins.step()
    columns = near_origin(joins.distinct.points).T
    sizes, nodes = joins.copies.astype(float), joins.nodes
    partners, bounds = np.full(len(nodes), -1), np.zeros(len(nodes))
    steps = portions()
    while joins.remaining:
        # Close the ranks, and leave room for the next clusters.
        live = np.flatnonzero(nodes >= 0)
        moved = np.full(len(nodes) + 1, -1)
        moved[live] = np.arange(len(live))
        end, slots = len(live), np.pad(live, (0, len(live) // 16 + 64))
        columns, partners = columns.take(slots, axis=1), moved[partners[slots]]
        sizes, nodes, bounds = sizes[slots], nodes[slots], bounds[slots]
        while joins.remaining and end < len(slots):
            clusters = columns, sizes, nodes, partners, bounds
            end = join_closest(*clusters, end, is_median, joins.rows, joins.made, next(steps))
            yield joins.step()
    return joins.as_made()
