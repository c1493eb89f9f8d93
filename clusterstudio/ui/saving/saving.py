"""The window's one way to what is written and kept."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QToolBar

from clusterstudio.core.errors import ClusterStudioError
from clusterstudio.core.notes import Note
from clusterstudio.core.steps import Work
from clusterstudio.core.words import count, listing
from clusterstudio.data.read import read_file
from clusterstudio.export.formats import write_sheet
from clusterstudio.pipeline.assigning import (
    Assignment,
    assignment_of,
    reading_like,
    why_no_assigning,
)
from clusterstudio.session import exporting, snippets
from clusterstudio.session.exporting import (
    OUTPUTS,
    TABLES,
    Choices,
    current_run,
    why_not,
    why_not_now,
)
from clusterstudio.session.job import Errand
from clusterstudio.session.project import is_project
from clusterstudio.session.session import Action, note_for
from clusterstudio.session.state import State
from clusterstudio.ui.saving.files import Files, Role, ask
from clusterstudio.ui.saving.projects import Projects
from clusterstudio.ui.saving.recovering import Recovering
from clusterstudio.ui.widgets.parts import button, tool
from clusterstudio.ui.widgets.text import tip

if TYPE_CHECKING:
    from clusterstudio.ui.actions import Actions
    from clusterstudio.ui.window import Window

Keys = QKeySequence.StandardKey
Wording = Callable[[snippets.Call], str]
PLAIN = Choices()


class Saving:
    def __init__(self, window: "Window") -> None:
        self._window, self._session, self._files = window, window.session, Files(window)
        self.projects, self.recovering = Projects(window, self._files), Recovering(window)

    def fill_file_menu(self, actions: "Actions", menu: QMenu) -> None:
        add = partial(actions.add, menu, when=lambda state: state.document.table)
        add("&Save the project", self.projects.save, Keys.Save)
        add("Save the project &as…", partial(self.projects.save, True), "Ctrl+Shift+S")
        offer = self.recovering.offer
        add("Recover unsaved &work", offer, when=lambda _: self.recovering.abandoned)

    def fill_export_menu(self, actions: "Actions", menu: QMenu) -> None:
        def add(
            text: str,
            does: Callable[[], object],
            keys: str = "",
            why: Callable[[State], str | None] = why_not_now,
        ) -> None:
            action = actions.add(
                menu, text, partial(self._trying, does), keys, when=lambda now: not why(now)
            )
            menu.aboutToShow.connect(lambda: action.setToolTip(tip(why(self._session.state) or "")))

        self._menu = menu
        menu.setToolTipsVisible(True)
        add("&Labels…", partial(self.export, "labels"), "Ctrl+E")
        add("Labels with m&ore columns…", partial(self.choose_table, "labels"), "Ctrl+Shift+E")
        add("&Members of each cluster…", partial(self.choose_table, "members"))
        add("C&entres and sizes…", partial(self.choose_table, "centers"))
        add("&Distance matrix…", partial(self.choose_table, "distances"))
        menu.addSeparator()
        add("&Figure…", self.choose_figure, "Ctrl+Shift+F")
        add("&Report…", partial(self.export, "report"))
        add("&Tree as Newick…", partial(self.export, "newick"), why=partial(why_not, what="newick"))
        menu.addSeparator()
        add("&Copy the labels", partial(self.copy_table, "labels"), "Ctrl+Shift+C")
        add("Copy as comma&nd", partial(self.copy_as, snippets.as_command))
        add("Copy as &Python", partial(self.copy_as, snippets.as_python))
        menu.addSeparator()
        add("&Assign the rows of another file…", self.assign, why=_why_no_assigning)

    def fill_toolbar(self, actions: "Actions", bar: QToolBar) -> None:
        labels = actions.by_name["Labels"]
        self.export_button = button("Export…", labels.trigger, "primary")
        self.export_button.setToolTip(tip(OUTPUTS["labels"].help))
        self.more_button = tool("Other exports", "caret-down")
        self.more_button.setMenu(self._menu)
        self.more_button.setPopupMode(self.more_button.ToolButtonPopupMode.InstantPopup)
        labels.enabledChanged.connect(self.export_button.setEnabled)
        bar.addWidget(self.export_button)
        bar.addWidget(self.more_button)

    def _trying(self, does: Callable[[], object]) -> object:
        try:
            return does()
        except ClusterStudioError as refusal:
            self._session.tell(note_for(refusal))
            return None

    def open_if_project(self, path: Path) -> bool:
        if found := is_project(path):
            self.projects.open(path)
        return found

    def may_close(self) -> bool:
        if unfinished := listing(path.name for path in self._files.being_written):
            detail = "If you quit now, it is not written; an older file of that name stays whole."
            answers = {"Quit anyway": Role.DestructiveRole}
            if not ask(self._window, f"{unfinished} is still being written.", detail, answers):
                return False
        return self.projects.may_close()

    # Tables, the tree and the report

    def export(self, what: str, choices: Choices = PLAIN) -> bool:
        """Whether a file was chosen."""
        state, output = self._session.state, OUTPUTS[what]
        is_workbook = what == "members" and choices.members_as == "sheets"
        suffixes = (".xlsx",) if is_workbook else output.suffixes
        suggested = self._files.suggestion(
            current_run(state).prepared.source, output.ending, suffixes[0]
        )
        written = partial(exporting.paths_written, state, what, choices)
        path = self._files.choose(
            f"Export the {output.label.lower()}", suggested, suffixes, written
        )
        if path is None:
            return False
        paths = written(path)

        def done(_: None) -> None:
            document = state.document
            is_all = what == "labels" and not choices.only_selection
            # The labels were the whole point, unless there is more that only a project keeps.
            if is_all and not (document.marks or document.pins or self.projects.path_of(document)):
                self.projects.count_as_saved(document)
            several = f"{count(len(paths), 'file')}, from {paths[0].name} on"
            self._files.tell_of(paths[0], f"Exported to {several if paths[1:] else paths[0].name}.")

        self._files.write(path, exporting.export(state, what, choices, path), done)
        return True

    def choose_table(self, what: str) -> None:
        from clusterstudio.ui.saving.table_dialog import TableDialog

        def export(what: str, choices: Choices) -> object:
            return self._trying(partial(self.export, what, choices))

        TableDialog(self._window, self._files, what, export, self.copy_table)

    def choose_figure(self) -> None:
        from clusterstudio.ui.saving.figure_dialog import FigureDialog

        FigureDialog(self._window, self._files)

    # The clipboard

    def _copy(self, text: str, told: str) -> None:
        QApplication.clipboard().setText(text)
        self._session.tell(told)

    def copy_table(self, what: str, choices: Choices = PLAIN) -> None:
        def errand(state: State) -> Errand:
            text = yield from exporting.as_text(state, what, choices)
            yield partial(
                self._copy, text, "The table is on the clipboard, ready for a spreadsheet."
            )

        self._session.start("copying", errand(self._session.state))

    def copy_as(self, wording: Wording) -> None:
        document, run = self._session.state.document, current_run(self._session.state)

        def copy(call: snippets.Call) -> None:
            advice = (
                "Add --out labels.csv to write them."
                if wording is snippets.as_command
                else "They are in result.labels."
            )
            self._copy(
                wording(call), f"Copied: run on {call.path.name}, it gives these labels. {advice}"
            )

        def save_first() -> None:
            suffix = snippets.copy_suffix(document)
            suggested = self._files.suggestion(run.prepared.source, "data", suffix)
            if path := self._files.choose("Save the table", suggested, [suffix]):
                self._files.write(path, snippets.call_on_copy(document, run, path), copy)

        def errand() -> Errand:
            if call := (yield from snippets.call_on_source(document, run)):
                yield partial(copy, call)
                return
            path = run.prepared.source.path
            cause = f"{path.name} has changed or is gone" if path else "This table has no file"
            way = Action("Save the table and copy…", {}, save_first)
            yield {
                "message": Note(f"{cause}, and a script needs one to read.", [way], warning=True)
            }

        self._session.start("copying", errand())

    # New rows

    def assign(self) -> None:
        state = self._session.state
        result = current_run(state).result
        folder = self._files.suggestion(result.table, "", "").parent
        name, _ = QFileDialog.getOpenFileName(
            self._window, "Rows to assign to these clusters", str(folder)
        )

        def errand() -> Errand:
            try:
                table = yield from read_file(name, reading_like(result), to_cluster=False)
                assignment = yield from assignment_of(result, table)
            except ClusterStudioError as refusal:  # its fixes would act on the clustered table
                raise ClusterStudioError(str(refusal)) from None
            way = Action("Export them…", {}, partial(self._export_assigned, assignment, state))
            said = " ".join(
                [
                    f"{table.name}: {assignment.outcome}",
                    *assignment.notes[int(assignment.far.any()) :],
                ]
            )
            yield {"message": Note(said, [way], warning=bool(assignment.notes))}

        if name:
            self._session.start("assigning", errand())

    def _export_assigned(self, assignment: Assignment, state: State) -> None:
        def work(path: Path) -> Work[None]:
            yield from write_sheet(assignment.sheet(state.names), path)

        suggested = self._files.suggestion(assignment.table, "clusters", TABLES[0])
        if path := self._files.choose("Export the assigned rows", suggested, TABLES):
            told = f"Exported to {path.name}. {assignment.outcome}"
            self._files.write(path, work(path), lambda _: self._files.tell_of(path, told))


def _why_no_assigning(state: State) -> str | None:
    return why_not_now(state) or why_no_assigning(current_run(state).result)
