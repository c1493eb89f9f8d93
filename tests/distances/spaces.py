"""Spaces made straight from arrays."""

import numpy as np

from clusterstudio.core.features import Feature, Features, Scaling
from clusterstudio.core.steps import finish
from clusterstudio.distances.catalogue import DISTANCES
from clusterstudio.distances.pairs import condensed


def features_of(values, roles=None, weights=None, given=None):
    values = np.array(values, float)
    n, m = values.shape
    roles = roles or ["number"] * m
    weights = np.ones(m) if weights is None else weights
    columns = tuple(
        Feature(f"x{j}", roles[j], tuple("abc") if roles[j] == "category" else (), weights[j])
        for j in range(m)
    )
    gaps = bool(np.isnan(values if given is None else given).any())
    scaling = Scaling(np.zeros(m), np.ones(m))
    return Features(values, values, np.arange(n), n, columns, columns, scaling, gaps, given)


def space_of(values, name, p=2.0, **traits):
    return DISTANCES[name].space(features_of(values, **traits), p)


def pairs_of(values, name, p=2.0, **traits):
    return finish(condensed(space_of(values, name, p, **traits)))
