"""A result with all that the window says about it, each part worked out when first asked for."""

from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from clusterstudio.analysis.describing import traits
from clusterstudio.analysis.profiles import profiles_of
from clusterstudio.analysis.typical import typical_rows
from clusterstudio.api.clustering import run_of
from clusterstudio.core.errors import SettingsError
from clusterstudio.core.fit import Curve
from clusterstudio.core.result import plain
from clusterstudio.core.steps import Step, Work, finish
from clusterstudio.pipeline.comparing import Contender, contenders
from clusterstudio.pipeline.measures import Unavailable, measures
from clusterstudio.pipeline.recommending import Recommendation
from clusterstudio.pipeline.run import Run
from clusterstudio.pipeline.trust import Trust, trust_of
from clusterstudio.pipeline.verdict import Verdict, verdict_for

PARTS = ("verdict", "measures", "recommendation", "cards", "profiles", "trust", "comparison")


@dataclass(frozen=True)
class Card:
    cluster: int
    size: int
    traits: list[str]  # sentences on what sets it apart
    typical: list[str]  # the names of rows, the most typical first


class Examination:
    def __init__(self, run: Run, wait: Callable[[Work[Any]], Any] = finish) -> None:
        self._run, self._wait, self.result = run, wait, run.result

    @cached_property
    def verdict(self) -> Verdict:
        return self._wait(verdict_for(self._run.prepared, self._run.settings.seed))

    @cached_property
    def _measured(self) -> list[Any]:
        return self._wait(_gathered(measures(self._run, verdict=self.verdict)))

    @property
    def measures(self) -> dict[str, dict[str, Any]]:
        return {one.measure: _measure_summary(one) for one in self._measured[:-1]}

    @property
    def recommendation(self) -> Recommendation:
        return self._measured[-1]

    @cached_property
    def cards(self) -> list[Card]:
        result = self.result
        typical = self._wait(typical_rows(result, self._run.prepared.space))
        return [
            Card(
                at + 1,
                int(result.sizes[at]),
                [trait.sentence for trait in own],
                [result.table.row_name(row) for row in typical[at].tolist()],
            )
            for at, own in enumerate(traits(result))
        ]

    @cached_property
    def profiles(self) -> list[dict[str, Any]]:
        if not self.result.features.columns:
            return []
        profiles = self._wait(profiles_of(self.result))
        return profiles.summary(most=len(profiles.columns))

    @cached_property
    def trust(self) -> Trust:
        return self._wait(trust_of(self._run, self.verdict))

    @cached_property
    def comparison(self) -> list[Contender]:
        return self._wait(_gathered(contenders(self._run)))

    def summary(self, parts: Iterable[str] = PARTS) -> dict[str, Any]:
        """The result's summary with these parts added, as `run --json --show PART` prints it."""
        summary = self.result.summary()
        for part in [parts] if isinstance(parts, str) else parts:
            if part not in PARTS:
                raise SettingsError(f"There is no part named {part}. Use {', '.join(PARTS)}.")
            summary[part] = _summary(getattr(self, part))
        return summary


def examine(
    data: Any, method: str = "agglomerative", k: Any = "auto", **options: Any
) -> Examination:
    """Cluster as `cluster` does, ready to say how many groups there are and what they mean."""
    return Examination(run_of(data, {"method": method, "k": k, **options}))


def _gathered(items: Iterable[Any]) -> Work[list[Any]]:
    found = []
    for item in items:
        if isinstance(item, Step):
            yield item
        else:
            found.append(item)
    return found


def _measure_summary(one: Curve | Unavailable) -> dict[str, Any]:
    if isinstance(one, Unavailable):
        return {"pick": None, "unavailable": one.reason}
    line = {"ks": one.ks, "values": one.lines[""], "errors": one.errors}
    return plain({"pick": one.pick, **line, "remark": one.remark})


def _summary(part: Any) -> Any:
    if isinstance(part, list):
        return [_summary(one) for one in part]
    if isinstance(part, dict):
        return part
    return asdict(part) if isinstance(part, Card) else part.summary()
