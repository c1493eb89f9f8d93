"""The second stage: the method's run. A tree is built here once, and cut in the next stage."""

from dataclasses import dataclass, replace

from clusterstudio.analysis.spread import node_spreads
from clusterstudio.core.arrays import Floats
from clusterstudio.core.cut import Leaves
from clusterstudio.core.errors import DataError, SettingsError
from clusterstudio.core.fit import Fit
from clusterstudio.core.notes import Fix
from clusterstudio.core.steps import Step, Work, quietly
from clusterstudio.core.words import count
from clusterstudio.data.ordering import count_distinct
from clusterstudio.pipeline.guide import Guide, guide_for, knee_of
from clusterstudio.pipeline.memory import TWO_STAGE, check_memory
from clusterstudio.pipeline.preparing import Prepared
from clusterstudio.pipeline.settings import Settings
from clusterstudio.pipeline.two_stage import GROUPS, reduces, two_stage_fit


@dataclass(frozen=True, eq=False)
class Fitted:
    prepared: Prepared
    settings: Settings  # see `for_fitting`
    fit: Fit
    guide: Guide | None = None  # where it was needed to pick k
    leaves: Leaves | None = None  # where the fit has a tree
    spreads: Floats | None = None  # W of every node, for a tree that is cut at k
    knee: int | None = None  # of that tree
    is_approximate: bool = False  # made in two stages
    is_preview: bool = False  # and roughly, though the settings did not ask for that


def for_fitting(settings: Settings) -> Settings:
    """Less what only the cut depends on, so that equal values mean an equal fit."""
    settings = settings.unedited()
    if settings.record.k_comes_from == "cut":
        settings = replace(settings, parameters=replace(settings.parameters, min_size=None))
    if settings.record.k_comes_from in ("cut", "data"):
        return replace(settings, k=None, height=None)
    return settings


def with_min_size(fitted: Fitted, settings: Settings) -> Fitted:
    """The same tree, ready to be cut with the least size of these settings."""
    tree, spreads = fitted.fit.tree, fitted.spreads
    if tree is None or spreads is None:
        return fitted
    min_size = settings.parameters.min_size or 1
    if min_size == fitted.fit.min_size and fitted.knee:
        return fitted
    knee = knee_of(fitted.prepared.space, tree, spreads, min_size)
    return replace(fitted, fit=replace(fitted.fit, min_size=min_size), knee=knee)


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


def fitted_for(prepared: Prepared, settings: Settings, preview_size: int = 0) -> Work[Fitted]:
    """A preview is made in two stages, from so many small groups."""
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
    kept = for_fitting(settings)
    problem = prepared.problem(kept.k or implied, settings.seed)
    guide = None
    if problem.k is None and method.k_comes_from == "pipeline":
        guide = yield from quietly(guide_for(problem), "Choosing k")
        problem = replace(problem, k=guide.knee)
    size = preview_size or GROUPS
    if is_approximate := bool(preview_size or settings.two_stage) and reduces(problem, size):
        fit = yield from two_stage_fit(problem, method, parameters, size)
    else:
        check_memory(problem, method, parameters, *[TWO_STAGE] * reduces(problem, size))
        fit = yield from method.run(problem, parameters)
    leaves = spreads = None
    if fit.tree is not None:
        leaves = Leaves(fit.tree, prepared.features, prepared.space.points)
        _ = fit.tree.starts
        yield Step("Measuring the spread")
        if method.k_comes_from == "cut":
            spreads = yield from node_spreads(prepared.space, fit.tree, is_approximate)
    fitted = Fitted(
        prepared, kept, fit, guide, leaves, spreads, None, is_approximate, preview_size > 0
    )
    return with_min_size(fitted, settings)
