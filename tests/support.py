"""What tests of several layers share: R's answers, generated groups, outside files."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

REFERENCE = Path(__file__).parent / "reference"
OUTSIDE = Path(__file__).parents[2] / "shared"


def outside_file(name):
    """A third-party file kept beside the repository; the test is skipped in a lone clone."""
    path = OUTSIDE / name
    if not path.exists():
        pytest.skip(f"{name} is third-party material that is not in the repository")
    return path


def reference_cases(name, keep=lambda case: True):
    """The cases of one of R's answer files, as pytest parameters."""
    cases = json.loads((REFERENCE / "expected" / f"{name}.json").read_text("utf-8"))["cases"]
    return [pytest.param(case, id=case["id"]) for case in cases if keep(case)]


def reference_path(case):
    return REFERENCE / "data" / Path(case["file"]).name


def reference_values(case):
    """The case's numeric columns, unscaled, with NaN for gaps."""
    frame = pl.read_csv(reference_path(case), infer_schema_length=None)
    return frame.select(case["columns"]).cast(pl.Float64).to_numpy(order="c")


def blobs(n, d, k, seed=0, spread=8.0):
    """k centres from a normal with deviation spread / sqrt(d), unit noise, and the true labels."""
    rng = np.random.default_rng(seed)
    centers = rng.normal(0, spread / np.sqrt(d), (k, d))
    labels = rng.integers(k, size=n)
    return centers[labels] + rng.normal(size=(n, d)), labels


def same_partition(first, second):
    pairs = set(zip(np.asarray(first).tolist(), np.asarray(second).tolist(), strict=True))
    return len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})
