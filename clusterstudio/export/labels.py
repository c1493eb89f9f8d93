"""The user's own table, with the cluster of each row."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import polars as pl

from clusterstudio.analysis.silhouette import silhouettes
from clusterstudio.core.arrays import Floats, Ints
from clusterstudio.core.options import Switch, option
from clusterstudio.core.result import LEFT_OUT, Result
from clusterstudio.core.row_list import RowList
from clusterstudio.core.steps import Step, Work
from clusterstudio.core.table import Table
from clusterstudio.export.nearness import center_points, distances_to_own_center, space_of
from clusterstudio.export.sheet import Sheet, own_sheet

Names = Mapping[int, str]  # what the user calls the clusters, by number
MOST_CUTS = 100


@dataclass(frozen=True)
class Counts:
    """The kind of an option that lists values of k, as rows are listed."""

    def parse(self, value: Any) -> Any:
        if isinstance(value, str):
            value = value.replace(";", ",")  # as a form shows a list
        try:
            parts = (RowList().parse(value) or "").split(",")
            ends = [sorted(map(int, part.split("-"))) for part in parts if part]
        except ValueError:
            raise ValueError("whole numbers from 1, such as 2,3,5-8") from None
        if sum(pair[-1] - pair[0] + 1 for pair in ends) > MOST_CUTS:
            raise ValueError(f"at most {MOST_CUTS} values of k")
        return tuple(sorted({k for pair in ends for k in range(pair[0], pair[-1] + 1)}))


@dataclass(frozen=True)
class LabelOptions:
    with_distance: bool = option(
        False,
        Switch(),
        "Distance to the centre",
        "Add each row's distance to the centre of its cluster, on the scaled columns.",
    )
    with_silhouette: bool = option(
        False,
        Switch(),
        "Silhouette",
        "Add how well each row sits in its cluster, from -1 to 1.",
    )
    cuts: tuple[int, ...] = option(
        (),
        Counts(),
        "Also at k",
        "Add a column of labels for each of these values of k, such as 2,3,5-8.",
    )
    with_details: bool = option(
        False,
        Switch(),
        "The method’s own figures",
        "Add what the method has for each row, such as probabilities and uncertainty.",
    )


PLAIN = LabelOptions()


def cluster_title(number: int, names: Names | None) -> str:
    if number < 1:
        return "Left out" if number == LEFT_OUT else "Noise"
    return (names or {}).get(number) or f"Cluster {number}"


def label_series(labels: Ints) -> pl.Series:
    return pl.Series(labels, dtype=pl.Int32).replace(LEFT_OUT, None)


def number_series(numbers: Floats) -> pl.Series:
    return pl.Series(numbers, nan_to_null=True)


def with_labels(
    table: Table,
    labels: Ints,
    left_out: Mapping[str, Ints],
    names: Names | None,
    extras: Mapping[str, pl.Series],
) -> Sheet:
    """The cluster column comes right after the user's own, and lends its name to those after it."""
    sheet = own_sheet(table, "Rows").with_columns({"cluster": label_series(labels)})
    added = {}
    if names:
        titles = [cluster_title(number, names) for number in range(labels.max() + 1)]
        added["name"] = pl.Series([None, *titles], dtype=pl.String).gather(labels + 1)
    added |= extras
    if (labels == LEFT_OUT).any():
        which = (labels == LEFT_OUT).astype(np.int32)
        for at, rows in reversed(list(enumerate(left_out.values(), 2))):
            which[rows] = at
        added["reason"] = pl.Series([None, "left out", *left_out], dtype=pl.String).gather(which)
    return sheet.with_columns({f"{sheet.headings[-1]}_{name}": one for name, one in added.items()})


def probability_columns(memberships: Floats) -> dict[str, pl.Series]:
    return {f"probability_{at}": number_series(one) for at, one in enumerate(memberships.T, 1)}


def labelled(
    result: Result,
    options: LabelOptions = PLAIN,
    names: Names | None = None,
    cuts: Mapping[int, Ints] | None = None,
) -> Work[Sheet]:
    """`cuts` holds the labels at other values of k."""
    yield Step("Writing")
    features, space = result.features, cache(lambda: space_of(result))
    extras = {f"k{k}": label_series(labels) for k, labels in (cuts or {}).items()}
    if options.with_distance:
        centers = center_points(result, space())
        distances = yield from distances_to_own_center(result.members, centers, space())
        extras["distance"] = number_series(features.to_table_rows(distances, np.nan))
    if options.with_silhouette:
        widths = yield from silhouettes(space(), result.members, result.k)
        extras["silhouette"] = number_series(features.to_table_rows(widths, np.nan))
    if options.with_details:
        extras |= {name.replace(" ", "_"): number_series(v) for name, v in result.per_row.items()}
        if result.memberships is not None:
            extras |= probability_columns(result.memberships)
    return with_labels(result.table, result.labels, features.left_out, names, extras)
