"""Everything that the window shows, as one frozen value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from clusterstudio.analysis.branches import Outline
from clusterstudio.analysis.projection import Projection
from clusterstudio.core.arrays import Floats, Ints, Mask
from clusterstudio.core.fit import Curve
from clusterstudio.core.notes import Note
from clusterstudio.core.palette import color_of
from clusterstudio.core.result import Result
from clusterstudio.core.steps import Step
from clusterstudio.core.table import Table
from clusterstudio.export.labels import cluster_title
from clusterstudio.pipeline.guide import Guide
from clusterstudio.pipeline.ladder import Ladder
from clusterstudio.pipeline.preparing import Prepared
from clusterstudio.pipeline.run import Run
from clusterstudio.pipeline.settings import UNEDITED, Settings, settings_from
from clusterstudio.session.looks import Look
from clusterstudio.session.naming import Mark, names_of, owners
from clusterstudio.session.pictures import Forest, Picture
from clusterstudio.session.pins import Pin


def but_for_k(settings: Settings) -> Settings:
    return replace(settings, k=None, height=None, **UNEDITED)


@dataclass(frozen=True)
class Document:
    """What the user has decided. Undo restores it, and all else follows from it."""

    table: Table | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)  # the guesses that were overruled
    look: Look = Look()
    marks: tuple[Mark, ...] = ()
    pins: tuple[Pin, ...] = ()
    pasted: str | None = None  # the text that the table was read from, where there is no file
    about: str = ""  # an example's line and credit

    @cached_property
    def settings(self) -> Settings:
        return settings_from(self.options)


# What a finding depends on: the prepared rows, the method as well, or the very labels.
Basis = Literal["rows", "method", "result"]


@dataclass(frozen=True, eq=False)
class Finding:
    basis: Basis
    grounds: object
    value: Any = None
    has_ended: bool = False
    refusal: Note | None = None


@dataclass(frozen=True, eq=False)
class State:
    document: Document = Document()
    saved: Document = Document()  # as it was last opened, saved or exported

    # The last finished run. It stays on screen, out of date, until the next one replaces it.
    run: Run | None = None
    colors: Ints | None = None  # (k,) each cluster's place in the palette

    # The plots. All of these are in the row order of `prepared`, which may be ahead of `run`.
    prepared: Prepared | None = None
    projection: Projection | None = None
    picture: Picture | None = None
    frames: tuple[Step, ...] = ()  # the replay
    frame: int | None = None  # None shows the result
    forest: Forest | None = None  # a tree that is still growing
    guide: Guide | None = None
    outline: Outline | None = None  # of the method's tree, or else of the guide
    curve: Curve | None = None
    ladder: Ladder | None = None  # the fits behind the curve, which the other measures use again
    cophenetic: tuple[float, bool] | None = None  # the correlation, and whether from a sample
    findings: Mapping[str, Finding] = field(default_factory=dict)  # by the inquiry's name

    selection: Mask | None = None  # over the rows of `table`
    revealed: Mask | None = None  # a selection that the user has asked to see listed
    measured: tuple[Mask, Prepared, str] | None = None  # two selected rows' distance, in words
    activity: Step | None = None  # the latest progress of any job
    is_running: bool = False  # the result for the present settings is on its way
    refusal: Note | None = None  # why the present settings give no result
    message: Note | None = None  # the outcome of the last thing that the user did

    @property
    def table(self) -> Table | None:
        """Whose rows are clustered; the document's table unless that is turned."""
        return self.prepared.table if self.prepared else self.document.table

    @property
    def result(self) -> Result | None:
        return self.run.result if self.run else None

    @property
    def is_current(self) -> bool:
        """Whether the result is that of the present table and settings, and so may be exported."""
        if self.run is None or self.run.prepared.source is not self.document.table:
            return False
        return self.run.settings == self.document.settings and not self.run.is_preview

    @property
    def is_stale(self) -> bool:
        """Whether the plots show an earlier result, and have done so for long enough to say it."""
        if self.is_running and self.run and self.run.is_preview:
            return False
        is_waiting = self.activity is not None or not self.is_running
        return (
            is_waiting and self.drawn_run is not None and self.frame is None and not self.is_current
        )

    def grounds(self, basis: Basis) -> object:
        if (run := self.drawn_run) is None:
            return None
        if basis == "rows":
            return run.prepared, run.settings.seed
        return (run.prepared, but_for_k(run.settings)) if basis == "method" else run.result

    def finding(self, name: str) -> Finding | None:
        """Unless what it was found for is no longer on screen."""
        finding = self.findings.get(name)
        return finding if finding and finding.grounds == self.grounds(finding.basis) else None

    def found(self, name: str) -> Any:
        finding = self.finding(name)
        return finding.value if finding else None

    def has_news(self, other: "State", *names: str) -> bool:
        return any(self.finding(name) is not other.finding(name) for name in names)

    @property
    def per_row(self) -> Mapping[str, Floats]:
        """Figures for each point, which can colour the scatter and stand in the table."""
        figures = dict(self.drawn_run.result.fit.per_row) if self.drawn_run else {}
        trust = self.found("trust")
        if trust and trust.silhouette:
            figures["silhouette"] = trust.silhouette.widths
        if trust and trust.density:
            figures["neighbour density"] = trust.density.ranks
        return figures

    @cached_property
    def selected_points(self) -> Mask | None:
        if self.selection is None or self.prepared is None:
            return None
        return self.selection[self.prepared.features.rows]

    @property
    def drawn_run(self) -> Run | None:
        """The run, unless the plots have moved on to other rows or columns."""
        return self.run if self.run and self.run.prepared is self.prepared else None

    @property
    def is_unsaved(self) -> bool:
        now, then = self.document, self.saved
        return now.table is not None and replace(now, look=then.look) != then

    @cached_property
    def names(self) -> dict[int, str]:
        """What the user has called the clusters, by number."""
        return names_of(self.document.marks, self.result) if self.result else {}

    def title_of(self, number: int) -> str:
        return cluster_title(number, self.names)

    @cached_property
    def own_colors(self) -> dict[int, str]:
        """The places of the palette that the user has painted over."""
        if self.result is None or self.colors is None:
            return {}
        held = owners(self.document.marks, self.result)
        return {int(self.colors[number - 1]): mark.color for number, mark in held if mark.color}

    def color_at(self, place: int) -> str:
        return self.own_colors.get(place) or color_of(place)

    def color_of(self, number: int) -> str:
        """Of a cluster of the result; grey for noise."""
        return self.color_at(-1 if number < 1 or self.colors is None else self.colors[number - 1])

    @property
    def selected_distance(self) -> str:
        rows, prepared, words = self.measured or (None, None, "")
        return words if rows is self.selection and prepared is self.prepared else ""

    def differs(self, other: "State", *names: str) -> bool:
        """Whether any of these fields is another object; what changes is always replaced."""
        return any(getattr(self, name) is not getattr(other, name) for name in names)
