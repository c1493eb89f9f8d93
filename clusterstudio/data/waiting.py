"""Keeps Stop prompt where a library does much work in one call."""

import threading
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from clusterstudio.core.steps import Step, Work

T = TypeVar("T")


def promptly(work: Work[T]) -> Work[T]:
    """Repeats the last step while the next is slow to come.

    If the work is stopped, the step under way runs to its end unheeded.
    """
    step, outcomes = Step("Reading", 0.0), SimpleQueue[tuple[str, Any]]()
    while True:
        threading.Thread(target=_advance, args=(work, outcomes), name="reader", daemon=True).start()
        while True:
            try:
                kind, value = outcomes.get(timeout=0.05)
                break
            except Empty:
                pass
            yield step
        if kind == "returned":
            return value
        if kind == "raised":
            raise value
        yield (step := value)


def _advance(work: Work[Any], outcomes: SimpleQueue[tuple[str, Any]]) -> None:
    try:
        outcomes.put(("yielded", next(work)))
    except StopIteration as end:  # passed on whole, its traceback would hold the table in a cycle
        outcomes.put(("returned", end.value))
    except BaseException as error:  # a Rust panic is no Exception
        outcomes.put(("raised", error))
