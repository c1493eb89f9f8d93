"""The one place where the state changes. Views send it commands and draw what it announces."""

import platform
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

from clusterstudio.core.arrays import Mask
from clusterstudio.core.errors import ClusterStudioError
from clusterstudio.core.notes import Fix, Note
from clusterstudio.core.steps import Step
from clusterstudio.core.version import VERSION
from clusterstudio.kernels.compiling import is_compiling
from clusterstudio.pipeline.settings import updated
from clusterstudio.session.analysing import CLEARED_PLOTS, analysis, is_same_tree, recut, shown_run
from clusterstudio.session.inquiries import INQUIRIES
from clusterstudio.session.job import Errand, Job
from clusterstudio.session.pictures import merge_picture, result_picture, step_picture
from clusterstudio.session.state import Document, Finding, State

ANALYSIS, READING = "analysis", "reading"
_MOST_UNDO = 200
_SETTLING = 0.25  # seconds without a change, after which the inquiries begin
_QUIET_START = 0.12  # seconds in which a job shows nothing but its result, so as not to flicker
_COMPILING = Step("Compiling, on first use only")


@dataclass(frozen=True)
class Action(Fix):
    """A note's button that does something other than set options."""

    do: Callable[[], object] = lambda: None


@dataclass(frozen=True)
class Details(Fix):
    """A note's button that copies the account of a fault."""

    text: str = ""


def note_for(error: BaseException) -> Note:
    if isinstance(error, ClusterStudioError):
        return Note(str(error), error.fixes, warning=True)
    if isinstance(error, MemoryError):
        return Note("The memory ran out. Use fewer rows or columns.", warning=True)
    traceback.print_exception(error)
    account = f"Cluster Studio {VERSION}, {platform.platform()}\n"
    details = Details("Copy details", {}, account + "".join(traceback.format_exception(error)))
    text = f"Something went wrong in Cluster Studio itself; your work is untouched. {error!r}"
    return Note(text, [details], warning=True)


class Session:
    """Used from one thread, which calls `poll` regularly."""

    def __init__(self) -> None:
        self.state = State()
        self.listeners: list[Callable[[State, State], None]] = []
        self.past: list[Document] = []
        self.future: list[Document] = []
        self._gesture: object = None
        self._jobs: dict[str, Job] = {}
        self._latest: dict[str, Job] = {}  # of each lane, cancelled or not
        self._leaving: list[Job] = []
        self._announced: State | None = None
        self._wanted: set[str] = set()  # the inquiries that visible views ask for
        self._inquiring: dict[str, str] = {}  # lane: inquiry
        self._decided_at = 0.0

    def show(self, **fields: Any) -> None:
        """Change fields of the state that are not decisions, and so are not undone."""
        old, self.state = self.state, replace(self.state, **fields)
        if self.state.table is not old.table and "selection" not in fields:
            self.state = replace(self.state, selection=None)
        if self._announced is not None:
            return  # a listener is changing the state: all will hear of it, in order
        try:
            while old is not self.state:
                self._announced = new = self.state
                for listener in self.listeners:
                    listener(old, new)
                old = new
        finally:
            self._announced = None

    def tell(self, message: Note | str | None) -> None:
        self.show(message=Note(message) if type(message) is str else message)

    # Decisions

    def decide(self, document: Document, gesture: object = None, **fields: Any) -> None:
        """One undo step; the moves of one drag share a gesture, and with it a step."""
        if document == self.state.document:
            return
        is_same_gesture = gesture is not None and gesture is self._gesture
        if self.state.document.table is not None and not is_same_gesture:
            self.past = [*self.past[-_MOST_UNDO:], self.state.document]
        self.future, self._gesture = [], gesture
        self._adopt(document, fields)

    @property
    def is_dragged(self) -> bool:
        return self._gesture is not None

    def end_drag(self) -> None:
        """Listeners that skipped some of its moves catch up."""
        self._gesture = None
        self.show()

    def change(self, gesture: object = None, **changes: Any) -> None:
        """Set options by their keyword names."""
        document = self.state.document
        try:
            options = updated(document.options, changes)
        except ClusterStudioError as refusal:
            self.tell(note_for(refusal))
        else:
            self.decide(replace(document, options=options), gesture)

    def look(self, **choices: str) -> None:
        document = self.state.document
        self.decide(replace(document, look=replace(document.look, **choices)))

    def undo(self) -> None:
        self._travel(self.past, self.future)

    def redo(self) -> None:
        self._travel(self.future, self.past)

    def _travel(self, source: list[Document], target: list[Document]) -> None:
        if source:
            target.append(self.state.document)
            self._gesture = None
            self._adopt(source.pop(), {})

    def _adopt(self, document: Document, fields: dict[str, Any]) -> None:
        old, run = self.state, self.state.drawn_run
        self._decided_at = time.monotonic()
        fields = {"document": document, "message": None} | fields
        if document.table is not old.document.table:
            emptied: dict[str, Any] = dict.fromkeys(("run", "colors", "prepared", "projection"))
            emptied["findings"] = {}
            self.rerun(**(emptied | CLEARED_PLOTS | fields))
        elif document.options == old.document.options:
            self.show(**fields)
        elif old.is_running and is_same_tree(old.document.settings, document.settings):
            # The tree that is being built will serve, and is cut anew when it arrives.
            self.show(**fields, **recut(old, document.settings) if run and run.is_preview else {})
        else:
            self._catch_up(document, fields)

    def _catch_up(self, document: Document, fields: dict[str, Any]) -> None:
        state, run = self.state, self.state.drawn_run
        if run is None or state.is_running or not run.is_recut_by(document.settings):
            self.rerun(**fields)
        else:
            self.show(**fields, **recut(state, document.settings))

    def rerun(self, **fields: Any) -> None:
        fields |= {"is_running": True, "refusal": None}
        self.start(ANALYSIS, analysis(replace(self.state, **fields)))
        self.show(**fields)

    # What is shown

    def select(self, rows: Mask | None) -> None:
        self.show(selection=rows if rows is not None and rows.any() else None)

    def replay(self, frame: int | None) -> None:
        """Show a frame of the finished run; None, or one past the last, shows the result."""
        state, run = self.state, self.state.drawn_run
        if run is None or state.colors is None or not state.is_current or state.is_running:
            return
        picture = result_picture(run.result, state.colors, state.frames)
        if frame is None or frame >= len(state.frames):
            self.show(picture=picture, frame=None)
            return
        merges, tree = state.frames[frame].merges, run.result.fit.tree
        if merges is not None and tree is not None:
            self.show(picture=merge_picture(tree, len(merges), picture), frame=frame)
        else:
            self.show(picture=step_picture(state.frames[: frame + 1], picture), frame=frame)

    # Jobs

    def start(self, lane: str, errand: Errand, if_stopped: str = "") -> None:
        """A lane holds one job: starting another there cancels it."""
        self.cancel(lane)
        self._jobs[lane] = self._latest[lane] = Job(errand, self._latest.get(lane), if_stopped)

    def cancel(self, lane: str) -> None:
        if job := self._jobs.pop(lane, None):
            job.cancel()
            self._leaving.append(job)

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs or self._due())

    @property
    def is_reading(self) -> bool:
        return READING in self._jobs

    def stop(self) -> None:
        self.poll()
        if undone := " ".join(job.if_stopped for job in self._jobs.values() if job.if_stopped):
            self.tell(Note(f"Stopped: {undone}", warning=True))
        for lane in list(self._jobs):
            self.cancel(lane)
        halted = Note("Stopped.", [Action("Go on", {}, self._resume)])
        for name in self._due():
            self._record(name, has_ended=True, refusal=halted)
        again = Action("Run again", {}, self.rerun)
        stopped = Note("Stopped before the result was ready.", [again], warning=True)
        self._end_analysis(stopped if self.state.is_running else self.state.refusal)

    def _end_analysis(self, refusal: Note | None) -> None:
        """Takes the pictures of an unfinished run off the screen."""
        state, run = self.state, self.state.drawn_run
        fields: dict[str, Any] = {"forest": None, "activity": None}
        if state.is_running:
            fields |= {"picture": None, "frames": (), "frame": None}
            if run is not None and state.colors is not None:
                fields |= shown_run(run, state.colors)
        if state.is_current and state.is_running:
            refusal = None
        self.show(**(fields | {"is_running": False, "refusal": refusal}))

    def poll(self) -> None:
        """Takes in what the jobs have left in their mailboxes."""
        self._leaving = [job for job in self._leaving if not job.has_ended]
        now = time.monotonic()
        for lane, job in list(self._jobs.items()):
            has_ended = job.has_ended  # read first: all its deliveries are then in
            has_result = any(
                isinstance(one, dict) and "run" in one for one in job.deliveries.copy()
            )
            if not has_ended and not has_result and now - job.started < _QUIET_START:
                continue
            self._take_in(job)
            if has_ended and self._jobs.get(lane) is job:
                del self._jobs[lane]
                if job.error is not None and lane == ANALYSIS:
                    self._end_analysis(note_for(job.error))
                elif job.error is not None:
                    self.tell(note_for(job.error))
        self._inquire(now)
        steps = [job.step for job in self._jobs.values() if now - job.started >= _QUIET_START]
        activity = (_COMPILING if is_compiling() else steps[-1]) if steps else None
        if activity is not self.state.activity:
            self.show(activity=activity)

    def _take_in(self, job: Job) -> None:
        while job.deliveries and not job.is_cancelled:
            delivery = job.deliveries.popleft()
            if callable(delivery):
                delivery()
                continue
            while job.deliveries and isinstance(job.deliveries[0], dict):
                delivery = delivery | cast(dict, job.deliveries.popleft())
            self.show(**delivery)
            if delivery.get("is_running") is False and not self.state.is_current:
                self._catch_up(self.state.document, {})

    # Inquiries

    def want(self, inquiry: str, is_wanted: bool) -> None:
        self._wanted = self._wanted | {inquiry} if is_wanted else self._wanted - {inquiry}

    def _due(self) -> list[str]:
        state = self.state
        if state.is_running or not state.is_current:
            return []
        asked = (name for name, one in INQUIRIES.items() if one.is_routine or name in self._wanted)
        return [name for name in asked if not ((known := state.finding(name)) and known.has_ended)]

    def _inquire(self, now: float) -> None:
        """Routine ones queue in one lane and those asked for in another; none hinders a drag."""
        due = self._due()
        for lane, is_routine in (("routine", True), ("asked", False)):
            name = self._inquiring.get(lane)
            if lane in self._jobs and (name not in due or not self.state.finding(name)):
                self.cancel(lane)
            name = next((one for one in due if INQUIRIES[one].is_routine == is_routine), None)
            is_free = lane not in self._jobs and not (is_routine and ANALYSIS in self._jobs)
            if name and is_free and now - self._decided_at > _SETTLING:
                self._inquiring[lane] = name
                self._record(name)
                self.start(lane, self._inquiry(name, self.state))

    def _inquiry(self, name: str, state: State) -> Errand:
        assert state.run is not None

        def record(**parts: Any) -> None:
            if self.state.grounds(INQUIRIES[name].basis) == state.findings[name].grounds:
                self._record(name, **parts)

        try:
            for item in INQUIRIES[name].work(state, state.run):
                yield item if isinstance(item, Step) else partial(record, value=item)
        except Exception as error:
            yield partial(record, has_ended=True, refusal=note_for(error))
        else:
            yield partial(record, has_ended=True)

    def _record(self, name: str, **parts: Any) -> None:
        state, basis = self.state, INQUIRIES[name].basis
        finding = state.finding(name) or Finding(basis, state.grounds(basis))
        holding = {other: one for other, one in state.findings.items() if state.finding(other)}
        self.show(findings=holding | {name: replace(finding, **parts)})

    def _resume(self) -> None:
        findings = self.state.findings.items()
        self.show(findings={name: one for name, one in findings if one.refusal is None})

    def close(self) -> None:
        """Cancels every job and waits for its thread."""
        self.listeners.clear()
        for lane in list(self._jobs):
            self.cancel(lane)
        for job in self._leaving:
            job.join()
