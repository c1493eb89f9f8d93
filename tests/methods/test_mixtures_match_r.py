import numpy as np
import pytest

from clusterstudio import cluster
from clusterstudio.core.steps import finish
from clusterstudio.methods.mixtures.em import Run
from clusterstudio.methods.mixtures.fitted import memberships_in, picture
from clusterstudio.methods.mixtures.models import MixtureOptions, Model
from clusterstudio.methods.mixtures.terms import Rows, terms_of
from tests.distances.spaces import features_of
from tests.support import reference_cases, reference_values, same_partition


def cases(method):
    return reference_cases("mixtures", lambda case: case["method"] == method)


@pytest.mark.parametrize("case", cases("mixture_em"))
def test_em_from_given_labels_ends_where_mclust_does(case):
    given, expected = case["parameters"], case["expected"]
    features, k = features_of(reference_values(case)), given["k"]
    rows = Rows(terms_of(features), features.values)
    run = Run(rows, Model.named(given["model"]), k, MixtureOptions(noise="noise_density" in given))
    finish(run.begin((np.array(given["start_labels"]) - 1) % (k + 1)))
    finish(run.settle(run.tolerance))

    assert run.n_parameters == expected["n_parameters"]
    if case["use"] == "bound":
        assert run.likelihood == pytest.approx(expected["loglik_attainable"], abs=1e-6)
        return
    assert run.likelihood == pytest.approx(expected["loglik"], abs=1e-6)
    assert run.bic == pytest.approx(expected["bic"], abs=2e-6)
    found, shares = picture(run), finish(memberships_in(run.components, rows))[0]
    assert (found.labels + 1).tolist() == expected["labels"]
    proportions = run.proportions[: len(expected["proportions"])]
    np.testing.assert_allclose(proportions, expected["proportions"], rtol=1e-3)
    np.testing.assert_allclose(found.centers, expected["means"], rtol=1e-3)
    np.testing.assert_allclose(found.covariances, expected["covariances"], rtol=1e-3)
    np.testing.assert_allclose(shares.max(axis=1), expected["max_posterior"], rtol=1e-3)
    if "noise_density" in given:
        assert np.exp(rows.log_noise) == pytest.approx(given["noise_density"])


@pytest.mark.parametrize("case", cases("mixture_bic"))
def test_the_search_finds_a_bic_at_least_as_good_as_mclusts(case):
    expected = case["expected"]
    result = cluster(reference_values(case), "mixture", scale="none")
    summary = result.summary()
    assert summary["bic"] >= expected["bic"] - 1e-6
    one_cluster = [summary["bic_table"][model][0] for model in case["parameters"]["models"]]
    np.testing.assert_allclose(one_cluster, expected["bic_table"][0], rtol=1e-9)
    assert np.nanmax(list(result.fit.curve.lines.values())) == pytest.approx(summary["bic"])
    if case["id"].startswith("iris"):
        assert (result.settings["model"], result.k) == (expected["model"], expected["k"])
        assert same_partition(result.labels, expected["labels"])
