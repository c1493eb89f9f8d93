"""The loops of divisive analysis. A cluster is the range of slots from `start` to `stop`."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel
from clusterstudio.kernels.joining import smallest
from clusterstudio.kernels.metric import Metric, distances_to

_BLOCK = 256


class Slots(NamedTuple):
    columns: NDArray  # (e, m)
    copies: NDArray  # identical rows in each slot
    nodes: NDArray
    sums: NDArray  # of the distances to the rest of the slot's cluster
    reaches: NDArray  # the largest such distance, or more
    pulls: NDArray  # the sum of the distances to the splinter group
    is_moved: NDArray


@kernel
def measure_from(metric: Metric, columns: NDArray, slot: int, start: int, stop: int) -> NDArray:
    point, row = np.empty(len(columns)), np.empty(stop - start)
    for j in range(len(columns)):
        point[j] = columns[j, slot]
    for at in range(start, stop, _BLOCK):
        end = at + _BLOCK if at + _BLOCK < stop else stop
        distances_to(metric, point, columns, at, end, row[at - start :])
    row[slot - start] = 0.0
    return row


@kernel
def survey(metric: Metric, slots: Slots, start: int, stop: int, asked: NDArray) -> None:
    """Work out the sums and reaches of these slots afresh."""
    copies = slots.copies[start:stop]
    for slot in asked:
        row = measure_from(metric, slots.columns, slot, start, stop)
        total = 0.0
        for i in range(len(row)):
            total += row[i] * copies[i]
            row[i] = -row[i]
        slots.sums[slot], slots.reaches[slot] = total, -row[smallest(row, len(row))]


@kernel
def splinter(metric: Metric, slots: Slots, start: int, stop: int, steps: int) -> int:
    """Move some rows to the splinter group. Returns where it starts once it is whole, else 0."""
    copies, sums = slots.copies[start:stop], slots.sums[start:stop]
    pulls, is_moved = slots.pulls[start:stop], slots.is_moved[start:stop]
    ties = np.empty(len(sums))  # how much nearer a row is to the old group than to the new
    for _ in range(steps):
        old, new, staying = 0.0, 0.0, 0
        for i in range(len(sums)):
            old += copies[i] * (not is_moved[i])
            new += copies[i] * is_moved[i]
            staying += not is_moved[i]
        weight = new if new else 1.0
        for i in range(len(sums)):
            tie = pulls[i] * (old - 1) - (sums[i] - pulls[i]) * weight
            ties[i] = np.inf if is_moved[i] else tie
        mover = smallest(ties, len(ties))
        if new and (staying == 1 or not ties[mover] < 0):
            _part(slots, start, stop)
            return start + staying
        row = measure_from(metric, slots.columns, start + mover, start, stop)
        is_moved[mover], weight = True, copies[mover]
        for i in range(len(sums)):
            pulls[i] += weight * row[i]
    return 0


@kernel
def _part(slots: Slots, start: int, stop: int) -> None:
    """Put the splinter group last, and leave each row the sum for its own part."""
    columns, copies, nodes, sums, reaches, pulls, is_moved = slots
    a = start
    for b in range(start, stop):
        sums[b] = pulls[b] if is_moved[b] else sums[b] - pulls[b]
        if not is_moved[b]:
            for j in range(len(columns)):
                columns[j, a], columns[j, b] = columns[j, b], columns[j, a]
            for values in (copies, sums, reaches):
                values[a], values[b] = values[b], values[a]
            nodes[a], nodes[b] = nodes[b], nodes[a]
            a += 1
        pulls[b], is_moved[b] = 0.0, False
