"""Light and dark: the colours, the style sheet made from them, and the icons."""

import sys
from dataclasses import asdict, dataclass
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from clusterstudio.core.resources import RESOURCES


@dataclass(frozen=True)
class Colors:
    window: str
    card: str
    field: str
    hover: str
    border: str
    grid: str
    text: str
    muted: str
    faint: str
    accent: str
    button: str  # under white text
    tint: str  # behind what is selected
    caution: str  # behind a warning
    warning: str


LIGHT = Colors(
    window="#f2f4f7", card="#ffffff", field="#f7f8fa", hover="#e8ebf0", border="#dfe3ea",
    grid="#eff1f5", text="#1c2330", muted="#5f6b7e", faint="#a3abb8", accent="#2a67d4",
    button="#2a67d4", tint="#e3edfd", caution="#fdf0d3", warning="#a86400",
)  # fmt: skip
DARK = Colors(
    window="#13161c", card="#1c2028", field="#252a34", hover="#2b313c", border="#2f3642",
    grid="#262b35", text="#e6e9ef", muted="#9ba4b4", faint="#616b7c", accent="#6aa0f8",
    button="#316fdc", tint="#26395a", caution="#3b3018", warning="#f0b24a",
)  # fmt: skip
THEMES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}


def colors() -> Colors:
    """Those that are in use."""
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def apply_theme(name: str) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    is_dark_outside = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if name == "dark" or (name == "system" and is_dark_outside) else LIGHT
    if not application.styleSheet():
        application.setStyle("Fusion")
        application.setFont(_font(application.font()))
    elif chosen is colors():
        return
    application.setPalette(_palette(chosen))
    size = application.font().pointSizeF()
    sizes = {"small": 0.92 * size, "large": 1.2 * size, "huge": 2.2 * size}
    sheet = Template((RESOURCES / "style.qss").read_text("utf-8"))
    application.setStyleSheet(
        sheet.substitute(asdict(chosen) | sizes, resources=RESOURCES.as_posix())
    )
    for window in application.topLevelWidgets():
        owners: list[QAction | QAbstractButton] = [
            *window.findChildren(QAction),
            *window.findChildren(QAbstractButton),
        ]
        for owner in owners:
            if owner.property("glyph"):
                set_icon(owner, owner.property("glyph"))


def _font(system: QFont) -> QFont:
    """A Linux desktop that names no font of its own would get the very wide DejaVu."""
    if sys.platform == "linux" and system.family() in ("Sans Serif", "DejaVu Sans"):
        system.setFamilies(["Inter", "Noto Sans", "Liberation Sans", system.family()])
    return system


def _palette(chosen: Colors) -> QPalette:
    palette, role = QPalette(QColor(chosen.card), QColor(chosen.window)), QPalette.ColorRole
    for one in (
        role.Text,
        role.WindowText,
        role.ButtonText,
        role.ToolTipText,
        role.HighlightedText,
    ):
        palette.setColor(one, chosen.text)
        palette.setColor(QPalette.ColorGroup.Disabled, one, chosen.faint)
    palette.setColor(role.Base, chosen.card)
    palette.setColor(role.Highlight, chosen.tint)
    palette.setColor(role.Link, chosen.accent)
    palette.setColor(role.PlaceholderText, chosen.muted)
    return palette


def icon(name: str, color: str | None = None) -> QIcon:
    """One of the Phosphor set."""
    return qtawesome.icon(f"ph.{name}", color=color or colors().text, color_disabled=colors().faint)


def set_icon(owner: QAction | QAbstractButton, name: str) -> None:
    """An icon that follows the theme."""
    owner.setProperty("glyph", name)
    owner.setIcon(icon(name))


def set_role(widget: QWidget, role: str) -> None:
    """Picks the widget's rule in the style sheet."""
    if widget.property("role") != role:
        was_styled = widget.property("role") is not None
        widget.setProperty("role", role)
        if was_styled:
            widget.style().polish(widget)
            widget.update()


def faded(color: str, alpha: float) -> QColor:
    result = QColor(color)
    result.setAlphaF(alpha)
    return result


def ink_on(color: str) -> str:
    """The colour of text that can be read on it."""
    ground = QColor(color)
    is_light = 0.3 * ground.red() + 0.59 * ground.green() + 0.11 * ground.blue() > 158
    return DARK.window if is_light else LIGHT.card
