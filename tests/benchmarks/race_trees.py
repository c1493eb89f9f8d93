"""The trees beside their peers. As a module, it prints the figures that are not ratios."""

import multiprocessing
import resource
import statistics
import time
from functools import partial

import numpy as np

import clusterstudio
from clusterstudio.core.steps import finish
from clusterstudio.data.read import from_memory
from clusterstudio.pipeline.preview import preview_run
from clusterstudio.pipeline.run import analyse, get_run
from clusterstudio.pipeline.settings import settings_from
from tests.benchmarks.harness import Race, timed
from tests.benchmarks.race_partitions import (
    duplicates,
    groups,
    ratings,
    sorted_rows,
    uniform,
    widening,
)
from tests.support import blobs

K = 20
HARD = (uniform, duplicates, ratings, sorted_rows, widening)
R_DIANA_SECONDS = 79.0  # cluster::diana on 3,000x10, measured once on two cores


def described(work, make, n, d):
    kind = "" if make is groups else ", " + make.__name__.replace("_", " ")
    return f"{work}, {n:,}x{d}{kind}"


def adjusted_rand(first, second):
    from sklearn.metrics import adjusted_rand_score  # late, to keep it out of our peak memory

    return adjusted_rand_score(first, second)


def heights(values, linkage):
    result = clusterstudio.cluster(values, linkage=linkage, k=K, scale="none")
    return result.fit.tree.linkage[:, 2]


def fastclusters_heights(values, linkage):
    import fastcluster

    build = fastcluster.linkage_vector if linkage == "ward" else fastcluster.linkage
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
        same_but_for_ties if make is ratings else same_heights,
        target,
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
    )


def single(name, n, d, target, make=groups):
    def theirs(values):
        import quitefastmst

        return quitefastmst.mst_euclid(values)[0]

    ours, work = partial(heights, linkage="single"), described("Single linkage", make, n, d)
    data = partial(make, n, d, K)
    return Race(name, work, "quitefastmst", data, ours, theirs, same_heights, target)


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
        return same_labels and np.allclose(*highest, rtol=1e-2 if make is widening else 1e-5)

    work = described("HDBSCAN", make, n, d)
    return Race(name, work, peer, with_peer_compiled, ours, theirs, agree, target)


RACES = [
    merging("ward-100k", "ward", 100_000, 10, 20),
    merging("ward-wide", "ward", 20_000, 50, 4),
    ward_on_a_million(),
    merging("average", "average", 20_000, 10, 3),
    merging("complete", "complete", 20_000, 10, 3),
    single("single-100k", 100_000, 10, 2),
    density("hdbscan-100k", 100_000, 10, 2),
    *(merging(f"hard-ward-{make.__name__}", "ward", 6_000, 10, 1, make) for make in HARD),
    *(merging(f"hard-average-{make.__name__}", "average", 4_000, 10, 1, make) for make in HARD),
    *(single(f"hard-single-{make.__name__}", 20_000, 10, 1, make) for make in HARD),
    *(density(f"hard-hdbscan-{make.__name__}", 10_000, 10, 1, make) for make in HARD),
    merging("hard-ward-columns", "ward", 3_000, 200, 1),
    merging("hard-average-columns", "average", 3_000, 200, 1),
    single("hard-single-columns", 6_000, 50, 1),
    density("hard-hdbscan-columns", 4_000, 50, 1, peer="scikit-learn"),
]


def separated(n):
    return blobs(n, 10, K, spread=20)


def two_stage_on_a_million():
    values, truth = separated(1_000_000)
    clusterstudio.cluster(values[:9_000], k=K, two_stage=True)  # loads the kernels
    result, seconds = timed(partial(clusterstudio.cluster, k=K, two_stage=True), values, most=1)
    return result.labels, truth, seconds


def _with_peak(job):
    return job(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def one_side(name, side):
    race = next(race for race in RACES if race.name == name)
    getattr(race, side)(race.make())


def alone(job):
    """A job's answer, and the peak megabytes of a Linux process that does nothing else."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_with_peak, [job])


def recut_milliseconds(run):
    times = []
    for k in range(2, 40):
        settings, start = settings_from(run.settings.given() | {"k": k}), time.perf_counter()
        result = finish(get_run(run.prepared, settings, run)).result
        _ = result.labels, result.column_moments
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def main():
    print(
        f"Ward, 1,000,000x2: {alone(partial(one_side, 'ward-1m', 'ours'))[1]:.0f} MB; target 1,500"
    )
    for name in ("average", "complete"):
        ours, theirs = (alone(partial(one_side, name, side))[1] for side in ("ours", "theirs"))
        print(f"{name.capitalize()}, 20,000x10: {ours:.0f} MB; fastcluster {theirs:.0f}")
    (labels, truth, seconds), peak = alone(two_stage_on_a_million)
    agreement = adjusted_rand(labels, truth)
    print(f"Two-stage, 1,000,000x10: {seconds:.1f} s, {peak:.0f} MB, ARI {agreement:.3f} with the")
    print("  planted groups; targets 10 s, 1,000 MB")
    for n, target in ((100_000, 4), (1_000_000, 12)):
        table = from_memory(separated(n)[0])
        run = finish(analyse(table, settings_from({"k": K, "two_stage": True})))
        print(f"Recut, {n:,}x10: {recut_milliseconds(run):.1f} ms; target {target}")
        if n == 100_000:
            agreement = adjusted_rand(run.result.labels, clusterstudio.cluster(table, k=K).labels)
            print(f"Two-stage, {n:,}x10: ARI {agreement:.3f} with exact Ward; target 0.95")
    _, seconds = timed(lambda rows: finish(preview_run(rows, settings_from({}))), run.prepared)
    print(f"Preview, 1,000,000x10: {seconds:.2f} s; target about 1")
    divisive = partial(clusterstudio.cluster, method="divisive", scale="none")
    divisive(groups(100, 10, K))
    _, seconds = timed(divisive, groups(3_000, 10, K))
    print(f"Divisive, 3,000x10: {seconds:.2f} s, {R_DIANA_SECONDS / seconds:.0f}x R's quoted time")


if __name__ == "__main__":
    main()
