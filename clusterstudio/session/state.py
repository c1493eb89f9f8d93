"""Everything that the window shows, as one frozen value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from clusterstudio.analysis.branches import Outline
from clusterstudio.analysis.projection import Projection
from clusterstudio.core.arrays import Ints, Mask
from clusterstudio.core.fit import Curve
from clusterstudio.core.notes import Note
from clusterstudio.core.palette import color_of
from clusterstudio.core.result import Result
from clusterstudio.core.steps import Step
from clusterstudio.core.table import Table
from clusterstudio.export.labels import cluster_title
from clusterstudio.pipeline.guide import Guide
from clusterstudio.pipeline.preparing import Prepared
from clusterstudio.pipeline.run import Run
from clusterstudio.pipeline.settings import Settings, settings_from
from clusterstudio.session.looks import Look
from clusterstudio.session.naming import Mark, names_of, owners
from clusterstudio.session.pictures import Forest, Picture


@dataclass(frozen=True)
class Document:
    """What the user has decided. Undo restores it, and all else follows from it."""

    table: Table | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)  # the guesses that were overruled
    look: Look = Look()
    marks: tuple[Mark, ...] = ()
    pasted: str | None = None  # the text that the table was read from, where there is no file
    about: str = ""  # an example's line and credit

    @cached_property
    def settings(self) -> Settings:
        return settings_from(self.options)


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
    cophenetic: tuple[float, bool] | None = None  # the correlation, and whether from a sample

    selection: Mask | None = None  # over the rows of `table`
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
        return self.run.settings == self.document.settings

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
