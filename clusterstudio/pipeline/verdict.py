"""Are there groups at all? The answer depends on the rows and the distance, not on the method."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np

from clusterstudio.core.result import plain
from clusterstudio.core.steps import Work
from clusterstudio.core.words import count
from clusterstudio.methods.auto.discovery import FEW_ROWS, Discovery, discover
from clusterstudio.pipeline.preparing import Prepared

Kind = Literal["clear", "overlapping", "none"]
_CLEAR_LEVEL = 0.2  # a valley with more than this share of its peaks' density is an overlap
_SHORT_OF_ROWS = 60


@dataclass(frozen=True)
class Verdict:
    k: int  # 1 where there are no groups
    kind: Kind
    headline: str  # "4 clear groups"
    sentence: str
    figures: Mapping[str, float]  # by label, ready to be listed
    notes: tuple[str, ...] = ()  # on the rows and columns that were left out

    @property
    def has_groups(self) -> bool:
        return self.kind != "none"

    def __str__(self) -> str:
        return f"{self.headline}. {self.sentence}"

    def summary(self) -> dict[str, Any]:
        return plain({"has_groups": self.has_groups, **asdict(self)})


def verdict_for(prepared: Prepared, seed: int = 0) -> Work[Verdict]:
    found = yield from discover(prepared.problem(seed=seed))
    shallow = sum(valley.level > _CLEAR_LEVEL for valley in found.valleys)
    kind: Kind = (
        "none" if found.k == 1 else "overlapping" if 4 * shallow >= found.k - 1 else "clear"
    )
    headline = "No natural groups" if kind == "none" else f"{found.k:,} {kind} groups"
    sentence = " ".join([_finding(kind, shallow), *_caveats(found, len(prepared.features))])
    notes = (*prepared.features.notes, *prepared.table.notes)
    return Verdict(found.k, kind, headline, sentence, _figures(found), tuple(map(str, notes)))


def _finding(kind: Kind, shallow: int) -> str:
    if kind == "none":
        return (
            "The rows form one cloud, with no gap or thin stretch beyond what chance gives. "
            "Any groups in it overlap too much to be told apart. Splitting it can still be "
            "useful, but the result is a segmentation."
        )
    if kind == "overlapping":
        return (
            "The rows thin out between the groups, but some lie in between and could go to either."
        )
    most = "most of the groups" if shallow else "the groups"
    return f"Empty or nearly empty space divides {most}."


def _caveats(found: Discovery, n_rows: int) -> list[str]:
    examined = len(found.labels)
    if found.coordinates.is_sample:
        return [f"This is judged from a sample of {examined:,} of the {n_rows:,} rows."]
    if found.k == 1 and examined < _SHORT_OF_ROWS:
        return [f"With only {count(examined, 'row')}, groups would have to be far apart to show."]
    if found.k > 1 and examined < FEW_ROWS:
        return [f"With only {count(examined, 'row')}, this could be chance."]
    return []


def _figures(found: Discovery) -> dict[str, float]:
    figures: dict[str, float] = {
        "Rows examined": len(found.labels),
        "Dimensions examined": found.coordinates.points.shape[1],
        "Parts with empty space between them": found.n_islands,
        "Bell-shaped clouds that fit the rows best": found.n_pieces,
    }
    if found.k > 1:
        figures["Smallest group, % of rows"] = (
            100 * int(np.bincount(found.labels).min()) / len(found.labels)
        )
    if found.valleys:
        weakest = min(found.valleys)
        figures["Weakest border: standard errors beyond chance"] = weakest.evidence
        figures["Density on that border, % of the thinner group's"] = 100 * weakest.level
    return figures
