"""Distances that the user brings as a square matrix."""

import hashlib

import numpy as np

from clusterstudio.core.arrays import Floats
from clusterstudio.core.errors import DataError
from clusterstudio.core.features import Features
from clusterstudio.core.notes import Fix
from clusterstudio.distances.space import Distance, Space
from clusterstudio.kernels import formulas
from clusterstudio.kernels import metric as codes


def _no_place(values: Floats) -> Floats:
    raise DataError("A matrix of distances has no columns, so centres and new rows have no place.")


def _first_twins(matrix: Floats) -> Floats:
    """Each item's line of the matrix. Identical items share one, and so are the same point."""
    lines, firsts = np.arange(len(matrix), dtype=np.float64), dict[bytes, int]()
    for item, distances in enumerate(matrix):
        if np.count_nonzero(distances) < len(matrix) - 1:
            lines[item] = firsts.setdefault(hashlib.sha1((distances + 0.0).data).digest(), item)
    return lines


def _space(features: Features, p: float) -> Space:
    if features.given is None:
        raise DataError(
            "Given distances need a square table with a row and a column for each item.",
            [Fix("Choose the distance for me", {"distance": "auto"})],
        )
    return Space(
        _first_twins(features.given).reshape(-1, 1),
        codes.metric(codes.OTHER, p, features.has_gaps, formulas.given, features.given),
        embed=_no_place,
        is_metric=False,
        at_risk=lambda points: np.ones(len(points), bool),
    )


PRECOMPUTED = Distance(
    "precomputed",
    "Given matrix",
    "The table holds the distances themselves. There are no centres, only typical rows.",
    _space,
    is_metric=lambda p: False,
    family="given",
)
