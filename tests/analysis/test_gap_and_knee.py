import numpy as np
import pytest
from scipy.spatial.distance import pdist

import clusterstudio
from clusterstudio.analysis.gap import gap_pick, gap_statistic, kmeans_spreads
from clusterstudio.analysis.knee import knee
from clusterstudio.core.steps import finish
from clusterstudio.kernels.lloyd import descend
from clusterstudio.methods.auto.pieces import flat_problem
from tests.shapes import bells
from tests.support import reference_cases, reference_values

KS = np.arange(1, 9)


def problem_of(case):
    values = reference_values(case)
    return flat_problem(values / values.std(axis=0, ddof=1) if case["scale"] == "z" else values)


def gap_cases(*powers):
    return reference_cases("validation", lambda case: case["parameters"].get("power") in powers)


def test_every_validation_case_is_a_score_or_a_gap():
    scored = reference_cases("validation", lambda case: "labels" in case["parameters"])
    assert len(scored) + len(gap_cases(1, 2)) == len(reference_cases("validation"))


@pytest.mark.parametrize("case", gap_cases(2))
def test_the_gap_is_within_chance_of_r(case):
    values, expected = reference_values(case), case["expected"]
    gap = clusterstudio.examine(values, "kmeans", 2, scale=case["scale"]).measures["Gap statistic"]
    assert gap["ks"][:8] == list(range(1, 9))
    assert (np.abs(np.subtract(gap["values"][:8], expected["gap"])) < expected["se"]).all()
    assert np.mean(gap["errors"][:8]) == pytest.approx(np.mean(expected["se"]), rel=0.3)
    assert gap["pick"] in {expected["k"]["firstSEmax"], *expected["k_other_seeds"]["firstSEmax"]}


@pytest.mark.parametrize("case", gap_cases(2))
def test_with_as_many_boxes_their_mean_is_that_of_r(case):
    expected = case["expected"]
    gap = finish(gap_statistic(problem_of(case), KS, np.ones(8), kmeans_spreads, 100))
    # R's W is half the sum of squares.
    assert gap.expected - np.log(2) == pytest.approx(expected["expected_log_w"], abs=0.04)


def plain_distance_spreads(box, ks):
    """R's W at power 1, which the product does not use, of the best of a few k-means runs."""
    points, rng, spreads = box.space.points, np.random.default_rng(box.seed), []
    for k in ks:
        runs = np.empty((10, len(points)), np.int32)
        starts = (points[rng.choice(len(points), k, replace=False)] for _ in runs)
        ends = [descend(points, *pair, 50, np.inf)[0] for pair in zip(starts, runs, strict=True)]
        groups = [points[runs[np.argmin(ends)] == one] for one in range(k)]
        spreads.append(sum(pdist(own).sum() / len(own) for own in groups) / 2)
    yield from ()
    return np.array(spreads)


@pytest.mark.parametrize("case", gap_cases(1))
def test_the_boxes_give_the_gaps_of_r_at_power_one_too(case):
    expected = case["expected"]
    own = np.exp(expected["log_w"])
    gap = finish(gap_statistic(problem_of(case), KS, own, plain_distance_spreads, 20))
    assert (np.abs(gap.gaps - expected["gap"]) < expected["se"]).all()


@pytest.mark.parametrize("case", gap_cases(1, 2))
def test_from_the_gaps_of_r_the_pick_is_its_own(case):
    expected = case["expected"]
    pick = 1 + gap_pick(np.array(expected["gap"]), np.array(expected["se"]))
    assert pick == expected["k"]["firstSEmax"]


def test_an_early_bump_does_not_hide_a_far_higher_gap():
    assert gap_pick(np.array([0.1, 0.2, 0.15, 0.5, 1.4, 1.3]), np.full(6, 0.02)) == 4


def test_the_knee_is_the_last_large_gain():
    assert knee(np.array([100.0, 60, 30, 5, 4.5, 4, 3.6, 3.3]), 6) == 4
    assert knee(np.zeros(1), 1) == 1


@pytest.mark.parametrize("method", ["agglomerative", "kmeans"])
@pytest.mark.parametrize(("k", "d"), [(2, 2), (7, 5), (50, 2), (50, 10)])
def test_the_quick_rule_finds_few_groups_and_many(method, k, d):
    values = bells(np.random.default_rng(k), k, d, 6, 40)[0]
    assert clusterstudio.cluster(values, method, scale="none").k == k
