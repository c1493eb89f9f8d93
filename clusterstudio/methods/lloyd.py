"""Lloyd's iterations for Euclidean k-means, where bounds let a pass skip most rows."""

from functools import cached_property

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.steps import Step, Work
from clusterstudio.kernels.lloyd import descend, is_hopeless, reassign, recenter, tally
from clusterstudio.methods.descent import SEARCHING, Centers, Descent, Outcome
from clusterstudio.methods.nearest import in_waves, pair_work

ONE_CALL_WORK = 6_000_000  # up to this much a pass, a whole attempt is one kernel call
ONE_CALL_ITERATIONS = 100
_WORTH_A_THREAD = 300_000  # for a whole attempt, given the work of one pass
_STILL_SEARCHING = Step(SEARCHING)


class _Passes:
    """The rows' state between passes; the kernels' module explains it."""

    def __init__(self, descent: Descent, centers: Floats) -> None:
        self.points, self.centers = descent.space.points, centers
        (k, d), n = centers.shape, len(self.points)
        self.pair_work = pair_work(descent.space)
        self.labels = np.full(n, k, np.int32)
        self.slack, self.drift, self.sums = np.zeros(n), np.zeros(k + 1), np.zeros((k, d + 1))
        self.objective = self.counted = 0.0

    def assign(self, stage: str) -> Work[int]:
        """Give each row to its nearest centre; the number that moved."""

        def some(start: int, stop: int) -> tuple[int, float, Floats]:
            rows, sums = slice(start, stop), np.zeros(self.sums.shape)
            state = self.labels[rows], self.slack[rows], self.drift, sums
            return *reassign(self.points[rows], self.centers, *state), sums

        work = len(self.centers) * self.pair_work
        parts = yield from in_waves(some, len(self.points), work, stage)
        for _, change, sums in parts:
            self.objective += change
            self.sums += sums
        self.counted = max(self.counted, self.objective)
        return sum(moved for moved, _, _ in parts)

    def recenter(self, stage: str) -> Work[None]:
        self.objective += recenter(self.centers, self.sums, self.drift)
        if self.objective < 1e-6 * self.counted:
            yield from self.recount(stage)

    def recount(self, stage: str) -> Work[None]:
        """Add up the means and the objective afresh, free of the rounding of past moves."""

        def some(start: int, stop: int) -> tuple[float, Floats]:
            rows, sums = slice(start, stop), np.zeros(self.sums.shape)
            return tally(self.points[rows], self.centers, self.labels[rows], sums), sums

        parts = yield from in_waves(some, len(self.points), 4 * self.pair_work, stage)
        self.sums = np.sum([sums for _, sums in parts], axis=0)
        change = recenter(self.centers, self.sums, self.drift)
        self.objective = self.counted = max(sum(total for total, _ in parts) + change, 0.0)


class Lloyd(Descent):
    """Centres are in the units of the points."""

    failures_a_cluster = 10  # its regrouped starts leave less to find

    def run(self, centers: Centers, max_iter: int, bar: float = np.inf) -> Work[Outcome]:
        centers = np.array(centers, float, order="C")
        passes, previous, repairs = _Passes(self, centers), np.inf, 0
        for iteration in range(1, max_iter + 1):
            stage = f"Iteration {iteration}"
            moved = yield from passes.assign(stage)
            if not moved:
                yield from passes.recount(stage)
                moved = yield from passes.assign(stage)
            if not passes.sums[:, -1].all():
                repairs += (yield from self.repair(centers, stage))[1]
                passes = _Passes(self, centers)
                yield from passes.assign(stage)
            yield self.picture(stage, passes.labels, centers, passes.objective)
            if not moved:
                break
            if is_hopeless(iteration, passes.objective, previous, bar):
                return Outcome(passes.labels, centers, np.inf)
            previous = passes.objective
            yield from passes.recenter(stage)
        return Outcome(passes.labels, centers, passes.objective, iteration, not moved, 0, repairs)

    @cached_property
    def _fits_one_call(self) -> bool:
        return self.attempt_work <= ONE_CALL_WORK

    @property
    def effort(self) -> float:
        """More centres have more ways to be misplaced."""
        return min(max(self.k / 20, 0.4), 2.5)

    @property
    def attempts_at_once(self) -> int:
        """A larger attempt takes all the threads itself."""
        return 4 if self._fits_one_call and self.attempt_work > _WORTH_A_THREAD else 1

    def attempt(self, centers: Centers, bar: float) -> Work[Outcome]:
        if not self._fits_one_call:
            return (yield from super().attempt(centers, bar))
        centers, labels = np.array(centers, float, order="C"), np.empty(len(self.space), np.int32)
        objective, settled = descend(self.space.points, centers, labels, ONE_CALL_ITERATIONS, bar)
        if not settled and objective < bar:
            return (yield from super().attempt(centers, bar))
        yield _STILL_SEARCHING
        return Outcome(labels, centers, objective, converged=settled)

    def of_labels(self, labels: Ints) -> Work[Centers]:
        passes = _Passes(self, np.zeros((self.k, self.space.points.shape[1])))
        passes.labels[:] = labels
        yield from passes.recount("Finding the centres")
        return passes.centers

    def of_rows(self, rows: Ints) -> Centers:
        return self.space.points[rows]

    def of_values(self, values: Floats) -> Work[Centers]:
        yield from ()
        return self.space.embed(values)

    def as_values(self, centers: Centers) -> Floats:
        assert self.space.restore is not None
        return self.space.restore(centers)

    def as_points(self, centers: Centers) -> Floats:
        return centers
