"""Run a descent from the start that was asked for, and say how it went."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from clusterstudio.core.fit import Fit
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.steps import Step, Work, quietly
from clusterstudio.core.words import count, figure
from clusterstudio.distances.space import Distance
from clusterstudio.methods.descent import Descent, Outcome
from clusterstudio.methods.method import Method, Problem
from clusterstudio.methods.partition_search import search
from clusterstudio.methods.partition_starts import (
    Starts,
    lighter_start,
    start_bytes,
    starting_centers,
)

NO_COLUMNS = "A distance matrix has no columns from which to make centres. Use k-medoids instead."
SEARCH = Fix("Search for the best partition", {"start": "best"})


def partitioning_method(
    name: str,
    label: str,
    help: str,
    reference: str,
    parameters: type[Starts],
    run: Callable[[Problem, Any], Work[Fit]],
    averages: bool = True,
) -> Method:
    """The record of a method that takes the shared starts. One that averages needs columns."""

    def refusal(starts: Starts, distance: Distance, gaps: bool) -> str | None:
        return NO_COLUMNS if averages and distance.family == "given" else None

    return Method(
        name,
        label,
        help,
        reference,
        parameters,
        run,
        refusal=refusal,
        memory=start_bytes,
        lighter=lighter_start,
        implied_k=Starts.implied_k,
        keeps_file_order=Starts.keeps_file_order,
    )


def partition(
    descent: Descent,
    starts: Starts,
    own_search: Callable[[np.random.Generator], Work[Outcome]] | None = None,
) -> Work[tuple[Outcome, Fit]]:
    rng = np.random.default_rng(descent.problem.seed)
    objectives: list[float] = []
    if starts.start == "best":
        outcome = yield from own_search(rng) if own_search else search(descent, rng)
    else:
        outcome, objectives = yield from _restart(descent, starts, rng)
    fit = described(outcome, starts)
    if objectives:
        figures = {**fit.figures, "restart_objectives": objectives}
        fit = replace(fit, figures=figures, notes=(*fit.notes, _spread(objectives, descent)))
    return outcome, fit


def described(outcome: Outcome, starts: Starts) -> Fit:
    return Fit(
        labels=outcome.labels,
        figures={"iterations": outcome.iterations, "converged": bool(outcome.converged)},
        keeps_numbering=starts.implied_k() is not None,
        notes=tuple(_notes(outcome, starts)),
    )


def _restart(
    descent: Descent, starts: Starts, rng: np.random.Generator
) -> Work[tuple[Outcome, list[float]]]:
    """The first start is shown as it runs; a later winner is run again to be shown."""
    centers = yield from starting_centers(descent, starts.start, rng)
    best = yield from descent.run(centers, starts.max_iter)
    if starts.restarts == 1 or not starts.is_random:
        return best, []
    objectives, winner = [(yield from descent.score(best))], None
    lowest = objectives[0]
    for done in range(1, starts.restarts):
        stage, progress = f"Start {done + 1} of {starts.restarts}", done / starts.restarts
        centers = yield from quietly(starting_centers(descent, starts.start, rng), stage, progress)
        found = yield from quietly(descent.run(centers, starts.max_iter), stage, progress)
        objectives.append((yield from quietly(descent.score(found), stage, progress)))
        if objectives[-1] < lowest * (1 - 1e-11):
            lowest, winner = objectives[-1], centers
    if winner is not None:
        best = yield from _starting_over(descent.run(winner, starts.max_iter))
    return best, objectives


def _starting_over(work: Work[Outcome]) -> Work[Outcome]:
    """The same work, with its first picture marked."""
    step = Step("")
    while step.labels is None:
        step = next(work)
        yield replace(step, starts_over=step.labels is not None)
    return (yield from work)


def _notes(outcome: Outcome, starts: Starts) -> Iterator[Note]:
    if outcome.repairs:
        yield Note(
            f"A cluster was left empty {count(outcome.repairs, 'time')}. Its centre was moved to "
            "the row farthest from any centre, and the run went on.",
            [SEARCH],
        )
    if outcome.cycle:
        yield Note(
            f"The run did not converge: under this distance the labels cycle through "
            f"{outcome.cycle} partitions, of which the best is shown. k-medoids always settles.",
            [Fix("Use k-medoids", {"method": "kmedoids"})],
            warning=True,
        )
    elif not outcome.converged:
        more = min(max(10 * starts.max_iter, 100), 1_000_000)
        yield Note(
            f"The run did not converge in {count(outcome.iterations, 'iteration')}: "
            "rows were still changing clusters.",
            [] if starts.start == "best" else [Fix(f"Allow {more:,}", {"max_iter": more})],
            warning=True,
        )
    if starts.restarts > 1 and not starts.is_random:
        yield Note(
            "Restarts apply only to the starts k-means++ and random, so there was one run.",
            [Fix("Start from k-means++", {"start": "k-means++"})],
        )


def _spread(objectives: list[float], descent: Descent) -> Note:
    best, runs = min(objectives), len(objectives)
    hits = sum(objective <= best * (1 + 1e-9) for objective in objectives)
    if hits == runs:
        return Note(f"All {runs:,} restarts reached the same {descent.measure}, {figure(best)}.")
    return Note(
        f"{hits:,} of {runs:,} restarts reached the lowest {descent.measure}, {figure(best)}. The "
        f"median was {figure(float(np.median(objectives)))} and the worst "
        f"{figure(max(objectives))}.",
        [SEARCH],
    )
