"""The nearest-neighbour chain over Lance and Williams' updates, under any distance.

Only merged clusters and the chain's last links hold a row of distances; the rest is computed
when needed. The chain works through one region at a time, so few rows are held at once.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel
from clusterstudio.kernels.joining import join, smallest
from clusterstudio.kernels.metric import Metric, distances_to, squares_to

COMPLETE, AVERAGE, WEIGHTED, WARD_D, WARD = range(5)
LINKS_HELD = 16
_BLOCK = 512


class Chain(NamedTuple):
    """The live clusters fill the first slots; the last one moves into any that is vacated."""

    columns: NDArray  # (e, m) the point in each slot, where it has not been merged yet
    sizes: NDArray  # (m,)
    nodes: NDArray  # (m,) each slot's node in the tree
    is_merged: NDArray  # (m,)
    held: NDArray  # (rows, m) distances to each slot
    row_of: NDArray  # (m,) each slot's row of `held`, or -1
    slot_of: NDArray  # (rows,) each row's slot, or -1
    links: NDArray  # (m,) the slots of the chain
    place: NDArray  # (m,) where each slot is in the chain, or -1
    counts: NDArray  # the chain's length, and the rows ever used
    point: NDArray  # (e,) scratch


@kernel
def _hold_row(chain: Chain, metric: Metric | None, rule: int, slot: int, live: int) -> None:
    columns, sizes, held, slot_of = chain.columns, chain.sizes, chain.held, chain.slot_of
    point, used = chain.point, chain.counts[1]
    free = 0
    while slot_of[free] >= 0:
        free += 1
    row, size = held[free], sizes[slot]
    for j in range(len(point)):
        point[j] = columns[j, slot]
    for start in range(0, live, _BLOCK):
        stop = start + _BLOCK if start + _BLOCK < live else live
        out, others = row[start:stop], sizes[start:stop]
        if metric is None:
            squares_to(point, columns, start, stop, out)
        else:
            distances_to(metric, point, columns, start, stop, out)
            if rule == WARD:
                for i in range(len(out)):
                    out[i] *= out[i]
        if rule >= WARD_D:  # a slot may stand for several identical rows
            for i in range(len(out)):
                out[i] *= 2 * size * others[i] / (size + others[i])
    for other in range(used):
        if slot_of[other] >= 0:
            row[slot_of[other]] = held[other, slot]
    row[slot] = np.inf
    slot_of[free], chain.row_of[slot] = slot, free
    if free == used:
        chain.counts[1] += 1


@kernel
def _merge(chain: Chain, rule: int, kept: int, gone: int, live: int) -> None:
    sizes, held, slot_of, row_of = chain.sizes, chain.held, chain.slot_of, chain.row_of
    row, other = held[row_of[kept]], held[row_of[gone]]
    a, b, between = sizes[kept], sizes[gone], row[gone]
    if rule == COMPLETE:
        for i in range(live):
            row[i] = row[i] if row[i] > other[i] else other[i]
    elif rule >= WARD_D:
        for i in range(live):
            c = sizes[i]
            row[i] = ((a + c) * row[i] + (b + c) * other[i] - c * between) / (a + b + c)
    else:
        share = b / (a + b) if rule == AVERAGE else 0.5
        for i in range(live):
            row[i] += share * (other[i] - row[i])  # equal distances stay exactly equal
    row[kept] = np.inf
    sizes[kept], chain.is_merged[kept], slot_of[row_of[gone]] = a + b, True, -1

    last = live - 1
    for at in range(chain.counts[1]):
        if slot_of[at] >= 0:
            held[at, kept] = row[slot_of[at]]
            held[at, gone] = held[at, last]
    for j in range(len(chain.columns)):
        chain.columns[j, gone] = chain.columns[j, last]
    sizes[gone], chain.nodes[gone], row_of[gone] = sizes[last], chain.nodes[last], row_of[last]
    chain.is_merged[gone], chain.place[gone] = chain.is_merged[last], chain.place[last]
    if gone != last and row_of[gone] >= 0:
        slot_of[row_of[gone]] = gone
    if chain.place[gone] >= 0:
        chain.links[chain.place[gone]] = gone


@kernel
def follow_chain(
    chain: Chain, metric: Metric | None, rule: int, rows: NDArray, made: NDArray, steps: int
) -> None:
    """Take some steps. No metric means squared Euclidean, and spares compiling the others."""
    links, place, row_of, nodes = chain.links, chain.place, chain.row_of, chain.nodes
    length = chain.counts[0]
    for _ in range(steps):
        live = len(rows) + 1 - made[0]
        if live == 1:
            break
        if length == 0:
            links[0], place[0], length = 0, 0, 1
        tip, before = links[length - 1], links[length - 2 if length > 1 else 0]
        for slot in (before, tip):
            if row_of[slot] < 0:
                _hold_row(chain, metric, rule, slot, live)
        row = chain.held[row_of[tip]]
        nearest = smallest(row, live)
        if nearest == tip:  # slot 0, and every distance has overflowed
            nearest = 1
        if place[nearest] < 0 and (length == 1 or row[nearest] < row[before]):
            links[length], place[nearest] = nearest, length
            length += 1
            if length > LINKS_HELD:
                old = links[length - LINKS_HELD - 1]
                if row_of[old] >= 0 and not chain.is_merged[old]:
                    chain.slot_of[row_of[old]], row_of[old] = -1, -1
            continue
        height = np.sqrt(row[before]) if rule == WARD else row[before]
        kept, gone = (tip, before) if tip < before else (before, tip)
        nodes[kept] = join(rows, made, nodes[kept], nodes[gone], height, True)
        place[kept], place[gone] = -1, -1
        length -= 2
        _merge(chain, rule, kept, gone, live)
    chain.counts[0] = length
