"""What the merging and the splitting tree have in common once the tree is built."""

from typing import Any, Protocol

from clusterstudio.core.fit import Fit
from clusterstudio.core.notes import Note
from clusterstudio.core.options import Choice, Item, Number, Switch, option
from clusterstudio.core.steps import Work
from clusterstudio.core.tree import Tree
from clusterstudio.distances.space import Space
from clusterstudio.methods.leaf_order import MOST_ROWS, optimally_ordered, ordering_bytes

_LEAF_ORDERS = Choice(
    (
        Item("plain", "As joined", "The tighter branch goes on the left, as in R."),
        Item(
            "optimal",
            "Optimal",
            f"Similar rows stand side by side. For up to {MOST_ROWS:,} rows.",
        ),
    ),
    aliases={"true": "optimal", "false": "plain"},
)


class TreeOptions(Protocol):
    @property
    def leaf_order(self) -> str: ...
    @property
    def refine(self) -> bool: ...


def min_size_option() -> Any:
    help = "The fewest rows in a cluster. Smaller branches of a tree are noise, and k skips them."
    return option(None, Number(least=1, whole=True, unset="auto"), "Smallest cluster", help)


def leaf_order_option() -> Any:
    help = "How the branches are turned in the drawing. It changes no cluster."
    return option("plain", _LEAF_ORDERS, "Leaf order", help, advanced=True)


def refine_option() -> Any:
    help = "A tree cannot undo an early step. This moves rows to the nearest centre afterwards."
    return option(False, Switch(), "Refine the cut with k-means", help, advanced=True)


def option_bytes(space: Space, options: TreeOptions) -> int:
    return ordering_bytes(len(space)) if options.leaf_order == "optimal" else 0


def fit_of(space: Space, tree: Tree, options: TreeOptions, **parts: Any) -> Work[Fit]:
    if options.leaf_order == "optimal" and len(space) <= MOST_ROWS:
        tree = yield from optimally_ordered(space, tree)
    elif options.leaf_order == "optimal":
        text = (
            f"The leaves stand as joined: the optimal order is for up to {MOST_ROWS:,} rows, "
            f"and there are {len(space):,}. The clusters are the same either way."
        )
        parts["notes"] = (Note(text),)
    return Fit(tree=tree, refines_cut=options.refine, **parts)
