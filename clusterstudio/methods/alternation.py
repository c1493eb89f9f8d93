"""Assigning rows and moving centres in turn, under any distance."""

import hashlib

import numpy as np

from clusterstudio.core.arrays import Ints
from clusterstudio.core.steps import Step, Work
from clusterstudio.kernels.lloyd import is_hopeless
from clusterstudio.methods.averages import MOVING, category_columns, means
from clusterstudio.methods.descent import Centers, Descent, Outcome

PASS_OVERHEAD = 300_000  # the interpreter's share of a pass, in units of work


class Alternation(Descent):
    """Centres are means whatever the distance, as in amap, so the labels can cycle."""

    measure = "sum of squared distances to the centres"
    only_falls = False  # stop as soon as the objective does not fall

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

    def toward(self, centers: Centers, rows: Ints) -> Centers:
        nudged, categories = super().toward(centers, rows), category_columns(self.problem.features)
        nudged[:, categories] = self.of_rows(rows)[:, categories]
        return nudged
