"""Can the result be trusted? The checks in one go, the quickest first, and what they say."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clusterstudio.analysis.column_notes import on_idle_columns, on_lost_contrast, on_ruling_column
from clusterstudio.analysis.outliers import Density, density_of
from clusterstudio.analysis.silhouette import Silhouette, silhouette_of
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.result import Result, plain
from clusterstudio.core.row_list import with_rows
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.words import count, listing
from clusterstudio.pipeline.run import Run
from clusterstudio.pipeline.stability import Stability, stabilities
from clusterstudio.pipeline.verdict import Verdict

# Kaufman and Rousseeuw's (1990) bands of the mean silhouette.
_BANDS = (
    (0.7, "The clusters stand well apart"),
    (0.5, "The clusters stand reasonably apart"),
    (0.25, "The clusters touch or overlap"),
    (-np.inf, "The clusters hardly stand apart"),
)


@dataclass(frozen=True, eq=False)
class Trust:
    """Arrays are by feature row and by cluster index. A part is None until it is measured."""

    result: Result
    column_notes: tuple[Note, ...] = ()
    silhouette: Silhouette | None = None  # stays None with fewer than two clusters
    density: Density | None = None
    stability: Stability | None = None  # stays None for one cluster that holds all rows
    is_complete: bool = False

    @property
    def notes(self) -> tuple[Note, ...]:
        """Whatever calls for action, with its fix."""
        note = _on_outliers(self.result, self.density) if self.density else None
        if note is None or _is_said_already(note, self.result):
            return self.column_notes
        return (*self.column_notes, note)

    @property
    def sentences(self) -> list[str]:
        """One finding for each part that is measured."""
        said = []
        if self.silhouette:
            said.append(_of_silhouette(self.silhouette))
        if self.stability:
            said.append(_of_stability(self.stability))
        if self.density:
            note = _on_outliers(self.result, self.density)
            said.append(str(note or "No row lies far from all the others."))
        return said

    def summary(self) -> dict[str, Any]:
        """Plain values. Rows are the table's, counted from 1."""
        summary: dict[str, Any] = {"findings": self.sentences, "notes": self.column_notes}
        if silhouette := self.silhouette:
            summary["silhouette"] = {
                "mean": silhouette.mean,
                "by_cluster": silhouette.cluster_means,
                "sample": silhouette.sample,
            }
        if stability := self.stability:
            summary["stability"] = {
                "by_cluster": stability.means,
                "words": stability.words,
                "samples": len(stability.jaccards),
                "rows_a_sample": stability.rows_drawn,
            }
        if self.density:
            summary["outliers"] = self.result.features.rows[self.density.outliers] + 1
        return plain(summary)


def trusts(
    run: Run, before: Trust | None = None, verdict: Verdict | None = None
) -> Generator[Step | Trust, None, None]:
    """Yields ever fuller values. `before` lends its density if it is of the same rows."""
    result, space = run.result, run.prepared.space
    same_rows = before is not None and before.result.features is result.features
    yield Step("Checking the columns")
    notes = on_ruling_column(result, space)
    notes += yield from on_lost_contrast(result, space)
    if verdict is None or verdict.k <= result.k:  # else a column may divide the groups to come
        notes += on_idle_columns(result)
    trust = Trust(result, tuple(notes), density=before.density if before and same_rows else None)
    yield trust
    if result.k > 1:
        silhouette = yield from silhouette_of(space, result.members, result.k)
        yield Step("Measuring silhouettes", 1)
        _ = silhouette.order, silhouette.cluster_means  # worked out here, not while painting
        yield (trust := replace(trust, silhouette=silhouette))
    if trust.density is None:
        yield (trust := replace(trust, density=(yield from density_of(space))))
    for item in stabilities(run):
        yield item if isinstance(item, Step) else (trust := replace(trust, stability=item))
    yield replace(trust, is_complete=True)


def trust_of(run: Run, verdict: Verdict | None = None) -> Work[Trust]:
    """Only the last value, for the command line and the report."""
    trust = Trust(run.result)
    for item in trusts(run, verdict=verdict):
        if isinstance(item, Step):
            yield item
        else:
            trust = item
    return trust


def _of_silhouette(silhouette: Silhouette) -> str:
    verdict = next(words for least, words in _BANDS if silhouette.mean > least)
    remark = f", {silhouette.remark}" if silhouette.sample else ""
    text = f"{verdict} (mean silhouette {silhouette.mean:.2f}{remark})."
    if astray := int((silhouette.widths < 0).sum()):
        text += f" {count(astray, 'row lies', 'rows lie')} nearer to another cluster."
    return text


def _of_stability(stability: Stability) -> str:
    words, parts = np.array(stability.words), []
    for word in ("unstable", "doubtful", "untested"):
        if len(these := np.flatnonzero(words == word) + 1):
            subject = "cluster {} is" if len(these) == 1 else "clusters {} are"
            meaning = "too small to test" if word == "untested" else word
            parts.append(f"{subject.format(listing(these))} {meaning}")
    if not parts:
        parts = ["every cluster comes back"]
    elif (words == "stable").any():
        parts.append("the rest come back")
    return f"When a part of the rows is clustered again, {'; '.join(parts)} ({stability.remark})."


def _on_outliers(result: Result, density: Density) -> Note | None:
    rows = result.features.rows[density.outliers]
    if not len(rows):
        return None
    one = len(rows) == 1
    names = [result.table.row_name(row) for row in rows[:4].tolist()]
    which = listing(names) if len(rows) <= 4 else f"{', '.join(names[:3])} and others"
    text = f"{count(len(rows), 'row lies', 'rows lie')} far from all the others: {which}."
    rows = np.sort(rows)
    without = {"exclude": with_rows(result.settings["exclude"], rows)}
    fix = Fix(f"Leave {'it' if one else 'them'} out", without)
    return Note(text, [] if result.settings["transpose"] else [fix], rows)


def _is_said_already(note: Note, result: Result) -> bool:
    """The rows are noise, or the result has its own note on just these."""
    assert note.rows is not None
    same = (one.rows is not None and np.array_equal(one.rows, note.rows) for one in result.notes)
    return any(same) or not result.labels[note.rows].any()
