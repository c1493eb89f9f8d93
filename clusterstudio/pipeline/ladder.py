"""The run's method at one k after another, on a sample. Every curve against k is read from it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clusterstudio.analysis.knee import MOST_CLUSTERS
from clusterstudio.analysis.spread import group_spreads
from clusterstudio.core.arrays import Ints
from clusterstudio.core.errors import DataError
from clusterstudio.core.options import changed
from clusterstudio.core.steps import Work
from clusterstudio.core.words import count
from clusterstudio.data.ordering import count_distinct
from clusterstudio.methods.catalogue import METHODS
from clusterstudio.methods.method import Method
from clusterstudio.pipeline.guide import sample_of
from clusterstudio.pipeline.run import Run

_FIRST_KS, _SPACED_KS = 12, 20
# Given centres and limits on sizes belong to one k, and restarts only cost time here.
_OF_ONE_K = ("start", "restarts", "max_iter", "min_size", "max_size")


@dataclass(frozen=True, eq=False)
class Rung:
    labels: Ints  # of the sample's rows, from 0; -1 for noise
    within: float
    likelihood: tuple[float, int] | None = None  # a mixture's log-likelihood and its parameters


class Ladder:
    """Fits each k once. It serves every run of the same rows and settings, whatever their k."""

    def __init__(self, run: Run) -> None:
        problem = run.prepared.problem(seed=run.settings.seed)
        self.rows = sample_of(problem)
        self.sample = problem.take(self.rows)
        self.is_sample = len(self.rows) < len(problem.space)
        self.remark = f"from a sample of {count(len(self.rows), 'row')}" * self.is_sample
        self.distinct = count_distinct(self.sample.space.points, 6 * MOST_CLUSTERS)
        self.tree = run.fitted.fit.tree
        self.method, self.parameters = _method_at_any_k(run)
        self.rungs: dict[int, Rung | None] = {}

    def ks(self, *notable: int) -> list[int]:
        """The first few, some beyond, and those around each notable k."""
        last = max(10, min(2 * MOST_CLUSTERS, 3 * max(notable) // 2))
        spaced = np.linspace(1, last, _SPACED_KS, dtype=int).tolist()
        around = [k + step for k in notable for step in (-1, 0, 1)]
        last = min(last, max(self.distinct - 1, min(self.distinct, 2)))
        return sorted(k for k in {*range(1, _FIRST_KS + 1), *spaced, *around} if 1 <= k <= last)

    def rung(self, k: int) -> Work[Rung | None]:
        """None where the method cannot make so many clusters."""
        if k not in self.rungs:
            try:
                self.rungs[k] = yield from self._fitted(k)
            except DataError:
                self.rungs[k] = None
        return self.rungs[k]

    def _fitted(self, k: int) -> Work[Rung]:
        likelihood = None
        if self.tree is not None:
            labels = self.tree.cut(k)[self.rows]
        else:
            fit = yield from self.method.run(replace(self.sample, k=k), self.parameters)
            labels = fit.labels if fit.tree is None else fit.tree.cut(k)  # type: ignore[assignment]
            if "n_parameters" in fit.figures and fit.objective is not None:
                likelihood = fit.objective, fit.figures["n_parameters"]
        within = yield from group_spreads(self.sample.space, labels, k)
        return Rung(labels, float(within.sum()), likelihood)


def _method_at_any_k(run: Run) -> tuple[Method, Any]:
    """With whatever `auto` became, so that the points of a curve are of one kind."""
    settings = run.result.settings
    if settings["method"] == "freeform":
        return METHODS["agglomerative"], METHODS["agglomerative"].parameters(linkage="genie")
    method = METHODS[settings["method"]]
    kept = {name: value for name, value in settings.items() if name not in _OF_ONE_K}
    return method, changed(method.parameters(), kept)
