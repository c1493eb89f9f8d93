"""python -m tests.benchmarks.best_partitions: how often default k-means finds the best known.

It runs on generated tables, and on the labelled benchmark sets where they lie beside the
repository. It fails if either kind falls below 98% of the runs.
"""

import sys

import numpy as np
import polars as pl

import clusterstudio
from tests.support import OUTSIDE, blobs

SEEDS = range(20)
WITHIN = 1.001


def benchmark_sets(folder):
    """Each set's values, its k and the lowest known sum of squares, by file name."""
    known = pl.read_csv(folder / "peers.csv", infer_schema_length=None)
    for name, k, lowest in known.select("file", "k", "best_sse").iter_rows():
        frame = pl.read_csv(folder / name, infer_schema_length=None)
        yield name, frame.drop("label").cast(pl.Float64).to_numpy(), k, lowest


def generated_tables(seed):
    rng = np.random.default_rng(seed)
    uneven, truth = blobs(8000, 3, 12, seed, spread=25)
    yield "many groups", blobs(5000, 2, 50, seed, spread=60)[0], 50
    yield "overlapping groups", blobs(3000, 6, 12, seed, spread=4)[0], 12
    yield "too few clusters", blobs(2000, 8, 30, seed, spread=20)[0], 9
    yield "too many clusters", blobs(1000, 3, 4, seed, spread=15)[0], 11
    yield "uneven sizes", uneven[rng.random(8000) < 0.65**truth], 12
    yield "many columns", blobs(600, 60, 10, seed)[0], 10
    yield "heavy tails", blobs(1500, 4, 6, seed)[0] + rng.standard_t(2, (1500, 4)), 8
    yield "skewed", rng.lognormal(size=(800, 5)), 7
    yield "ratings", np.clip(np.round(blobs(1000, 8, 5, seed)[0] / 3 + 3), 1, 5), 6
    yield "uniform", rng.random((2000, 2)), 15
    yield "one column", rng.exponential(size=(1000, 1)), 10
    yield "large", blobs(40_000, 5, 15, seed)[0], 15


def generated_sets(seed):
    """Their best known is the lowest of 200 restarts and of the runs that are judged."""
    for name, values, k in generated_tables(seed):
        yield name, values, k, objective(values, k, start="k-means++", restarts=200)


def objective(values, k, **options):
    return clusterstudio.cluster(values, "kmeans", k, scale="none", **options).objective


def share_of_hits(sets):
    hits = []
    for name, values, k, lowest in sets:
        found = np.array([objective(values, k, seed=seed) for seed in SEEDS])
        excess = found / min(lowest, found.min())
        hits += list(excess <= WITHIN)
        print(f"{name}: {sum(excess <= WITHIN)} of {len(SEEDS)}, worst +{excess.max() - 1:.2%}")
    print(f"Within 0.1% of the best known: {sum(hits)} of {len(hits)} runs ({np.mean(hits):.1%})\n")
    return np.mean(hits)


def main(seed="0"):
    kinds = [generated_sets(int(seed))]
    if (OUTSIDE / "benchmarks").exists():
        kinds.append(benchmark_sets(OUTSIDE / "benchmarks"))
    return bool(min(map(share_of_hits, kinds)) < 0.98)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
