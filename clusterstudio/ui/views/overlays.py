"""What the scatter draws besides points: centres, their trails, ellipses, density and names."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from clusterstudio.analysis.bells import density, ellipses
from clusterstudio.core.arrays import Floats
from clusterstudio.ui.theme import faded, ink_on
from clusterstudio.ui.views.inks import rgb
from clusterstudio.ui.views.plot import Plot, pen, polygon
from clusterstudio.ui.views.points import image_of, packed
from clusterstudio.ui.widgets.text import CENTER, resized, write

_MOST_BADGES = 40
_CONTOURS = 7
_DENSITY_COLUMNS = 150


def draw_trails(plot: Plot, painter: QPainter, trails: Floats, colors: Sequence[str]) -> None:
    """(frames, k, 2)."""
    for path, color in zip(plot.pixels(trails).swapaxes(0, 1)[:_MOST_BADGES], colors, strict=False):
        if not np.isfinite(path).all():
            continue
        line = polygon(*path.T)
        for stroke in (pen(faded(plot.colors.card, 0.8), 3.4), pen(color, 1.5)):
            painter.setPen(stroke)
            painter.drawPolyline(line)
        painter.setBrush(QColor(plot.colors.card))
        for at, (x, y) in enumerate(path[:12]):
            painter.drawRect(
                QRectF(x - 2.5, y - 2.5, 5, 5) if at == 0 else QRectF(x - 1, y - 1, 2, 2)
            )


def draw_centers(
    plot: Plot,
    painter: QPainter,
    centers: Floats,
    colors: Sequence[str],
    numbers: Sequence[int] | None,
    is_sparse: bool,
) -> None:
    """Numbered badges; crosses where those would hide one of only a few points, or each other."""
    painter.setFont(resized(plot.small_font, 0.95, bold=True))
    radius, is_crowded = painter.fontMetrics().height() * 0.62, len(centers) > _MOST_BADGES
    for at, (x, y) in enumerate(plot.pixels(centers).tolist()):
        if not np.isfinite(x + y):
            continue
        if is_sparse or is_crowded:
            arm = 2.5 if is_crowded else 4.5
            painter.setPen(pen(plot.colors.text, 1 if is_crowded else 1.6))
            painter.drawLine(QLineF(x - arm, y - arm, x + arm, y + arm))
            painter.drawLine(QLineF(x - arm, y + arm, x + arm, y - arm))
            x, y = x + 1.6 * radius, y - 1.6 * radius
        if not is_crowded:
            painter.setPen(pen(plot.colors.card, 2))
            painter.setBrush(QColor(colors[at]))
            painter.drawEllipse(QPointF(x, y), radius, radius)
            if numbers is not None:
                box = QRectF(x - 20, y - 20, 40, 40)
                write(painter, box, str(numbers[at]), ink_on(colors[at]), CENTER)
    painter.setFont(plot.small_font)


def draw_ellipses(
    plot: Plot, painter: QPainter, centers: Floats, shapes: Floats, colors: Sequence[str]
) -> None:
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for outline, color in zip(plot.pixels(ellipses(centers, shapes)), colors, strict=False):
        painter.setPen(pen(color, 1.6))
        painter.drawPolygon(polygon(*outline.T))


def draw_density(
    plot: Plot, painter: QPainter, centers: Floats, shapes: Floats, proportions: Floats
) -> None:
    """Bands with a line between them, from a coarse grid that is stretched to the pixels."""
    (left, right), (bottom, top) = plot.ranges
    ratio = 2 if plot.is_figure else 1
    width, height = int(plot.area.width() * ratio), int(plot.area.height() * ratio)
    xs, ys = np.linspace(left, right, _DENSITY_COLUMNS), np.linspace(top, bottom, _DENSITY_COLUMNS)
    levels = (_CONTOURS * np.sqrt(density(centers, shapes, proportions, xs, ys))).astype(np.float32)
    for size in (width, height):
        places = np.linspace(0, _DENSITY_COLUMNS - 1.001, size, dtype=np.float32)
        before, share = places.astype(int), (places % 1)[:, None]
        levels = np.ascontiguousarray(levels.T)
        levels = levels[before] * (1 - share) + levels[before + 1] * share
    bands = levels.astype(np.uint8)
    bands[1:, 1:][(bands[1:, 1:] != bands[:-1, 1:]) | (bands[1:, 1:] != bands[1:, :-1])] = (
        _CONTOURS + 1
    )
    alphas = np.r_[0.03 * np.arange(_CONTOURS + 1), 0.27]
    inks = packed(np.repeat(rgb([plot.colors.muted]), len(alphas), axis=0), alphas)
    painter.drawImage(plot.area, image_of(inks.take(bands)))


def draw_names(
    plot: Plot, painter: QPainter, places: Floats, names: Sequence[str], centers: Floats
) -> None:
    """Beside each point that has room, at pixel places."""
    metrics = painter.fontMetrics()
    is_in_line = len(set(places[:, 1].tolist())) == 1  # as are the centres' trails
    taken = [QRectF(x - 4, y - 4, 8, 8) for x, y in places.tolist()]
    taken += [QRectF(x - 10, y - 10, 20, 20) for x, y in centers.tolist()]
    for (x, y), name in zip(places.tolist(), names, strict=True):
        width, height = min(metrics.horizontalAdvance(name) + 2, 130), metrics.height() - 3
        corners = [(x + 7, y - height / 2), (x - 6 - width, y - height / 2)]
        for corner in [(x - width / 2, y + 11)] * is_in_line + corners:
            box = QRectF(*corner, width, height)
            if plot.area.contains(box) and not any(box.intersects(other) for other in taken):
                write(painter, box, name, plot.colors.muted)
                taken.append(box)
                break
