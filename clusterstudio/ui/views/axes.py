"""Axes with sensible digits, whole numbers where only those exist, or names."""

import html
import math
from collections.abc import Callable, Mapping

import pyqtgraph as pg
from PySide6.QtGui import QFont, QFontMetrics

from clusterstudio.ui.theme import Colors
from clusterstudio.ui.widgets.text import shortened


def round_ticks(low: float, high: float, most: float, least_step: float = 0) -> list[float]:
    """At most about so many multiples of 1, 2 or 5 times a power of ten."""
    if not 0 < high - low < math.inf:
        return []
    rough = max((high - low) / max(most, 1), least_step)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough * 0.999)
    return [at * step for at in range(math.ceil(low / step), math.floor(high / step) + 1)]


def tick_texts(ticks: list[float]) -> list[str]:
    """All with the same number of decimals: as many as it takes to tell them apart."""
    largest = max(map(abs, ticks), default=0)
    step = ticks[1] - ticks[0] if len(ticks) > 1 else largest or 1
    if largest and not 1e-4 < largest < 1e9:
        digits = max(1, math.ceil(math.log10(largest / step)) + 1)
        return [f"{tick:.{digits}g}".replace("-", "−") for tick in ticks]
    decimals = max(0, -math.floor(math.log10(step * 1.001)))
    return [f"{tick:z,.{decimals}f}".replace("-", "−") for tick in ticks]


def percentages(ticks: list[float]) -> list[str]:
    return [f"{text}%" for text in tick_texts([100 * tick for tick in ticks])]


class Axis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self.is_upright = side == "left"
        self.title = self.short_title = ""
        self.names: Mapping[float, str] | None = None  # in place of numbers
        self.name_room = 0.0  # pixels for an upright axis's names, if not the usual
        self.spare = 0  # pixels under the plot, for names that it draws there itself
        self.least, self.least_step = -math.inf, 0.0
        self.wording: Callable[[list[float]], list[str]] = tick_texts
        self.metrics = QFontMetrics(QFont())
        self.enableAutoSIPrefix(False)

    def restyle(self, colors: Colors, font: QFont) -> None:
        self.metrics = QFontMetrics(font)
        self.setPen(pg.mkPen(None))
        self.setStyle(tickAlpha=0)
        self.setTextPen(colors.muted)
        self.label.setFont(font)
        self.setStyle(tickFont=font, tickTextOffset=4, hideOverlappingLabels=False)
        self.setStyle(textFillLimits=[])
        self._shown: tuple[object, ...] = ()

    def lay_out(self, low: float, high: float, pixels: float) -> list[float]:
        """Sets the ticks, the title and the axis's own thickness; returns where the ticks are."""
        line, width_of = self.metrics.height(), self.metrics.horizontalAdvance
        length = pixels
        if self.names is None:
            pixels, low = (
                pixels * (high - max(low, self.least)) / (high - low),
                max(low, self.least),
            )
            ticks = round_ticks(low, high, pixels / (2.0 * line), self.least_step)
            if not self.is_upright:
                widest = max(map(width_of, self.wording(ticks)), default=0)
                ticks = round_ticks(
                    low,
                    high,
                    pixels / (widest + (1.2 if self.least_step else 2.4) * line),
                    self.least_step,
                )
            texts = self.wording(ticks)
        else:
            ticks = [at for at in self.names if low <= at <= high]
            room = pixels / max(len(ticks), 1)
            stride = math.ceil((line if self.is_upright else 3 * line) / max(room, 1e-3))
            ticks, width = (
                ticks[::stride],
                self.name_room or 9 * line if self.is_upright else room * stride - 8,
            )
            texts = [self._fitted(self.names[at], width) for at in ticks]
        title = self._fitted_title(length + line)
        if (ticks, texts, title, self.spare) != self._shown:
            self._shown = (ticks, texts, title, self.spare)
            self.setTicks([list(zip(ticks, texts, strict=True))])
            self.setLabel(html.escape(title))
            self.showLabel(bool(title))
            beside = line + 4 if title else 0
            if self.is_upright:
                # In strides, so that the plot does not tremble as the digits change.
                self.setWidth(
                    12 * math.ceil(max(map(width_of, texts), default=0) / 12) + 8 + beside
                )
            else:
                self.setHeight((line + 4 if texts else self.spare) + beside)
        return ticks

    def _fitted_title(self, room: float) -> str:
        fits = self.metrics.horizontalAdvance(self.title) <= room
        return self.title if fits else self._fitted(self.short_title or self.title, room)

    def _fitted(self, text: str, width: float) -> str:
        return shortened(text, self.metrics, width)
