"""Several methods on the same rows, to be seen side by side."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clusterstudio.analysis.indices import adjusted_rand
from clusterstudio.analysis.silhouette import silhouette_of
from clusterstudio.analysis.spread import group_spreads
from clusterstudio.core.arrays import FrozenArrays, Ints
from clusterstudio.core.errors import ClusterStudioError
from clusterstudio.core.result import plain
from clusterstudio.core.steps import Step, Work, quietly
from clusterstudio.data.ordering import count_distinct
from clusterstudio.methods.method import Problem
from clusterstudio.pipeline.guide import sample_of
from clusterstudio.pipeline.preparing import refusal
from clusterstudio.pipeline.run import Run
from clusterstudio.pipeline.settings import Settings, settings_from, updated

CONTENDERS: dict[str, dict[str, Any]] = {
    "Ward": {"method": "agglomerative", "linkage": "ward"},
    "Average linkage": {"method": "agglomerative", "linkage": "average"},
    "Genie": {"method": "agglomerative", "linkage": "genie"},
    "k-means": {"method": "kmeans"},
    "k-medoids": {"method": "kmedoids"},
    "Density (HDBSCAN)": {"method": "hdbscan", "k": "auto"},
    "Mixture": {"method": "mixture"},
    "Find the groups for me": {"method": "auto", "k": "auto"},
}
_MOST_MEANS_FOR_ALL_MODELS = 100  # clusters times columns; beyond it the search takes too long


@dataclass(frozen=True, eq=False)
class Contender(FrozenArrays):
    label: str
    options: Mapping[str, Any]  # the change of settings that adopts it
    rows: Ints  # (s,) feature rows: all, or the same sample for every contender
    labels: Ints  # (s,) from 0, -1 for noise
    k: int
    scores: Mapping[str, float]  # by label; NaN where undefined
    remark: str = ""

    def summary(self) -> dict[str, Any]:
        parts = ("label", "options", "k", "scores", "remark")
        return plain({name: getattr(self, name) for name in parts})


def comparison_table(found: Sequence[Contender]) -> list[list[str]]:
    """As text: a row of headings, and a row for each."""
    rows = [["Method", "Clusters", *(found[0].scores if found else ())]]
    for one in found:
        scores = ("" if np.isnan(score) else f"{score:.2f}" for score in one.scores.values())
        rows.append([one.label, f"{one.k:,}", *scores])
    return rows


def contenders(run: Run) -> Generator[Step | Contender, None, None]:
    """Each at the run's k, unless it counts for itself. One that cannot work here is left out."""
    problem = run.prepared.problem(seed=run.settings.seed)
    rows = sample_of(problem)
    sample, present = problem.take(rows), run.result.members[rows]
    remark = f"from a sample of {len(rows):,} rows" * (len(rows) < len(problem.space))
    distinct = count_distinct(sample.space.points, run.result.k + 2)
    d = sample.features.values.shape[1]
    for done, (label, own) in enumerate(CONTENDERS.items()):
        options = {"k": max(2, run.result.k), **own}
        if own["method"] == "mixture" and options["k"] * d > _MOST_MEANS_FOR_ALL_MODELS:
            label, options = f"{label} (round)", {**options, "model": "VII" if d > 1 else "V"}
        stage, progress = f"Comparing: {label}", done / len(CONTENDERS)
        settings = settings_from(updated(run.settings.given(), options))
        if refusal(run.prepared.source, settings) or (settings.k or 1) > distinct:
            continue
        try:
            labels = yield from quietly(_labels(sample, settings), stage, progress)
        except ClusterStudioError:
            continue
        scores = yield from quietly(_scores(sample, labels, present), stage, progress)
        yield Contender(label, options, rows, labels, int(labels.max()) + 1, scores, remark)


def _labels(sample: Problem, settings: Settings) -> Work[Ints]:
    fit = yield from settings.record.run(replace(sample, k=settings.k), settings.parameters)
    if fit.labels is not None:
        return fit.labels
    assert fit.tree is not None and settings.k is not None
    return fit.tree.cut(settings.k, fit.min_size)


def _scores(sample: Problem, labels: Ints, present: Ints) -> Work[dict[str, float]]:
    k = max(1, int(labels.max()) + 1)
    within = yield from group_spreads(sample.space, labels, k)
    total = (yield from group_spreads(sample.space, np.minimum(labels, 0), 1))[0]
    return {
        "Silhouette": (yield from silhouette_of(sample.space, labels, k)).mean,
        "Variance explained": float(1 - within.sum() / total) if total else np.nan,
        "Agreement with the present clusters": adjusted_rand(labels, present),
        "Noise": float((labels < 0).mean()),
    }
