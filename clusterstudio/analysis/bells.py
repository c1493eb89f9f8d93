"""A mixture's components as they look in a plane."""

import numpy as np

from clusterstudio.core.arrays import Floats

_RADIUS = np.sqrt(-2 * np.log(1 - 0.9))  # holds nine tenths of a normal component


def ellipses(centers: Floats, shapes: Floats) -> Floats:
    """(k, points, 2) outlines, from (k, 2) centres and (k, 2, 2) covariances."""
    angles = np.linspace(0, 2 * np.pi, 73)
    spreads = np.sqrt(np.einsum("kii->ki", shapes))
    phases = np.arccos(_correlations(shapes))[:, None]
    circle = np.stack(np.broadcast_arrays(np.cos(angles), np.cos(angles + phases)), axis=-1)
    return centers[:, None] + _RADIUS * spreads[:, None] * circle


def density(centers: Floats, shapes: Floats, proportions: Floats, xs: Floats, ys: Floats) -> Floats:
    """(ys, xs) as a share of its highest value."""
    total = np.zeros((len(ys), len(xs)))
    spreads = np.sqrt(np.einsum("kii->ki", shapes))
    parts = zip(
        centers, spreads, _correlations(shapes).clip(-0.999, 0.999), proportions, strict=True
    )
    for center, spread, r, proportion in parts:
        if spread.all():
            u, v = (xs - center[0]) / spread[0], ((ys - center[1]) / spread[1])[:, None]
            height = proportion / (spread.prod() * np.sqrt(1 - r * r))
            total += height * np.exp((2 * r * u * v - u * u - v * v) / (2 * (1 - r * r)))
    return total / (total.max() or 1)


def _correlations(shapes: Floats) -> Floats:
    scales = np.sqrt(shapes[:, 0, 0] * shapes[:, 1, 1])
    return (shapes[:, 0, 1] / np.where(scales > 0, scales, 1)).clip(-1, 1)
