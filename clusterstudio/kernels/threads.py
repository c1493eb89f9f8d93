"""Kernels release the GIL and run on one shared pool; numba's own threads are not reentrant."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def thread_count() -> int:
    """CLUSTERSTUDIO_THREADS, or else the cores that this process may use."""
    asked = os.environ.get("CLUSTERSTUDIO_THREADS", "")
    if asked.isdecimal() and int(asked) > 0:
        return int(asked)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(max(32, thread_count()), thread_name_prefix="kernel")


def in_parallel(task: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """task(item) for each item, with the results in order. The calling thread works too."""
    helpers = min(thread_count(), len(items)) - 1 if len(items) > 1 else 0
    if helpers == 0:
        return [task(item) for item in items]
    results: dict[int, R] = {}
    waiting = iter(range(len(items)))

    def work() -> None:
        for index in waiting:
            results[index] = task(items[index])

    futures = [_pool(os.getpid()).submit(work) for _ in range(helpers)]
    try:
        work()
    finally:
        for future in futures:
            if not future.cancel():
                future.result()
    return [results[index] for index in range(len(items))]


def in_chunks(task: Callable[[int, int], R], stop: int, size: int, start: int = 0) -> list[R]:
    """task(from, to) over a range. The size must not depend on the thread count, or sums would."""
    return in_parallel(lambda at: task(at, min(at + size, stop)), range(start, stop, size))
