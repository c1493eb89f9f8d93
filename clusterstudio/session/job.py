"""Work on a thread of its own, with a mailbox that the window empties on a timer.

The worker never touches Qt and never waits for the screen. A cancelled job's mailbox has no
reader, so nothing stale can be shown.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from typing import Any, TypeAlias

from clusterstudio.core.steps import Step

# New values for fields of the state, or something to do on the window's thread.
Delivery: TypeAlias = dict[str, Any] | Callable[[], object]
Errand: TypeAlias = Generator[Step | Delivery, None, Any]


def no_work() -> Errand:
    yield from ()


class Job:
    def __init__(self, errand: Errand, after: "Job | None" = None, if_stopped: str = "") -> None:
        """`after` is the job that this one replaces, which must first let go of its memory."""
        self.if_stopped = if_stopped  # what the user must be told on stopping it
        self.step = Step("Starting")
        self.deliveries: deque[Delivery] = deque()
        self.error: BaseException | None = None
        self.started = time.monotonic()
        self.has_ended = False
        self.is_cancelled = False
        earlier = after._thread if after else None
        self._thread: threading.Thread = threading.Thread(
            target=self._work, args=(errand, earlier), name="job"
        )
        self._thread.start()

    def _work(self, errand: Errand, earlier: threading.Thread | None) -> None:
        try:
            if earlier is not None:
                earlier.join()
            while not self.is_cancelled:
                item = next(errand)
                if isinstance(item, Step):
                    self.step = item
                else:
                    self.deliveries.append(item)
            errand.close()
        except StopIteration:
            pass
        except BaseException as error:  # polars panics with one; the session shows it
            self.error = error
        finally:
            self.has_ended = True

    def cancel(self) -> None:
        self.is_cancelled = True

    def join(self) -> None:
        self._thread.join()
