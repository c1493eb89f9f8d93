"""Chooses a view, a size and a format, and shows the figure as it will be."""

from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from clusterstudio.core.errors import ClusterStudioError, SettingsError
from clusterstudio.core.options import Choice, Item, Number, Switch, changed, option, options_of
from clusterstudio.session.exporting import why_not_now
from clusterstudio.session.job import Errand, no_work
from clusterstudio.session.looks import PER_ROW
from clusterstudio.session.reporting import scatter_needs, with_findings
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.saving.dialog import ExportDialog
from clusterstudio.ui.saving.figures import Figure, Paper
from clusterstudio.ui.saving.files import Files
from clusterstudio.ui.theme import colors
from clusterstudio.ui.views.plot import Plot
from clusterstudio.ui.widgets.form import Form
from clusterstudio.ui.widgets.text import CENTER
from clusterstudio.ui.workspace import FIGURES

if TYPE_CHECKING:
    from clusterstudio.ui.window import Window

SIZES = {
    "page": ("Page width", Paper(170, 110, 9)),
    "column": ("One journal column", Paper(85, 70, 7)),
    "square": ("Square", Paper(170, 170, 9)),
    "slide": ("Slide, 16:9", Paper(254, 143, 14)),
}
_FORMATS = Choice(
    (
        Item("png", "PNG", "Pixels, which every program takes."),
        Item("svg", "SVG", "Shapes and text, which a drawing program can edit."),
        Item("pdf", "PDF", "Shapes and text with the fonts built in, as journals ask."),
    )
)
_PRESETS = Choice((*(Item(key, one[0]) for key, one in SIZES.items()), Item("own", "Custom")))
_SIDE = Number(40, 420, whole=True)
_PREVIEW_PIXELS = 1_400
_ARRIVING_LATER = {"Dendrogram": ["outline"], "Heat map": ["outline"], "Elbow curve": ["curve"]}


@dataclass(frozen=True)
class FigureChoices:
    format: str = option("png", _FORMATS, "Format", "")
    size: str = option("page", _PRESETS, "Size", "")
    width: int = option(170, _SIDE, "Width, mm", "")
    height: int = option(110, _SIDE, "Height, mm", "")
    points: float = option(9.0, Number(5, 28), "Type, pt", "The size of the lettering.")
    dpi: int = option(
        300,
        Number(72, 600, whole=True),
        "Dots per inch",
        "Journals ask for 300 or 600.",
        applies=lambda choices: choices.format == "png",
    )
    with_selection: bool = option(False, Switch(), "Highlight the selection", "")

    @property
    def paper(self) -> Paper:
        return Paper(self.width, self.height, self.points, self.dpi)


class _Sheet(QWidget):
    """The figure as a sheet of paper, or the reason why there is none."""

    image: QImage | None = None
    message = ""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            room = QRectF(self.rect()).adjusted(6, 2, -10, -6)
            if self.image is None:
                painter.setPen(QColor(colors().muted))
                painter.drawText(room, CENTER | Qt.TextFlag.TextWordWrap, self.message)
                return
            keeping = Qt.AspectRatioMode.KeepAspectRatio
            box = QRectF(room.topLeft(), QSizeF(self.image.size()).scaled(room.size(), keeping))
            box.moveCenter(room.center())
            size = (box.size() * self.devicePixelRatioF()).toSize()
            smoothly = Qt.TransformationMode.SmoothTransformation
            painter.drawImage(box.toRect(), self.image.scaled(size, keeping, smoothly))
            painter.setPen(QColor(colors().border))
            painter.drawRect(box.toRect())


class FigureDialog(ExportDialog):
    def __init__(self, window: "Window", files: Files) -> None:
        super().__init__(window, files, "Export a figure", {name: name for name in FIGURES})
        self._window, self.sheet = window, _Sheet(accessibleName="Preview")
        self.sheet.setMinimumSize(480, 320)
        self._ready: State | None = None  # with all that the chosen view draws
        try:
            self.choices = changed(FigureChoices(), window.preferences.get("figure", {}))
        except SettingsError:
            self.choices = FigureChoices()
        offered = options_of(FigureChoices)
        if self.session.state.selection is None:
            del offered["with_selection"]
        self.form = Form(offered, self._change)
        self.settings.body.addWidget(self.form)
        self.resize(1020, 600)
        page = window.workspace.drawer.current
        self.begin(page if page in FIGURES else next(iter(FIGURES)), self.sheet, self._gather)
        Follower(self, self.session, self._refresh)

    def _refresh(self, old: State, new: State) -> None:
        drawn = _ARRIVING_LATER.get(self.key, ())
        if old.run and new.differs(old, "run", "is_running", *drawn):
            self._gather()

    def _change(self, **changes: Any) -> None:
        if changes.get("size") in SIZES:
            changes |= asdict(replace(SIZES[changes["size"]][1], dpi=self.choices.dpi))
        elif changes.keys() & {"width", "height"}:
            changes["size"] = "own"
        try:
            self.choices, refusal = changed(self.choices, changes), ""
        except SettingsError as wrong:
            refusal = str(wrong).capitalize()
        self._draw()
        self.remark.setText(refusal or self.remark.text())

    def _gather(self) -> None:
        state, look = self.session.state, self.session.state.document.look
        needed = [name for name in [getattr(FIGURES[self.key], "inquiry", "")] if name]
        if self.key == "Scatter":
            needed += scatter_needs(state) + ["trust"] * look.color.startswith(PER_ROW)
        elif self.key == "Elbow curve" and look.measure:
            needed.append("measures")

        def errand() -> Errand:
            try:
                ready = yield from with_findings(state, *needed)
                yield lambda: self._take(ready, "")
            except ClusterStudioError as refusal:
                reason = str(refusal)
                yield lambda: self._take(None, reason)

        self._take(None, why_not_now(state) or "Working it out…")
        self.work_out(errand() if not why_not_now(state) else no_work())

    def _take(self, ready: State | None, message: str) -> None:
        self._ready, self.sheet.message = ready, message
        self._draw()

    def figure(self) -> Figure:
        assert self._ready is not None
        state = self._ready if self.choices.with_selection else replace(self._ready, selection=None)
        views = self._window.workspace.findChildren(Plot)
        like = next((one for one in views if type(one) is FIGURES[self.key]), None)
        return Figure(
            self.key, state, self.choices.paper, like if like and like.isVisible() else None
        )

    def _draw(self) -> None:
        choices, self.sheet.image = self.choices, None
        self.form.show_values(choices)
        if self._ready is not None:
            figure = self.figure()
            self.sheet.message = figure.plot.message
            if not figure.plot.message:
                longest = max(choices.width, choices.height)
                self.sheet.image = figure.image(_PREVIEW_PIXELS * 25.4 / longest)
            figure.close()
        pixels = choices.paper.pixels(choices.dpi)
        size = f"{choices.width} × {choices.height} mm"
        if choices.format == "png":
            size += f", {pixels.width():,} × {pixels.height():,} pixels"
        self.remark.setText(f"{size}. {_FORMATS.item(choices.format).help}")
        for one in (self.copy_button, self.export_button):
            one.setEnabled(self.sheet.image is not None)
        self.sheet.update()

    def copy(self) -> None:
        figure = self.figure()
        QApplication.clipboard().setImage(figure.image(self.choices.dpi))
        self._finish(figure)
        self.session.tell("The figure is on the clipboard.")

    def export(self) -> None:
        figure, session, suffix = self.figure(), self.session, f".{self.choices.format}"
        assert session.state.document.table is not None
        ending = self.key.lower().replace(" ", "_")
        suggested = self.files.suggestion(session.state.document.table, ending, suffix)
        suffixes = list(dict.fromkeys([suffix, *(f".{item.name}" for item in _FORMATS.items)]))
        if path := self.files.choose("Export the figure", suggested, suffixes):
            told = f"The figure is in {path.name}."
            self.files.write(path, figure.saving(path), lambda _: self.files.tell_of(path, told))
            self._finish(figure)
        else:
            figure.close()

    def _finish(self, figure: Figure) -> None:
        figure.close()
        self._window.preferences.set("figure", asdict(self.choices) | {"with_selection": False})
        self.accept()
