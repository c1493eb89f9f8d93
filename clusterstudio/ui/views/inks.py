"""The colour of each point: by cluster, by blended memberships, or by some column."""

from dataclasses import dataclass, field

import numpy as np
from PySide6.QtGui import QColor

from clusterstudio.core.arrays import Floats, Ints, Mask
from clusterstudio.core.palette import NOISE_COLOR, color_of
from clusterstudio.session.looks import Axis
from clusterstudio.session.pictures import Picture
from clusterstudio.session.state import State
from clusterstudio.ui.views.legend import cluster_entries

RAMP = ("#46327e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#a0da39", "#f5dc2a")  # viridis
_RAMP_STEPS = 48
_MOST_BLENDED = 200_000
DIMMED = 0.07


@dataclass(frozen=True, eq=False)
class Inking:
    codes: Ints  # (n,) from -1
    inks: Floats  # (codes + 1, 4) red, green and blue to 255, and a weight; code -1 comes first
    legend: list[tuple[str, str]] = field(default_factory=list)  # text, colour
    ramp: tuple[float, float] | None = None  # the values at its ends

    def dimmed_outside(self, chosen: Mask) -> "Inking":
        pale = self.inks * [1, 1, 1, DIMMED]
        codes = self.codes + ~chosen * np.int32(len(pale))
        return Inking(codes, np.r_[self.inks, pale], self.legend, self.ramp)


def rgb(colors: list[str] | tuple[str, ...]) -> Floats:
    return np.array(
        [(ink.red(), ink.green(), ink.blue()) for ink in map(QColor, colors)], np.float64
    )


def ramp(colors: tuple[str, ...], steps: int) -> Floats:
    places, stops = np.linspace(0, 1, steps), np.linspace(0, 1, len(colors))
    return np.column_stack([np.interp(places, stops, channel) for channel in rgb(colors).T])


def _inks(colors: Floats) -> Floats:
    return np.c_[np.r_[rgb([NOISE_COLOR]), colors.reshape(-1, 3)], np.r_[0.6, np.ones(len(colors))]]


def uncolored(n: int) -> Inking:
    return Inking(np.full(n, -1, np.int32), _inks(np.empty((0, 3))))


def by_cluster(picture: Picture, state: State) -> Inking:
    colors = [state.color_at(place) for place in picture.colors.tolist()]
    legend = cluster_entries(state)
    shares = picture.memberships
    if shares is None or len(shares) > _MOST_BLENDED:
        return Inking(picture.members, _inks(rgb(colors)), legend)
    blend = shares @ rgb(colors) + (1 - shares.sum(axis=1, keepdims=True)) * rgb([NOISE_COLOR])
    coarse = (blend.clip(0, 255) / 8).astype(np.int32) @ np.array([1024, 32, 1], np.int32)
    _, firsts, codes = np.unique(coarse, return_index=True, return_inverse=True)
    return Inking(codes.astype(np.int32), _inks(blend[firsts].clip(0, 255)), legend)


def by_values(tint: Axis) -> Inking:
    known = np.isfinite(tint.values)
    if tint.levels:
        colors = [color_of(at) for at in range(len(tint.levels))]
        codes = np.where(known, tint.values, -1).astype(np.int32)
        return Inking(codes, _inks(rgb(colors)), list(zip(tint.levels, colors, strict=True)))
    if not known.any():
        return uncolored(len(known))
    # The ends are not the extremes, or one outlier would leave all the others one colour.
    low, high = np.quantile(tint.values[known][:: len(known) // 20_000 + 1], [0.01, 0.99]).tolist()
    steps = ((tint.values - low) / (high - low or 1) * _RAMP_STEPS).clip(0, _RAMP_STEPS - 1)
    codes = np.where(known, steps, -1).astype(np.int32)
    return Inking(codes, _inks(ramp(RAMP, _RAMP_STEPS)), ramp=(low, high))
