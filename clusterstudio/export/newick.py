"""The tree as Newick text. The way from a leaf up to a node is as long as the node is high."""

import re
from pathlib import Path

from clusterstudio.core.errors import WriteError
from clusterstudio.core.result import Result
from clusterstudio.core.steps import Step, Work
from clusterstudio.export.atomic import replacing
from clusterstudio.export.sheet import distinct_row_names

NO_TREE = "This method builds no tree to write. Choose a hierarchical one."
_NODES_A_STEP = 20_000
_BARE = re.compile(r"[A-Za-z0-9.\-]+")  # a bare underscore would be read as a space


def _quoted(name: str) -> str:
    return name if _BARE.fullmatch(name) else "'" + name.replace("'", "''") + "'"


def write_newick(result: Result, path: Path) -> Work[None]:
    tree = result.fit.tree
    if tree is None:
        raise WriteError(NO_TREE)
    yield Step("Writing the tree")
    n, children, heights = tree.n_leaves, tree.children.tolist(), tree.heights.tolist()
    names = distinct_row_names(result.table, result.features.rows)
    if (tree.heights[tree.children].max(axis=1) > tree.heights[n:]).any():
        # A merge below its children is raised to them: most viewers cannot draw a negative length.
        for node, (left, right) in enumerate(children, n):
            heights[node] = max(heights[node], heights[left], heights[right])
    with replacing(path) as file:
        waiting: list[int | str] = [";\n", 2 * n - 2]
        pieces, leaves = [], 0
        while waiting:
            item = waiting.pop()
            if isinstance(item, str):
                pieces.append(item)
            elif item >= n:
                (left, right), top = children[item - n], heights[item]
                pieces.append("(")
                waiting += [
                    f":{top - heights[right]!r})",
                    right,
                    f":{top - heights[left]!r},",
                    left,
                ]
            else:
                pieces.append(_quoted(names[item]))
                leaves += 1
                if not leaves % _NODES_A_STEP:
                    yield Step("Writing the tree", leaves / n)
        file.write("".join(pieces).encode())
