"""The centres of a result as its distance sees them, and how far each row is from its own."""

from collections.abc import Iterator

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


def rows_by_cluster(result: Result) -> Iterator[Ints]:
    """The feature rows of each cluster."""
    order = np.argsort(result.members, kind="stable")[result.n_noise :]
    return iter(np.split(order, np.cumsum(result.sizes)[:-1]) if result.k else ())


def medoid_rows(result: Result) -> Ints | None:
    """(k,) feature rows. A given matrix has no other kind of centre, whatever the method."""
    if result.fit.medoids is not None:
        return result.fit.medoids[result.fit_order]
    if (given := result.features.given) is None:
        return None
    sums = ((rows, given[np.ix_(rows, rows)].sum(axis=1)) for rows in rows_by_cluster(result))
    return np.array([rows[each.argmin()] for rows, each in sums], int)


def center_points(result: Result, space: Space) -> Floats:
    """(k, e) in the units of the space's points."""
    if (medoids := medoid_rows(result)) is not None:
        return space.points[medoids]
    if result.fit.centers is not None:
        return space.embed(result.fit.centers[result.fit_order])
    noise_last = np.where(result.members < 0, result.k, result.members).astype(np.int32)
    return space.embed(means(result.features, noise_last, result.k + 1)[:-1])


def distances_to_own_center(result: Result, space: Space) -> Work[Floats]:
    """(n,) by feature row; NaN for noise."""
    distances, centers = np.full(len(space), np.nan), center_points(result, space)
    for at, rows in enumerate(rows_by_cluster(result)):
        yield Step("Measuring distances", at / result.k)
        distances[rows] = distances_from(centers[[at]], space.take(rows))[0]
    return distances
