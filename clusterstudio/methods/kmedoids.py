"""k-medoids: each centre is one of the rows, so any distance will do."""

from dataclasses import replace

import numpy as np

from clusterstudio.core.fit import Fit
from clusterstudio.core.steps import Work
from clusterstudio.distances.given import PRECOMPUTED
from clusterstudio.distances.space import Space
from clusterstudio.methods.descent import Outcome
from clusterstudio.methods.medoid_swaps import MedoidSwaps
from clusterstudio.methods.method import Problem
from clusterstudio.methods.nearest import cost_table, pair_work
from clusterstudio.methods.partition import partition, partitioning_method
from clusterstudio.methods.partition_search import improve, search
from clusterstudio.methods.partition_starts import Starts

MOST_STORED_ROWS = 3000
WORTH_STORING = 24  # terms in one distance
PAM_WORK = 4_000_000_000  # PAM weighs all pairs of rows for each medoid and each exchange


def kmedoids(problem: Problem, starts: Starts) -> Work[Fit]:
    descent = MedoidSwaps(problem)
    if len(problem.space) <= MOST_STORED_ROWS and problem.space.terms >= WORTH_STORING:
        descent.space = yield from _stored(problem)

    def from_pam(rng: np.random.Generator) -> Work[Outcome]:
        if descent.k * len(descent.space) ** 2 * pair_work(descent.space) > PAM_WORK:
            return (yield from search(descent, rng))
        return (yield from improve(descent, (yield from descent.pam()), rng))

    outcome, fit = yield from partition(descent, starts, from_pam)
    return replace(
        fit,
        medoids=outcome.centers,
        centers=descent.as_values(outcome.centers),
        objective=outcome.objective,
        objective_name="Sum of distances to the medoids",
    )


def _stored(problem: Problem) -> Work[Space]:
    """The same rows, with each distance looked up rather than worked out again."""
    matrix = yield from cost_table(problem.space, problem.space.points, 1, "Measuring distances")
    return PRECOMPUTED.space(replace(problem.features, given=matrix), 1.0)


KMEDOIDS = partitioning_method(
    "kmedoids",
    "k-medoids",
    "Finds compact groups, each about one typical row, under any distance, and resists outliers. "
    "It misleads when groups are long or nested, and is slow beyond some 50,000 rows.",
    "Kaufman and Rousseeuw (1990), Finding Groups in Data; Schubert and Rousseeuw (2021), "
    "Information Systems 101",
    Starts,
    kmedoids,
    averages=False,
)
