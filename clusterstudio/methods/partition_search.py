"""The search for the best partition: several starts, then centres moved to where they help more.

Its effort depends only on the size of the problem, never on the clock, so results repeat.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clusterstudio.core.errors import DataError
from clusterstudio.core.steps import Work, quietly
from clusterstudio.kernels.search import plan_move
from clusterstudio.methods.cooling import cooled, cooling_work
from clusterstudio.methods.descent import SEARCH_ITERATIONS, SEARCHING, Centers, Descent, Outcome
from clusterstudio.methods.lloyd import Lloyd
from clusterstudio.methods.nearest import Ranking
from clusterstudio.methods.pacing import side_by_side
from clusterstudio.methods.partition_starts import starting_centers
from clusterstudio.methods.regrouping import regrouped_starts, regrouping_work

BUDGET = 100_000_000  # the work that failed attempts may take, counting one pass for each
WHOLE_BUDGET = 120 * BUDGET  # the same for all attempts, however well they do
ATTEMPTS_A_START = 6
SAMPLE_ROWS = 4000
SAMPLE_ROWS_A_CLUSTER = 100
SLOW_ITERATIONS = 50  # from a sample's best centres, so many mean that there are no clear groups
COOLED_STARTS = 2


def search(descent: Descent, rng: np.random.Generator) -> Work[Outcome]:
    if descent.k in (1, len(descent.space)):
        centers = yield from starting_centers(descent, "random", rng)
        return (yield from descent.run(centers, SEARCH_ITERATIONS))
    sampled = yield from _sampled_start(descent, rng)
    centers = (yield from _best_start(descent, rng)) if sampled is None else sampled
    best = yield from descent.run(centers, SEARCH_ITERATIONS)
    if sampled is not None and best.iterations > SLOW_ITERATIONS:
        best = yield from _best_cooled(descent, best, rng)
    return (yield from improve(descent, best, rng))


def improve(descent: Descent, best: Outcome, rng: np.random.Generator) -> Work[Outcome]:
    """Move centres until many attempts in a row have gained nothing to speak of."""
    k, patience = descent.k, _patience(descent)
    iterations, failures, gains = best.iterations, 0, 0
    at_once, moves = max(k // 12, 1), None
    affordable = max(int(WHOLE_BUDGET / descent.attempt_work), 4)
    attempts, most = 0, min(4 * patience + k // 4, affordable) if k > 1 else 0
    while attempts < most and failures < patience and best.objective > 0:
        if attempts and not moves:
            ranking = yield from descent.rank(best.centers, SEARCHING)
            moves = _Moves(descent, best.centers, ranking)
        # The first attempt only polishes the start. Once moves fail, few are wasted side by side.
        turns = range(failures, failures + (descent.attempts_at_once if failures > 1 else 1))
        starts = [moves.propose(at_once, turn, rng) for turn in turns] if moves else [best.centers]
        _, found = yield from _best_of(descent, starts, best)
        failures += len(starts)
        if found is not best:
            if found.objective < best.objective * (1 - 1e-3 / k):
                failures = 0
            best, moves, gains = found, None, gains + 1
            yield descent.picture(f"Improvement {gains}", best.labels, best.centers, best.objective)
        elif attempts and at_once > 1:
            at_once, failures = at_once // 2, 0
        attempts += len(starts)
    return replace(best, iterations=iterations, repairs=0)


def _patience(descent: Descent) -> int:
    affordable = max(descent.effort * BUDGET / descent.attempt_work, 4)
    return int(min(affordable, 12 + descent.failures_a_cluster * descent.k))


def _is_better(descent: Descent, found: Outcome, best: Outcome) -> Work[bool]:
    if found.objective == np.inf:
        return False
    if found.converged != best.converged and (best.cycle or found.cycle):
        return found.converged
    if found.objective > 1.05 * best.objective:
        return False
    return (yield from descent.score(found)) < (yield from descent.score(best)) * (1 - 1e-11)


def _best_of(
    descent: Descent, starts: Sequence[Centers], best: Outcome
) -> Work[tuple[Centers | None, Outcome]]:
    """The start that ends best and its outcome; or None and `best`, if none beats that."""
    winner = None
    for first in range(0, len(starts), descent.attempts_at_once):
        some = starts[first : first + descent.attempts_at_once]
        works = [descent.attempt(centers, best.objective) for centers in some]
        if len(works) == 1:
            outcomes = [(yield from works[0])]
        else:
            outcomes = yield from quietly(side_by_side(works, SEARCHING), SEARCHING)
        for centers, found in zip(some, outcomes, strict=True):
            if (yield from _is_better(descent, found, best)):
                winner, best = centers, found
    return winner, best


def _best_start(descent: Descent, rng: np.random.Generator) -> Work[Centers]:
    winner = yield from starting_centers(descent, "k-means++", rng)
    if _patience(descent) < ATTEMPTS_A_START:
        return winner
    best = yield from descent.attempt(winner, np.inf)
    rivals = yield from _rival_starts(descent, best.objective, rng)
    rival, _ = yield from _best_of(descent, rivals, best)
    return winner if rival is None else rival


def _rival_starts(descent: Descent, known: float, rng: np.random.Generator) -> Work[list[Centers]]:
    if isinstance(descent, Lloyd) and known < np.inf and regrouping_work(descent) < 6 * BUDGET:
        return (yield from regrouped_starts(descent, known, rng))
    # Random rows cost less than k-means++ and vary more, but rarely place many centres well.
    rules = ["k-means++", *["random"] * 6] if descent.k <= 10 else ["k-means++"] * 2
    starts = []
    for rule in rules[: _patience(descent) // ATTEMPTS_A_START]:
        starts.append((yield from starting_centers(descent, rule, rng)))
    return starts


def _best_cooled(descent: Descent, best: Outcome, rng: np.random.Generator) -> Work[Outcome]:
    if not isinstance(descent, Lloyd) or cooling_work(descent) > 20 * BUDGET:
        return best
    works = [cooled(descent, own) for own in rng.spawn(COOLED_STARTS)]
    starts = yield from quietly(side_by_side(works, SEARCHING), SEARCHING)
    _, found = yield from _best_of(descent, starts, best)
    if found is not best:
        yield descent.picture("A fresh start", found.labels, found.centers, found.objective)
    return replace(found, iterations=best.iterations)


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
