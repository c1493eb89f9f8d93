"""A view drawn afresh for paper: white, at a size in millimetres, with type of a given size."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFont, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from clusterstudio.core.steps import Step, Work
from clusterstudio.core.version import VERSION
from clusterstudio.export.atomic import replacing
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.views.plot import Plot
from clusterstudio.ui.workspace import FIGURES

_INCH = 25.4  # millimetres
_MARGIN = 4  # pixels
_POINTS = 9  # a plot is laid out with this type and then scaled, so that its marks keep in step


@dataclass(frozen=True)
class Paper:
    width: int = 170  # millimetres
    height: int = 110
    points: float = 9  # of the type
    dpi: int = 300  # of a PNG

    def pixels(self, dpi: float) -> QSize:
        return QSize(round(self.width / _INCH * dpi), round(self.height / _INCH * dpi))


def _is_zoomed(plot: Plot, side: int) -> bool:
    return plot.zooms[side] and np.ptp(plot.ranges[side]) < 0.999 * np.ptp(plot.home[side])


class Figure:
    """It has a session of its own, which holds still. Close it when done."""

    def __init__(self, name: str, state: State, paper: Paper, like: Plot | None = None) -> None:
        """`like` is the view on screen, whose zoom is taken over."""
        self.name, self.paper, still = name, paper, Session()
        still.state = state
        self.plot = plot = FIGURES[name](still, True)
        plot.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        plot.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        font = QFont(QApplication.font())
        font.setPointSizeF(_POINTS)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # it is to be enlarged
        plot.setFont(font)
        plot.restyle()
        self._dpi, self._zoom = plot.logicalDpiX(), paper.points / _POINTS
        self._size = paper.pixels(self._dpi / self._zoom)
        plot.resize(self._size - QSize(2 * _MARGIN, 2 * _MARGIN))
        plot.show()
        if like is not None and not like.message:
            plot.zoom_to(*(like.ranges[s] if _is_zoomed(like, s) else plot.home[s] for s in (0, 1)))
        plot.lay_out_axes()

    def close(self) -> None:
        self.plot.hide()
        self.plot.deleteLater()

    def _paint(self, device: QPaintDevice, scale: float = 1) -> None:
        """The device must have the screen's resolution, or the axes' text goes astray."""
        view = self.plot.viewport().rect()
        with QPainter(device) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing
            )
            painter.scale(scale * self._zoom, scale * self._zoom)
            painter.fillRect(QRectF(0, 0, self._size.width() + 1, self._size.height() + 1), "white")
            target = QRectF(view.translated(_MARGIN, _MARGIN))
            self.plot.scene().render(painter, target, QRectF(view))

    def image(self, dpi: float) -> QImage:
        image = QImage(self.paper.pixels(dpi), QImage.Format.Format_RGB32)
        image.fill("white")
        self._paint(image, dpi / self._dpi)
        image.setDotsPerMeterX(round(1000 * dpi / _INCH))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return image

    def _drawing(self, suffix: str) -> bytes:
        device: QSvgGenerator | QPdfWriter
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        if suffix == ".svg":
            device = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the tiny one cannot clip
            device.setOutputDevice(buffer)
            device.setSize(self.paper.pixels(self._dpi))
            device.setViewBox(QRect(QPoint(), device.size()))
            device.setDescription(f"Made with Cluster Studio {VERSION}")
        else:
            device = QPdfWriter(buffer)
            millimetres, exactly = QPageSize.Unit.Millimeter, QPageSize.SizeMatchPolicy.ExactMatch
            size = QSizeF(self.paper.width, self.paper.height)
            device.setPageSize(QPageSize(size, millimetres, "", exactly))
            device.setPageMargins(QMarginsF())
            device.setCreator(f"Cluster Studio {VERSION}")
        device.setResolution(self._dpi)
        device.setTitle(self.name)
        self._paint(device)
        return bytes(buffer.data().data())

    def saving(self, path: Path) -> Work[None]:
        """Paints at once, on the window's thread; the work that is left touches no widget."""
        suffix = path.suffix.lower()
        return _written(
            self.image(self.paper.dpi) if suffix == ".png" else self._drawing(suffix), path
        )


def _written(picture: QImage | bytes, path: Path) -> Work[None]:
    yield Step("Writing the figure")
    if isinstance(picture, QImage):
        buffer = QBuffer()
        picture.save(buffer, "PNG")  # type: ignore[call-overload]
        picture = bytes(buffer.data().data())
        del buffer  # on the thread that made it
    with replacing(path) as file:
        file.write(picture)
