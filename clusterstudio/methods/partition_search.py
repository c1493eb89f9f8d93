"""The search for the best partition: several starts, then centres moved to where they help more.

Its effort depends only on the size of the problem, never on the clock, so results repeat.
"""

from dataclasses import replace

import numpy as np

from clusterstudio.core.errors import DataError
from clusterstudio.core.steps import Step, Work, quietly
from clusterstudio.methods.descent import SEARCH_ITERATIONS, SEARCHING, Centers, Descent, Outcome
from clusterstudio.methods.nearest import Ranking
from clusterstudio.methods.partition_starts import draw, starting_centers

BUDGET = 60_000_000  # the work that failed attempts may take, counting one pass for each
SAMPLE_ROWS = 4000
SAMPLE_ROWS_A_CLUSTER = 100


def search(descent: Descent, rng: np.random.Generator) -> Work[Outcome]:
    if descent.k in (1, len(descent.space)):
        centers = yield from starting_centers(descent, "random", rng)
        return (yield from descent.run(centers, SEARCH_ITERATIONS))
    centers = yield from _sampled_start(descent, rng)
    if centers is None:
        centers = yield from _best_start(descent, rng, 1 + min(_patience(descent) // 6, 9))
    best = yield from descent.run(centers, SEARCH_ITERATIONS)
    return (yield from improve(descent, best, rng))


def improve(descent: Descent, best: Outcome, rng: np.random.Generator) -> Work[Outcome]:
    """Swap centres until many attempts in a row have gained nothing to speak of."""
    patience = _patience(descent) if descent.k > 1 else 0
    iterations, failures, swaps = best.iterations, 0, 0
    at_once, ranking = max(descent.k // 12, 1), None
    for attempt in range(4 * patience + descent.k // 4):
        if failures >= patience or best.objective == 0:
            break
        ranking = ranking or (yield from descent.rank(best.centers, SEARCHING))
        number = at_once + (failures % 4 == 3 and descent.k > 2)
        centers = _swapped(descent, best.centers, ranking, number, failures, rng)
        found = yield from descent.attempt(centers if attempt else best.centers, best.objective)
        failures += 1
        if _is_better(found, best):
            if found.objective < best.objective * (1 - 1e-3 / descent.k):
                failures = 0
            best, ranking, swaps = found, None, swaps + 1
            yield descent.picture(f"Improvement {swaps}", best.labels, best.centers, best.objective)
        elif attempt and at_once > 1:
            at_once, failures = at_once // 2, 0
    return replace(best, iterations=iterations, repairs=0)


def _patience(descent: Descent) -> int:
    return int(np.clip(BUDGET / descent.attempt_work, 4, 8 + 12 * descent.k))


def _is_better(found: Outcome, best: Outcome) -> bool:
    if found.converged != best.converged and best.cycle + found.cycle:
        return found.converged
    return found.objective < best.objective * (1 - 1e-11)


def _best_start(descent: Descent, rng: np.random.Generator, starts: int) -> Work[Centers]:
    winner = yield from starting_centers(descent, "k-means++", rng)
    if starts > 1:
        best = yield from descent.attempt(winner, np.inf)
        for _ in range(starts - 1):
            centers = yield from starting_centers(descent, "k-means++", rng)
            found = yield from descent.attempt(centers, best.objective)
            if _is_better(found, best):
                winner, best = centers, found
    return winner


def _sampled_start(descent: Descent, rng: np.random.Generator) -> Work[Centers | None]:
    """The best centres for a sample, where the table is large enough to gain by it."""
    n, size = len(descent.space), max(SAMPLE_ROWS, SAMPLE_ROWS_A_CLUSTER * descent.k)
    if n < 3 * size:
        return None
    rows = np.sort(rng.choice(n, max(size, n // 16), replace=False))
    yield Step(SEARCHING)
    try:
        found = yield from quietly(search(descent.on_sample(rows), rng), SEARCHING)
    except DataError:  # the sample has too few distinct rows
        return None
    return descent.from_sample(found.centers, rows)


def _swapped(
    descent: Descent,
    centers: Centers,
    ranking: Ranking,
    number: int,
    failures: int,
    rng: np.random.Generator,
) -> Centers:
    """Move the least missed centres into the costliest clusters; more at random as that fails."""
    labels, near, far = ranking
    k = descent.k
    luck = np.exp(rng.normal(0, min(0.1 + 0.15 * failures, 2.0), (2, k)))
    crowded = np.argsort(-np.bincount(labels, near, k) * luck[0])[:number]
    missed = np.bincount(labels, far - near, k) * luck[1]
    missed[crowded] = np.inf
    idle = np.argsort(missed)[:number]
    rows = np.concatenate([draw(near * (labels == cluster), 1, rng) for cluster in crowded])
    centers = centers.copy()
    split = rng.random() < 0.5
    centers[idle] = descent.toward(centers[crowded], rows) if split else descent.of_rows(rows)
    return centers
