"""Every distance, in the order in which it is offered."""

from clusterstudio.distances import minkowski

DISTANCES = {
    distance.name: distance
    for distance in (
        minkowski.EUCLIDEAN,
        minkowski.MANHATTAN,
        minkowski.CHEBYSHEV,
        minkowski.MINKOWSKI,
    )
}
