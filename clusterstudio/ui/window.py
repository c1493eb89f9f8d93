"""The main window: it owns the session, polls it, and takes in files."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QDeadlineTimer, QEventLoop, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QApplication, QFileDialog, QMainWindow, QStackedWidget

from clusterstudio.core.notes import Note
from clusterstudio.core.resources import RESOURCES
from clusterstudio.data.examples import Example
from clusterstudio.ui.panels.welcome import Welcome
from clusterstudio.ui.preferences import Preferences
from clusterstudio.ui.theme import apply_theme
from clusterstudio.ui.widgets.parts import column, holder

if TYPE_CHECKING:
    from clusterstudio.session.state import State
    from clusterstudio.ui.workspace import Workspace

_POLLING, _EXPOSING = 15, 200  # milliseconds
_KINDS = (
    "Tables and projects (*.csv *.tsv *.txt *.tab *.dat *.data *.xlsx *.xlsm *.xls *.ods *.parquet "
    "*.sav *.zsav *.dta *.rds *.rda *.RData *.arff *.pcl *.cdt *.clusterstudio);;All files (*)"
)


class Window(QMainWindow):
    page_names = (
        "Rows",
        "Centres",
        "Profiles",
        "Heat map",
        "Pairs",
        "Silhouette",
        "Compare",
        "Steps",
    )

    def __init__(self, shows_at_once: bool = False) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.setWindowTitle("Cluster Studio[*]")
        self.preferences, self._stack = Preferences(), QStackedWidget()
        self._follow_theme()
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_theme)
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
        self.welcome = Welcome(
            self.choose_file, self.paste, self.open_example, self.open_path, self.preferences.recent
        )
        self._stack.addWidget(self.welcome)
        self._column = column(self._stack, spacing=8)
        self.setCentralWidget(holder(self._column))
        room = self.screen().availableSize()
        self.resize(min(1440, int(0.94 * room.width())), min(880, int(0.92 * room.height())))
        self.restoreGeometry(QByteArray.fromBase64(self.preferences.get("geometry", "").encode()))
        if shows_at_once:
            self._show_the_welcome()
        self._start_the_session()

    def _show_the_welcome(self) -> None:
        """Clicks and keys wait in the queue until there is a session to take them."""
        self._column.setContentsMargins(8, 4 * self.fontMetrics().height(), 8, 8)  # for the bars
        self.show()
        patience = QDeadlineTimer(_EXPOSING)
        while not (self.windowHandle().isExposed() or patience.hasExpired()):
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)

    def _start_the_session(self) -> None:
        """These imports bring in the engine, and take longer than all that comes before them."""
        from clusterstudio.session.session import Session
        from clusterstudio.ui.actions import Actions
        from clusterstudio.ui.following import Follower
        from clusterstudio.ui.panels.notes import NotesStrip
        from clusterstudio.ui.saving.saving import Saving
        from clusterstudio.ui.watching import SourceWatcher

        self.session = Session()
        self.saving, self.notes = Saving(self), NotesStrip(self.session)
        self._column.insertWidget(0, self.notes)
        self._column.setContentsMargins(8, 0, 8, 8)
        self.notes.hide()
        self.commands = Actions(self)
        self._watcher = SourceWatcher(self, self.session)
        self._polling = QTimer(self, interval=_POLLING)
        self._polling.timeout.connect(lambda: self.session.poll())
        self._polling.start()
        Follower(self, self.session, self._refresh)

    @cached_property
    def workspace(self) -> "Workspace":
        """Made when it is first needed, so that the empty window need not wait for the plots."""
        from clusterstudio.ui.workspace import Workspace

        self._stack.addWidget(workspace := Workspace(self.session))
        return workspace

    def _refresh(self, old: "State", new: "State") -> None:
        table = new.document.table
        self.notes.setVisible(table is not None or new.message is not None)
        self.setWindowModified(new.is_unsaved)
        if table is None or table is old.document.table:
            return
        self.setWindowTitle(f"{table.name.replace('[*]', '[*][*]')}[*] – Cluster Studio")
        if self._stack.currentWidget() is self.welcome:
            self._stack.setCurrentWidget(self.workspace)
            self.workspace.restore_layout(self.preferences.get("layout", {}))
            self.workspace.tree.plot.setFocus()

    def choose_file(self) -> None:
        folder = str(recent[0].parent) if (recent := self.preferences.recent) else ""
        path, _ = QFileDialog.getOpenFileName(self, "Open a table or a project", folder, _KINDS)
        if path:
            self.open_path(Path(path))

    def open_path(self, path: Path) -> None:
        from clusterstudio.session import opening

        if path.is_file():
            self.preferences.remember(path)
        if not self.saving.open_if_project(path):
            opening.open_table(self.session, path)

    def open_example(self, example: Example) -> None:
        from clusterstudio.session import opening

        opening.open_example(self.session, example)

    def _open_text(self, text: str) -> None:
        from clusterstudio.session import opening

        opening.paste(self.session, text)

    def paste(self) -> None:
        held = QApplication.clipboard().mimeData()
        if held and (files := [url.toLocalFile() for url in held.urls() if url.isLocalFile()]):
            self.open_path(Path(files[0]))
        elif held and held.text().strip():
            self._open_text(held.text())
        else:
            text = "The clipboard holds no text. Copy a table from a spreadsheet, then paste again."
            self.session.tell(Note(text, warning=True))

    def toggle_page(self, name: str) -> None:
        self.workspace.drawer.tabs[name].click()

    def set_theme(self, name: str) -> None:
        self.preferences.set("theme", name)
        self._follow_theme()

    def _follow_theme(self) -> None:
        apply_theme(self.preferences.get("theme", "system"))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if urls[0].isLocalFile() if urls else event.mimeData().hasText():
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if urls := event.mimeData().urls():
            self.open_path(Path(urls[0].toLocalFile()))
        else:
            self._open_text(event.mimeData().text())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.saving.may_close():
            event.ignore()
            return
        self.preferences.set("geometry", bytes(self.saveGeometry().toBase64().data()).decode())
        if self._stack.currentWidget() is not self.welcome:
            self.preferences.set("layout", self.workspace.layout_values())
        self._polling.stop()
        self.hide()
        self.session.close()
