"""The options that the partitioning methods share, and the centres that each start gives."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.errors import SettingsError
from clusterstudio.core.notes import Fix
from clusterstudio.core.options import ChoiceOrCenters, Item, Number, option
from clusterstudio.core.steps import Step, Work, quietly
from clusterstudio.core.words import count, listing
from clusterstudio.kernels.search import take_and_draw
from clusterstudio.methods.agglomerative import AGGLOMERATIVE
from clusterstudio.methods.descent import Centers, Descent
from clusterstudio.methods.method import Problem

CHOOSING = "Choosing the starting centres"
_STILL_CHOOSING = Step(CHOOSING)
_WARD = AGGLOMERATIVE.parameters(linkage="ward")
Given = tuple[tuple[float, ...], ...]

STARTS = ChoiceOrCenters(
    (
        Item("best", "Best found", "Tries several starts, then moves centres while that helps."),
        Item("k-means++", "k-means++", "Rows drawn at random, far from each other."),
        Item("random", "Random rows", "Rows drawn at random; it often ends in a poor partition."),
        Item("first", "First rows", "The first k rows, as in textbook exercises."),
        Item("tree", "Ward's tree", "The centres of the clusters that Ward's tree gives."),
    ),
    aliases={"kmeans++": "k-means++"},
)


@dataclass(frozen=True)
class Starts:
    start: str | Given = option(
        "best",
        STARTS,
        "Start",
        "Where the centres begin: a rule, or centres in the columns' own units.",
        advanced=True,
    )
    restarts: int = option(
        1,
        Number(1, 100_000, whole=True),
        "Restarts",
        "How many random starts to run; the best is kept.",
        advanced=True,
        applies=lambda starts: starts.is_random,
    )
    max_iter: int = option(
        300,
        Number(1, 1_000_000, whole=True),
        "Most iterations",
        "A run stops here even if rows are still changing clusters.",
        advanced=True,
        applies=lambda starts: starts.start != "best",
    )

    @property
    def is_random(self) -> bool:
        return self.start in ("k-means++", "random")

    def implied_k(self) -> int | None:
        return None if isinstance(self.start, str) else len(self.start)

    def keeps_file_order(self) -> bool:
        return self.start == "first" or not isinstance(self.start, str)


def start_bytes(problem: Problem, starts: Starts) -> int:
    return AGGLOMERATIVE.memory(problem, _WARD) if starts.start == "tree" else 0


def lighter_start(starts: Starts) -> dict[str, dict[str, Any]]:
    return {"Search for the best start": {"start": "best"}} if starts.start == "tree" else {}


def starting_centers(
    descent: Descent, start: str | Given, rng: np.random.Generator
) -> Work[Centers]:
    if not isinstance(start, str):
        return (yield from descent.of_values(_given(descent.problem, start)))
    if start == "first":
        return descent.of_rows(np.arange(descent.k))
    if start == "tree":
        fit = yield from quietly(AGGLOMERATIVE.run(descent.problem, _WARD), "Building Ward's tree")
        assert fit.tree is not None
        return (yield from descent.of_labels(fit.tree.cut(descent.k)))
    if start == "random":
        rows = rng.choice(len(descent.space), descent.k, replace=False)
        if len({point.tobytes() for point in descent.problem.space.points[rows]}) == descent.k:
            return descent.of_rows(rows)
    return descent.of_rows((yield from _spread_rows(descent, rng, start == "k-means++")))


def draw(weights: Floats, number: int, rng: np.random.Generator) -> Ints:
    """Positions drawn in proportion to the weights, or evenly if all are 0."""
    totals = np.cumsum(weights)
    if not 0 < totals[-1] < np.inf:
        return rng.integers(len(weights), size=number)
    return totals.searchsorted((1 - rng.random(number)) * totals[-1])


def _spread_rows(descent: Descent, rng: np.random.Generator, by_cost: bool) -> Work[Ints]:
    """Distinct rows: greedy k-means++, or else drawn evenly."""
    n, k = len(descent.space), descent.k
    tries = 2 + int(math.log(k)) if by_cost else 1
    luck, candidates = np.sort(rng.random((k, tries))), np.full(tries, rng.integers(n))
    rows, costs = np.empty(k, np.int64), np.full(n, np.inf)
    for chosen in range(k):
        table = yield from descent.costs_to(candidates if chosen else candidates[:1], CHOOSING)
        rows[chosen] = take_and_draw(table, costs, by_cost, luck[chosen], candidates)
        yield _STILL_CHOOSING
    return rows


def _given(problem: Problem, start: Given) -> Floats:
    features, centers = problem.features, np.array(start)
    names = [column.name for column in features.columns]
    instead = [Fix("Search for the best start", {"start": "best"})]
    if not names:
        raise SettingsError(
            "A distance matrix has no columns in which to give centres. Choose another start.",
            instead,
        )
    if centers.shape[1] != len(names):
        raise SettingsError(
            f"Each starting centre has {count(centers.shape[1], 'value')}, but it needs one for "
            f"each clustered column: {len(names)} ({listing(names)}).",
            instead,
        )
    if len(centers) != problem.k:
        raise SettingsError(
            f"The start gives {count(len(centers), 'centre')}, but k is {problem.k}. "
            "Give one centre for each cluster, or leave k out.",
            instead,
        )
    return features.scaling.apply(centers)
