"""One number of clusters from the verdict and the measures, with its reason."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from clusterstudio.core.fit import Curve
from clusterstudio.core.result import plain
from clusterstudio.core.words import count, listing
from clusterstudio.pipeline.verdict import Verdict

# The measures that have a voice, the most reliable first, as a sentence names them.
_VOICES = {
    "Silhouette": "the silhouette",
    "Variance explained": "the elbow",
    "Calinski-Harabasz": "Calinski-Harabasz",
    "Gap statistic": "the gap statistic",
    "BIC": "BIC",
}
_MOST_RUNNERS_UP = 2


@dataclass(frozen=True)
class RunnerUp:
    k: int
    reason: str  # "The pick of the silhouette and BIC."


@dataclass(frozen=True)
class Recommendation:
    k: int  # 1 where there are no natural groups; the runners-up are then ways to segment
    reason: str
    runners_up: tuple[RunnerUp, ...]
    rule_of_thumb: int  # the root of half the rows

    @property
    def sentences(self) -> list[str]:
        others = [f"Also consider {one.k:,}. {one.reason}" for one in self.runners_up]
        others = others[self.k == 1 :]  # without groups, the reason has named the first
        thumb = f"The rule of thumb, the root of half the rows, gives {self.rule_of_thumb:,}."
        return [self.reason, *others, thumb]

    def summary(self) -> dict[str, Any]:
        return plain(asdict(self))


def recommendation_for(verdict: Verdict, curves: Sequence[Curve], n_rows: int) -> Recommendation:
    """The verdict decides: unlike the measures, it assumes no shape and can say "none"."""
    by_measure = {curve.measure: curve for curve in curves}
    backers: dict[int, list[str]] = {}
    for measure, name in _VOICES.items():
        curve = by_measure.get(measure)
        # A curve that is still rising where it ends has picked nothing.
        if curve and curve.pick and (curve.pick < curve.ks[-1] or curve.pick == verdict.k):
            backers.setdefault(curve.pick, []).append(name)
    agreeing = backers.pop(verdict.k, [])
    backers.pop(1, None)
    others = sorted(backers, key=lambda k: -len(backers[k]))[:_MOST_RUNNERS_UP]
    runners_up = tuple(RunnerUp(k, f"The pick of {listing(backers[k])}.") for k in others)
    reason = _reason(verdict, agreeing, others)
    return Recommendation(verdict.k, reason, runners_up, max(1, round(math.sqrt(n_rows / 2))))


def _reason(verdict: Verdict, agreeing: list[str], others: list[int]) -> str:
    if not verdict.has_groups:
        advice = f" To split the rows all the same, try {others[0]:,} segments." if others else ""
        return f"There are no natural groups, so no number of clusters is the right one.{advice}"
    found = f"Use {count(verdict.k, 'cluster')}: the rows form {verdict.headline}"
    if agreeing:
        return f"{found}, and {listing(agreeing)} {'agree' if agreeing[1:] else 'agrees'}."
    if not others:
        return f"{found}."
    return (
        f"{found}. No measure picks that number for this method, which may not suit their shapes; "
        'try "Find the groups for me" (method auto).'
    )
