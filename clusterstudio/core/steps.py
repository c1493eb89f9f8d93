"""Work is a generator: it yields steps, at least every 100 ms so that Stop is prompt."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from clusterstudio.core.arrays import Floats, FrozenArrays, Ints

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Step(FrozenArrays):
    """Progress, and a picture where there is a new one. Its arrays are never written again."""

    stage: str  # "Iteration 7", "Joining clusters"
    progress: float | None = None  # 0 to 1, where known
    labels: Ints | None = None  # (n,) from 0, -1 for noise; in the narrowest type that fits
    centers: Floats | None = None  # (k, d) in the units of Features.values
    covariances: Floats | None = None  # (k, d, d) in the same units
    objective: float | None = None
    merges: Floats | None = None  # the rows of a linkage matrix made so far, in any valid order
    starts_over: bool = False  # a better start: the replay drops the pictures before this one


Work: TypeAlias = Generator[Step, None, T]


def finish(work: Work[T]) -> T:
    """Run to the end with nobody watching."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value


def quietly(work: Work[T], stage: str, progress: float | None = None) -> Work[T]:
    """Run as a part of other work: it can still be stopped, but shows no pictures."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value
        yield Step(stage, progress)
