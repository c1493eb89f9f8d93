"""Ward's method on Euclidean distances."""

from clusterstudio.core.steps import Work
from clusterstudio.core.tree import Tree
from clusterstudio.distances.space import Space
from clusterstudio.kernels.chain import WARD
from clusterstudio.methods.chain import chain_linkage
from clusterstudio.methods.joins import Joins


def ward_tree(space: Space) -> Work[Tree]:
    """The exact tree of a Euclidean space, with the heights of R's ward.D2."""
    linkage = yield from chain_linkage(Joins(space), WARD)
    return Tree(linkage, "Ward distance", is_ward=True)
