"""Every distance, in the order in which it is offered."""

from clusterstudio.distances import given, mahalanobis, minkowski, profiles, shares

DISTANCES = {
    distance.name: distance
    for distance in (
        minkowski.EUCLIDEAN,
        minkowski.MANHATTAN,
        minkowski.CHEBYSHEV,
        minkowski.MINKOWSKI,
        shares.CANBERRA,
        shares.BINARY,
        profiles.COSINE,
        profiles.CORRELATION,
        profiles.SPEARMAN,
        profiles.KENDALL,
        mahalanobis.MAHALANOBIS,
        shares.GOWER,
        given.PRECOMPUTED,
    )
}
