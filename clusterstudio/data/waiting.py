"""Keeps Stop prompt where a library does much work in one call."""

import threading
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar, cast

from clusterstudio.core.steps import Step, Work

T = TypeVar("T")


def promptly(work: Work[T]) -> Work[T]:
    """Repeats the last step while the next is slow to come.

    If the work is stopped, the step under way runs to its end unheeded.
    """
    outcomes, stopped = SimpleQueue[tuple[str, Any]](), threading.Event()

    def run() -> None:
        try:
            while not stopped.is_set():
                outcomes.put(("yielded", next(work)))
            work.close()
        except StopIteration as end:  # passed on whole, it would hold the table in a cycle
            outcomes.put(("returned", end.value))
        except BaseException as error:  # a Rust panic is no Exception
            outcomes.put(("raised", error))

    threading.Thread(target=run, name="reader", daemon=True).start()
    kind, value = "yielded", Step("Reading", 0.0)
    try:
        while kind == "yielded":
            yield value
            with suppress(Empty):
                kind, value = outcomes.get(timeout=0.05)
    finally:
        stopped.set()
    if kind == "raised":
        raise cast(BaseException, value)
    return cast(T, value)
