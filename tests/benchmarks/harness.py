"""Time the product beside a peer, after checking that their answers agree."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Race:
    """A module of this folder lists these as RACES, and the benchmark command finds them."""

    name: str  # "lloyd-1m", as given on the command line
    work: str  # "Lloyd, 1,000,000x10, k=20"
    peer: str  # the distribution's name, so that its version can be printed
    make: Callable[[], Any]  # the input, made outside the timing
    ours: Callable[[Any], Any]
    theirs: Callable[[Any], Any]
    agree: Callable[[Any, Any], bool]  # given our answer and theirs
    target: float  # the peer's time over ours


def timed(call, data, budget=12.0, most=5):
    """The answer and the median time of up to `most` calls; a slow call is made only once."""
    times = []
    while len(times) < most and sum(times) < budget:
        start = time.perf_counter()
        answer = call(data)
        times.append(time.perf_counter() - start)
    return answer, statistics.median(times)


def run(race):
    """Our time and the peer's."""
    data = race.make()
    race.ours(data)  # compiles the kernels
    our_answer, ours = timed(race.ours, data)
    their_answer, theirs = timed(race.theirs, data)
    if not race.agree(our_answer, their_answer):
        raise AssertionError(f"{race.name}: the answers differ, so the times mean nothing")
    return ours, theirs
