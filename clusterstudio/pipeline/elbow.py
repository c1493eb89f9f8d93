"""The curve of a measure against k. It is made after the result, and never holds it up."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from clusterstudio.analysis.knee import MOST_CLUSTERS, knee, most_worth_trying
from clusterstudio.analysis.spread import group_spreads, spread_by_k
from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.fit import Curve
from clusterstudio.core.steps import Step, quietly
from clusterstudio.core.tree import Tree
from clusterstudio.data.ordering import count_distinct
from clusterstudio.pipeline.guide import Guide
from clusterstudio.pipeline.run import Run

_MOST_POINTS = 2_000
_MOST_FITS = 40


def _explained(ks: Ints, spreads: Floats, pick: int | None, remark: str = "") -> Curve:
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
    return _explained(np.arange(1, len(spreads) + 1), spreads, fitted.knee)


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
    run: Run, guide: Guide, before: Curve | None = None
) -> Generator[Step | Curve, None, None]:
    """Runs the method at each k on the guide tree's rows, yielding the curve as it gains points.

    `before` is the curve of the same settings at another k; its points are not fitted again.
    """
    method, n = run.settings.record, len(run.prepared.space)
    sample = run.prepared.problem(seed=run.settings.seed).take(guide.leaves)
    remark = f"from a sample of {len(guide.leaves):,} rows" if len(guide.leaves) < n else ""
    last = max(10, min(2 * MOST_CLUSTERS, 3 * max(run.result.k, guide.knee) // 2))
    distinct = count_distinct(sample.space.points, 3 * last)
    last = min(last, distinct)
    wanted = {*range(1, min(last, 12) + 1), *np.linspace(1, last, _MOST_FITS, dtype=int).tolist()}
    wanted |= {k for k in (run.result.k, guide.knee) if k <= last}
    known = {1: 1.0}  # k: the share of the spread left within the clusters
    if before is not None:
        known |= dict(zip(before.ks.tolist(), 1 - before.lines[""], strict=True))
    # Given centres and limits on sizes belong to one k, so the curve uses the method's defaults.
    parameters = method.parameters()
    everyone = np.zeros(len(sample.space), np.int32)
    total = (yield from group_spreads(sample.space, everyone, 1))[0]
    for k in sorted(wanted - known.keys()):
        work = method.run(replace(sample, k=k), parameters)
        fit = yield from quietly(work, "Drawing the elbow curve", k / last)
        assert fit.labels is not None
        spreads = group_spreads(sample.space, fit.labels, k)
        known[k] = (yield from quietly(spreads, "Drawing the elbow curve", k / last)).sum() / total
        yield _curve_of(known, None, remark)
    ks = sorted(known)
    every_k = np.interp(np.arange(1, ks[-1] + 1), ks, [known[k] for k in ks])
    yield _curve_of(known, knee(every_k, most_worth_trying(distinct)), remark)


def _curve_of(known: dict[int, float], pick: int | None, remark: str) -> Curve:
    ks = sorted(known)
    return _explained(np.array(ks), np.array([known[k] for k in ks]), pick, remark)
