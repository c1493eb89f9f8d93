"""Keeps Stop prompt while a library reads a whole file in one call."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from clusterstudio.core.steps import Step, Work

T = TypeVar("T")


def waiting_for(call: Callable[[], T], stage: str, progress: float | None = None) -> Work[T]:
    """If the work is stopped, the call runs to its end unheeded."""
    answer: Future[T] = Future()

    def run() -> None:
        try:
            answer.set_result(call())
        except BaseException as error:  # a Rust panic is no Exception
            answer.set_exception(error)

    thread = threading.Thread(target=run, name="reader", daemon=True)
    thread.start()
    yield Step(stage, progress)
    while thread.is_alive():
        thread.join(0.05)
        yield Step(stage, progress)
    return answer.result()
