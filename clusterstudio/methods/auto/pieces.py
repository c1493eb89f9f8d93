"""A cloud of points cut into the bells that describe it best, by BIC."""

from dataclasses import dataclass

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.features import Feature, Features, Scaling
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.tree import Tree
from clusterstudio.distances.minkowski import EUCLIDEAN
from clusterstudio.methods.agglomerative import AGGLOMERATIVE
from clusterstudio.methods.kmeans import refine
from clusterstudio.methods.method import Problem
from clusterstudio.methods.mixtures.em import Run
from clusterstudio.methods.mixtures.models import MixtureOptions, Model, models_for
from clusterstudio.methods.mixtures.terms import Rows, terms_of
from clusterstudio.methods.pacing import side_by_side
from clusterstudio.methods.ward import ward_tree

MOST_PIECES = 150
_LEAST_ROWS = 6  # in a piece, on average
_MODELS = ("EII", "VII", "VVI", "EEE", "VVV")
_TOLERANCE, _TRIAL_ITERATIONS, _ITERATIONS = 3e-4, 6, 40
_PATIENCE = 3
_GENIE = AGGLOMERATIVE.parameters(linkage="genie", gini=0.1)
_STAGE = "Fitting bells"


@dataclass(frozen=True, eq=False)
class Pieces:
    labels: Ints  # from 0, none unused
    model: str


def flat_problem(points: Floats) -> Problem:
    """Bare points, as the methods take them."""
    n, d = points.shape
    columns = (Feature(""),) * d
    scaling = Scaling(np.zeros(d), np.ones(d))
    features = Features(points, points, np.arange(n), n, columns, columns, scaling)
    return Problem(features, EUCLIDEAN, EUCLIDEAN.space(features, 2.0))


def pieces_of(points: Floats) -> Work[Pieces]:
    most = min(MOST_PIECES, len(points) // _LEAST_ROWS)
    if most < 2 or not np.ptp(points, axis=0).all():
        return Pieces(np.zeros(len(points), np.int64), _MODELS[0])
    search = _Search(points)
    yield from search.begin()
    k, misses = 1, 0
    while k <= most and misses < _PATIENCE:
        yield from search.fit(k)
        misses = 0 if search.best_k == k else misses + 1
        k += 1 + k // 4
    for k in search.knees(most):
        yield from search.fit(k)
    while nearby := search.untried_near_best(most):
        for k in nearby:
            yield from search.fit(k)
    best = search.runs.get(search.best_k)
    if best is None:
        return Pieces(np.zeros(len(points), np.int64), _MODELS[0])
    return Pieces(np.unique(best.labels, return_inverse=True)[1], best.model.code)


class _Search:
    def __init__(self, points: Floats) -> None:
        self.views = [flat_problem(points)]
        spreads = points.std(axis=0)
        if spreads.max() > 3 * spreads.min():  # the groups may lie in the narrow columns
            self.views.append(flat_problem(points / spreads))
        self.rows = Rows(terms_of(self.views[0].features), points)
        self.d = len(self.rows.terms.numbers)
        self.models = list(dict.fromkeys(models_for(code, self.d)[0] for code in _MODELS))
        self.trees: list[Tree] = []
        self.chained: Tree | None = None
        self.runs: dict[int, Run | None] = {}

    def begin(self) -> Work[None]:
        for view in self.views:
            self.trees.append((yield from ward_tree(view.space)))
        self.chained = (yield from AGGLOMERATIVE.run(self.views[-1], _GENIE)).tree

    @property
    def best_k(self) -> int:
        bics = {k: run.bic for k, run in self.runs.items() if run}
        return max(bics, key=lambda k: bics[k], default=1)

    def knees(self, most: int) -> list[int]:
        """Where Ward's heights drop most: BIC can stay level until k nears the number of groups."""
        drops = [-np.diff(np.log(tree.linkage[::-1, 2][:most] + 1e-12)) for tree in self.trees]
        return [2 + int(drop.argmax()) for drop in drops]

    def untried_near_best(self, most: int) -> list[int]:
        """Halfway to the next k that was tried, on either side."""
        best = self.best_k
        below = max((k for k in self.runs if k < best), default=0)
        above = min((k for k in self.runs if k > best), default=best + 2 + best // 4)
        halfway = {(below + best + 1) // 2, (best + above) // 2}
        return sorted(k for k in halfway - self.runs.keys() if k <= most)

    def fit(self, k: int) -> Work[None]:
        if k in self.runs:
            return
        starts = []
        for view, tree in zip(self.views, self.trees, strict=True):
            if k <= tree.k_at(0):
                starts.append((yield from refine(view, tree.cut(k))).labels)
        models = [one for one in self.models if len(self.rows) >= one.rows_needed(k, self.d)]
        trials = [self._trial(model, k, start) for model in models for start in starts]
        if self.chained and 1 < k <= self.chained.k_at(0):  # long groups side by side
            start = self.chained.cut(k)
            trials += [self._trial(model, k, start) for model in models if model.axes != "I"]
        runs = yield from side_by_side(trials, _STAGE)
        leaders = sorted(runs, key=lambda run: -run.bic)[:2]
        yield from side_by_side([run.settle(_TOLERANCE, _ITERATIONS) for run in leaders], _STAGE)
        sound = [run for run in runs if not run.collapsed]
        self.runs[k] = max(sound, key=lambda run: run.bic, default=None)

    def _trial(self, model: Model, k: int, start: Ints | None) -> Work[Run]:
        assert start is not None
        run = Run(self.rows, model, k, MixtureOptions())
        yield from run.begin(start)
        yield from run.settle(_TOLERANCE, _TRIAL_ITERATIONS)
        yield Step(_STAGE)
        return run
