"""How many clusters? Each measure against k, for the run's method and distance."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

import numpy as np

from clusterstudio.analysis.gap import Spreads, gap_pick, gap_statistic, kmeans_spreads
from clusterstudio.analysis.indices import calinski_harabasz
from clusterstudio.analysis.silhouette import silhouette_of
from clusterstudio.analysis.spread import group_spreads, node_spreads, spread_by_k
from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.fit import Curve
from clusterstudio.core.steps import Step, Work, quietly
from clusterstudio.methods.catalogue import METHODS
from clusterstudio.methods.method import Problem
from clusterstudio.pipeline.elbow import explained_curve, knee_among
from clusterstudio.pipeline.guide import Guide
from clusterstudio.pipeline.ladder import Ladder, Rung
from clusterstudio.pipeline.recommending import Recommendation, recommendation_for
from clusterstudio.pipeline.run import Run
from clusterstudio.pipeline.verdict import Verdict, verdict_for

MEASURES = {
    "Variance explained": "The share of the spread that lies between clusters. Look for the bend.",
    "Sum of squares": "The spread left within the clusters. Look for the bend.",
    "AIC": "Fit, less a light charge for each parameter. Higher is better; it leans to many.",
    "BIC": "Fit, less a heavier charge for each parameter. Higher is better.",
    "Silhouette": "How much nearer rows are to their own cluster than the next. Higher is better.",
    "Calinski-Harabasz": "The spread between clusters over that within them. Higher is better.",
    "Gap statistic": "How much tighter the clusters are than those of evenly spread rows.",
}
_BOXES, _TREE_BOXES = 20, 8
_STAGE = "Trying each number of clusters"


@dataclass(frozen=True)
class Unavailable:
    measure: str
    reason: str


Finding: TypeAlias = Curve | Unavailable | Recommendation


def measures(
    run: Run,
    guide: Guide | None = None,
    verdict: Verdict | None = None,
    ladder: Ladder | None = None,
) -> Generator[Step | Finding, None, None]:
    """One Curve or Unavailable for each of MEASURES, in that order; then the Recommendation."""
    verdict = verdict or (yield from verdict_for(run.prepared, run.settings.seed))
    curves = []
    if run.settings.record.k_comes_from == "data":
        reason = "This method finds the number of clusters itself, so there is no k to vary."
        yield from (Unavailable(measure, reason) for measure in MEASURES)
    else:
        ladder = ladder or Ladder(run)
        knee = guide.knee if guide else run.fitted.knee or 1
        for item in _curves(run, ladder, ladder.ks(run.result.k, knee, verdict.k)):
            if isinstance(item, Curve):
                curves.append(item)
            yield item
    yield recommendation_for(verdict, curves, len(run.prepared.space))


def _curves(
    run: Run, ladder: Ladder, wanted: list[int]
) -> Generator[Step | Curve | Unavailable, None, None]:
    found = {}
    for k in wanted:
        if rung := (yield from quietly(ladder.rung(k), _STAGE, k / wanted[-1])):
            found[k] = rung
    ks, rungs = np.array(list(found)), list(found.values())
    within = np.array([rung.within for rung in rungs])
    curve = partial(_highest, ks=ks, remark=ladder.remark)
    yield from _bends(run, ladder, ks, within)
    yield from _criteria(ladder, ks, rungs)
    widths = []
    for k, rung in found.items():
        work = silhouette_of(ladder.sample.space, rung.labels, k)
        widths.append((yield from quietly(work, "Measuring silhouettes", k / ks[-1])).mean)
    yield curve("Silhouette", np.array(widths))
    ratios = [calinski_harabasz(found[k].within, within[0], len(ladder.rows), k) for k in found]
    yield curve("Calinski-Harabasz", np.array(ratios))
    yield (yield from _gap(run, ladder, ks, within))


def _highest(measure: str, values: Floats, ks: Ints, remark: str) -> Curve | Unavailable:
    if np.isnan(values).all():
        return Unavailable(measure, "There are too few different rows.")
    line = np.where(np.isfinite(values), values, np.nan)
    return Curve(measure, ks, {"": line}, int(ks[np.nanargmax(values)]), remark=remark)


def _bends(run: Run, ladder: Ladder, ks: Ints, within: Floats) -> list[Curve]:
    """A tree has W of all its rows at every k; otherwise the sample's is scaled up to them."""
    fitted = run.fitted
    if fitted.fit.tree is not None and fitted.spreads is not None:
        within = spread_by_k(fitted.fit.tree, fitted.spreads, int(ks[-1]))
        ks, pick, remark = np.arange(1, len(within) + 1), fitted.knee, ""
    else:
        within = within * (run.result.total / (within[0] or 1) if ladder.is_sample else 1)
        pick, remark = knee_among(ks, within, ladder.distinct), ladder.remark
    return [
        explained_curve(ks, within, pick, remark),
        Curve("Sum of squares", ks, {"": within}, pick, remark=remark),
    ]


def _criteria(ladder: Ladder, ks: Ints, rungs: list[Rung]) -> list[Curve | Unavailable]:
    n, d = ladder.sample.space.points.shape
    if not rungs[0].likelihood and not ladder.sample.space.is_euclidean:
        reason = (
            "It needs a likelihood, which only mixtures and Euclidean distances without gaps have."
        )
        return [Unavailable(measure, reason) for measure in ("AIC", "BIC")]
    likelihoods, parameters = np.array([one.likelihood or _as_balls(one, d) for one in rungs]).T
    return [
        _highest(measure, 2 * likelihoods - charge * parameters, ks, ladder.remark)
        for measure, charge in (("AIC", 2.0), ("BIC", np.log(n)))
    ]


def _as_balls(rung: Rung, d: int) -> tuple[float, int]:
    """The log-likelihood and parameters of the EII model, with each row wholly in its cluster."""
    sizes = np.bincount(rung.labels)
    sizes, n = sizes[sizes > 0], len(rung.labels)
    if rung.within <= 0:
        return np.nan, 0
    likelihood = sizes @ np.log(sizes / n) - n * d / 2 * (
        np.log(2 * np.pi * rung.within / n / d) + 1
    )
    return float(likelihood), len(sizes) * (d + 1)


def _gap(run: Run, ladder: Ladder, ks: Ints, within: Floats) -> Work[Curve | Unavailable]:
    sample, measure = ladder.sample, "Gap statistic"
    has_levels = any(dimension.levels for dimension in sample.features.dimensions)
    if sample.features.given is not None or has_levels or sample.distance.name == "binary":
        return Unavailable(
            measure, "It fills a box with even rows, which takes columns of numbers."
        )
    if sample.features.has_gaps:
        return Unavailable(measure, "It needs rows without gaps. Fill them in, or leave them out.")
    if len(ks) < 2:
        return Unavailable(measure, "There are too few different rows.")
    spreads: Spreads = kmeans_spreads
    boxes = _BOXES
    if ladder.method.k_comes_from == "cut":
        spreads, boxes = partial(_tree_spreads, ladder), _TREE_BOXES
    elif not sample.space.is_euclidean:
        spreads, boxes = _mean_spreads, _TREE_BOXES
    gap = yield from gap_statistic(sample, ks, within, spreads, boxes)
    pick = int(ks[gap_pick(gap.gaps, gap.errors)])
    return Curve(measure, ks, {"": gap.gaps}, pick, remark=ladder.remark, errors=gap.errors)


def _tree_spreads(ladder: Ladder, box: Problem, ks: Ints) -> Work[Floats]:
    tree = (yield from ladder.method.run(box, ladder.parameters)).tree
    assert tree is not None
    return spread_by_k(tree, (yield from node_spreads(box.space, tree)), int(ks[-1]))[ks - 1]


def _mean_spreads(box: Problem, ks: Ints) -> Work[Floats]:
    method, spreads = METHODS["kmeans"], []
    for k in ks.tolist():
        quick = method.parameters(start="k-means++", max_iter=10)
        labels = (yield from method.run(replace(box, k=k), quick)).labels
        assert labels is not None
        spreads.append((yield from group_spreads(box.space, labels, k)).sum())
    return np.array(spreads)
