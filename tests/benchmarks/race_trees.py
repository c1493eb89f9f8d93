"""The trees beside their peers."""

from functools import partial

import numpy as np

import clusterstudio
from tests.benchmarks.harness import Race, in_r
from tests.benchmarks.workloads import (
    HARD,
    described,
    digits,
    duplicates,
    groups,
    ratings,
    widening,
)

K = 20


def adjusted_rand(first, second):
    from sklearn.metrics import adjusted_rand_score

    return adjusted_rand_score(first, second)


def heights(values, linkage):
    result = clusterstudio.cluster(values, linkage=linkage, k=K, scale="none")
    return result.fit.tree.linkage[:, 2]


def fastclusters_heights(values, linkage):
    import fastcluster

    by_centers = linkage in ("ward", "centroid", "median")
    build = fastcluster.linkage_vector if by_centers else fastcluster.linkage
    return build(values, linkage)[:, 2]


def same_heights(ours, theirs):
    return np.allclose(np.sort(ours), np.sort(theirs), rtol=1e-7, atol=1e-9 * theirs.max())


def same_but_for_ties(ours, theirs):
    """Where distances tie, each program builds one of several valid trees."""
    as_many_copies = (ours == 0).sum() == (theirs < 1e-9).sum()
    return as_many_copies and np.isclose(ours.sum(), theirs.sum(), rtol=0.01)


def merging(name, linkage, n, d, target, make=groups):
    return Race(
        name,
        described(f"{linkage.capitalize()} linkage", make, n, d),
        "fastcluster",
        partial(make, n, d, K),
        partial(heights, linkage=linkage),
        partial(fastclusters_heights, linkage=linkage),
        same_but_for_ties if make in (ratings, digits) else same_heights,
        target,
        partial(make, n // 10, d, K),
    )


def ward_on_a_million(few=50_000):
    def agree(ours, theirs):
        values = groups(1_000_000, 2, K)
        adds_up = np.isclose((ours**2).sum() / 2, values.var(axis=0).sum() * len(values))
        return adds_up and same_heights(heights(values[:few], "ward"), theirs)

    return Race(
        "ward-1m",
        f"Ward linkage, 1,000,000x2, against the peer on {few:,} rows",
        "fastcluster",
        partial(groups, 1_000_000, 2, K),
        partial(heights, linkage="ward"),
        lambda values: fastclusters_heights(values[:few], "ward"),
        agree,
        1,
        partial(groups, 100_000, 2, K),
    )


def single(name, n, d, target, make=groups):
    def theirs(values):
        import quitefastmst

        return quitefastmst.mst_euclid(values)[0]

    ours, work = partial(heights, linkage="single"), described("Single linkage", make, n, d)
    data, tenth = partial(make, n, d, K), partial(make, n // 10, d, K)
    return Race(name, work, "quitefastmst", data, ours, theirs, same_heights, target, tenth)


def genie(n=50_000, d=10):
    def theirs(values):
        import genieclust

        return genieclust.Genie(n_clusters=K, gini_threshold=0.3).fit_predict(values)

    return Race(
        "genie",
        described("Genie", groups, n, d),
        "genieclust",
        partial(groups, n, d, K),
        lambda values: clusterstudio.cluster(values, k=K, linkage="genie", scale="none").labels,
        theirs,
        lambda ours, theirs: adjusted_rand(ours, theirs) > 0.99,
        2,
        partial(groups, n // 10, d, K),
    )


def divisive(n=3_000, d=10):
    return Race(
        "divisive",
        described("Divisive", groups, n, d),
        "R cluster",
        partial(groups, n, d, K),
        partial(clusterstudio.cluster, method="divisive", k=K, scale="none"),
        partial(in_r, "cluster", "diana(x)$height"),
        lambda result, theirs: same_heights(result.fit.tree.linkage[:, 2], theirs),
        100,
        partial(groups, n // 10, d, K),
        quoted=79.0,
    )


def density(name, n, d, target, make=groups, peer="fast_hdbscan", min_size=100, neighbours=5):
    def ours(values):
        options = {"min_size": min_size, "min_samples": neighbours + 1, "scale": "none"}
        result = clusterstudio.cluster(values, "hdbscan", **options)
        return result.labels, result.fit.tree.linkage[:, 2]

    def fast_hdbscan(values):  # it does not count a row among its own neighbours
        from fast_hdbscan import HDBSCAN

        model = HDBSCAN(min_cluster_size=min_size, min_samples=neighbours).fit(values)
        return model.labels_, model._single_linkage_tree[:, 2]

    def scikit_learn(values):  # for many columns, where the other turns approximate
        from sklearn.cluster import HDBSCAN

        model = HDBSCAN(min_size, neighbours + 1, copy=True).fit(values)
        return model.labels_, model._single_linkage_tree_["value"]

    theirs = fast_hdbscan if peer == "fast_hdbscan" else scikit_learn

    def with_peer_compiled():
        theirs(groups(1_000, d, K))
        return make(n, d, K)

    def agree(ours, theirs):
        """The highest links, to single precision; the labels too, unless ties decide them."""
        highest = [np.sort(links)[-500:] for _, links in (ours, theirs)]
        same_labels = make is ratings or adjusted_rand(ours[0], theirs[0]) > 0.95
        if make is duplicates:  # we join identical rows at 0, and the peer at their core distance
            return same_labels
        return same_labels and np.allclose(*highest, rtol=1e-2 if make is widening else 1e-5)

    work = described("HDBSCAN", make, n, d)
    tenth = partial(make, n // 10, d, K)
    return Race(name, work, peer, with_peer_compiled, ours, theirs, agree, target, tenth)


RACES = [
    merging("ward-100k", "ward", 100_000, 10, 20),
    merging("ward-wide", "ward", 20_000, 50, 4),
    ward_on_a_million(),
    merging("average", "average", 20_000, 10, 3),
    merging("complete", "complete", 20_000, 10, 3),
    *(merging(linkage, linkage, 10_000, 10, 2) for linkage in ("weighted", "centroid", "median")),
    genie(),
    divisive(),
    single("single-100k", 100_000, 10, 2),
    density("hdbscan-100k", 100_000, 10, 2),
    *(merging(f"hard-ward-{make.__name__}", "ward", 6_000, 10, 1, make) for make in HARD),
    *(merging(f"hard-average-{make.__name__}", "average", 4_000, 10, 1, make) for make in HARD),
    *(single(f"hard-single-{make.__name__}", 20_000, 10, 1, make) for make in HARD),
    *(density(f"hard-hdbscan-{make.__name__}", 10_000, 10, 1, make) for make in HARD),
    merging("hard-ward-columns", "ward", 3_000, 200, 1),
    merging("hard-average-columns", "average", 3_000, 200, 1),
    merging("hard-ward-digits", "ward", 1_797, 64, 1, digits),
    merging("hard-average-digits", "average", 1_797, 64, 1, digits),
    single("hard-single-digits", 1_797, 64, 1, digits),
    single("hard-single-columns", 6_000, 50, 1),
    density("hard-hdbscan-columns", 4_000, 50, 1, peer="scikit-learn"),
]
