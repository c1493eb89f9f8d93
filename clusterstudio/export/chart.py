"""A plot as SVG text: axes, ticks and labels around whatever is drawn in it."""

import html
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar, cast

import numpy as np

from clusterstudio.core.arrays import Floats
from clusterstudio.core.words import figure

INK, FAINT, GRID = "#1f2733", "#667085", "#e9ecf1"
LETTER = 6.6  # about the width of one, in pixels
Ticks = Sequence[tuple[float, str]]
Place = TypeVar("Place", Floats, float)


def escaped(text: object, most: int | None = None) -> str:
    """Users' text as it may stand in markup, cut to so many letters."""
    words = re.sub(r"[\x00-\x1f\x7f\ud800-\udfff]+", " ", str(text))
    return html.escape(words if most is None or len(words) <= most else words[: most - 1] + "…")


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    label: str = ""
    ticks: Ticks = ()


def round_ticks(low: float, high: float, most: int = 7, least_step: float = 0) -> Floats:
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    steps = (power * factor for factor in (1, 2, 5, 10, 20))
    step = max(least_step, next(step for step in steps if (high - low) / step <= most))
    return np.arange(math.ceil(low / step), math.floor(high / step + 1e-9) + 1, dtype=float) * step


def number_scale(low: float, high: float, label: str, margins: tuple[float, float]) -> Scale:
    """The margins are shares of the range, added below and above it."""
    if not high - low > 1e-14 * abs(high):
        low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
    low, high = low - margins[0] * (high - low), high + margins[1] * (high - low)
    digits = 3 + max(0, math.ceil(math.log10(max(abs(low), abs(high)) / (high - low))))
    ticks = [(at, figure(at, digits).replace("-", "−", 1)) for at in round_ticks(low, high)]
    return Scale(low, high, label, ticks)


class Chart:
    def __init__(self, x: Scale, y: Scale, size: tuple[int, int], foot: float = 0) -> None:
        """`foot` is more room under the plot."""
        self.x_scale, self.y_scale, self.size = x, y, size
        widest = max((min(len(text), 18) for _, text in y.ticks), default=0)
        self.left, self.right = 34 + LETTER * widest, size[0] - 16.0
        self.top, self.bottom = 12.0, size[1] - foot - (48 if x.ticks else 26)
        self.parts: list[str] = []
        self._draw_axes()

    def x(self, values: Place) -> Place:
        scale = self.x_scale
        return cast(Place, np.interp(values, (scale.low, scale.high), (self.left, self.right)))

    def y(self, values: Place) -> Place:
        scale = self.y_scale
        return cast(Place, np.interp(values, (scale.low, scale.high), (self.bottom, self.top)))

    def add(self, tag: str, content: str = "", **traits: object) -> None:
        """`content` is markup; stroke_width=2 becomes stroke-width="2"."""
        written = ""
        for name, value in traits.items():
            text = f"{value:.1f}" if isinstance(value, float) else html.escape(str(value))
            written += f' {name.replace("_", "-")}="{text}"'
        self.parts.append(f"<{tag}{written}>{content}</{tag}>" if content else f"<{tag}{written}/>")

    def stroke(self, path: str, color: str, width: float = 1, **traits: object) -> None:
        self.add("path", "", d=path, fill="none", stroke=color, stroke_width=width, **traits)

    def text(
        self, x: float, y: float, words: str, anchor: str = "middle", **traits: object
    ) -> None:
        """`words` is escaped already."""
        traits = {"fill": FAINT} | traits
        self.add("text", words, x=float(x), y=float(y), text_anchor=anchor, **traits)

    def _draw_axes(self) -> None:
        x, y = self.x_scale, self.y_scale
        room = max(3, int((self.right - self.left) / max(1, len(x.ticks)) / LETTER))
        for value, words in x.ticks:
            self.stroke(f"M{self.x(value):.1f} {self.top}V{self.bottom}", GRID)
            self.text(self.x(value), self.bottom + 17, escaped(words, room))
        for value, words in y.ticks:
            self.stroke(f"M{self.left} {self.y(value):.1f}H{self.right}", GRID)
            self.text(self.left - 8, self.y(value) + 4, escaped(words, 18), "end")
        middle = (self.top + self.bottom) / 2
        if x.label:
            self.text(
                (self.left + self.right) / 2, self.size[1] - 6, escaped(x.label, 90), fill=INK
            )
        if y.label:
            turn = f"rotate(-90 13 {middle:.1f})"
            most = int((self.bottom - self.top) / LETTER)
            self.text(13, middle, escaped(y.label, most), fill=INK, transform=turn)

    def svg(self, description: str) -> str:
        width, height = self.size
        return (
            f'<svg viewBox="0 0 {width} {height}" font-size="12" role="img" '
            f'aria-label="{escaped(description)}">{"".join(self.parts)}</svg>'
        )


def line_through(xs: Floats, ys: Floats) -> str:
    """A path that breaks where a value is missing."""
    is_known = np.isfinite(ys)
    moves = np.where(np.r_[False, is_known[:-1]], "L", "M")
    steps = zip(moves[is_known], xs[is_known], ys[is_known], strict=True)
    return "".join(f"{move}{x:.1f} {y:.1f}" for move, x, y in steps)
