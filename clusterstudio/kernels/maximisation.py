"""EM's other half: new parameters from the sums of a pass over the rows."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clusterstudio.kernels.compiling import kernel
from clusterstudio.kernels.covariances import Constraint, constrain, relative_trace, whiten
from clusterstudio.kernels.expectation import MOMENTS, SIZE, WEIGHT, Components

FEWEST_DOFS, MOST_DOFS = 1.0, 1000.0
_PRIOR_PULL = 0.01  # the prior's weight on a mean, in rows
_EMPTY = 1e-6  # rows
_LEAST_SHARE = 1e-15  # of a level, so that no row is impossible
_THIN = 0.01  # against the components' mean variance


class Rules(NamedTuple):
    is_round: bool
    equal_proportions: bool
    log_noise: float  # the noise component's log density; -inf for none
    log_stretch: float  # what the column weights take from a log density
    floors: NDArray  # (d,) a smaller variance is a collapse
    few_rows: float  # a component with fewer is a collapse if it is also thin
    prior_mean: NDArray  # (d,)
    prior_scatter: NDArray  # (d, w), or (0, w) without a prior
    level_counts: NDArray  # (levels,) how many levels each level's column has
    level_weights: NDArray  # (levels,) and its weight


@kernel
def _log_peak(dof: float, d: int) -> float:
    """Student's log density at its centre, for a unit scale."""
    return math.lgamma((dof + d) / 2) - math.lgamma(dof / 2) - d / 2 * math.log(dof * math.pi)


@kernel
def maximise(
    sums: NDArray,
    rules: Rules,
    constraint: Constraint,
    smoothing: float,
    components: Components,
    covariances: NDArray,
    proportions: NDArray,
) -> float:
    """Updates the last three. Returns the log prior, or NaN if a component has collapsed.

    `smoothing` is the number of imagined rows that are spread over the levels of each category.
    """
    means, whiteners, log_heights, dofs, log_shares = components
    k, d, w = whiteners.shape
    has_prior = len(rules.prior_scatter) > 0
    prior_rows = 2.0 * d + 4.0 if has_prior else 0.0
    scatters, sizes = np.empty((k, d, w)), np.empty(k)
    clustered = log_prior = 0.0
    for c in range(k):
        size, weight = sums[c, SIZE], sums[c, WEIGHT]
        if not size > _EMPTY:
            return np.nan
        clustered += size
        sizes[c] = size + prior_rows
        pull = _PRIOR_PULL / (_PRIOR_PULL + weight) if has_prior else 0.0
        trace = 0.0
        for a in range(d):
            moved = sums[c, MOMENTS + a] / weight
            means[c, a] += moved
            for b in range(a + 1 if w > 1 else 1):
                j = b if w > 1 else a
                scatter = sums[c, MOMENTS + d + a * w + b] - moved * sums[c, MOMENTS + j]
                if has_prior:
                    away = (means[c, a] - rules.prior_mean[a]) * (means[c, j] - rules.prior_mean[j])
                    scatter += rules.prior_scatter[a, b] + pull * weight * away
                scatters[c, a, b] = scatters[c, j, a if w > 1 else 0] = scatter
            trace += scatters[c, a, 0]
        for a in range(d):
            means[c, a] += pull * (rules.prior_mean[a] - means[c, a])
            if rules.is_round:
                scatters[c, a, 0] = trace / d
        for level in range(log_shares.shape[1]):
            imagined = smoothing / rules.level_counts[level]
            share = (sums[c, MOMENTS + d + d * w + level] + imagined) / (size + smoothing)
            log_shares[c, level] = rules.level_weights[level] * math.log(max(share, _LEAST_SHARE))
            log_prior += imagined * log_shares[c, level]
    if d:
        constrain(scatters, sizes, constraint, covariances)

    noise = sums[k, SIZE] if rules.log_noise > -np.inf else 0.0
    proportions[k] = noise / (clustered + noise)
    log_heights[k] = np.log(proportions[k]) + rules.log_noise + rules.log_stretch
    for c in range(k):
        size = clustered / k if rules.equal_proportions else sums[c, SIZE]
        proportions[c] = size / (clustered + noise)
        log_determinant = whiten(covariances[c], whiteners[c])
        if not abs(log_determinant) < np.inf:
            return np.nan
        peak = _log_peak(dofs[c, 0], d) if len(dofs) else -d / 2 * math.log(2 * math.pi)
        log_heights[c] = math.log(proportions[c]) + peak - log_determinant / 2 + rules.log_stretch
        if has_prior:
            log_prior -= prior_rows / 2 * log_determinant
            log_prior -= relative_trace(rules.prior_scatter, whiteners[c]) / 2
            for a in range(d):
                white = 0.0
                for b in range(a + 1 if w > 1 else 1):
                    j = b if w > 1 else a
                    white += whiteners[c, a, b] * (means[c, j] - rules.prior_mean[j])
                log_prior -= _PRIOR_PULL / 2 * white * white
    for a in range(d):
        at, typical = a if w > 1 else 0, 0.0
        for c in range(k):
            typical += sums[c, SIZE] / clustered / whiteners[c, a, at] ** 2
        for c in range(k):
            is_thin = 1 / whiteners[c, a, at] ** 2 < _THIN * typical
            if covariances[c, a, at] < rules.floors[a] or (
                is_thin and sums[c, SIZE] < rules.few_rows
            ):
                return np.nan
    return log_prior


@kernel
def choose_dofs(sums: NDArray, components: Components) -> None:
    """Keep the best of each component's three degrees of freedom, and name two new rivals.

    Each is judged by the likelihood itself, which is far quicker than EM's own rule for them.
    """
    dofs, d = components.dofs, components.means.shape[1]
    gains = np.empty(3)
    for c in range(len(dofs)):
        best = 0
        for rival in range(3):
            dof = dofs[c, rival]
            gains[rival] = sums[c, SIZE] * _log_peak(dof, d)
            gains[rival] -= (dof + d) / 2 * sums[c, WEIGHT + rival]
            if gains[rival] > gains[best]:
                best = rival
        reach = math.log(dofs[c, 2] / dofs[c, 1]) / 2
        bend = 2 * gains[0] - gains[1] - gains[2]
        # The next rivals stand where a parabola through these three has its top.
        top = reach * (gains[2] - gains[1]) / (2 * bend) if bend > 0 else np.inf
        left = abs(top - math.log(dofs[c, best] / dofs[c, 0]))
        factor = math.exp(min(max(left, reach / 3, 1e-4), 1.0))
        components.log_heights[c] += _log_peak(dofs[c, best], d) - _log_peak(dofs[c, 0], d)
        dofs[c, 0] = dofs[c, best]
        dofs[c, 1] = max(dofs[c, 0] / factor, FEWEST_DOFS)
        dofs[c, 2] = min(dofs[c, 0] * factor, MOST_DOFS)
