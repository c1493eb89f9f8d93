"""python -m tests.benchmarks.gap_against_r: the gap statistic beside R's clusGap.

Our time is for all seven measures and the verdict, since the gap is not offered alone.
"""

import shutil
import subprocess
import sys

import numpy as np

import clusterstudio
from tests.benchmarks.harness import timed
from tests.support import blobs

QUOTED_SECONDS, TARGET = 9.4, 10  # R's time on two cores, for where it is not installed
SCRIPT = """
x <- as.matrix(read.csv(file("stdin"), header = FALSE)); set.seed(1)
took <- system.time(g <- cluster::clusGap(x, kmeans, 10, 20, d.power = 2, verbose = FALSE))
cat(took[["elapsed"]], g$Tab[, "E.logW"] - g$Tab[1, "logW"])
"""


def ours(values):
    return clusterstudio.examine(values, "kmeans", 5, scale="none").measures


def r_seconds(values, measures):
    """After checking the simulated part; R's one start on the rows is too erratic to compare."""
    text = "\n".join(",".join(map(repr, row)) for row in values.tolist())
    said = subprocess.run(
        ["Rscript", "-e", SCRIPT], input=text, text=True, capture_output=True, check=True
    )
    seconds, *expected = map(float, said.stdout.split())
    within = np.log(measures["Sum of squares"]["values"])
    own = measures["Gap statistic"]["values"] + within - within[0]
    np.testing.assert_allclose(own, expected, atol=0.02)
    return seconds


def main():
    values = blobs(3_000, 10, 5)[0]
    ours(values)  # compiles the kernels
    measures, seconds = timed(ours, values)
    has_r = shutil.which("Rscript")
    theirs = r_seconds(values, measures) if has_r else QUOTED_SECONDS
    print(
        f"Gap statistic, 3,000x10, k to 10, 20 samples: {seconds:.2f} s; R {theirs:.1f} s"
        f"{'' if has_r else ' (quoted, as R is not installed)'}; {theirs / seconds:.0f}x"
    )
    return theirs / seconds >= TARGET


if __name__ == "__main__":
    sys.exit(0 if main() else "The target is missed.")
