"""python -m tests.benchmarks.best_partitions: how often default k-means finds the best known.

It needs the labelled benchmark sets beside the repository, and fails below 98% of the runs.
"""

import sys

import polars as pl

import clusterstudio
from tests.support import OUTSIDE

SEEDS = range(20)


def benchmark_sets(folder):
    """Each set's values, its k and the lowest known sum of squares, by file name."""
    known = pl.read_csv(folder / "peers.csv", infer_schema_length=None)
    for name, k, lowest in known.select("file", "k", "best_sse").iter_rows():
        frame = pl.read_csv(folder / name, infer_schema_length=None)
        yield name, frame.drop("label").cast(pl.Float64).to_numpy(), k, lowest


def is_hit(values, k, lowest, seed):
    result = clusterstudio.cluster(values, "kmeans", k, scale="none", seed=seed)
    return result.objective <= lowest * 1.001


def main():
    hits = runs = 0
    for name, *case in benchmark_sets(OUTSIDE / "benchmarks"):
        found = sum(is_hit(*case, seed) for seed in SEEDS)
        hits, runs = hits + found, runs + len(SEEDS)
        print(f"{name}: {found} of {len(SEEDS)}")
    print(f"Within 0.1% of the best known: {hits} of {runs} runs ({hits / runs:.1%})")
    return hits / runs < 0.98


if __name__ == "__main__":
    sys.exit(main())
