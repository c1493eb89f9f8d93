import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import clusterstudio
from clusterstudio.core.fit import Curve
from clusterstudio.pipeline.comparing import CONTENDERS
from clusterstudio.pipeline.measures import MEASURES
from clusterstudio.pipeline.recommending import recommendation_for
from clusterstudio.pipeline.verdict import Verdict
from tests.shapes import bells
from tests.support import REFERENCE, blobs, same_partition

VALUES, TRUTH = blobs(150, 3, 4, seed=1, spread=20)


def at(measure, k):
    return measure["values"][measure["ks"].index(k)]


@pytest.mark.parametrize("method", ["agglomerative", "kmeans"])
def test_each_measure_is_that_of_the_clusters_at_that_k(method):
    measures = clusterstudio.examine(VALUES, method, scale="none").measures
    assert list(measures) == list(MEASURES)
    for k in (2, 4, 6):
        labels = clusterstudio.cluster(VALUES, method, k, scale="none").labels - 1
        offsets = (
            VALUES - np.array([VALUES[labels == one].mean(axis=0) for one in range(k)])[labels]
        )
        within, shares = (offsets**2).sum(), np.bincount(labels)[labels] / 150
        likelihood = stats.norm.logpdf(offsets, scale=offsets.std()).sum() + np.log(shares).sum()
        expected = {
            "Sum of squares": within,
            "Variance explained": 1 - within / 150 / VALUES.var(axis=0).sum(),
            "Silhouette": metrics.silhouette_score(VALUES, labels),
            "Calinski-Harabasz": metrics.calinski_harabasz_score(VALUES, labels),
            "AIC": 2 * likelihood - 2 * 4 * k,
            "BIC": 2 * likelihood - np.log(150) * 4 * k,
        }
        assert {name: at(measures[name], k) for name in expected} == pytest.approx(expected)


def test_a_mixture_has_its_own_bic():
    found = clusterstudio.examine(VALUES, "mixture", 4, model="VII")
    assert at(found.measures["BIC"], 4) == pytest.approx(found.result.summary()["bic"])


def test_another_distance_is_followed_and_has_no_likelihood():
    found = clusterstudio.examine(VALUES, k=4, distance="manhattan", scale="none")
    expected = metrics.silhouette_score(VALUES, found.result.labels, metric="manhattan")
    assert at(found.measures["Silhouette"], 4) == pytest.approx(expected)
    assert "likelihood" in found.measures["BIC"]["unavailable"]


def test_what_cannot_be_measured_says_why():
    matrix = clusterstudio.examine(REFERENCE / "data" / "eurodist.csv").measures
    assert "columns of numbers" in matrix["Gap statistic"]["unavailable"]
    density = clusterstudio.examine(VALUES, "hdbscan")
    assert all("no k to vary" in one["unavailable"] for one in density.measures.values())
    assert density.recommendation.k == 4


@pytest.mark.parametrize("k", [2, 50])
def test_the_recommendation_finds_few_groups_and_many_whatever_k_was_asked(k):
    values = bells(np.random.default_rng(0), k, 2, 7, 40)[0]
    found = clusterstudio.examine(values, k=3, scale="none")
    assert found.recommendation.k == found.measures["Gap statistic"]["pick"] == k
    assert "the silhouette" in found.recommendation.reason


def advice(k, **picks):
    verdict = Verdict(k, "clear" if k > 1 else "none", f"{k} clear groups", "", {})
    curves = [Curve(name, np.arange(1, 11), {}, pick) for name, pick in picks.items()]
    return recommendation_for(verdict, curves, 200)


def test_dissenting_measures_are_runners_up_unless_still_rising():
    assert [one.k for one in advice(3, Silhouette=2, BIC=3).runners_up] == [2]
    assert advice(3, Silhouette=3, BIC=10).runners_up == ()
    assert "No measure picks" in advice(3, Silhouette=7).reason
    assert advice(3).rule_of_thumb == 10


def test_with_no_groups_segments_are_offered():
    assert advice(1, Silhouette=4).k == 1
    assert "try 4 segments" in advice(1, Silhouette=4).reason


def test_adopting_a_contender_gives_the_clusters_that_it_showed():
    found = clusterstudio.examine(VALUES, k=3)
    assert [one.label for one in found.comparison] == list(CONTENDERS)
    for one in found.comparison:
        adopted = clusterstudio.cluster(VALUES, **one.options)
        assert same_partition(one.labels, adopted.members), one.label
        agreement = metrics.adjusted_rand_score(adopted.labels, found.result.labels)
        assert one.scores["Agreement with the present clusters"] == pytest.approx(agreement)
        assert one.scores["Variance explained"] == pytest.approx(adopted.explained)


def test_a_method_that_cannot_work_is_left_out_of_the_comparison():
    compared = clusterstudio.examine(REFERENCE / "data" / "eurodist.csv", k=3).comparison
    assert {"k-medoids", "Mixture"} & {one.label for one in compared} == {"k-medoids"}


def test_a_large_mixture_is_compared_in_one_quick_model():
    compared = clusterstudio.examine(blobs(100, 40, 3)[0], k=3).comparison
    assert [one.options["model"] for one in compared if "Mixture" in one.label] == ["VII"]
