"""The search for the best partition: several starts, then centres moved to where they help more.

Its effort depends only on the size of the problem, never on the clock, so results repeat.
"""

from dataclasses import replace

import numpy as np

from clusterstudio.core.errors import DataError
from clusterstudio.core.steps import Work, quietly
from clusterstudio.kernels.search import plan_move
from clusterstudio.methods.descent import SEARCH_ITERATIONS, SEARCHING, Centers, Descent, Outcome
from clusterstudio.methods.lloyd import Lloyd
from clusterstudio.methods.nearest import Ranking
from clusterstudio.methods.partition_starts import starting_centers
from clusterstudio.methods.regrouping import regrouped_starts, regrouping_work

BUDGET = 100_000_000  # the work that failed attempts may take, counting one pass for each
WHOLE_BUDGET = 120 * BUDGET  # the same for all attempts, however well they do
ATTEMPTS_A_START = 6
SAMPLE_ROWS = 4000
SAMPLE_ROWS_A_CLUSTER = 100


def search(descent: Descent, rng: np.random.Generator) -> Work[Outcome]:
    if descent.k in (1, len(descent.space)):
        centers = yield from starting_centers(descent, "random", rng)
        return (yield from descent.run(centers, SEARCH_ITERATIONS))
    sampled = yield from _sampled_start(descent, rng)
    centers = (yield from _best_start(descent, rng)) if sampled is None else sampled
    best = yield from descent.run(centers, SEARCH_ITERATIONS)
    return (yield from improve(descent, best, rng))


def improve(descent: Descent, best: Outcome, rng: np.random.Generator) -> Work[Outcome]:
    """Move centres until many attempts in a row have gained nothing to speak of."""
    k, patience = descent.k, _patience(descent)
    iterations, failures, gains = best.iterations, 0, 0
    at_once, moves = max(k // 12, 1), None
    affordable = max(int(WHOLE_BUDGET / descent.attempt_work), 4)
    for attempt in range(min(4 * patience + k // 4, affordable) if k > 1 else 0):
        if failures >= patience or best.objective == 0:
            break
        if attempt and not moves:
            moves = _Moves(
                descent, best.centers, (yield from descent.rank(best.centers, SEARCHING))
            )
        # The first attempt only polishes the start.
        centers = moves.propose(at_once, failures, rng) if moves else best.centers
        found = yield from descent.attempt(centers, best.objective)
        failures += 1
        if (yield from _is_better(descent, found, best)):
            if found.objective < best.objective * (1 - 1e-3 / k):
                failures = 0
            best, moves, gains = found, None, gains + 1
            yield descent.picture(f"Improvement {gains}", best.labels, best.centers, best.objective)
        elif attempt and at_once > 1:
            at_once, failures = at_once // 2, 0
    return replace(best, iterations=iterations, repairs=0)


def _patience(descent: Descent) -> int:
    return int(
        min(max(BUDGET / descent.attempt_work, 4), 12 + descent.failures_a_cluster * descent.k)
    )


def _is_better(descent: Descent, found: Outcome, best: Outcome) -> Work[bool]:
    if found.objective == np.inf:
        return False
    if found.converged != best.converged and (best.cycle or found.cycle):
        return found.converged
    if found.objective > 1.05 * best.objective:
        return False
    return (yield from descent.score(found)) < (yield from descent.score(best)) * (1 - 1e-11)


def _best_start(descent: Descent, rng: np.random.Generator) -> Work[Centers]:
    winner = yield from starting_centers(descent, "k-means++", rng)
    if _patience(descent) < ATTEMPTS_A_START:
        return winner
    best = yield from descent.attempt(winner, np.inf)
    for centers in (yield from _rival_starts(descent, best.objective, rng)):
        found = yield from descent.attempt(centers, best.objective)
        if (yield from _is_better(descent, found, best)):
            winner, best = centers, found
    return winner


def _rival_starts(descent: Descent, known: float, rng: np.random.Generator) -> Work[list[Centers]]:
    if isinstance(descent, Lloyd) and known < np.inf and regrouping_work(descent) < 6 * BUDGET:
        return (yield from regrouped_starts(descent, known, rng))
    # Random rows cost less than k-means++ and vary more, but rarely place many centres well.
    rules = ["k-means++", *["random"] * 6] if descent.k <= 10 else ["k-means++"] * 2
    starts = []
    for rule in rules[: _patience(descent) // ATTEMPTS_A_START]:
        starts.append((yield from starting_centers(descent, rule, rng)))
    return starts


def _sampled_start(descent: Descent, rng: np.random.Generator) -> Work[Centers | None]:
    """The best centres for a sample, where the table is large enough to gain by it."""
    n, size = len(descent.space), max(SAMPLE_ROWS, SAMPLE_ROWS_A_CLUSTER * descent.k)
    if n < 3 * size:
        return None
    rows = np.sort(rng.choice(n, max(size, n // 8), replace=False))
    try:
        found = yield from quietly(search(descent.on_sample(rows), rng), SEARCHING)
    except DataError:  # the sample has too few distinct rows
        return None
    return descent.from_sample(found.centers, rows)


class _Moves:
    """Changes to one partition's centres, guided at first and more random as they fail."""

    def __init__(self, descent: Descent, centers: Centers, ranking: Ranking) -> None:
        self.descent, self.centers = descent, centers
        self.labels, self.near, far = ranking
        each = self.near, far - self.near
        self.totals = np.array([np.bincount(self.labels, costs, descent.k) for costs in each])

    def propose(self, at_once: int, failures: int, rng: np.random.Generator) -> Centers:
        descent, centers = self.descent, self.centers.copy()
        luck, boldness = rng.random((3, descent.k)), min(0.3 + 0.5 * failures, 4.0)
        number = at_once + (failures % 4 == 3 and descent.k > 3)
        rows, crowded, idle = plan_move(self.labels, self.near, self.totals, luck, boldness, number)
        if failures % 3 == 2:  # shake all the centres, which shifts the borders
            return descent.toward(centers, rows, rng.random())
        # A centre right beside another splits its cluster; one on a row can claim outliers.
        share = 0.01 if failures % 3 == 0 or rng.random() < 0.5 else 1.0
        centers[idle] = descent.toward(centers[crowded], rows[crowded], share)
        return centers
