"""The members of each cluster apart: a column, a sheet or a file for each."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from clusterstudio.core.arrays import Ints
from clusterstudio.core.result import LEFT_OUT, NOISE, Result
from clusterstudio.core.steps import Work
from clusterstudio.export.atomic import replacing
from clusterstudio.export.formats import write_sheet
from clusterstudio.export.labels import Names, cluster_title
from clusterstudio.export.sheet import Sheet, free_name, new_sheet, row_names
from clusterstudio.export.workbook import write_workbook

Groups = dict[int, Ints]  # label: table rows


def groups_of(result: Result, rows: Ints) -> Groups:
    """The clusters in order, then noise, then the rows left out."""
    rows = rows[np.argsort(result.labels[rows], kind="stable")]
    labels, starts = np.unique(result.labels[rows], return_index=True)
    groups = dict(zip(labels.tolist(), np.split(rows, starts[1:]), strict=True))
    return dict(sorted(groups.items(), key=lambda item: (item[0] < 1, abs(item[0]))))


def member_columns(result: Result, groups: Groups, names: Names | None) -> Sheet:
    every, longest, taken = row_names(result.table), max(map(len, groups.values())), set[str]()
    columns = {
        free_name(cluster_title(label, names), taken): pl.concat(
            [every.gather(rows), every.clear(longest - len(rows))]
        )
        for label, rows in groups.items()
    }
    return new_sheet("Members", columns, result.table)


def write_member_sheets(
    sheet: Sheet, groups: Groups, path: Path, names: Names | None
) -> Work[None]:
    sheets = [
        replace(sheet.take(rows), title=cluster_title(label, names))
        for label, rows in groups.items()
    ]
    with replacing(path) as file:
        yield from write_workbook(sheets, file)


def member_path(path: Path, label: int) -> Path:
    ending = {LEFT_OUT: "left_out", NOISE: "noise"}.get(label, label)
    return path.with_name(f"{path.stem}_{ending}{path.suffix}")


def write_member_files(sheet: Sheet, groups: Groups, path: Path) -> Work[None]:
    for label, rows in groups.items():
        yield from write_sheet(sheet.take(rows), member_path(path, label))
