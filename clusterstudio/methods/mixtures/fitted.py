"""A fitted mixture as a picture, as named arrays that can be stored, and applied to any rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clusterstudio.core.arrays import Floats
from clusterstudio.core.steps import Step, Work
from clusterstudio.kernels.expectation import NO_SUMS, SOFT, Components
from clusterstudio.methods.mixtures.em import Run, pass_over
from clusterstudio.methods.mixtures.terms import Rows, Terms

Stored = Mapping[str, NDArray[Any]]
_MOST_COVARIANCE_CELLS = 4_000_000


def picture(run: Run) -> Step:
    """The run as it stands, in the units of Features.values."""
    labels = run.labels.astype(np.min_scalar_type(-run.k - 1))
    labels[labels == run.k] = -1
    centers, covariances = _ellipses(run)
    stage, is_first = f"Iteration {run.iterations}", run.iterations == 0
    return Step(stage, None, labels, centers, covariances, run.likelihood, starts_over=is_first)


def _ellipses(run: Run) -> tuple[Floats, Floats | None]:
    """For all dimensions. A category has the mean and variance of its level numbers."""
    terms, first_row = run.rows.terms, run.rows.values[0]
    means = run.components.means / terms.stretch
    shares = np.exp(run.components.log_shares / terms.level_weights)
    starts = np.flatnonzero(np.diff(terms.level_owners, prepend=-1))
    centers = np.tile(first_row, (run.k, 1))
    centers[:, terms.numbers] = means
    centers[:, terms.derived] += (means - first_row[terms.numbers]) @ terms.slopes
    middles = np.add.reduceat(shares * terms.level_values, starts, axis=1)
    centers[:, terms.categories] = middles
    if centers.size * len(first_row) > _MOST_COVARIANCE_CELLS:
        return centers, None
    own = run.covariances
    own = own if own.shape[2] > 1 else own * np.eye(len(terms.numbers))
    own = (own + own.transpose(0, 2, 1)) / 2 / np.outer(terms.stretch, terms.stretch)
    if len(terms.derived):
        reach = np.hstack([np.eye(len(terms.numbers)), terms.slopes])
        own = reach.T @ own @ reach
    covariances = np.zeros((*centers.shape, len(first_row)))
    covered = np.concatenate([terms.numbers, terms.derived])
    covariances[:, covered[:, None], covered] = own
    squares = shares * (terms.level_values - middles[:, terms.level_owners]) ** 2
    covariances[:, terms.categories, terms.categories] = np.add.reduceat(squares, starts, axis=1)
    return centers, covariances


def stored(run: Run) -> Stored:
    return run.rows.terms._asdict() | run.components._asdict()


def memberships_of(model: Stored, values: Floats) -> Work[tuple[Floats, Floats]]:
    """For rows in the units of Features.values, without gaps: see `memberships_in`."""
    terms = Terms(*(model[name] for name in Terms._fields))
    components = Components(*(np.array(model[name], float) for name in Components._fields))
    return memberships_in(components, Rows(terms, np.asarray(values, float)))


def memberships_in(components: Components, rows: Rows) -> Work[tuple[Floats, Floats]]:
    """(n, k + 1) probabilities, of which the last is that of noise, and (n,) log densities."""
    size = rows.blocks.present.size
    details = np.empty((len(components.means) + 2, size))
    yield from pass_over(rows.blocks, components, SOFT, NO_SUMS, np.empty(size, np.int32), details)
    return details[:-1, : len(rows)].T, details[-1, : len(rows)]
