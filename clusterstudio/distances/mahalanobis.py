"""Mahalanobis: Euclidean distance after the columns are made uncorrelated."""

import numpy as np

from clusterstudio.core.arrays import Floats
from clusterstudio.core.errors import DataError
from clusterstudio.core.features import Features
from clusterstudio.core.notes import Fix
from clusterstudio.distances.space import Distance, Space, column_weights, require_numbers
from clusterstudio.kernels import metric as codes

_FLAT = 1e-7  # an axis this much shorter than the longest is rounding error


def _space(features: Features, p: float) -> Space:
    require_numbers(features, "Mahalanobis")
    if features.has_gaps:
        raise DataError(
            "Mahalanobis distance mixes all columns, so it cannot skip gaps. "
            "Fill them in, or leave those rows out.",
            [Fix("Fill in", {"missing": "impute"}), Fix("Leave rows out", {"missing": "drop"})],
        )
    values, n = features.values, len(features)
    mean = values.mean(axis=0)
    spread = np.ptp(values, axis=0)
    per_unit = (column_weights(features) > 0) / np.where(spread > 0, spread, np.inf)
    triangle = np.linalg.qr((values - mean) * per_unit, mode="r")
    _, lengths, axes = np.linalg.svd(triangle, full_matrices=False)
    rank = max(1, int((lengths > _FLAT * lengths[0]).sum()))
    if rank == n - 1 > 1:
        raise DataError(
            f"With only {n} rows for {values.shape[1]} columns, Mahalanobis distance puts all rows "
            "equally far apart. Use fewer columns or another distance.",
            [Fix("Use Euclidean distance", {"distance": "euclidean"})],
        )
    deviations = np.where(lengths[:rank] > 0, lengths[:rank], 1.0) / np.sqrt(max(n - 1, 1))
    whitening = per_unit[:, None] * axes[:rank].T / deviations
    colouring = deviations[:, None] * axes[:rank] * spread

    def embed(rows: Floats) -> Floats:
        # BLAS rounds a row by its position, which would set identical rows apart.
        return np.einsum("...j,jk->...k", rows - mean, whitening, order="C")

    return Space(
        embed(values),
        codes.metric(codes.EUCLIDEAN),
        embed,
        restore=lambda points: points @ colouring + mean,
    )


MAHALANOBIS = Distance(
    "mahalanobis",
    "Mahalanobis",
    "Euclidean with the columns' scales and correlations taken out. "
    "It also shrinks the very direction in which groups lie apart.",
    _space,
    family="minkowski",
    is_euclidean=True,
)
