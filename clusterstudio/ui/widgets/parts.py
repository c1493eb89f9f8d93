"""Cards, folds and buttons."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from clusterstudio.ui.theme import set_icon, set_role
from clusterstudio.ui.widgets.text import label, literal, tip

W = TypeVar("W", bound=QWidget)
STRETCH = None
Part = QWidget | QLayout | None


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for part in parts:
        if part is STRETCH:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)


def row(*parts: Part, spacing: int = 6) -> QHBoxLayout:
    _filled(layout := QHBoxLayout(), parts, spacing)
    return layout


def column(*parts: Part, spacing: int = 6) -> QVBoxLayout:
    _filled(layout := QVBoxLayout(), parts, spacing)
    return layout


def named(widget: W, name: str) -> W:
    """What a screen reader calls it."""
    widget.setAccessibleName(name)
    return widget


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def scrolling(layout: QLayout) -> QScrollArea:
    """Scrolls up and down only; the bar takes the place of the right margin."""
    layout.setContentsMargins(0, 0, 4, 0)
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(holder(layout))
    return area


def button(text: str, pressed: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(literal(text), autoDefault=False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    set_role(made, role)
    made.clicked.connect(lambda: pressed())
    return made


def tool(
    name: str, glyph: str = "", pressed: Callable[[], object] | None = None, role: str = ""
) -> QToolButton:
    """A flat button: an icon with its name as the tooltip, or with no icon, its name."""
    made = QToolButton()
    made.setAccessibleName(name)
    set_role(made, role)
    if glyph:
        set_icon(made, glyph)
        made.setIconSize(QSize(15, 15))
        made.setToolTip(tip(name))
    else:
        made.setText(literal(name))
    if pressed:
        made.clicked.connect(lambda: pressed())
    return made


class Card(QFrame):
    """A titled panel. Controls go in `header`, after the title, and content in `body`."""

    def __init__(self, title: str) -> None:
        super().__init__()
        set_role(self, "card")
        self.setAccessibleName(title)
        self.title = label(title.upper(), "caption")
        self.title.setMinimumHeight(24)
        self.header = row(self.title)
        self.body = column(self.header, spacing=4)
        self.body.setContentsMargins(12, 6, 8, 8)
        self.setLayout(self.body)


class Fold(QWidget):
    """Rare settings, out of the way until asked for."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self.content = content
        self.toggle = tool(title, role="fold")
        self.toggle.setCheckable(True)
        self.toggle.setIconSize(QSize(12, 12))
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.toggled.connect(self._unfold)
        self.setLayout(column(self.toggle, content, spacing=4))
        self._unfold(False)

    def _unfold(self, is_open: bool) -> None:
        set_icon(self.toggle, "caret-down" if is_open else "caret-right")
        self.content.setVisible(is_open)


class Popup(QFrame):
    """A card over the window, which goes away at a click outside it."""

    def __init__(self, parent: QWidget, width: int) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        set_role(self, "popup")
        self.setFixedWidth(width)
        self.body = column()
        self.body.setContentsMargins(14, 12, 14, 12)
        self.setLayout(self.body)

    def open_under(self, anchor: QWidget) -> None:
        corner, screen = anchor.mapToGlobal(anchor.rect().bottomRight()), anchor.screen()
        self.ensurePolished()
        self.resize(self.width(), max(self.heightForWidth(self.width()), self.minimumHeight()))
        left = max(corner.x() - self.width(), anchor.window().x() + 8)
        self.move(left, min(corner.y() + 4, screen.availableGeometry().bottom() - self.height()))
        self.show()
