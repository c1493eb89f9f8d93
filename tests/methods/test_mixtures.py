"""Mixtures for which R gives no answer: planted parameters, SciPy's densities, and EM's rise."""

from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from clusterstudio import cluster
from clusterstudio.core.steps import finish
from clusterstudio.methods.mixtures.em import Run
from clusterstudio.methods.mixtures.models import MixtureOptions, Model, models_for
from clusterstudio.methods.mixtures.terms import Rows, terms_of
from tests.distances.spaces import features_of
from tests.methods.partitions import cluster_means, note_with
from tests.support import blobs

MEANS = np.array([[0.0, 0.0], [9.0, 1.0], [3.0, 10.0]])
COVARIANCES = np.array([[[2, 1.2], [1.2, 1]], [[0.5, 0], [0, 3]], [[1.5, -1], [-1, 1.5]]])
PROPORTIONS = np.array([0.5, 0.3, 0.2])
# For each group, the chances of the levels a, b and c.
LEVEL_SHARES = np.array([[0.8, 0.1, 0.1], [0.1, 0.7, 0.2], [0.05, 0.15, 0.8]])
VARIANTS = [{}, {"noise": True}, {"prior": True}, {"heavy_tails": True}, {"hard": True}]
VARIANTS += [{"noise": True, "prior": True, "heavy_tails": True}]


def named(options):
    return "+".join(options) or "plain"


def mixture(data, k="auto", **options):
    return cluster(data, "mixture", k, scale="none", **options)


def planted(n, dofs=(np.inf,) * 3, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.choice(3, n, p=PROPORTIONS)
    values = np.empty((n, 2))
    for group, parts in enumerate(zip(MEANS, COVARIANCES, dofs, strict=True)):
        values[truth == group] = stats.multivariate_t(*parts).rvs((truth == group).sum(), rng)
    return values, truth


def planted_levels(truth, columns):
    luck = np.random.default_rng(1).random((len(truth), columns, 1))
    return (luck > LEVEL_SHARES.cumsum(axis=1)[truth, None, :2]).sum(axis=2)


def as_frame(levels, numbers=()):
    named = {f"c{j}": np.array(list("abc"))[column] for j, column in enumerate(levels.T)}
    return pl.DataFrame({f"x{j}": column for j, column in enumerate(np.transpose(numbers))} | named)


def assert_recovered(fit, share=1.0):
    """Returns the component of each planted group."""
    order = cdist(MEANS, fit.centers[:, :2]).argmin(axis=1)
    np.testing.assert_allclose(fit.centers[order, :2], MEANS, atol=0.2)
    np.testing.assert_allclose(fit.covariances[order, :2, :2], COVARIANCES, rtol=0.2, atol=0.15)
    if share:
        np.testing.assert_allclose(fit.proportions[order], share * PROPORTIONS, atol=0.025)
    return order


def weighted_densities(fit, values):
    """(n, k) by SciPy, from the parameters that the fit reports."""
    dofs = fit.figures.get("degrees_of_freedom", [np.inf] * len(fit.centers))
    bells = map(stats.multivariate_t, fit.centers, fit.covariances, dofs)
    return np.transpose([bell.pdf(values) for bell in bells]) * fit.proportions


@pytest.mark.parametrize("options", VARIANTS, ids=named)
@pytest.mark.parametrize("columns", ["numbers", "mixed", "categories"])
def test_no_step_of_em_worsens_the_objective(columns, options):
    values, truth = planted(300, dofs=(4, 4, 30))
    parts = {"numbers": values, "categories": planted_levels(truth, 4)}
    parts["mixed"] = np.hstack([values, parts["categories"]])
    d = 0 if columns == "categories" else 2
    roles = ["number"] * d + ["category"] * (parts[columns].shape[1] - d)
    features = features_of(parts[columns], roles)
    rows, rng = Rows(terms_of(features), features.values), np.random.default_rng(0)
    start = np.where(rng.random(300) < 0.5, truth, rng.integers(3 + ("noise" in options), size=300))
    for model in models_for("auto", d):
        run = Run(rows, model, 3, MixtureOptions(**options))
        finish(run.begin(start))
        objectives, first = [], run.likelihood
        for _ in range(25):
            finish(run.step())
            objectives.append(run.objective)
        assert np.isfinite(objectives).all() and run.likelihood > first, model.code
        assert all(b >= a - 1e-9 * abs(a) for a, b in pairwise(objectives)), model.code


@pytest.mark.parametrize("options", [{}, {"prior": True}], ids=named)
def test_bic_finds_the_planted_count_and_shapes(options):
    result = mixture(planted(2000)[0], **options)
    assert result.k == 3
    assert_recovered(result.fit)


@pytest.mark.parametrize("heavy_tails", [False, True])
def test_each_rows_figures_are_those_of_scipys_densities(heavy_tails):
    values = planted(500, dofs=(3, 8, 50))[0]
    result = mixture(values, 3, model="VVV", heavy_tails=heavy_tails)
    parts = weighted_densities(result.fit, values)[:, result.fit_order]
    density = parts.sum(axis=1)
    np.testing.assert_allclose(result.per_row["density"], density, rtol=1e-9)
    np.testing.assert_allclose(result.memberships, parts / density[:, None], atol=1e-9)
    uncertainty = 1 - parts.max(axis=1) / density
    np.testing.assert_allclose(result.per_row["uncertainty"], uncertainty, atol=1e-9)
    assert result.labels.tolist() == (parts.argmax(axis=1) + 1).tolist()
    assert result.objective == pytest.approx(np.log(density).sum())


def test_noise_takes_the_background_and_leaves_the_clusters_as_planted():
    background = np.random.default_rng(1).uniform(-25, 35, (500, 2))
    result = mixture(np.vstack([planted(2000)[0], background]), 3, model="VVV", noise=True)
    assert_recovered(result.fit, share=0.8)
    assert np.mean(result.labels[2000:] == 0) > 0.9 and np.mean(result.labels[:2000] == 0) < 0.01


def test_each_cluster_gets_tails_of_its_own():
    values = planted(4000, dofs=(2, np.inf, 6))[0]
    fit = mixture(values, 3, model="VVV", heavy_tails=True).fit
    heavy, normal, between = np.take(fit.figures["degrees_of_freedom"], assert_recovered(fit))
    assert 1.7 < heavy < 2.4 and 4 < between < 10 and normal > 20


def test_the_prior_gives_the_posterior_mode_of_fraley_and_raftery():
    """Groups so far apart that each row wholly belongs to one, which leaves a closed form."""
    values, truth = blobs(24, 2, 2, spread=2000)
    features = features_of(values)
    rows = Rows(terms_of(features), features.values)
    run = Run(rows, Model.named("VVV"), 2, MixtureOptions(prior=True, hard=True))
    finish(run.begin(truth))
    for group in range(2):
        members, pull, d = values[truth == group], 0.01, 2
        n, away = len(members), members.mean(axis=0) - values.mean(axis=0)
        scatter = np.cov(values.T) / 2 ** (2 / d) + np.cov(members.T) * (n - 1)
        scatter += pull * n / (pull + n) * np.outer(away, away)
        np.testing.assert_allclose(run.covariances[group], scatter / ((d + 2) + n + d + 2))
        mean = values.mean(axis=0) + away * n / (n + pull)
        np.testing.assert_allclose(run.components.means[group], mean)


def test_hard_assignment_recovers_the_ellipses_from_their_members_alone():
    values = planted(2000)[0]
    result = mixture(values, 3, model="VVV", hard=True)
    assert_recovered(result.fit, share=0)
    np.testing.assert_allclose(result.centers, cluster_means(values, result.labels))
    assert result.objective == pytest.approx(
        np.log(weighted_densities(result.fit, values).max(axis=1)).sum()
    )


def test_hard_assignment_to_equal_balls_is_kmeans():
    values = blobs(400, 3, 5, spread=4)[0]
    hard = mixture(values, model="EII", hard=True, start=values[:5])
    plain = cluster(values, "kmeans", start=values[:5], scale="none")
    assert hard.labels.tolist() == plain.labels.tolist()


def test_latent_classes_recover_the_planted_shares_of_each_level():
    truth = planted(3000)[1]
    result = mixture(as_frame(planted_levels(truth, 6)))
    assert result.k == 3
    order = np.argsort(-result.fit.proportions)
    np.testing.assert_allclose(result.fit.proportions[order], PROPORTIONS, atol=0.03)
    shares = np.exp(result.fit.model["log_shares"][order]).reshape(3, 6, 3)
    np.testing.assert_allclose(shares, np.repeat(LEVEL_SHARES[:, None], 6, axis=1), atol=0.05)


def test_numbers_and_categories_are_fitted_together():
    values, truth = planted(2000)
    frame = as_frame(planted_levels(truth, 2), values)
    result = mixture(frame, 3, model="VVV", columns=frame.columns)
    order = assert_recovered(result.fit)
    shares = np.exp(result.fit.model["log_shares"][order]).reshape(3, 2, 3)
    np.testing.assert_allclose(shares, np.repeat(LEVEL_SHARES[:, None], 2, axis=1), atol=0.06)
    assert result.centers[result.numbering[order], 2].tolist() == ["a", "b", "c"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("trap", ["copies", "near copies", "a line", "rounded"])
def test_a_collapsed_component_never_wins(trap, seed):
    """A component that shrinks onto a few rows or one value has a likelihood without bound."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(80, 2))
    if trap == "rounded":
        values = np.round(values * 1.5)
    elif trap == "a line":
        values[:5] = np.outer(rng.normal(size=5), [1, 2]) + rng.normal(0, 1e-5, (5, 2))
    else:
        values[:4] = values[0] + (trap == "near copies") * rng.normal(0, 1e-5, (4, 2))
    result = mixture(values)
    assert np.linalg.eigvalsh(result.fit.covariances).min() > 1e-3
    assert result.fit.figures["bic"] == np.nanmax(list(result.fit.curve.lines.values()))


def test_where_every_fit_collapses_a_prior_steps_in_and_says_so():
    values = np.repeat([[0.0, 0], [1, 5], [4, 2]], 10, axis=0)
    result = mixture(values, 3, model="VVV")
    assert result.sizes.tolist() == [10, 10, 10]
    assert note_with(result, "collapsed").warning
