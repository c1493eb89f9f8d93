"""A wide, thin bell that lies over others is their background or their tails, and no group."""

from dataclasses import replace

import numpy as np

from clusterstudio.core.arrays import Floats, Mask
from clusterstudio.core.steps import Step, Work
from clusterstudio.methods.auto.pieces import Pieces, flat_problem
from clusterstudio.methods.auto.valleys import whitener_of
from clusterstudio.methods.nearest import nearest

_BODY = 0.6  # of a piece's points, the nearest to its middle
_LEAST_OWN = 1 / 3  # of all the points in that body
_STEP = Step("Looking for a background")


def without_haze(points: Floats, pieces: Pieces) -> Work[Pieces]:
    """Each point of a haze joins the piece of the nearest other point."""
    labels, hazy = pieces.labels.copy(), np.zeros(len(points), bool)
    for piece in range(labels.max() + 1):
        if _is_haze(points, own := labels == piece):
            hazy |= own
        yield _STEP
    if hazy.all() or not hazy.any():
        return pieces
    labels[hazy] = labels[~hazy][nearest(flat_problem(points[hazy]).space, points[~hazy])[0]]
    return replace(pieces, labels=np.unique(labels, return_inverse=True)[1])


def _is_haze(points: Floats, own: Mask) -> bool:
    offsets = points - points[own].mean(axis=0)
    reach = ((offsets @ whitener_of(offsets[own])) ** 2).sum(axis=1)
    return bool(own[reach <= np.quantile(reach[own], _BODY)].mean() < _LEAST_OWN)
