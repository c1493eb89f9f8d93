"""The user's own table, with the cluster of each row."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Ints
from clusterstudio.core.result import LEFT_OUT, Result
from clusterstudio.core.steps import Step, Work
from clusterstudio.export.formats import write_sheet
from clusterstudio.export.sheet import Sheet, own_sheet


@dataclass(frozen=True)
class LabelOptions:
    """What is written besides the cluster column."""


PLAIN = LabelOptions()


def label_series(labels: Ints) -> pl.Series:
    return pl.Series(labels, dtype=pl.Int32).replace(LEFT_OUT, None)


def reason_series(left_out: Mapping[str, Ints], labels: Ints) -> pl.Series:
    reasons = [None, "left out", *left_out]
    which = (labels == LEFT_OUT).astype(np.int32)
    for at, rows in reversed(list(enumerate(left_out.values(), 2))):
        which[rows] = at
    return pl.Series(reasons, dtype=pl.String).gather(which)


def labelled(result: Result) -> Sheet:
    sheet = own_sheet(result.table, "Rows").with_columns({"cluster": label_series(result.labels)})
    if len(result.features) < result.table.n_rows:
        reasons = reason_series(result.features.left_out, result.labels)
        sheet = sheet.with_columns({f"{sheet.headings[-1]}_reason": reasons})
    return sheet


def write_labels(result: Result, path: str | Path, options: LabelOptions = PLAIN) -> Work[None]:
    yield Step("Writing")
    yield from write_sheet(labelled(result), Path(path))
