"""The covariance models, by mclust's codes, and the options of a mixture."""

from dataclasses import dataclass
from typing import NamedTuple

from clusterstudio.core.options import Choice, Item, Number, Switch, option
from clusterstudio.methods.partition_starts import Starts

_ITEMS = (
    ("EII", "Round, one size", "Balls of one size, as k-means assumes."),
    ("VII", "Round", "Balls, each of its own size."),
    ("EEI", "Upright, all alike", "One ellipse for all, lined up with the columns."),
    ("VEI", "Upright, one shape", "Lined up with the columns; one shape, in different sizes."),
    ("EVI", "Upright, one size", "Lined up with the columns; one size, in different shapes."),
    ("VVI", "Upright", "Lined up with the columns; each has its own size and shape."),
    ("EEE", "Tilted, all alike", "One ellipse for all, at any tilt."),
    ("VEE", "One shape and tilt", "Copies of one ellipse in different sizes."),
    ("EVE", "One size and tilt", "Ellipses with the same axes and size, in different shapes."),
    ("VVE", "One tilt", "Ellipses with the same axes; each has its own size and shape."),
    ("EEV", "One size and shape", "Copies of one ellipse, each turned its own way."),
    ("VEV", "One shape", "One shape; each has its own size and tilt."),
    ("EVV", "One size", "One size; each has its own shape and tilt."),
    ("VVV", "All free", "Each has its own size, shape and tilt. It needs the most rows."),
    ("E", "One width", "For a single column: bells of one width."),
    ("V", "Own widths", "For a single column: each bell has its own width."),
)
MODELS = Choice(
    (
        Item("auto", "Automatic", "Fits every model and keeps the one with the best BIC."),
        *(Item(code, f"{label} ({code})", sentence) for code, label, sentence in _ITEMS),
    ),
    aliases={"spherical": "VII", "diag": "VVI", "tied": "EEE", "full": "VVV"},
)
LATENT_CLASSES = "Latent classes"  # the one model of a table without numbers


class Model(NamedTuple):
    """Volume, shape and axes are each Equal across components, Variable, or the Identity."""

    code: str
    volume: str
    shape: str
    axes: str

    @classmethod
    def named(cls, code: str) -> "Model":
        return cls(code, *("EII" if code == LATENT_CLASSES else code.ljust(3, "I")))

    def covariance_parameters(self, k: int, d: int) -> int:
        copies = {"I": 0, "E": 1, "V": k}
        shapes, axes = copies[self.shape] * (d - 1), copies[self.axes] * d * (d - 1) // 2
        return copies[self.volume] + shapes + axes if d else 0

    def rows_needed(self, k: int, d: int) -> int:
        """With fewer, some fit is nearly flat by chance, and BIC cannot be trusted to see it."""
        if self.axes == "I":
            return 2 * k
        return 2 * k * (d + 1) if self.axes == "V" else 2 * (k + d)

    def few_rows(self, d: int) -> float:
        """So many rows can lie close together, or nearly in a plane, by chance."""
        return 5.0 + (2 * d if self.axes != "I" and self.shape == "V" else 0)


def models_for(asked: str, d: int) -> list[Model]:
    """The models that an option's value stands for, given the number of numeric columns."""
    if d == 0:
        return [Model.named(LATENT_CLASSES)]
    if asked == "auto":
        return [Model.named(code) for code, _, _ in _ITEMS if (len(code) == 1) == (d == 1)]
    return [Model.named(asked[0] if d == 1 else asked)]


@dataclass(frozen=True)
class MixtureOptions(Starts):
    model: str = option("auto", MODELS, "Shapes", "What the clusters' ellipses have in common.")
    noise: bool = option(
        False, Switch(), "Noise", "Outliers go to an even background instead of to a cluster."
    )
    heavy_tails: bool = option(
        False,
        Switch(),
        "Heavy tails",
        "Student-t clusters, each with tails of its own, which far rows barely pull.",
    )
    prior: bool = option(
        False,
        Switch(),
        "Prior",
        "A weak Bayesian prior, which keeps small clusters from collapsing.",
        advanced=True,
    )
    hard: bool = option(
        False,
        Switch(),
        "Hard assignment",
        "Each row counts wholly for one cluster: k-means with ellipses.",
        advanced=True,
    )
    max_iter: int = option(
        1000,
        Number(1, 1_000_000, whole=True),
        "Most iterations",
        "A run stops here even if it is still improving.",
        advanced=True,
    )
