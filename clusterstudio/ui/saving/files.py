"""Asks where a file is to go, and writes it without holding the window up."""

import inspect
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QStandardPaths, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from clusterstudio.core.notes import Note
from clusterstudio.core.resources import RESOURCES
from clusterstudio.core.steps import Work
from clusterstudio.core.table import Table
from clusterstudio.core.words import listing
from clusterstudio.export.atomic import is_same_file
from clusterstudio.session.job import Errand
from clusterstudio.session.session import Action

if TYPE_CHECKING:
    from clusterstudio.ui.window import Window

T = TypeVar("T")
Role = QMessageBox.ButtonRole
KINDS = {
    ".csv": "CSV",
    ".xlsx": "Excel workbook",
    ".parquet": "Parquet",
    ".txt": "Text",
    ".nwk": "Newick tree",
    ".html": "Web page",
    ".png": "PNG picture",
    ".svg": "SVG drawing",
    ".pdf": "PDF",
    ".clusterstudio": "Cluster Studio project",
}
_OTHER_SPELLINGS = {".csv": (".tsv", ".tab", ".txt"), ".html": (".htm",), ".nwk": (".tre", ".txt")}


def ask(parent: QWidget, question: str, detail: str, answers: dict[str, Role]) -> str:
    """The answer that is clicked, or "" for Cancel. Enter never picks one that loses something."""
    box = QMessageBox(parent)
    box.setWindowTitle("Cluster Studio")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setStyleSheet("#qt_msgbox_label { font-weight: 600; min-width: 320px; }")
    box.setText(question)
    box.setInformativeText(detail)
    buttons = {box.addButton(text, role): text for text, role in answers.items()}
    cancel = box.addButton(QMessageBox.StandardButton.Cancel)
    safe = (one for one, text in buttons.items() if answers[text] == Role.AcceptRole)
    box.setDefaultButton(next(safe, cancel))
    box.exec()
    box.deleteLater()
    return next((text for one, text in buttons.items() if one is box.clickedButton()), "")


def is_going(errand: Errand | None) -> bool:
    return errand is not None and inspect.getgeneratorstate(errand) != inspect.GEN_CLOSED


class Files:
    def __init__(self, window: "Window") -> None:
        self._window, self._session = window, window.session
        self._folders: dict[Path | None, Path] = {}  # by source: where its last export went
        self._writing: dict[Path, Errand] = {}

    def suggestion(self, table: Table, ending: str, suffix: str) -> Path:
        stem = re.sub(r'[\\/:*?"<>|]', "_", Path(table.name).stem)
        folder = self._folders.get(table.path)
        if folder is None and table.path and not table.path.is_relative_to(RESOURCES):
            folder = table.path.absolute().parent
        if folder is None or not folder.is_dir():
            documents = QStandardPaths.StandardLocation.DocumentsLocation
            folder = Path(QStandardPaths.writableLocation(documents))
        return folder / f"{stem}{'_' * bool(ending)}{ending}{suffix}"

    def choose(
        self,
        title: str,
        suggested: Path,
        suffixes: Sequence[str],
        written: Callable[[Path], list[Path]] = lambda path: [path],
    ) -> Path | None:
        """`written` gives the files that a name stands for."""
        filters = {f"{KINDS[suffix]} (*{suffix})": suffix for suffix in suffixes}
        name, picked = QFileDialog.getSaveFileName(
            self._window, title, str(suggested), ";;".join(filters)
        )
        if not name:
            return None
        known = {other for one in suffixes for other in (one, *_OTHER_SPELLINGS.get(one, ()))}
        is_whole = Path(name).suffix.lower() in known
        path = Path(name if is_whole else name + filters.get(picked, suffixes[0]))
        table = self._session.state.document.table
        source = table.path if table else None
        self._folders[source] = path.parent
        return path if self._may_replace(written(path), Path(name), source) else None

    def _may_replace(self, paths: list[Path], confirmed: Path, source: Path | None) -> bool:
        """The file dialog has asked only about the name as it was typed."""
        if source and any(is_same_file(path, source) for path in paths):
            question = f"Replace {source.name}, the file that you are clustering?"
            detail = "Whatever it holds besides this table, such as other sheets, will be lost."
        elif there := [path.name for path in paths if path != confirmed and path.exists()]:
            question = f"Replace {listing(there)}?"
            detail = f"{'They are' if there[1:] else 'It is'} in that folder already."
        else:
            return True
        return bool(ask(self._window, question, detail, {"Replace": Role.DestructiveRole}))

    def write(self, path: Path, work: Work[T], then: Callable[[T], object]) -> None:
        """Each file has a lane of its own, so that one export never cancels another."""

        def errand() -> Errand:
            outcome = yield from work
            yield lambda: self._writing.pop(path, None)
            yield lambda: then(outcome)

        self._writing[path] = errand()
        self._session.start(f"writing {path}", self._writing[path], f"{path.name} was not written.")

    def tell_of(self, path: Path, text: str) -> None:
        places = {"Open it": path.absolute(), "Show the folder": path.absolute().parent}
        ways = [
            Action(words, {}, partial(QDesktopServices.openUrl, QUrl.fromLocalFile(place)))
            for words, place in places.items()
        ]
        self._session.tell(Note(text, ways))

    @property
    def being_written(self) -> list[Path]:
        return [path for path, errand in self._writing.items() if is_going(errand)]
