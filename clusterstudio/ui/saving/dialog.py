"""The frame that both export dialogs share: a list, settings, a preview and the buttons."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QWidget

from clusterstudio.session.job import Errand
from clusterstudio.ui.saving.files import Files
from clusterstudio.ui.widgets.parts import Card, button, column, named, row
from clusterstudio.ui.widgets.text import Elided

if TYPE_CHECKING:
    from clusterstudio.ui.window import Window

_LANE, _SIDE = "previewing", 300


class ExportDialog(QDialog):
    def __init__(
        self, window: "Window", files: Files, title: str, items: Mapping[str, str]
    ) -> None:
        """`items` are the things to choose from, as key: label."""
        super().__init__(window)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.session, self.files, self._keys = window.session, files, list(items)
        self.items = named(QListWidget(), "What to export")
        self.items.addItems(list(items.values()))
        line = self.fontMetrics().height() + 10
        for at in range(len(items)):
            self.items.item(at).setSizeHint(QSize(0, line))
        self.items.setFixedHeight(line * len(items) + 4)
        what, self.settings, self.preview = Card("What"), Card("Settings"), Card("Preview")
        what.body.addWidget(self.items)
        for card in (what, self.settings):
            card.setFixedWidth(_SIDE)
        self.remark = Elided(role="hint", lines=2)
        self.copy_button = button("Copy", self.copy)
        self.export_button = button("Export…", self.export)
        self.export_button.setDefault(True)
        buttons = row(
            self.remark, self.copy_button, button("Cancel", self.reject), self.export_button
        )
        buttons.setStretch(0, 1)
        buttons.setContentsMargins(4, 0, 0, 0)
        side = column(what, self.settings, spacing=8)
        side.setStretch(1, 1)
        self.setLayout(layout := column(middle := row(side, self.preview, spacing=8), buttons))
        middle.setStretch(1, 1)
        layout.setContentsMargins(12, 12, 12, 10)
        self.finished.connect(lambda: self.session.cancel(_LANE))

    @property
    def key(self) -> str:
        return self._keys[max(0, self.items.currentRow())]

    def begin(self, key: str, shown: QWidget, changed: Callable[[], None]) -> None:
        self.preview.body.addWidget(shown, 1)
        self.settings.body.addStretch()
        self.items.currentRowChanged.connect(lambda: changed())
        self.items.setCurrentRow(self._keys.index(key))
        self.open()

    def work_out(self, errand: Errand) -> None:
        """In place of whatever was being worked out for the preview."""
        self.session.start(_LANE, errand)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in a field is for seeing its effect in the preview."""
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if not (is_enter and isinstance(self.focusWidget(), QLineEdit)):
            super().keyPressEvent(event)

    def copy(self) -> None:
        raise NotImplementedError

    def export(self) -> None:
        raise NotImplementedError
