"""How much to ask of a kernel at a time, where the amount does not change the result."""

import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

from clusterstudio.core.steps import Step, Work
from clusterstudio.kernels.threads import in_parallel

T = TypeVar("T")

_SLICE_SECONDS = 0.04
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


def side_by_side(works: Sequence[Work[T]], stage: str) -> Work[list[T]]:
    """Independent pieces of work on all threads, paused now and then for a step."""
    results: dict[int, T] = {}

    def advance(index: int) -> None:
        try:
            while time.perf_counter() < pause:
                next(works[index])
        except StopIteration as end:
            results[index] = end.value

    while waiting := [index for index in range(len(works)) if index not in results]:
        yield Step(stage, len(results) / len(works))
        pause = time.perf_counter() + _SLICE_SECONDS
        in_parallel(advance, waiting)
    return [results[index] for index in range(len(works))]
