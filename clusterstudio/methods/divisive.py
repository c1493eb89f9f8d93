"""DIANA: the widest cluster is split, again and again. Distances are computed as needed."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.fit import Fit
from clusterstudio.core.steps import Work
from clusterstudio.core.tree import Tree
from clusterstudio.kernels.joining import join
from clusterstudio.kernels.splitting import Slots, measure_from, splinter, survey
from clusterstudio.kernels.threads import in_chunks
from clusterstudio.methods.joins import Joins
from clusterstudio.methods.method import Method, Problem
from clusterstudio.methods.tree_options import (
    fit_of,
    leaf_order_option,
    min_size_option,
    option_bytes,
    refine_option,
)

_STAGE = "Splitting clusters"
_TERMS_A_TASK = 2_000_000
_TASKS_A_STEP = 16
_SMALL = 48  # distinct rows, for which a fresh survey is quicker than narrowing it down
_TRUSTED_SHRINK = 1e-3  # sums kept by subtraction lose their digits as the diameter falls


@dataclass(frozen=True)
class Parameters:
    min_size: int | None = min_size_option()
    leaf_order: str = leaf_order_option()
    refine: bool = refine_option()


class _Cluster(NamedTuple):
    start: int
    stop: int
    surveyed_at: float  # the diameter when its sums were last computed afresh


class _Splitter:
    """Goes depth first, so that each finished branch can be shown."""

    def __init__(self, joins: Joins) -> None:
        self.joins, self.space, m = joins, joins.distinct, len(joins.nodes)
        self.slots = Slots(
            columns=self.space.points.T.copy(),
            copies=joins.copies.astype(float),
            nodes=joins.nodes.copy(),
            sums=np.empty(m),
            reaches=np.empty(m),
            pulls=np.zeros(m),
            is_moved=np.zeros(m, bool),
        )
        self.terms_done = 0

    def linkage(self) -> Work[Floats]:
        rows, made = self.joins.rows, self.joins.made
        waiting: list[_Cluster | float] = [_Cluster(0, len(self.space), math.inf)]
        finished: list[int] = []
        while waiting:
            task = waiting.pop()
            if isinstance(task, float):  # the diameter of the last two that were finished
                finished.append(join(rows, made, finished.pop(), finished.pop(), task, True))
            elif task.stop - task.start == 1:
                finished.append(int(self.slots.nodes[task.start]))
            else:
                diameter, surveyed_at = yield from self._measure(task)
                middle = yield from self._split(task)
                waiting.append(diameter)
                waiting.append(_Cluster(task.start, middle, surveyed_at))
                waiting.append(_Cluster(middle, task.stop, surveyed_at))
        return (yield from self.joins.by_height())

    def _terms_a_row(self, cluster: _Cluster) -> int:
        return (cluster.stop - cluster.start + 16) * (self.space.terms + 8)

    def _spend(self, terms: int) -> Work[None]:
        self.terms_done += terms + 100_000  # a call costs this much by itself
        if self.terms_done >= _TERMS_A_TASK * _TASKS_A_STEP:
            self.terms_done = 0
            yield self.joins.step(_STAGE)

    def _survey(self, cluster: _Cluster, asked: Ints) -> Work[float]:
        """Returns the largest reach among those asked."""
        task = partial(survey, self.space.metric, self.slots, cluster.start, cluster.stop)
        terms = self._terms_a_row(cluster)
        size = 1 + _TERMS_A_TASK // terms
        for first in range(0, len(asked), size * _TASKS_A_STEP):
            last = min(first + size * _TASKS_A_STEP, len(asked))
            in_chunks(lambda begin, end: task(asked[begin:end]), last, size, first)
            yield from self._spend(terms * (last - first))
        return float(self.slots.reaches[asked].max())

    def _measure(self, cluster: _Cluster) -> Work[tuple[float, float]]:
        """Its diameter, and its new `surveyed_at`."""
        start, stop, surveyed_at = cluster
        if stop - start > _SMALL and surveyed_at < math.inf:
            diameter = yield from self._diameter(cluster)
            if diameter > _TRUSTED_SHRINK * surveyed_at:
                return diameter, surveyed_at
        diameter = yield from self._survey(cluster, np.arange(start, stop))
        return diameter, diameter

    def _diameter(self, cluster: _Cluster) -> Work[float]:
        """Surveys from the rim inwards, and only the rows that could still be an end of it."""
        start, stop, _ = cluster
        centre = start + int(self.slots.sums[start:stop].argmin())
        radii = measure_from(self.space.metric, self.slots.columns, centre, start, stop)
        rim = np.argsort(-radii, kind="stable")
        diameter, count = 0.0, 2
        while len(rim):
            diameter = max(diameter, (yield from self._survey(cluster, start + rim[:count])))
            rim, count = rim[count:], 2 * count
            rim = rim[self.slots.reaches[start + rim] > diameter]
            if self.space.is_metric and len(rim):
                rim = rim[radii[rim] + radii[rim[0]] > diameter]
        return diameter

    def _split(self, cluster: _Cluster) -> Work[int]:
        terms, middle = self._terms_a_row(cluster), 0
        steps = min(1 + _TERMS_A_TASK * _TASKS_A_STEP // terms, cluster.stop - cluster.start)
        while not middle:
            middle = splinter(self.space.metric, self.slots, cluster.start, cluster.stop, steps)
            yield from self._spend(terms * steps)
        return middle


def _coefficient(tree: Tree) -> float:
    """The mean over rows of 1 - (diameter of the row's last cluster) / (diameter of all rows)."""
    heights = tree.linkage[:, 2]
    if not heights.any():
        return 0.0
    leaves_split_off = (tree.children < tree.n_leaves).sum(axis=1)
    return float(1 - (heights * leaves_split_off).sum() / heights[-1] / tree.n_leaves)


def _run(problem: Problem, parameters: Parameters) -> Work[Fit]:
    linkage = yield from _Splitter(Joins(problem.space, problem.groups)).linkage()
    tree = Tree(linkage, "Cluster diameter")
    figures = {"divisive_coefficient": _coefficient(tree)}
    return (yield from fit_of(problem.space, tree, parameters, figures=figures))


DIVISIVE = Method(
    "divisive",
    "Hierarchical (split)",
    "Splits the widest cluster step by step (DIANA), so the top of the tree is decided first. "
    "Outliers are split off early, and a first split can cut through a group.",
    "Macnaughton-Smith and others (1964); Kaufman and Rousseeuw (1990)",
    Parameters,
    _run,
    k_comes_from="cut",
    memory=lambda problem, parameters: option_bytes(problem.space, parameters),
)
