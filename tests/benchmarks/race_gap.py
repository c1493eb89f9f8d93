"""The gap statistic beside R's clusGap.

Our time is for all seven measures and the verdict, since the gap is not offered alone.
"""

from functools import partial

import numpy as np

import clusterstudio
from tests.benchmarks.harness import Race, in_r
from tests.benchmarks.workloads import groups

CLUS_GAP = """{
    set.seed(1); found <- clusGap(x, kmeans, 10, 20, d.power = 2, verbose = FALSE)$Tab
    found[, 'E.logW'] - found[1, 'logW']
}"""


def agree(measures, theirs):
    """On the simulated part; R's one start on the rows is too erratic to compare."""
    within = np.log(measures["Sum of squares"]["values"])
    own = measures["Gap statistic"]["values"] + within - within[0]
    return np.allclose(own, theirs, rtol=0, atol=0.02)


RACES = [
    Race(
        "gap",
        "Gap statistic, 3,000x10, k to 10, 20 samples",
        "R cluster",
        partial(groups, 3_000, 10, 5),
        lambda values: clusterstudio.examine(values, "kmeans", 5, scale="none").measures,
        partial(in_r, "cluster", CLUS_GAP),
        agree,
        10,
        partial(groups, 300, 10, 5),
        quoted=9.4,
    )
]
