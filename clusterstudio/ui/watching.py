"""Offers to reload the table's file when another program changes it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher
from PySide6.QtWidgets import QWidget

from clusterstudio.core.notes import Note
from clusterstudio.session.opening import read_again
from clusterstudio.session.session import Action, Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower


class SourceWatcher(QFileSystemWatcher):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._session = session
        self.fileChanged.connect(self._offer)
        Follower(window, session, self._refresh)

    def _refresh(self, old: State, new: State) -> None:
        if (table := new.document.table) is not old.document.table:
            for path in self.files():
                self.removePath(path)
            if table and table.path and table.path.is_file():
                self.addPath(str(table.path))

    def _offer(self, path: str) -> None:
        # Programs that save by renaming end the watch, so it is set again.
        if Path(path).is_file():
            self.addPath(path)
            reload = Action("Reload", {}, partial(read_again, self._session))
            self._session.tell(
                Note(f"{Path(path).name} has changed on disk.", [reload], warning=True)
            )
