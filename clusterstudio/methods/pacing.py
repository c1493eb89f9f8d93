"""How much to ask of a kernel at a time, where the amount does not change the result."""

import time
from collections.abc import Iterator

_SECONDS = 0.025
_MOST = 2**40  # a kernel that keeps stopping early would else be asked for more than it can count


def portions(first: int = 16) -> Iterator[int]:
    """Endless counts, each set by how long the caller took over the one before."""
    count = first
    while True:
        began = time.perf_counter()
        yield count
        taken = max(time.perf_counter() - began, 1e-6)
        count = min(max(1, int(count * min(3.0, _SECONDS / taken))), _MOST)


def spans(stop: int, first: int = 16) -> Iterator[tuple[int, int]]:
    """Ranges that cover 0 to stop, paced likewise."""
    start, counts = 0, portions(first)
    while start < stop:
        end = min(start + next(counts), stop)
        yield start, end
        start = end
