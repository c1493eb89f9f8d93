"""python -m tests.benchmarks.natural_groups [clouds|shapes|sets ...]: how well groups are found.

`clouds` and `shapes` are generated, with other seeds than those that the method was built on.
`sets` are the labelled benchmark sets, where they lie beside the repository.
"""

import itertools
import sys
import time

import numpy as np
import polars as pl

import clusterstudio
from clusterstudio.analysis.indices import adjusted_rand
from tests.shapes import CLOUDS, GROUPED
from tests.support import OUTSIDE

SEED = 7_000
ROWS, COLUMNS, TABLES_A_FAMILY = (100, 300, 1_000, 5_000), (2, 3, 5, 10, 20), 10


def clouds():
    print("| Cloud | Called one cloud |\n|---|---|")
    right = []
    for number, (name, cloud) in enumerate(CLOUDS.items()):
        own = []
        for n, d, scale in itertools.product(ROWS, COLUMNS, ("z", "none")):
            values = cloud(np.random.default_rng([SEED, number, len(own)]), n, d)
            own.append(not clusterstudio.assess(values, scale=scale).has_groups)
        print(f"| {name} | {sum(own)} of {len(own)} |", flush=True)
        right += own
    print(f"\n{np.mean(right):.1%} of {len(right)} verdicts say that there are no groups.\n")
    return np.mean(right) >= 0.95


def _found(values, truth):
    """Whether it is grouped; whether k is true; the adjusted Rand index; seconds."""
    start = time.perf_counter()
    result = clusterstudio.cluster(values, method="auto", scale="none")
    seconds, known = time.perf_counter() - start, truth >= 0
    is_true = result.k == len(np.unique(truth[known]))
    return result.k > 1, is_true, adjusted_rand(result.labels[known], truth[known]), seconds


def _report(tables_by_name):
    print("| Tables | Grouped | True k | Adjusted Rand | Longest |\n|---|---|---|---|---|")
    every = []
    for name, tables in tables_by_name:
        _found(*tables[0])  # compiles what this kind of table needs
        every += (own := [_found(*table) for table in tables])
        _print_line(name, own)
    return _print_line("All", every)


def _print_line(name, outcomes):
    grouped, true_k, rand, seconds = np.array(outcomes).T
    print(
        f"| {name} | {grouped.sum():.0f} of {len(outcomes)} | {true_k.sum():.0f} "
        f"| {rand.mean():.3f} | {seconds.max():.2f} s |",
        flush=True,
    )
    return grouped.sum(), true_k.sum(), rand.mean(), seconds.max()


def shapes():
    def tables(family):
        return [family(np.random.default_rng([SEED, at])) for at in range(TABLES_A_FAMILY)]

    return _report((family.__name__, tables(family)) for family in GROUPED)[2] >= 0.8


def sets():
    paths = sorted((OUTSIDE / "benchmarks").glob("*_*.csv"))
    if not paths:
        print("The labelled sets are not beside the repository.")
        return True
    tables = (pl.read_csv(path, infer_schema_length=None).to_numpy() for path in paths)
    grouped, true_k, rand, seconds = _report(
        (path.stem, [(table[:, :-1], table[:, -1].astype(int))])
        for path, table in zip(paths, tables, strict=True)
    )
    return grouped >= 13 and true_k >= 10 and rand >= 0.8 and seconds < 5


if __name__ == "__main__":
    parts = {part.__name__: part for part in (clouds, shapes, sets)}
    met = [parts[name]() for name in sys.argv[1:] or parts]
    sys.exit(0 if all(met) else "A target is missed.")
