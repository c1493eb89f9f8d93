"""Assigning rows and moving centres in turn, under any distance."""

import hashlib

import numpy as np

from clusterstudio.core.arrays import Ints
from clusterstudio.core.steps import Step, Work
from clusterstudio.kernels.lloyd import is_hopeless
from clusterstudio.methods.averages import MOVING, category_columns, means
from clusterstudio.methods.descent import SEARCHING, Centers, Descent, Outcome
from clusterstudio.methods.method import Problem
from clusterstudio.methods.nearest import cost_table

MOST_PAIRED_ROWS = 10_000
PASS_OVERHEAD = 300_000  # the interpreter's share of a pass, in units of work


class Alternation(Descent):
    """Centres are means whatever the distance, as in amap, so the labels can cycle."""

    only_falls = False  # stop as soon as the objective does not fall

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._scores: dict[float, float] = {}
        if self.power == 2 and not self.space.is_euclidean and len(self.space) > MOST_PAIRED_ROWS:
            self.measure = "sum of squared distances to the centres"

    def score(self, outcome: Outcome) -> Work[float]:
        """Outside Euclidean, the sum of squares is W, which takes every pair within a cluster."""
        if self.power != 2 or self.space.is_euclidean or len(self.space) > MOST_PAIRED_ROWS:
            return outcome.objective
        if outcome.objective not in self._scores:
            total = 0.0
            for cluster in range(self.k):
                members = self.space.take(np.flatnonzero(outcome.labels == cluster))
                for first in range(0, len(members), 128):
                    some = members.points[first : first + 128]
                    squares = yield from cost_table(members, some, 2, SEARCHING)
                    total += squares.sum() / (2 * len(members))
                    yield Step(SEARCHING)
            self._scores[outcome.objective] = float(total)
        return self._scores[outcome.objective]

    def assign(self, centers: Centers, stage: str) -> Work[tuple[Ints, float, int]]:
        """The labels, their cost, and the number of centres moved to leave no cluster empty."""
        ranking, repairs = yield from self.repair(centers, stage)
        return ranking.labels, float(ranking.near.sum()), repairs

    def of_labels(self, labels: Ints) -> Work[Centers]:
        yield Step(MOVING)
        return means(self.problem.features, labels, self.k)

    def move(self, centers: Centers, labels: Ints) -> Work[Centers]:
        return self.of_labels(labels)

    def run(self, centers: Centers, max_iter: int, bar: float = np.inf) -> Work[Outcome]:
        centers = np.array(centers, float)
        last = Outcome(np.empty(0, np.int32), centers, np.inf)
        seen: dict[bytes, int] = {}
        objectives: list[float] = []
        repairs, cycle, end = 0, 0, max_iter
        for iteration in range(1, max_iter + 1):
            stage = f"Iteration {iteration}"
            labels, objective, repaired = yield from self.assign(centers, stage)
            repairs += repaired
            if self.only_falls and objective > last.objective * (1 + 1e-12):
                return Outcome(
                    last.labels, last.centers, last.objective, iteration, True, 0, repairs
                )
            yield self.picture(stage, labels, centers, objective)
            if is_hopeless(iteration, objective, last.objective, bar):
                return Outcome(labels, centers, np.inf)
            settled = self.is_settled(last, labels, objective)
            if not (settled or cycle or self.only_falls):
                first = seen.setdefault(hashlib.sha1(labels.data).digest(), iteration)
                objectives.append(objective)
                if cycle := iteration - first:
                    # Go round once more, as far as the best of the partitions.
                    end = min(end, iteration + 1 + int(np.argmin(objectives[first:])))
            last = Outcome(labels, centers, objective, iteration, settled, cycle, repairs)
            if settled or iteration == end:
                break
            centers = yield from self.move(centers, labels)
        return last

    def is_settled(self, last: Outcome, labels: Ints, objective: float) -> bool:
        if self.only_falls:
            return objective >= last.objective * (1 - 1e-12)
        return np.array_equal(labels, last.labels)

    @property
    def attempt_work(self) -> float:
        return 4 * super().attempt_work + PASS_OVERHEAD

    def toward(self, centers: Centers, rows: Ints, share: float) -> Centers:
        targets = self.of_rows(rows)
        moved = centers + share * np.nan_to_num(targets - centers)
        # There is no part of the way between two categories.
        categories = category_columns(self.problem.features)
        moved[:, categories] = targets[:, categories]
        return moved
