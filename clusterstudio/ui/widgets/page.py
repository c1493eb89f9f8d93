"""The drawer under the plots, and its pages."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from clusterstudio.session.session import Session
from clusterstudio.ui.theme import set_role
from clusterstudio.ui.widgets.parts import STRETCH, column, row, tool


class Page(QWidget):
    """While it can be seen, the session works out the inquiry that it names."""

    inquiry = ""
    least_height = 0  # with less, it opens in place of the plots

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.controls, self.body = row(), row(spacing=12)
        self.setLayout(layout := column(self.controls, self.body, spacing=2))
        layout.setContentsMargins(4, 0, 0, 0)
        layout.setStretch(1, 1)

    def showEvent(self, event: QShowEvent) -> None:
        self.session.want(self.inquiry, True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.want(self.inquiry, False)


class Drawer(QFrame):
    """A page is made when it is first opened. A click on the open tab shuts the drawer."""

    turned = Signal()

    def __init__(self, makers: Mapping[str, Callable[[], Page]]) -> None:
        super().__init__()
        set_role(self, "card")
        self._makers, self._stack = makers, QStackedWidget()
        self.pages: dict[str, Page] = {}
        self.current = ""
        self.tabs = {name: tool(name, "", partial(self._toggle, name), "tab") for name in makers}
        for tab in self.tabs.values():
            tab.setCheckable(True)
        self.enlarged = tool("Give it the room of the plots too", "arrows-out-simple")
        self.enlarged.setCheckable(True)
        self._header = row(*self.tabs.values(), STRETCH, self.enlarged, spacing=0)
        self.setLayout(layout := column(self._header, self._stack, spacing=4))
        layout.setContentsMargins(6, 4, 8, 4)
        self._stack.setMinimumHeight(110)
        self.open("")

    def _toggle(self, name: str) -> None:
        self.open("" if name == self.current else name)

    def open(self, name: str) -> None:
        self.current = name if name in self._makers else ""
        if self.current and name not in self.pages:
            self.pages[name] = self._makers[name]()
            self._stack.addWidget(self.pages[name])
        for other, tab in self.tabs.items():
            tab.setChecked(other == name)
        self.enlarged.setVisible(bool(self.current))
        if self.current:
            self._stack.setCurrentWidget(self.pages[name])
        self._stack.setVisible(bool(self.current))
        self.setMaximumHeight(2**20 if self.current else self._header.sizeHint().height() + 10)
        self.turned.emit()
        if self.current and self.enlarged.isChecked():
            self.setFocus()  # the plot that had it may be hidden now
