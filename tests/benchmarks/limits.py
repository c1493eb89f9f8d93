"""The targets that are not ratios. Memory here is that of a whole, fresh process."""

import multiprocessing
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import clusterstudio
from clusterstudio.core.steps import finish
from clusterstudio.data.read import from_memory
from clusterstudio.pipeline.preview import preview_run
from clusterstudio.pipeline.run import get_prepared
from clusterstudio.pipeline.settings import settings_from
from tests.benchmarks.harness import peak_megabytes, timed
from tests.benchmarks.workloads import groups
from tests.support import blobs

K = 20


class Figure(NamedTuple):
    what: str
    found: str
    target: str
    is_met: bool


class Limit(NamedTuple):
    name: str
    work: str
    measure: Callable[[], Iterator[Figure]]


def at_most(what, found, most, unit):
    digits = ",.0f" if found >= 100 else ".3g"
    return Figure(what, f"{found:{digits}} {unit}", f"at most {most:,} {unit}", found <= most)


def _with_peak(job):
    return job(), peak_megabytes()


def in_own_process(job):
    """A job's answer, and the peak megabytes."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_with_peak, [job])


def _labels_of_a_million(make, **options):
    values, tree = make(1_000_000), partial(clusterstudio.cluster, k=K, scale="none", **options)
    tree(values[:9_000])  # loads the kernels
    return timed(lambda rows: tree(rows).labels, values, most=1)


def ward_memory():
    _, peak = in_own_process(partial(_labels_of_a_million, partial(groups, d=2, k=K)))
    yield at_most("Peak memory", peak, 1_500, "MB")


def separated(n):
    return blobs(n, 10, K, spread=20)[0]


def two_stage():
    from sklearn.metrics import adjusted_rand_score

    job = partial(_labels_of_a_million, separated, two_stage=True)
    (labels, seconds), peak = in_own_process(job)
    yield at_most("Time", seconds, 10, "s")
    yield at_most("Peak memory", peak, 1_000, "MB")
    agreement = adjusted_rand_score(labels, _labels_of_a_million(separated)[0])
    found, is_met = f"{agreement:.4f}", agreement >= 0.95
    yield Figure("Adjusted Rand index against exact Ward", found, "at least 0.95", is_met)


def _refusal_seconds():
    values = groups(200_000, 10, K)
    clusterstudio.cluster(values[:100], linkage="average")  # loads the kernels
    start = time.perf_counter()
    try:
        clusterstudio.cluster(values, linkage="average")
    except clusterstudio.ClusterStudioError:
        return time.perf_counter() - start
    return float("inf")


def refusal():
    seconds, peak = in_own_process(_refusal_seconds)
    yield at_most("Time to the refusal", seconds, 1, "s")
    yield at_most("Peak memory", peak, 500, "MB")


def preview():
    table, settings = from_memory(groups(1_000_000, 10, K)), settings_from({})
    prepared = lambda table: finish(get_prepared(table, settings))  # noqa: E731
    _, seconds = timed(lambda table: finish(preview_run(prepared(table), settings)), table)
    yield at_most("Time, preparation included", seconds, 2, "s")


LIMITS = [
    Limit("ward-1m-memory", "Ward linkage, 1,000,000x2", ward_memory),
    Limit("two-stage", "Two-stage Ward tree, 1,000,000x10, separated groups", two_stage),
    Limit("refusal", "Average linkage, 200,000x10, which cannot fit", refusal),
    Limit("preview", "Preview of the default tree, 1,000,000x10", preview),
]
