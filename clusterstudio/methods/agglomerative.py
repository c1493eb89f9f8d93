"""Trees built by joining the two closest clusters, again and again."""

from dataclasses import dataclass
from typing import Any

from clusterstudio.core.fit import Fit
from clusterstudio.core.options import Choice, Item, Number, option
from clusterstudio.core.steps import Work
from clusterstudio.core.tree import Tree
from clusterstudio.distances.space import Distance
from clusterstudio.kernels import chain as rules
from clusterstudio.methods.centroid import centroid_linkage
from clusterstudio.methods.chain import chain_bytes, chain_linkage
from clusterstudio.methods.genie import genie_linkage
from clusterstudio.methods.joins import Joins, runs_of_copies
from clusterstudio.methods.method import Method, Problem
from clusterstudio.methods.spanning import single_linkage
from clusterstudio.methods.tree_options import (
    fit_of,
    leaf_order_option,
    min_size_option,
    option_bytes,
    refine_option,
)
from clusterstudio.methods.ward import ward_tree

LINKAGES = Choice(
    (
        Item(
            "auto",
            "Automatic",
            "Ward for Euclidean, Manhattan, Chebyshev, Minkowski and Mahalanobis; else average.",
        ),
        Item(
            "ward",
            "Ward",
            "Compact clusters of similar size. This is R's ward.D2, and what SPSS calls "
            '"squared Euclidean with Ward".',
        ),
        Item(
            "ward-d",
            "Ward, unsquared",
            "Ward's formula on plain distances, as R's ward.D. Outliers count for less, "
            "and it does not minimise the sum of squares.",
        ),
        Item(
            "single",
            "Single",
            "Joins by the closest two rows. It follows any shape, "
            "but a few stray rows can chain groups together.",
        ),
        Item(
            "complete",
            "Complete",
            "Joins by the farthest two rows. Clusters are of similar width, "
            "so a large group may be split.",
        ),
        Item(
            "average",
            "Average",
            "Joins by the mean distance between rows (UPGMA). It suits any distance, "
            "and tends to set outliers apart.",
        ),
        Item(
            "weighted",
            "Weighted",
            "Like average, but both parts of a cluster count equally whatever their sizes "
            "(WPGMA, McQuitty).",
        ),
        Item(
            "centroid",
            "Centroid",
            "Joins by the distance between cluster means. A join can be lower than the one before.",
        ),
        Item(
            "median",
            "Median",
            "Like centroid, but a cluster's centre is halfway between those of its two parts.",
        ),
        Item(
            "genie",
            "Genie",
            "Single linkage that keeps sizes from growing too unequal. It follows any shape "
            "and resists outliers, but can absorb a small real group.",
        ),
    ),
    aliases={"ward.d": "ward-d", "ward.d2": "ward", "ward-d2": "ward", "mcquitty": "weighted"},
)
_CHAIN_RULES = {
    "ward": rules.WARD,
    "ward-d": rules.WARD_D,
    "complete": rules.COMPLETE,
    "average": rules.AVERAGE,
    "weighted": rules.WEIGHTED,
}
_HEIGHT_LABELS = {
    "ward": "Ward's formula on {} distance",
    "ward-d": "Ward's formula on unsquared {} distance",
    "single": "Smallest {} distance",
    "complete": "Largest {} distance",
    "average": "Mean {} distance",
    "weighted": "Weighted mean {} distance",
    "centroid": "Distance between means",
    "median": "Distance between centres",
    "genie": "Accumulated link length",
}


@dataclass(frozen=True)
class Parameters:
    linkage: str = option("auto", LINKAGES, "Linkage", "How far apart two clusters are.")
    gini: float = option(
        0.3,
        Number(0, 1),
        "Size inequality",
        "Genie's limit on the Gini index of the cluster sizes. Lower gives more equal sizes; "
        "1 is single linkage.",
        applies=lambda parameters: parameters.linkage == "genie",
    )
    min_size: int | None = min_size_option()
    leaf_order: str = leaf_order_option()
    refine: bool = refine_option()


def _linkage(parameters: Parameters, distance: Distance) -> str:
    if parameters.linkage != "auto":
        return parameters.linkage
    return "ward" if distance.family == "minkowski" else "average"


def _tree(problem: Problem, linkage: str, gini: float) -> Work[Tree]:
    if linkage == "ward" and problem.space.is_euclidean:
        return (yield from ward_tree(problem.space, problem.groups))
    joins = Joins(problem.space, problem.groups)
    if linkage in _CHAIN_RULES:
        work = chain_linkage(joins, _CHAIN_RULES[linkage])
    elif linkage == "single":
        work = single_linkage(joins)
    elif linkage == "genie":
        work = genie_linkage(joins, gini)
    else:
        work = centroid_linkage(joins, is_median=linkage == "median")
    return Tree((yield from work), _HEIGHT_LABELS[linkage].format(problem.distance.label))


def _run(problem: Problem, parameters: Parameters) -> Work[Fit]:
    linkage = _linkage(parameters, problem.distance)
    tree = yield from _tree(problem, linkage, parameters.gini)
    return (yield from fit_of(problem.space, tree, parameters, chosen={"linkage": linkage}))


def _refusal(parameters: Parameters, distance: Distance, has_gaps: bool) -> str | None:
    if parameters.linkage not in ("centroid", "median"):
        return None
    needs = f"{parameters.linkage.capitalize()} linkage measures between centres, so it needs"
    if not distance.is_euclidean:
        return f"{needs} Euclidean distance. Choose that, or average linkage."
    if has_gaps:
        return f"{needs} rows without gaps. Fill the gaps in, or choose average linkage."
    return None


def _memory(problem: Problem, parameters: Parameters) -> int:
    linkage = _linkage(parameters, problem.distance)
    ordering = option_bytes(problem.space, parameters)
    if linkage not in _CHAIN_RULES or (linkage == "ward" and problem.space.is_euclidean):
        return ordering
    points = (problem.groups or problem).space.points
    return max(ordering, chain_bytes(len(runs_of_copies(points)[1])))


def _lighter(parameters: Parameters) -> dict[str, dict[str, Any]]:
    return {
        "Use Ward with Euclidean distance": {"linkage": "ward", "distance": "euclidean"},
        "Use Genie linkage": {"linkage": "genie"},
    }


AGGLOMERATIVE = Method(
    "agglomerative",
    "Hierarchical (merge)",
    "Joins the closest clusters step by step into a tree that you can cut at any level. "
    "It cannot undo an early join, and it builds a tree even where there are no groups.",
    "Ward (1963); Lance and Williams (1967); Gagolewski, Bartoszuk and Cena (2016)",
    Parameters,
    _run,
    k_comes_from="cut",
    refusal=_refusal,
    memory=_memory,
    lighter=_lighter,
)
