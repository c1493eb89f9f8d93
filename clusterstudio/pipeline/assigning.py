"""Places the rows of another table in the clusters of a result, which stay as they are."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Floats, FrozenArrays, Ints, Mask
from clusterstudio.core.errors import DataError
from clusterstudio.core.features import Features
from clusterstudio.core.notes import Note
from clusterstudio.core.reading import Reading
from clusterstudio.core.result import LEFT_OUT, Result
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.table import Table
from clusterstudio.core.words import count
from clusterstudio.distances.space import Space
from clusterstudio.export.labels import Names, number_series, probability_columns, with_labels
from clusterstudio.export.nearness import (
    center_points,
    distances_from,
    distances_to_own_center,
    rows_by_cluster,
    space_of,
)
from clusterstudio.export.sheet import Sheet
from clusterstudio.kernels.threads import thread_count
from clusterstudio.methods.mixtures.fitted import memberships_of
from clusterstudio.methods.nearest import rank_centers
from clusterstudio.methods.pacing import spans
from clusterstudio.pipeline.new_rows import new_features

_STAGE = "Assigning the rows"
_FEWEST_FOR_A_FENCE = 10
_SAMPLED_GAPS = 1_000
_TERMS_A_BLOCK = 20_000_000
_MOST_INDEXED_COLUMNS, _FEWEST_INDEXED_ROWS = 12, 2_000


@dataclass(frozen=True, eq=False, repr=False)
class Assignment(FrozenArrays):
    """Each array has an entry for every row of the new table."""

    table: Table
    labels: Ints  # 1 to k, 0 for noise, -1 for a row that cannot be placed
    distances: Floats  # to the centre of its cluster, on the scaled columns
    far: Mask  # from every cluster; such a row still has the label of the nearest
    rule: str  # "the nearest centre"
    left_out: Mapping[str, Ints]
    notes: tuple[Note, ...]
    memberships: Floats | None = None  # (rows, k) for a mixture

    def __repr__(self) -> str:
        return f"<Assignment: {self.outcome}>"

    @property
    def outcome(self) -> str:
        n_placed = np.count_nonzero(self.labels != LEFT_OUT)
        placed = f"{n_placed:,} of {count(len(self.labels), 'row')}"
        far = np.count_nonzero(self.far)
        return f"{placed} assigned by {self.rule}; {far or 'none'} far from every cluster."

    def sheet(self, names: Names | None = None) -> Sheet:
        far = pl.Series(self.far).set(pl.Series(self.labels == LEFT_OUT), None)
        extras = {"distance": number_series(self.distances), "far": far}
        if self.memberships is not None:
            extras |= probability_columns(self.memberships)
        return with_labels(self.table, self.labels, self.left_out, names, extras)


class _Placed(NamedTuple):
    members: Ints  # cluster indices, -1 for noise
    far: Mask
    rule: str
    memberships: Floats | None = None


def reading_like(result: Result) -> Reading:
    """The new file's layout is guessed afresh; what the user declared a gap still is one."""
    return Reading(missing_marks=result.table.reading.missing_marks)


def why_no_assigning(result: Result) -> str | None:
    if result.features.given is not None:
        return "These clusters come from a distance matrix, which has no columns to place rows by."
    if result.settings["transpose"]:
        return "These are clusters of columns, so rows cannot be assigned to them."
    return None if result.k else "There are no clusters to assign rows to: all rows are noise."


def assignment_of(result: Result, table: Table) -> Work[Assignment]:
    if reason := why_no_assigning(result):
        raise DataError(reason)
    yield Step(_STAGE)
    new = new_features(result, table)
    if not len(new):
        raise DataError(" ".join([f"No row of {table.name} can be assigned.", *new.notes]))
    old = replace(result.features, has_gaps=result.features.has_gaps or new.has_gaps)
    space = space_of(result, old)
    arrivals = replace(space, points=np.ascontiguousarray(space.embed(new.values)))
    centers = center_points(result, space)
    own = yield from distances_to_own_center(result.members, centers, space)
    if result.fit.model is not None:
        placed = yield from _by_likelihood(result, new)
    elif (yield from _centers_tell_all(result, space, centers, own)):
        placed = yield from _by_center(result, arrivals, centers, own)
    else:
        placed = yield from _by_nearest_row(result, space, arrivals, own)
    distances = yield from distances_to_own_center(placed.members, centers, arrivals)
    far = new.to_table_rows(placed.far, False)
    notes = [*new.notes, *(note for note in table.notes if note.warning)]
    if far.any():
        text = (
            f"Far from every cluster: {count(int(far.sum()), 'row')}. They may be of another kind."
        )
        notes.insert(0, Note(text, rows=np.flatnonzero(far), warning=True))
    shares = placed.memberships
    return Assignment(
        table,
        new.to_table_rows(placed.members + np.int64(1), LEFT_OUT),
        new.to_table_rows(distances, np.nan),
        far,
        placed.rule,
        new.left_out,
        tuple(notes),
        None if shares is None else new.to_table_rows(shares, np.nan),
    )


def _fences(scores: Floats, result: Result) -> Floats:
    """(k,) Tukey's far fence over each cluster's rows; a tiny or flat cluster takes that of all."""

    def fence(rows: Ints | Mask) -> float:
        known = scores[rows][np.isfinite(scores[rows])]
        low, high, top = np.quantile(known if len(known) else [0], [0.25, 0.75, 0.99])
        return max(high + 3 * (high - low), top)

    fences = np.array([fence(rows) for rows in rows_by_cluster(result.members, result.k)])
    is_unsure = (result.sizes < _FEWEST_FOR_A_FENCE) | (fences == 0)
    return np.maximum(fences, is_unsure * fence(result.members >= 0)) * (1 + 1e-9)


def _by_likelihood(result: Result, new: Features) -> Work[_Placed]:
    assert result.fit.model is not None
    _, known = yield from memberships_of(result.fit.model, result.features.values)
    shares, densities = yield from memberships_of(result.fit.model, new.values)
    members = result.numbering[shares.argmax(axis=1)]
    # The root of the drop in log density grows as a distance does.
    fences = _fences(np.sqrt(known.max() - known), result)
    is_near = np.sqrt((known.max() - densities).clip(0)) <= fences[members]
    far = ~is_near | (members < 0)
    return _Placed(members, far, "the likeliest cluster", shares[:, result.fit_order])


def _centers_tell_all(result: Result, space: Space, centers: Floats, own: Floats) -> Work[bool]:
    """Whether the clustered rows themselves lie nearest to their own centres, as rings do not."""
    if result.n_noise:
        return False
    near = (yield from rank_centers(space, centers, 1, _STAGE)).near
    strays = int(np.count_nonzero(own > near * (1 + 1e-6)))
    # An iterative fit may stop with a few rows still about to move.
    return strays <= (len(own) // 1000 if result.fit.tree is None else 0)


def _by_center(result: Result, arrivals: Space, centers: Floats, own: Floats) -> Work[_Placed]:
    in_fit_order = centers[result.numbering[:-1]]  # so that ties go the way they did in the fit
    ranking = yield from rank_centers(arrivals, in_fit_order, 1, _STAGE)
    members, fences = result.numbering[ranking.labels], _fences(own, result)
    far = ~(ranking.near <= fences[members])
    doubtful = np.flatnonzero(far)  # a wider cluster may still reach these
    size = max(1, _TERMS_A_BLOCK // (result.k * arrivals.terms))
    for start in range(0, len(doubtful), size):
        yield Step(_STAGE)
        rows = doubtful[start : start + size]
        far[rows] = ~(distances_from(centers, arrivals.take(rows)) <= fences[:, None]).any(axis=0)
    return _Placed(members, far, "the nearest centre")


def _by_nearest_row(result: Result, space: Space, arrivals: Space, own: Floats) -> Work[_Placed]:
    nearest, distances = yield from _nearest_rows(space, arrivals.points)
    clustered = np.flatnonzero(result.members >= 0)
    sample = space.points[clustered[:: -(-len(clustered) // _SAMPLED_GAPS)]]
    _, gaps = yield from _scanned(space, sample, skips_copies=True)
    gaps = gaps[np.isfinite(gaps)]
    usual_gap = np.quantile(gaps, 0.95) if len(gaps) else 0
    # Gaps shrink without end as rows are added, so the clusters' own size sets a floor.
    is_out = ~(distances <= max(2.5 * usual_gap, np.nanmedian(own[clustered]) / 4))
    members = np.where(is_out & (result.fit.min_size > 1), -1, result.members[nearest])
    return _Placed(members, is_out | (members < 0), "the nearest clustered row")


def _nearest_rows(space: Space, points: Floats) -> Work[tuple[Ints, Floats]]:
    n, d = space.points.shape
    is_worth_an_index = d <= _MOST_INDEXED_COLUMNS and min(n, len(points)) >= _FEWEST_INDEXED_ROWS
    if not (space.is_euclidean and is_worth_an_index):
        return (yield from _scanned(space, points))
    from scipy.spatial import KDTree

    index = KDTree(space.points, leafsize=32, balanced_tree=False)
    nearest, distances = np.empty(len(points), np.int64), np.empty(len(points))
    for start, stop in spans(len(points), first=64):
        yield Step(_STAGE, start / len(points))
        found = index.query(points[start:stop], workers=thread_count())
        distances[start:stop], nearest[start:stop] = found
    return nearest, distances


def _scanned(space: Space, points: Floats, skips_copies: bool = False) -> Work[tuple[Ints, Floats]]:
    nearest, distances = np.empty(len(points), np.int64), np.empty(len(points))
    size = max(1, _TERMS_A_BLOCK // (len(space) * (space.terms + 8)))
    for start in range(0, len(points), size):
        yield Step(_STAGE, start / len(points))
        table = distances_from(points[start : start + size], space)
        table[~(table > 0) if skips_copies else np.isnan(table)] = np.inf
        nearest[start : start + size] = table.argmin(axis=1)
        distances[start : start + size] = table.min(axis=1)
    return nearest, distances
