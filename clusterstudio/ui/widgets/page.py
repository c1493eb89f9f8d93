"""The drawer under the plots, and its pages."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from clusterstudio.ui.theme import set_role
from clusterstudio.ui.widgets.parts import STRETCH, column, holder, row, tool


class Page(QWidget):
    """Its `controls` stand beside the tabs while it is open."""

    def __init__(self) -> None:
        super().__init__()
        self.controls, self.body = row(), row(spacing=12)
        self.bar = holder(self.controls)
        self.setLayout(self.body)


class Drawer(QFrame):
    """A page is made when it is first opened. A click on the open tab shuts the drawer."""

    opened = Signal(bool)

    def __init__(self, makers: Mapping[str, Callable[[], Page]]) -> None:
        super().__init__()
        set_role(self, "card")
        self._makers, self._stack = makers, QStackedWidget()
        self.pages: dict[str, Page] = {}
        self.current = ""
        self.tabs = {name: tool(name, "", partial(self._toggle, name), "tab") for name in makers}
        for tab in self.tabs.values():
            tab.setCheckable(True)
        self._header = row(*self.tabs.values(), STRETCH, spacing=2)
        self.setLayout(layout := column(self._header, self._stack, spacing=4))
        layout.setContentsMargins(6, 4, 8, 4)
        self._stack.setMinimumHeight(110)
        self.open("")

    def _toggle(self, name: str) -> None:
        self.open("" if name == self.current else name)

    def open(self, name: str) -> None:
        was_open, self.current = bool(self.current), name if name in self._makers else ""
        if self.current and name not in self.pages:
            self.pages[name] = self._makers[name]()
            self._stack.addWidget(self.pages[name])
            self._header.addWidget(self.pages[name].bar)
        for other, tab in self.tabs.items():
            tab.setChecked(other == name)
        for other, page in self.pages.items():
            page.bar.setVisible(other == name)
        if self.current:
            self._stack.setCurrentWidget(self.pages[name])
        self._stack.setVisible(bool(self.current))
        self.setMaximumHeight(2**20 if self.current else self._header.sizeHint().height() + 10)
        if was_open != bool(self.current):
            self.opened.emit(bool(self.current))
