"""Whether each cluster comes back when the method is run on a part of the rows (Hennig, 2007)."""

import math
from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clusterstudio.analysis.indices import cross_table
from clusterstudio.core.arrays import Floats, FrozenArrays, Ints
from clusterstudio.core.errors import ClusterStudioError
from clusterstudio.core.options import options_of
from clusterstudio.core.steps import Step, Work, quietly
from clusterstudio.core.words import count
from clusterstudio.data.ordering import count_distinct
from clusterstudio.methods.catalogue import METHODS
from clusterstudio.pipeline.run import Run, get_run
from clusterstudio.pipeline.settings import settings_from, updated

STABLE, DOUBTFUL = 0.8, 0.6  # the least mean Jaccard index for each word
ROUNDS = 20
_ROUNDS_A_REPORT = 5
_SHARE = 2 / 3
_MOST_ROWS = 2_000
_MOST_WORK = 2e9  # pairs times their columns, in one round
_ROWS_A_CLUSTER = 10


@dataclass(frozen=True, eq=False)
class Stability(FrozenArrays):
    # (rounds, k) each cluster's Jaccard index with its best match; NaN where it was not drawn.
    jaccards: Floats
    means: Floats  # (k,)
    rows_drawn: int

    @property
    def words(self) -> list[str]:
        return [_word(mean) for mean in self.means.tolist()]

    @property
    def remark(self) -> str:
        return f"from {count(len(self.jaccards), 'sample')} of {count(self.rows_drawn, 'row')}"


def _word(mean: float) -> str:
    if math.isnan(mean):
        return "untested"
    return "stable" if mean >= STABLE else "doubtful" if mean >= DOUBTFUL else "unstable"


def stabilities(run: Run, rounds: int = ROUNDS) -> Generator[Step | Stability, None, None]:
    """Yields the figures as they gain rounds; none where there is nothing to test."""
    result, n = run.result, len(run.prepared.space)
    if result.k + bool(result.n_noise) < 2 or n < 4:
        return
    most = max(min(_MOST_ROWS, math.sqrt(_MOST_WORK / run.prepared.space.terms)), 30)
    drawn = int(min(round(_SHARE * n), max(most, _ROWS_A_CLUSTER * result.k)))
    rng, found = np.random.default_rng(run.settings.seed), []
    for done in range(1, rounds + 1):
        rows = np.sort(rng.choice(n, drawn, replace=False))
        yield (step := Step("Testing stability", (done - 1) / rounds))
        labels = yield from quietly(_labels_of(run, rows), step.stage, step.progress)
        found.append(_best_matches(result.members[rows], labels, result.k))
        if done % _ROUNDS_A_REPORT == 0 or done == rounds:
            jaccards = np.array(found)
            tested = (~np.isnan(jaccards)).sum(axis=0)
            means = np.nansum(jaccards, axis=0) / np.where(tested > 0, tested, np.nan)
            yield Stability(jaccards, means, drawn)


def _labels_of(run: Run, rows: Ints) -> Work[Ints]:
    """By the same method. A sample that it refuses has brought no cluster back."""
    whole = run.prepared
    part = replace(whole, features=whole.features.take(rows), space=whole.space.take(rows))
    # Clusters that the sample has missed altogether must not be made up by splitting others.
    k = max(1, len(np.unique(run.result.members[rows][run.result.members[rows] >= 0])))
    changes = _for_a_part(run, len(rows), count_distinct(part.space.points, k))
    try:
        settings = settings_from(updated(run.settings.given(), changes))
        return (yield from get_run(part, settings)).result.members
    except ClusterStudioError:
        return np.full(len(rows), -1)


def _for_a_part(run: Run, n: int, k: int) -> dict[str, Any]:
    """What was chosen stays chosen, and whatever counts rows shrinks with them."""
    resolved, share = run.result.settings, n / len(run.prepared.space)
    method = METHODS[resolved["method"]]
    own = {name: resolved[name] for name in ("method", *options_of(method.parameters))}
    changes = {name: own[name] for name in run.result.fit.chosen if name in own}
    finds_k = method.k_comes_from == "data"
    floors = {"min_size": 5, "min_samples": 3} if finds_k else {"min_size": 1}
    for name, floor in floors.items():
        if own.get(name):
            changes[name] = max(min(floor, own[name]), math.floor(own[name] * share))
    if finds_k:
        return changes | {"height": run.settings.height}
    if own.get("max_size"):
        changes["max_size"] = max(math.ceil(own["max_size"] * share), math.ceil(n / k))
    return changes | {"k": k}


def _best_matches(members: Ints, labels: Ints, k: int) -> Floats:
    table = cross_table(members, labels)
    shared = table.counts
    jaccards = shared / (shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared)
    best = np.full(k + 1, np.nan)
    best[table.first] = jaccards[:, table.second >= 0].max(axis=1, initial=0)
    return best[:k]
