"""Complete, average and weighted linkage, and Ward's formula, under any distance."""

import numpy as np

from clusterstudio.core.arrays import Floats
from clusterstudio.core.steps import Work
from clusterstudio.kernels.chain import LINKS_HELD, WARD, Chain, follow_chain
from clusterstudio.methods.joins import Joins
from clusterstudio.methods.pacing import portions


def _held_shape(distinct: int) -> tuple[int, int]:
    """A merged cluster has two members or more. An odd width spreads a column over the cache."""
    return distinct // 2 + LINKS_HELD + 2, distinct | 1


def chain_bytes(distinct: int) -> int:
    """The most that can be needed, which is about one triangle of the distance matrix."""
    rows, width = _held_shape(distinct)
    return 8 * rows * width


def chain_linkage(joins: Joins, rule: int) -> Work[Floats]:
    space = joins.distinct
    m, e = space.points.shape
    held = np.empty(_held_shape(m))  # memory is taken only as rows come into use
    chain = Chain(
        columns=space.points.T.copy(),
        sizes=joins.copies.astype(float),
        nodes=joins.nodes.copy(),
        is_merged=np.zeros(m, bool),
        held=held,
        row_of=np.full(m, -1),
        slot_of=np.full(len(held), -1),
        links=np.empty(m, np.int64),
        place=np.full(m, -1),
        counts=np.zeros(2, np.int64),
        point=np.empty(e),
    )
    metric = None if rule == WARD and space.is_euclidean else space.metric
    steps = portions(max(1, 100_000 // (m * e)))
    while joins.remaining:
        follow_chain(chain, metric, rule, joins.rows, joins.made, next(steps))
        yield joins.step()
    return (yield from joins.by_height())
