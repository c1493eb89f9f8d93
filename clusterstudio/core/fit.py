"""What a method returns, in the row order and units of its Features."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from clusterstudio.core.arrays import Floats, FrozenArrays, Ints
from clusterstudio.core.notes import Note
from clusterstudio.core.tree import Tree


@dataclass(frozen=True, eq=False)
class Curve(FrozenArrays):
    """A measure against k: one line, or one for each model."""

    measure: str
    ks: Ints  # (points,)
    lines: Mapping[str, Floats]  # name: (points,), NaN where there is no value
    pick: int | None = None  # the knee, or the best
    is_share: bool = False  # shown as percentages
    remark: str = ""  # "from a sample of 5,000 rows"
    errors: Floats | None = None  # (points,) half the height of each error bar, for one line


@dataclass(frozen=True, eq=False)
class Fit(FrozenArrays):
    """Only the parts that the method has are set. The pipeline cuts a tree that has no labels."""

    labels: Ints | None = None  # (n,) from 0 with none unused, -1 for noise
    tree: Tree | None = None
    roots: Ints | None = None  # (k,) from left to right, where the labels are branches of the tree
    min_size: int = 1  # when the tree is cut, smaller branches are noise
    refines_cut: bool = False  # the pipeline follows each cut with k-means
    centers: Floats | None = None  # (k, d), where they are not the means of the members
    medoids: Ints | None = None  # (k,) feature rows
    covariances: Floats | None = None  # (k, d, d)
    proportions: Floats | None = None  # (k,)
    memberships: Floats | None = None  # (n, k); what a row lacks of 1 is noise
    per_row: Mapping[str, Floats] = field(default_factory=dict)  # "uncertainty": (n,)
    objective: float | None = None  # where it is not the within-cluster sum of squares
    objective_name: str = "Within-cluster sum of squares"
    curve: Curve | None = None  # where the method chooses k by a measure of its own
    figures: Mapping[str, Any] = field(default_factory=dict)  # for the summary: "bic", "iterations"
    chosen: Mapping[str, Any] = field(default_factory=dict)  # what its `auto` options became
    keeps_numbering: bool = False  # the user gave the centres, and so their order
    model: Mapping[str, NDArray[Any]] | None = None  # a fitted mixture, for placing new rows
    notes: tuple[Note, ...] = ()
