"""Reading a CSV file, against polars told how it is written."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import clusterstudio
from tests.benchmarks.harness import Race
from tests.support import blobs


def written(rows, columns, **form):
    folder = tempfile.TemporaryDirectory()  # removed when the race lets go of it
    path = Path(folder.name) / "table.csv"
    pl.DataFrame(blobs(rows, columns, 5)[0]).write_csv(path, float_precision=6, **form)
    return path, folder


def race(name, work, rows, columns, target, **form):
    return Race(
        name,
        f"{work}, {rows:,}x{columns:,}",
        "polars",
        partial(written, rows, columns, **form),
        lambda made: clusterstudio.read_table(made[0]).frame,
        lambda made: pl.read_csv(made[0], **form),
        lambda ours, theirs: np.array_equal(ours.to_numpy(), theirs.to_numpy()),
        target,
        partial(written, rows // 10, columns, **form),
    )


RACES = [
    race("read-csv", "Clean CSV", 1_000_000, 10, 1 / 3),
    race("read-commas", "Decimal commas", 1_000_000, 10, 1 / 6, separator=";", decimal_comma=True),
]
