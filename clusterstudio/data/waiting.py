"""Keeps Stop prompt where a library does much work in one call."""

import threading
from concurrent.futures import Future, wait
from typing import TypeVar

from clusterstudio.core.steps import Step, Work

T = TypeVar("T")


def promptly(work: Work[T]) -> Work[T]:
    """Repeats the last step while the next is slow to come.

    If the work is stopped, the step under way runs to its end unheeded.
    """
    step = None
    while True:
        coming: Future[Step] = Future()
        threading.Thread(target=_advance, args=(work, coming), name="reader", daemon=True).start()
        while not wait([coming], 0.05).done:
            if step:
                yield step
        try:
            step = coming.result()
        except StopIteration as end:
            return end.value
        yield step


def _advance(work: Work[T], coming: Future[Step]) -> None:
    try:
        coming.set_result(next(work))
    except BaseException as end:  # a Rust panic is no Exception
        coming.set_exception(end)
