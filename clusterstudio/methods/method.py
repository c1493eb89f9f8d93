"""What a method is: a generator that yields steps and returns a Fit, plus this record."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

from clusterstudio.core.arrays import Ints
from clusterstudio.core.features import Features
from clusterstudio.core.fit import Fit
from clusterstudio.core.steps import Work
from clusterstudio.distances.space import Distance, Space


@dataclass(frozen=True, eq=False)
class Groups:
    """Small groups of near rows, each of which counts as so many copies of one point."""

    of_row: Ints  # (n,) from 0, with none unused
    space: Space  # a point for each group


@dataclass(frozen=True, eq=False)
class Problem:
    features: Features
    distance: Distance
    space: Space
    k: int | None = None  # at most the number of distinct rows; see Method.k_comes_from
    seed: int = 0
    groups: Groups | None = None  # a method whose tree is cut builds it on these, if given

    def take(self, kept: Ints) -> "Problem":
        features, space = self.features.take(kept), self.space.take(kept)
        return replace(self, features=features, space=space, groups=None)


@dataclass(frozen=True)
class Method:
    """Each callable takes an instance of `parameters`, a frozen dataclass of options."""

    name: str
    label: str
    help: str  # what it finds and when it misleads
    reference: str
    parameters: type[Any]
    run: Callable[[Problem, Any], Work[Fit]]
    # pipeline: Problem.k is always set.  cut: the method returns a tree, and the pipeline cuts it.
    # measure: with no k it chooses one.  data: it finds the count and takes no k.
    k_comes_from: Literal["pipeline", "cut", "measure", "data"] = "pipeline"
    # Why it cannot work with this distance, given whether gaps are skipped pairwise; else None.
    refusal: Callable[[Any, Distance, bool], str | None] = lambda parameters, distance, gaps: None
    memory: Callable[[Problem, Any], int] = lambda problem, parameters: 0  # bytes beyond the rows
    lighter: Callable[[Any], dict[str, dict[str, Any]]] = lambda parameters: {}  # label: options
    implied_k: Callable[[Any], int | None] = lambda parameters: None  # by given centres
    keeps_file_order: Callable[[Any], bool] = lambda parameters: False
    splits_identical_rows: bool = False
    scale: str | None = None  # what scale="auto" becomes, where the distance does not decide
