"""What the partitioning methods share: a way down from given centres to a local optimum."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.errors import DataError
from clusterstudio.core.notes import Fix
from clusterstudio.core.steps import Step, Work, quietly
from clusterstudio.core.words import count
from clusterstudio.methods.method import Problem
from clusterstudio.methods.nearest import Ranking, cost_table, pair_work, rank_centers

Centers = NDArray[Any]  # one entry for each cluster, in whatever form the descent keeps them

SEARCHING = "Searching for a better partition"
SEARCH_ITERATIONS = 1000


@dataclass(frozen=True, eq=False)
class Outcome:
    labels: Ints
    centers: Centers
    objective: float  # infinite for an attempt that was given up
    iterations: int = 0
    converged: bool = False
    cycle: int = 0  # the number of partitions that keep coming round
    repairs: int = 0  # how often an empty cluster got a new centre


class Descent(ABC):
    """Unless a subclass says otherwise, centres are in the units of Features.values."""

    power = 2  # a row's cost is its distance from its centre, to this power
    measure = "sum of squares"  # the score, as notes call it
    failures_a_cluster = 18  # the most failed attempts in a row that a search puts up with

    def __init__(self, problem: Problem) -> None:
        assert problem.k is not None
        self.problem, self.space, self.k = problem, problem.space, problem.k

    @abstractmethod
    def run(self, centers: Centers, max_iter: int, bar: float = np.inf) -> Work[Outcome]:
        """Descend with a picture of each iteration. May give up if the bar is out of reach."""

    @abstractmethod
    def of_labels(self, labels: Ints) -> Work[Centers]:
        """The centres of a partition."""

    def attempt(self, centers: Centers, bar: float) -> Work[Outcome]:
        """Descend as far as possible, unwatched."""
        return quietly(self.run(centers, SEARCH_ITERATIONS, bar), SEARCHING)

    @property
    def effort(self) -> float:
        """How much of its usual budget a search may spend on attempts that fail."""
        return 1.0

    @property
    def attempts_at_once(self) -> int:
        """How many to run side by side, whatever the thread count: results depend on it."""
        return 1

    def score(self, outcome: Outcome) -> Work[float]:
        """What outcomes are compared by: the objective that the user will be shown."""
        yield from ()
        return outcome.objective

    @property
    def attempt_work(self) -> float:
        """Roughly the work in one pass of an attempt, by which a search plans its effort."""
        return len(self.space) * self.k * pair_work(self.space)

    def of_rows(self, rows: Ints) -> Centers:
        return self.problem.features.values[rows]

    def of_values(self, values: Floats) -> Work[Centers]:
        yield from ()
        return values

    def as_values(self, centers: Centers) -> Floats | None:
        return centers

    def as_points(self, centers: Centers) -> Floats:
        with np.errstate(all="ignore"):
            return self.space.embed(centers)

    def toward(self, centers: Centers, rows: Ints, share: float) -> Centers:
        """Centres part of the way from these to the rows."""
        return centers + share * (self.of_rows(rows) - centers)

    def on_sample(self, rows: Ints) -> Self:
        return type(self)(self.problem.take(rows))

    def from_sample(self, centers: Centers, rows: Ints) -> Centers:
        return centers

    def rank(self, centers: Centers, stage: str) -> Work[Ranking]:
        return rank_centers(self.space, self.as_points(centers), self.power, stage)

    def costs_to(self, rows: Ints, stage: str) -> Work[Floats]:
        """(rows, n) what every row would cost with each of these as its centre."""
        return cost_table(self.space, self.space.points[rows], self.power, stage)

    def picture(self, stage: str, labels: Ints, centers: Centers, objective: float) -> Step:
        narrow = np.int8 if self.k <= 127 else np.int16 if self.k <= 32767 else np.int32
        values = self.as_values(centers.copy())
        return Step(stage, labels=labels.astype(narrow), centers=values, objective=objective)

    def repair(self, centers: Centers, stage: str) -> Work[tuple[Ranking, int]]:
        """Rank the centres, moving each that gets no rows onto the row that is worst served."""
        repairs = 0
        while True:
            ranking = yield from self.rank(centers, stage)
            empty = np.flatnonzero(np.bincount(ranking.labels, minlength=self.k) == 0)
            if not len(empty):
                return ranking, repairs
            costs = ranking.near
            for done, cluster in enumerate(empty):
                row = np.array([costs.argmax()])
                if not costs[row] > 0 or repairs > 2 * self.k:
                    raise self.too_few_rows(self.k - len(empty) + done)
                centers[cluster] = self.of_rows(row)[0]
                costs = np.minimum(costs, (yield from self.costs_to(row, stage))[0])
                repairs += 1
                yield Step(stage)

    def too_few_rows(self, distinct: int) -> DataError:
        return DataError(
            f"The {self.problem.distance.label} distance finds only "
            f"{count(distinct, 'distinct row')} here, so it cannot make {self.k} clusters. "
            "Choose a smaller k or another distance.",
            [Fix(f"Use k = {distinct}", {"k": distinct})],
        )
