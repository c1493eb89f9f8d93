"""The window's one way to what is written and kept."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QMenu, QToolBar

from clusterstudio.session.exporting import Choices, export
from clusterstudio.session.job import Errand
from clusterstudio.ui.widgets.parts import button

if TYPE_CHECKING:
    from clusterstudio.ui.actions import Actions
    from clusterstudio.ui.window import Window


class Saving:
    def __init__(self, window: "Window") -> None:
        self._window, self._session = window, window.session

    def fill_file_menu(self, actions: "Actions", menu: QMenu) -> None:
        pass

    def fill_export_menu(self, actions: "Actions", menu: QMenu) -> None:
        actions.add(menu, "&Labels…", self.export_labels, "Ctrl+E", when=lambda now: now.is_current)

    def fill_toolbar(self, actions: "Actions", bar: QToolBar) -> None:
        labels = actions.by_name["Labels"]
        self.export_button = button("Export…", labels.trigger, "primary")
        labels.enabledChanged.connect(self.export_button.setEnabled)
        bar.addWidget(self.export_button)

    def open_if_project(self, path: Path) -> bool:
        return False

    def may_close(self) -> bool:
        return True

    def export_labels(self) -> None:
        state = self._session.state
        path, _ = QFileDialog.getSaveFileName(self._window, "Export the labels", "", "CSV (*.csv)")

        def errand() -> Errand:
            assert state.result is not None
            yield from export(state, "labels", Choices(), Path(path))
            yield lambda: self._session.tell(f"The labels are in {Path(path).name}.")

        if path:
            self._session.start("writing", errand())
