import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import clusterstudio
from clusterstudio.data.examples import EXAMPLES
from clusterstudio.methods.auto import coordinates
from tests import shapes
from tests.support import blobs, same_partition


def auto(values, k="auto", **options):
    return clusterstudio.cluster(values, "auto", k, scale="none", **options)


def test_the_natural_groups_of_every_family_of_shapes_meet_the_targets():
    true_k, agreement = [], []
    for family in shapes.GROUPED:
        values, truth = family(np.random.default_rng(99))
        result, known = clusterstudio.cluster(values, "freeform", scale="none"), truth >= 0
        true_k.append(result.k == truth.max() + 1)
        agreement.append(adjusted_rand_score(truth[known], result.labels[known]))
    assert np.mean(agreement) >= 0.8
    assert np.mean(true_k) >= 10 / 14


@pytest.mark.parametrize(
    ("family", "method", "why"),
    [
        (shapes.small_table, "kmeans", "compact"),
        (shapes.cigars, "mixture", "ellipses"),
        (shapes.rings, "freeform", "outlines"),
    ],
)
def test_the_simplest_model_that_fits_is_chosen_and_explained(family, method, why):
    values, truth = family(np.random.default_rng([1, 1]))
    result = auto(values)
    assert result.settings["method"] == method and why in result.notes[0]
    assert adjusted_rand_score(truth, result.labels) > 0.95
    assert (clusterstudio.cluster(values, **result.settings).labels == result.labels).all()


@pytest.mark.parametrize(
    ("family", "seed"),
    [(shapes.cluttered, 1), (shapes.shell, 4), (shapes.rings, 3), (shapes.slabs, 0)],
    ids=["a background is no group", "a shell stays whole", "a ring stays whole", "a narrow gap"],
)
def test_hard_shapes(family, seed):
    values, truth = family(np.random.default_rng([1, seed]))
    assert auto(values).k == truth.max() + 1


@pytest.mark.parametrize(
    ("name", "k"), [("blobs", 5), ("rings", 3), ("moons", 2), ("ellipses", 3), ("uniform", 1)]
)
def test_the_verdict_on_each_example_is_what_it_was_drawn_from(name, k):
    example = EXAMPLES[name]
    assert clusterstudio.assess(example.shape(np.random.default_rng(1)), **example.options).k == k


@pytest.mark.parametrize("family", [shapes.small_table, shapes.rings])
def test_a_given_k_is_kept(family):
    assert auto(family(np.random.default_rng([1, 1]))[0], 6).k == 6


def test_rows_outside_the_sample_join_the_right_shape(monkeypatch):
    monkeypatch.setattr(coordinates, "MOST_ROWS", 600)
    rng = np.random.default_rng(0)
    truth, angles = rng.integers(2, size=2000), rng.uniform(0, 2 * np.pi, 2000)
    radii = 1 + truth + rng.normal(0, 0.05, 2000)
    result = auto(radii[:, None] * np.c_[np.cos(angles), np.sin(angles)])
    assert same_partition(result.labels, truth)
    assert any("sample of 600 rows" in note for note in result.notes)


def test_another_distance_gets_medoids():
    values, truth = blobs(120, 4, 3, spread=25)
    result = auto(values, distance="manhattan")
    assert result.settings["method"] == "kmedoids" and same_partition(result.labels, truth)
