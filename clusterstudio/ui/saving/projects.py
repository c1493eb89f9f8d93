"""Saving and opening projects, and the question before unsaved work is lost."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from PySide6.QtCore import QTimer

from clusterstudio.core.table import Table
from clusterstudio.session.project import SUFFIX, Project, save_project
from clusterstudio.session.project_opening import open_in
from clusterstudio.session.state import Document, State
from clusterstudio.ui.saving.files import Files, Role, ask

if TYPE_CHECKING:
    from clusterstudio.ui.window import Window

SAVE, DISCARD = "Save…", "Don’t save"


class Projects:
    def __init__(self, window: "Window", files: Files) -> None:
        self._window, self._session, self._files = window, window.session, files
        self._paths: WeakKeyDictionary[Table, Path] = WeakKeyDictionary()
        # Opening a file asks nothing, since Undo brings back the work that it replaces. That
        # work, with what of it was saved, is remembered here until closing asks about it.
        self._behind: list[State] = []
        self._given_up: list[Document] = []
        self._session.listeners.append(self._follow)

    def _follow(self, old: State, new: State) -> None:
        table = new.document.table
        if table is old.document.table or old.document.table is None:
            return
        back = next((one for one in self._behind if one.document.table is table), None)
        if back or new.saved is not old.saved:
            reachable = {one.table for one in (*self._session.past, *self._session.future)}
            self._behind = [
                one
                for one in (*self._behind, State(old.document, old.saved))
                if one is not back and (one.is_unsaved or one.document.table in reachable)
            ]
        elif table and (path := self.path_of(old.document)):  # the same work, read again
            self._paths[table] = path
        if back:
            self._session.show(saved=back.saved)

    def path_of(self, document: Document) -> Path | None:
        return self._paths.get(document.table) if document.table else None

    def open(self, path: Path) -> None:
        def arrange(project: Project) -> None:
            self._paths[project.table] = path
            if project.layout:
                self._window.workspace.restore_layout(project.layout)

        open_in(self._session, path, arrange)

    def save(self, asks_name: bool = False) -> None:
        self._save(self._session.state, asks_name, lambda: None)

    def _save(self, state: State, asks_name: bool, then: Callable[[], object]) -> bool:
        """Whether a file was chosen."""
        document, path = state.document, self.path_of(state.document)
        assert document.table is not None
        if asks_name or path is None:
            suggested = path or self._files.suggestion(document.table, "", SUFFIX)
            if (path := self._files.choose("Save the project", suggested, [SUFFIX])) is None:
                return False
        if document is self._session.state.document:
            state = self._session.state  # the result may have arrived meanwhile
        run = state.run if state.is_current else None
        project = Project(document, run, state.colors, self._window.workspace.layout_values())
        saved = partial(self._note_saved, project, path, then)
        self._files.write(path, save_project(project, path), lambda _: saved())
        return True

    def _note_saved(self, project: Project, path: Path, then: Callable[[], object]) -> None:
        for table, other in list(self._paths.items()):
            if other == path:
                del self._paths[table]
        self._paths[project.table] = path
        self.count_as_saved(project.document)
        self._window.preferences.remember(path)
        self._session.tell(f"Saved as {path.name}.")
        then()

    def count_as_saved(self, document: Document) -> None:
        if document.table is self._session.state.document.table:
            self._session.show(saved=document)
        self._behind = [
            State(one.document, document) if one.document.table is document.table else one
            for one in self._behind
        ]

    def may_close(self) -> bool:
        """After a Save, the window is closed again once the file is whole."""
        for state in (self._session.state, *self._behind):
            document = state.document
            if not state.is_unsaved or any(document is one for one in self._given_up):
                continue
            assert document.table is not None
            save = SAVE.rstrip("…") if self.path_of(document) else SAVE
            answer = ask(
                self._window,
                f"Save your work on {document.table.name}?",
                "A project keeps the data, the settings and the clusters with their names.",
                {save: Role.AcceptRole, DISCARD: Role.DestructiveRole},
            )
            if answer == DISCARD:
                self._given_up.append(document)
                continue
            # Not from within the session's polling, which would go on to start other jobs.
            close = partial(QTimer.singleShot, 0, self._window, self._window.close)
            if not (answer and self._save(state, False, close)):
                self._given_up.clear()
            return False
        return True
