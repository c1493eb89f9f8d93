"""Genie's order of joins (Gagolewski, Bartoszuk and Cena, 2016)."""

from typing import NamedTuple

from numpy.typing import NDArray

from clusterstudio.kernels.compiling import exact_kernel
from clusterstudio.kernels.joining import root_of


class Genie(NamedTuple):
    ends: NDArray  # (m - 1, 2) the spanning tree's edges, shortest first
    following: NDArray  # (m,) the unused edges as a list; the last entry is its head
    parents: NDArray  # (m,)
    sizes: NDArray  # (m,) rows under each representative
    tally: NDArray  # (n + 1,) clusters of each size
    larger: NDArray  # (n + 1,) the sizes in use as a rising list from entry 0; n + 1 ends it
    counts: NDArray  # the sum of all differences in size; the last edge passed; the size sought


@exact_kernel
def _count_size(genie: Genie, size: int, change: int) -> None:
    """Add or remove one cluster. Distinct sizes are few: under the square root of 2n."""
    tally, larger = genie.tally, genie.larger
    before, other, differences = 0, larger[0], 0
    while other < len(tally):
        differences += tally[other] * abs(other - size)
        if other < size:
            before = other
        other = larger[other]
    genie.counts[0] += change * differences
    if tally[size] == 0:
        larger[size], larger[before] = larger[before], size
    tally[size] += change
    if tally[size] == 0:
        larger[before] = larger[size]


@exact_kernel
def order_joins(
    genie: Genie, threshold: float, taken: NDArray, masses: NDArray, start: int, stop: int
) -> None:
    """Set the edge of each of these joins, and ab / (a + b) for the sizes that it joins."""
    ends, following, parents, sizes = genie.ends, genie.following, genie.parents, genie.sizes
    counts, head, n = genie.counts, len(ends), len(genie.tally) - 1
    for step in range(start, stop):
        before = head
        if counts[0] / ((len(ends) - step) * n) > threshold:
            least = genie.larger[0]
            # Edges passed over stay so until the smallest size changes.
            before = counts[1] if least == counts[2] else head
            while True:
                edge = following[before]
                a, b = root_of(parents, ends[edge, 0]), root_of(parents, ends[edge, 1])
                if sizes[a] == least or sizes[b] == least:
                    break
                before = edge
            counts[1], counts[2] = before, least
        edge = following[before]
        following[before] = following[edge]
        if counts[1] == edge:
            counts[1] = before
        a, b = root_of(parents, ends[edge, 0]), root_of(parents, ends[edge, 1])
        if sizes[a] < sizes[b]:
            a, b = b, a
        taken[step], masses[step] = edge, sizes[a] * sizes[b] / (sizes[a] + sizes[b])
        for size, change in ((sizes[a], -1), (sizes[b], -1), (sizes[a] + sizes[b], 1)):
            _count_size(genie, size, change)
        sizes[a] += sizes[b]
        parents[b] = a
