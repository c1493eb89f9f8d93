"""Draws every point: crisp marks where they are few, one blended image where they are many."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from clusterstudio.core.arrays import Floats
from clusterstudio.kernels.image import points_image
from clusterstudio.session.pictures import MOST_MARKS
from clusterstudio.ui.views.inks import Inking

Ranges = tuple[tuple[float, float], tuple[float, float]]
Ink = tuple[float, ...]


def mark_radius(n: int, area: QRectF) -> float:
    return float(np.clip(0.14 * np.sqrt(area.width() * area.height()) / max(n, 1) ** 0.5, 1.5, 5))


def draw_points(
    painter: QPainter,
    area: QRectF,
    ranges: Ranges,
    points: Floats,
    inking: Inking,
    paper: str,
    as_vectors: bool = False,
) -> None:
    (left, right), (bottom, top) = ranges
    stretch = np.array([area.width() / (right - left), area.height() / (bottom - top)])
    if len(points) > MOST_MARKS:
        _draw_image(painter, area, ranges, points, inking, as_vectors)
        return
    places = (points - [left, top]) * stretch
    seen = np.flatnonzero(((places > -9) & (places < [area.width() + 9, area.height() + 9])).all(1))
    radius = round(4 * mark_radius(len(seen), area)) / 4
    seen = seen[np.argsort(inking.inks[inking.codes[seen] + 1, 3], kind="stable")]  # pale first
    places = places[seen] + np.array([area.left(), area.top()])
    codes, inks = (inking.codes[seen] + 1).tolist(), list(map(tuple, inking.inks.tolist()))
    if as_vectors:
        for (x, y), code in zip(places.tolist(), codes, strict=True):
            _draw_mark(painter, QPointF(x, y), radius, inks[code], paper)
        return
    ratio = painter.device().devicePixelRatioF()
    sprites = {code: _sprite(inks[code], radius, paper, ratio) for code in set(codes)}
    for (x, y), code in zip((places - radius - 1).tolist(), codes, strict=True):
        painter.drawImage(QPointF(x, y), sprites[code])


def _draw_mark(painter: QPainter, at: QPointF, radius: float, ink: Ink, paper: str) -> None:
    red, green, blue, weight = ink
    painter.setPen(QPen(QColor(paper), radius / 6) if weight > 0.5 else Qt.PenStyle.NoPen)
    painter.setBrush(QColor(int(red), int(green), int(blue), int(230 * weight**0.6)))
    painter.drawEllipse(at, radius, radius)


@lru_cache(maxsize=2048)
def _sprite(ink: Ink, radius: float, paper: str, ratio: float) -> QImage:
    side = int(np.ceil(2 * (radius + 1) * ratio))
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _draw_mark(painter, QPointF(radius + 1, radius + 1), radius, ink, paper)
    return image


def _draw_image(
    painter: QPainter, area: QRectF, ranges: Ranges, points: Floats, inking: Inking, is_fine: bool
) -> None:
    (left, right), (bottom, top) = ranges
    some = points[:: len(points) // 1000]
    in_view = len(points) * ((some >= [left, bottom]) & (some <= [right, top])).all(axis=1).mean()
    crowding = in_view / (area.width() * area.height())
    radius = 1.9 if crowding < 0.02 else 1.4 if crowding < 0.12 else 1.0 if crowding < 0.6 else 0.6
    ratio = 3 if is_fine else painter.device().devicePixelRatioF() if in_view < 30_000 else 1
    width, height = max(1, int(area.width() * ratio)), max(1, int(area.height() * ratio))
    frame = (left, width / (right - left), top, height / (bottom - top))
    pixels = points_image(points, inking.codes, inking.inks, frame, (width, height), radius * ratio)
    rim = int(radius * ratio)
    painter.drawImage(area, image_of(pixels), QRectF(rim, rim, width, height))


def image_of(pixels: np.ndarray) -> QImage:
    """Over (height, width) premultiplied ARGB, which it keeps alive."""
    height, width = pixels.shape
    return QImage(pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)


def packed(colors: Floats, alphas: Floats | float = 1.0) -> np.ndarray:
    """(..., 3) red, green and blue as premultiplied ARGB."""
    alphas = np.broadcast_to(alphas, colors.shape[:-1])
    red, green, blue = np.moveaxis((colors * alphas[..., None]).astype(np.uint32), -1, 0)
    return np.ascontiguousarray(
        (255 * alphas).astype(np.uint32) << 24 | red << 16 | green << 8 | blue
    )
