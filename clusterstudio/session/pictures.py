"""What the plots draw of a result, of a run in progress, or of one frame of its replay."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clusterstudio.analysis.branches import Outline
from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.result import Result
from clusterstudio.core.steps import Step
from clusterstudio.core.tree import Tree
from clusterstudio.core.words import count
from clusterstudio.kernels.leaves import close_forest
from clusterstudio.session.colors import inherited

MOST_MARKS = 2_500  # more points than this are drawn as an image
_MOST_FRAMES = 200
_MOST_FRAME_BYTES = 64 * 2**20
_MERGE_FRAMES = 40


@dataclass(frozen=True, eq=False)
class Picture:
    members: Ints  # (n,) from 0, -1 for noise
    colors: Ints  # (k,) places in the palette
    numbers: Ints | None = None  # (k,) the clusters' numbers, once they have them
    centers: Floats | None = None  # (k, d); without them or medoids, members' means are marked
    medoids: Ints | None = None
    trail: Floats | None = None  # (frames, k, d) where the centres have been
    covariances: Floats | None = None
    proportions: Floats | None = None
    memberships: Floats | None = None


@dataclass(frozen=True, eq=False)
class Forest:
    """A tree of which only the first merges are real; the rest just hold the parts side by side."""

    outline: Outline
    made: int


def forest_of(merges: Floats, n_leaves: int) -> Forest:
    linkage = np.empty((n_leaves - 1, 4))
    linkage[: len(merges)] = merges
    close_forest(linkage, len(merges))
    return Forest(outline_of(Tree(linkage)), len(merges))


def outline_of(tree: Tree) -> Outline:
    outline = Outline(tree)
    _ = outline.borders, outline.top, tree.order  # worked out here, off the window's thread
    return outline


def with_frame(frames: tuple[Step, ...], step: Step) -> tuple[Step, ...]:
    """The replay with one more picture, thinned evenly when it grows too large."""
    assert step.labels is not None
    if step.starts_over:
        frames = ()
    if len(frames) >= min(_MOST_FRAMES, max(4, _MOST_FRAME_BYTES // step.labels.nbytes)):
        frames = frames[::2]
    return (*frames, step)


def merge_frames(tree: Tree, k: int) -> tuple[Step, ...]:
    """A replay of a tree down to k clusters: merge by merge if it is small, else in strides."""
    n = tree.n_leaves
    few = n - k < _MERGE_FRAMES
    counts = np.arange(k, n + 1) if few else np.geomspace(k, n, _MERGE_FRAMES).round().astype(int)
    return tuple(
        Step(count(left, "cluster"), merges=tree.linkage[: n - left])
        for left in np.unique(counts)[::-1].tolist()
    )


def _trail(frames: Sequence[Step], k: int) -> Floats | None:
    centers = [one.centers for one in frames if one.centers is not None and len(one.centers) == k]
    return np.array(centers) if len(centers) > 1 else None


def result_picture(result: Result, colors: Ints, frames: Sequence[Step]) -> Picture:
    """In the fit's own numbering, which its centres, frames and memberships share."""
    fit, places = result.fit, result.numbering[:-1]
    assert fit.labels is not None
    return Picture(
        members=fit.labels,
        colors=colors[places],
        numbers=places + 1,
        centers=fit.centers,
        medoids=fit.medoids,
        trail=_trail(frames, result.k),
        covariances=fit.covariances,
        proportions=fit.proportions,
        memberships=fit.memberships,
    )


def step_picture(frames: Sequence[Step], final: Picture | None = None) -> Picture:
    """The last of these frames, in the colours that its clusters have in the end, if known."""
    step = frames[-1]
    assert step.labels is not None
    members = step.labels.astype(np.int32)
    k = int(members.max()) + 1 if step.centers is None else len(step.centers)
    if final is not None and len(final.colors) != k:
        final = None
    return Picture(
        members=members,
        colors=final.colors if final else np.arange(k),
        numbers=final.numbers if final else None,
        centers=step.centers,
        trail=_trail(frames, k),
        covariances=step.covariances,
    )


def merge_picture(tree: Tree, made: int, final: Picture) -> Picture:
    """The clusters after so many merges; rows that are still alone are grey."""
    members = tree.cut(tree.n_leaves - made, min_size=2)
    k = int(members.max()) + 1
    return Picture(members, inherited(final.members, final.colors, members, k))
