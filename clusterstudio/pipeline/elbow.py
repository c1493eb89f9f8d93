"""The curve of a measure against k. It is made after the result, and never holds it up."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from clusterstudio.analysis.knee import knee, most_worth_trying
from clusterstudio.analysis.spread import spread_by_k
from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.fit import Curve
from clusterstudio.core.steps import Step, quietly
from clusterstudio.core.tree import Tree
from clusterstudio.pipeline.guide import Guide
from clusterstudio.pipeline.ladder import Ladder
from clusterstudio.pipeline.run import Run

_MOST_POINTS = 2_000
_STAGE = "Drawing the elbow curve"


def explained_curve(ks: Ints, spreads: Floats, pick: int | None, remark: str = "") -> Curve:
    shares = 1 - spreads / (spreads[0] or 1)
    return Curve("Variance explained", ks, {"": shares}, pick, is_share=True, remark=remark)


def ready_curve(run: Run) -> Curve | None:
    """The curve, where the fit itself holds all that it takes."""
    fitted, fit = run.fitted, run.fitted.fit
    if fit.tree is None:
        return fit.curve
    if fitted.spreads is None:
        ks, _, shares = density_levels(fit.tree, fit.min_size)
        return Curve("Rows in a cluster", ks, {"": shares}, is_share=True)
    spreads = spread_by_k(fit.tree, fitted.spreads, min(_MOST_POINTS, fit.tree.k_at(0)))
    return explained_curve(np.arange(1, len(spreads) + 1), spreads, fitted.knee)


def density_levels(tree: Tree, min_size: int) -> tuple[Ints, Floats, Floats]:
    """Each count of clusters that some height gives; the highest such; the share of rows kept."""
    kept = np.where(tree.sizes >= min_size, tree.sizes, 0)
    merged, parts = kept[tree.n_leaves :], kept[tree.children]
    counts = np.cumsum((merged > 0) - (parts > 0).sum(axis=1))
    shares = np.cumsum(merged - parts.sum(axis=1)) / tree.n_leaves
    reachable = np.flatnonzero(np.r_[np.diff(tree.levels) > 0, True] & (counts > 0))[::-1]
    ks, firsts = np.unique(counts[reachable], return_index=True)
    return ks, tree.levels[reachable[firsts]], shares[reachable[firsts]]


def fitted_curve(
    run: Run, guide: Guide, before: Curve | None = None, ladder: Ladder | None = None
) -> Generator[Step | Curve, None, None]:
    """Runs the method at each k on a sample, yielding the curve as it gains points.

    `before` is the curve of the same settings at another k; its points are not fitted again.
    Hand the same `ladder` to `measures`, and they are not fitted again there either.
    """
    ladder = ladder or Ladder(run)
    ks = ladder.ks(run.result.k, guide.knee)
    known = {1: 1.0}  # k: the share of the spread left within the clusters
    if before is not None:
        known |= dict(zip(before.ks.tolist(), 1 - before.lines[""], strict=True))
    whole = yield from quietly(ladder.rung(1), _STAGE)
    for k in sorted(set(ks) - known.keys()):
        rung = yield from quietly(ladder.rung(k), _STAGE, k / ks[-1])
        if rung and whole:
            known[k] = rung.within / (whole.within or 1)
            yield _curve_of(known, None, ladder.remark)
    fitted = _curve_of(known, None, ladder.remark)
    yield replace(fitted, pick=knee_among(fitted.ks, 1 - fitted.lines[""], ladder.distinct))


def knee_among(ks: Ints, spreads: Floats, n_distinct: int) -> int:
    """The knee of a curve that skips some ks."""
    every = np.interp(np.arange(1, ks[-1] + 1), ks, spreads)
    return knee(every, most_worth_trying(n_distinct))


def _curve_of(known: dict[int, float], pick: int | None, remark: str) -> Curve:
    ks = sorted(known)
    return explained_curve(np.array(ks), np.array([known[k] for k in ks]), pick, remark)
