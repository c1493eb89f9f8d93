"""The second stage: the method's run. A tree is built here once, and cut in the next stage."""

from dataclasses import dataclass, replace

import numpy as np
import psutil

from clusterstudio.analysis.spread import group_spreads, node_spreads
from clusterstudio.core.arrays import Floats
from clusterstudio.core.errors import DataError, SettingsError
from clusterstudio.core.fit import Fit
from clusterstudio.core.notes import Fix
from clusterstudio.core.steps import Work, quietly
from clusterstudio.core.words import count, listing
from clusterstudio.data.ordering import count_distinct
from clusterstudio.methods.method import Problem
from clusterstudio.pipeline.guide import Guide, guide_for, knee_of
from clusterstudio.pipeline.preparing import Prepared
from clusterstudio.pipeline.settings import Settings


@dataclass(frozen=True, eq=False)
class Fitted:
    prepared: Prepared
    settings: Settings  # see `for_fitting`
    fit: Fit
    guide: Guide | None = None  # where it was needed to pick k
    spreads: Floats | None = None  # W of every node, for a tree that is cut at k
    knee: int | None = None  # of that tree


def for_fitting(settings: Settings) -> Settings:
    """Less what only the cut depends on, so that equal values mean an equal fit."""
    if settings.record.k_comes_from in ("cut", "data"):
        return replace(settings, k=None, height=None)
    return settings


def check_k(prepared: Prepared, settings: Settings, k: int) -> None:
    most, what = len(prepared.space), "row"
    if k <= most and settings.record.splits_identical_rows:
        return
    distinct = count_distinct(prepared.space.points, min(k, most))
    if distinct < min(k, most) and not settings.record.splits_identical_rows:
        most, what = distinct, "distinct row"
    if k > most:
        raise DataError(
            f"There {'is' if most == 1 else 'are'} only {count(most, what)}, too few for "
            f"{k:,} clusters. Choose a k of at most {most:,}.",
            [Fix(f"Use k = {most:,}", {"k": most})],
        )


def _check_memory(problem: Problem, settings: Settings) -> None:
    needed = settings.record.memory(problem, settings.parameters)
    if needed < 2**27:
        return
    free = psutil.virtual_memory().available
    if needed > 0.9 * free:
        ways = settings.record.lighter(settings.parameters)
        flat = (", ".join(f"{k}={v}" for k, v in options.items()) for options in ways.values())
        instead = listing([*flat, "fewer rows"], joint="or")
        raise DataError(
            f"With these settings, {count(len(problem.space), 'row')} need {needed / 1e9:,.1f} GB "
            f"of memory, and {free / 1e9:,.1f} GB is free. Use {instead}.",
            [Fix(label, options) for label, options in ways.items()],
        )


def fitted_for(prepared: Prepared, settings: Settings) -> Work[Fitted]:
    method, parameters = settings.record, settings.parameters
    implied = method.implied_k(parameters)
    if implied and settings.k not in (None, implied):
        raise SettingsError(
            f"k is {settings.k}, but {count(implied, 'starting centre')} were given. "
            "Drop one or the other."
        )
    k = settings.k or implied
    if k and method.k_comes_from != "data":
        check_k(prepared, settings, k)
    settings = for_fitting(settings)
    problem = prepared.problem(settings.k or implied, settings.seed)
    guide = None
    if problem.k is None and method.k_comes_from == "pipeline":
        guide = yield from quietly(guide_for(problem), "Choosing k")
        problem = replace(problem, k=guide.knee)
    _check_memory(problem, settings)
    fit = yield from method.run(problem, parameters)
    if method.k_comes_from != "cut":
        return Fitted(prepared, settings, fit, guide)
    assert fit.tree is not None
    spreads = yield from node_spreads(prepared.space, fit.tree)
    knee = knee_of(prepared.space, fit.tree, spreads)
    return Fitted(prepared, settings, fit, spreads=spreads, knee=knee)


def total_spread(fitted: Fitted, fit: Fit) -> Work[float]:
    """T: the spread of the clustered rows as one group."""
    if fitted.spreads is not None:
        return float(fitted.spreads[-1])
    assert fit.labels is not None
    return float((yield from group_spreads(fitted.prepared.space, np.minimum(fit.labels, 0), 1))[0])
