"""k-means with limits on the cluster sizes, and an optimal assignment in every iteration."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from clusterstudio.core.arrays import Ints
from clusterstudio.core.errors import DataError, SettingsError
from clusterstudio.core.fit import Fit
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.options import Number, option
from clusterstudio.core.steps import Work, quietly
from clusterstudio.core.words import count, figure
from clusterstudio.kernels.transport import list_room
from clusterstudio.methods.alternation import Alternation
from clusterstudio.methods.descent import SEARCH_ITERATIONS, Centers, Outcome
from clusterstudio.methods.kmeans import mean_descent, with_categories
from clusterstudio.methods.limited_assignment import limited_assignment, scaled_limits
from clusterstudio.methods.method import Problem
from clusterstudio.methods.nearest import cost_table
from clusterstudio.methods.partition import partition, partitioning_method
from clusterstudio.methods.partition_search import search
from clusterstudio.methods.partition_starts import Starts, start_bytes

_SIZE = Number(1, whole=True, unset="auto")


@dataclass(frozen=True)
class Sizes(Starts):
    min_size: int | None = option(
        None, _SIZE, "Least size", "The fewest rows in a cluster. With no limit, sizes are equal."
    )
    max_size: int | None = option(
        None, _SIZE, "Greatest size", "The most rows in a cluster. With no limit, sizes are equal."
    )


class LimitedAlternation(Alternation):
    def __init__(self, problem: Problem, least: int, most: int) -> None:
        super().__init__(problem)
        self.least, self.most = least, most
        self.only_falls = problem.space.is_euclidean

    def run(self, centers: Centers, max_iter: int, bar: float = np.inf) -> Work[Outcome]:
        self._prices = np.zeros(self.k + 1)
        return (yield from super().run(centers, max_iter, bar))

    def assign(self, centers: Centers, stage: str) -> Work[tuple[Ints, float, int]]:
        costs = yield from cost_table(self.space, self.as_points(centers), 2, stage)
        labels = yield from limited_assignment(costs, self.least, self.most, self._prices, stage)
        return labels, float(costs[labels, np.arange(len(labels))].sum()), 0

    def on_sample(self, rows: Ints) -> Self:
        limits = scaled_limits(self.least, self.most, len(rows), len(self.space))
        return type(self)(self.problem.take(rows), *limits)

    @property
    def attempt_work(self) -> float:
        return 4 * super().attempt_work


def balanced(problem: Problem, sizes: Sizes) -> Work[Fit]:
    descent = LimitedAlternation(problem, *_limits(problem, sizes))
    outcome, fit = yield from partition(descent, sizes)
    limited = yield from descent.score(outcome)
    plain = yield from quietly(_plain(problem, outcome, sizes), "Comparing with plain k-means")
    cost = max(limited / plain - 1, 0.0) if plain else None
    figures = {**fit.figures, "plain_objective": plain, "balance_cost": cost}
    note = _cost_note(descent, limited, plain, sizes)
    return with_categories(problem, replace(fit, figures=figures, notes=(*fit.notes, note)))


def _limits(problem: Problem, sizes: Sizes) -> tuple[int, int]:
    assert problem.k is not None
    n, k = len(problem.space), problem.k
    low, high = n // k, -(-n // k)
    if sizes.min_size is None and sizes.max_size is None:
        return low, high
    least, most = sizes.min_size or 1, sizes.max_size or n
    equal = [Fix("Use equal sizes", {"min_size": None, "max_size": None})]
    if sizes.max_size and least > most:
        raise SettingsError(
            f"min_size ({least:,}) is above max_size ({most:,}). Lower it, or raise max_size.",
            equal,
        )
    if least > low:
        raise SettingsError(
            f"{count(k, 'cluster')} of at least {count(least, 'row')} would take {k * least:,} "
            f"rows, but there are {n:,}. Lower min_size to {low:,}, or choose a smaller k.",
            equal,
        )
    if most < high:
        raise SettingsError(
            f"{count(k, 'cluster')} of at most {count(most, 'row')} would hold only {k * most:,} "
            f"of the {n:,} rows. Raise max_size to {high:,}, or choose a larger k.",
            equal,
        )
    return least, min(most, n)


def _plain(problem: Problem, limited: Outcome, sizes: Sizes) -> Work[float]:
    """The objective without the limits: from the same centres, and by a search if there was one."""
    descent = mean_descent(problem)
    centers = yield from descent.of_labels(limited.labels)
    try:
        lowest = yield from descent.score((yield from descent.run(centers, SEARCH_ITERATIONS)))
        if sizes.start == "best":
            found = yield from search(descent, np.random.default_rng(problem.seed))
            lowest = min(lowest, (yield from descent.score(found)))
    except DataError:  # with fewer distinct rows than clusters, each row has a centre of its own
        return 0.0
    return lowest


def _cost_note(descent: LimitedAlternation, objective: float, plain: float, sizes: Sizes) -> Note:
    rival = "plain k-means" if sizes.start == "best" else "plain k-means run on from these centres"
    if objective <= plain * (1 + 1e-9):
        return Note(f"The balance cost nothing: {rival} has no lower {descent.measure}.")
    share = f" {figure(100 * (objective / plain - 1), 2)}%" if plain else " something"
    return Note(
        f"The balance cost{share}: the {descent.measure} is {figure(objective)}, against "
        f"{figure(plain)} for {rival}.",
        [Fix("Use plain k-means", {"method": "kmeans"})],
    )


def _bytes(problem: Problem, sizes: Sizes) -> int:
    n, k = len(problem.space), problem.k or 1
    return max(8 * n * k + 4 * k * k * (list_room(n, k) + 3), start_bytes(problem, sizes))


BALANCED = replace(
    partitioning_method(
        "balanced",
        "Balanced k-means",
        "Makes compact groups of equal or limited size, such as teams or delivery areas. Where "
        "the natural groups differ in size, it cuts across them.",
        "Bradley, Bennett and Demiriz (2000), Constrained k-means clustering, MSR-TR-2000-65",
        Sizes,
        balanced,
    ),
    memory=_bytes,
    lighter=lambda sizes: {"Use plain k-means": {"method": "kmeans", "start": "best"}},
    splits_identical_rows=True,
)
