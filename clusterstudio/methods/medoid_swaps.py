"""Exchanging medoids for other rows until no exchange helps."""

from functools import cached_property

import numpy as np

from clusterstudio.core.arrays import Floats, Ints, read_only
from clusterstudio.core.steps import Step, Work, quietly
from clusterstudio.distances.space import Space
from clusterstudio.kernels.medoids import swap_changes
from clusterstudio.methods.descent import Centers, Descent, Outcome
from clusterstudio.methods.joins import first_copies
from clusterstudio.methods.nearest import Ranking, cost_table, in_waves, pair_work, rank_centers

BATCH = 128  # candidates that are weighed together


class _Served:
    """The rows with their distances to the nearest two medoids, grouped by cluster."""

    def __init__(self, space: Space, ranking: Ranking, k: int) -> None:
        self.space, self.ranking, self.k = space, ranking, k
        self.total = float(ranking.near.sum())
        order = np.argsort(ranking.labels.astype(np.min_scalar_type(k)), kind="stable")
        columns = read_only(space.columns.take(order, axis=1))
        self.grouped = columns, ranking.labels[order], ranking.near[order], ranking.far[order]

    def best_swaps(self, candidates: Ints, stage: str) -> Work[tuple[Floats, Ints]]:
        """For each candidate, the lowest change that it can make, and the medoid to replace."""
        changes, slots = np.empty(len(candidates)), np.empty(len(candidates), np.int64)

        def some(start: int, stop: int) -> None:
            table, points = np.zeros((stop - start, self.k)), self.space.points
            swap_changes(self.space.metric, points[candidates[start:stop]], *self.grouped, table)
            changes[start:stop], slots[start:stop] = table.min(axis=1), table.argmin(axis=1)

        yield from in_waves(some, len(candidates), len(self.space) * pair_work(self.space), stage)
        return changes, slots

    def after_swap(self, medoids: Ints, slot: int, old: int, stage: str) -> Work["_Served"]:
        """Only the rows that had the old medoid among their nearest two are ranked afresh."""
        space, (labels, near, far) = self.space, self.ranking
        to_old, to_new = yield from cost_table(space, space.points[[old, medoids[slot]]], 1, stage)
        ranking = Ranking(
            np.where(to_new < near, np.int32(slot), labels),
            np.minimum(near, to_new),
            np.minimum(far, np.maximum(near, to_new)),
        )
        rows = np.flatnonzero((to_old <= far * (1 + 1e-9)) | (labels == slot))
        if len(rows):
            afresh = yield from rank_centers(space.take(rows), space.points[medoids], 1, stage)
            for whole, part in zip(ranking, afresh, strict=True):
                whole[rows] = part
        return _Served(space, ranking, self.k)


class MedoidSwaps(Descent):
    """Centres are row numbers. An iteration weighs every row as a candidate."""

    power = 1
    measure = "sum of distances"

    def run(self, centers: Centers, max_iter: int, bar: float = np.inf) -> Work[Outcome]:
        return self._exchange(centers, max_iter, bar)

    def pam(self) -> Work[Outcome]:
        """Kaufman and Rousseeuw's BUILD, then always the best exchange of all."""
        medoids = yield from quietly(self._build(), "Choosing the first medoids")
        return (yield from self._exchange(medoids, 100 * self.k, np.inf, steepest=True))

    def _exchange(
        self, centers: Centers, max_iter: int, bar: float, steepest: bool = False
    ) -> Work[Outcome]:
        medoids, stage, swaps = np.array(centers, np.int64), "Starting medoids", 0
        ranking, repairs = yield from self.repair(medoids, stage)
        served = _Served(self.space, ranking, self.k)
        yield self.picture(stage, ranking.labels, medoids, served.total)
        # Central rows come first, since they make most of the exchanges.
        order = self._distinct[np.argsort(ranking.near[self._distinct], kind="stable")]
        batches = [order] if steepest else np.array_split(order, -(-len(order) // BATCH))
        turn = idle = 0
        while idle < len(batches) and turn < max_iter * len(batches):
            candidates, stage = batches[turn % len(batches)], f"Pass {turn // len(batches) + 1}"
            turn, idle = turn + 1, idle + 1
            while len(candidates):
                changes, slots = yield from served.best_swaps(candidates, stage)
                best, helps = changes.argmin(), changes < -1e-11 * served.total
                if not helps[best]:
                    break
                slot, moved = int(slots[best]), medoids.copy()
                moved[slot] = candidates[best]
                after = yield from served.after_swap(moved, slot, medoids[slot], stage)
                if not after.total < served.total:
                    break
                medoids, served, idle, swaps = moved, after, 0, swaps + 1
                yield self.picture(f"Swap {swaps}", after.ranking.labels, medoids, after.total)
                candidates = candidates[:0] if steepest else candidates[helps]
                if abs(served.total - bar) <= 1e-11 * served.total:  # back at the known optimum
                    return Outcome(ranking.labels, medoids, np.inf)
            if served.total >= bar and turn >= max(len(batches) / 8, min(len(batches), 4)):
                return Outcome(ranking.labels, medoids, np.inf)
            yield Step(stage, idle / len(batches))
        labels = (yield from self.repair(medoids, stage))[0].labels
        if not np.array_equal(labels, served.ranking.labels):  # ties go to the first medoid
            yield self.picture(f"Swap {swaps}", labels, medoids, served.total)
        passes = -(-turn // len(batches))
        return Outcome(labels, medoids, served.total, passes, idle == len(batches), 0, repairs)

    def _build(self) -> Work[Ints]:
        medoids = [(yield from self._most_central(self.space))]
        together, near = np.zeros(len(self.space), np.int32), np.full(len(self.space), np.inf)
        while len(medoids) < self.k:
            near = np.minimum(near, (yield from self.costs_to(np.array(medoids[-1:]), ""))[0])
            served = _Served(self.space, Ranking(together, near, near), 1)
            gains, _ = yield from served.best_swaps(self._distinct, "")
            medoids.append(int(self._distinct[gains.argmin()]))
            yield Step("")
        return np.array(medoids)

    def _most_central(self, space: Space) -> Work[int]:
        n = len(space)
        unserved = Ranking(np.zeros(n, np.int32), np.zeros(n), np.full(n, np.inf))
        totals, _ = yield from _Served(space, unserved, 1).best_swaps(np.arange(n), "Medoids")
        yield Step("Medoids")
        return int(totals.argmin())

    @cached_property
    def _distinct(self) -> Ints:
        return first_copies(self.problem.space.points)

    @property
    def attempt_work(self) -> float:
        return len(self.space) ** 2 * pair_work(self.space) / 16 + 400_000

    def of_labels(self, labels: Ints) -> Work[Centers]:
        medoids = np.empty(self.k, np.int64)
        for cluster in range(self.k):
            rows = np.flatnonzero(labels == cluster)
            medoids[cluster] = rows[(yield from self._most_central(self.space.take(rows)))]
        return medoids

    def of_rows(self, rows: Ints) -> Centers:
        return np.array(rows)

    def of_values(self, values: Floats) -> Work[Centers]:
        """The row nearest to each centre."""
        space = self.problem.space
        table = yield from cost_table(space, space.embed(values), 1, "Medoids")
        return table.argmin(axis=1)

    def as_values(self, centers: Centers) -> Floats | None:
        features = self.problem.features
        return features.values[centers] if features.given is None else None

    def as_points(self, centers: Centers) -> Floats:
        return self.space.points[centers]

    def toward(self, centers: Centers, rows: Ints, share: float) -> Centers:
        return rows

    def from_sample(self, centers: Centers, rows: Ints) -> Centers:
        return rows[centers]
