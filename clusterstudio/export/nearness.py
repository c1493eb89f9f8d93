"""The centres of a result as its distance sees them, and how far each row is from its own."""

import numpy as np

from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.features import Features
from clusterstudio.core.result import Result
from clusterstudio.core.steps import Step, Work
from clusterstudio.distances.catalogue import DISTANCES
from clusterstudio.distances.space import Space
from clusterstudio.kernels.centers import distance_table
from clusterstudio.methods.averages import means


def space_of(result: Result, features: Features | None = None) -> Space:
    distance = DISTANCES[result.settings["distance"]]
    return distance.space(result.features if features is None else features, result.settings["p"])


def distances_from(points: Floats, space: Space) -> Floats:
    """(points, rows of the space), NaN where there is no distance."""
    table = np.empty((len(points), len(space)))
    points = np.array(points, float, order="C")
    distance_table(space.metric, points, space.columns, 0, len(space), table)
    table[np.isinf(table)] = np.nan
    return table


def rows_by_cluster(members: Ints, k: int) -> list[Ints]:
    ends = np.bincount(members + 1, minlength=k + 1).cumsum()
    return list(np.split(np.argsort(members, kind="stable"), ends)[1:-1])


def medoid_rows(result: Result) -> Ints | None:
    """(k,) feature rows. A given matrix has no other kind of centre, whatever the method."""
    if result.fit.medoids is not None:
        return result.fit.medoids[result.fit_order]
    if (given := result.features.given) is None:
        return None
    clusters = rows_by_cluster(result.members, result.k)
    sums = ((rows, given[np.ix_(rows, rows)].sum(axis=1)) for rows in clusters)
    return np.array([rows[each.argmin()] for rows, each in sums], int)


def center_points(result: Result, space: Space) -> Floats:
    """(k, e) in the units of the space's points."""
    if (medoids := medoid_rows(result)) is not None:
        return space.points[medoids]
    if result.fit.centers is not None:
        return space.embed(result.fit.centers[result.fit_order])
    noise_last = np.where(result.members < 0, result.k, result.members).astype(np.int32)
    return space.embed(means(result.features, noise_last, result.k + 1)[:-1])


def distances_to_own_center(members: Ints, centers: Floats, space: Space) -> Work[Floats]:
    """For each row of the space, given its cluster's index; NaN for noise."""
    distances = np.full(len(space), np.nan)
    for at, rows in enumerate(rows_by_cluster(members, len(centers))):
        yield Step("Measuring distances", at / len(centers))
        distances[rows] = distances_from(centers[[at]], space.take(rows))[0]
    return distances
