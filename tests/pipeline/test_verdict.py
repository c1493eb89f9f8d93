import json

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import clusterstudio
from tests import shapes
from tests.support import REFERENCE, blobs, outside_file

DATA = REFERENCE / "data"


def test_clouds_of_every_kind_have_no_groups():
    sizes = ((100, 2), (150, 20), (300, 5), (500, 3))
    grouped = [
        (name, n, d)
        for at, (name, cloud) in enumerate(shapes.CLOUDS.items())
        for n, d in sizes
        if clusterstudio.assess(cloud(np.random.default_rng([at, n]), n, d)).has_groups
    ]
    assert len(grouped) <= 0.05 * len(sizes) * len(shapes.CLOUDS), grouped


@pytest.mark.parametrize("cloud", ["uniform", "gaussian", "lognormal"])
def test_one_cloud_can_be_split_but_is_called_a_segmentation(cloud):
    values = shapes.CLOUDS[cloud](np.random.default_rng(0), 500, 2)
    verdict = clusterstudio.assess(values)
    assert (verdict.has_groups, verdict.k, verdict.headline) == (False, 1, "No natural groups")
    whole, split = (clusterstudio.cluster(values, "auto", k) for k in ("auto", 3))
    assert (whole.k, split.k) == (1, 3)
    assert "segmentation" in split.notes[0]


@pytest.mark.parametrize(("apart", "kind"), [(10, "clear"), (3.5, "overlapping"), (1.5, "none")])
def test_two_bells_drawing_together(apart, kind):
    values = np.random.default_rng(0).normal(size=(1500, 2))
    values[:750, 0] += apart
    assert clusterstudio.assess(values, scale="none").kind == kind


@pytest.mark.parametrize(
    ("name", "k"), [("iris", 2), ("faithful", 2), ("ruspini", 4), ("uniform", 1)]
)
def test_well_known_tables(name, k):
    assert clusterstudio.assess(DATA / f"{name}.csv").k == k


def test_the_penguins_measurements_show_their_three_species():
    columns = ["Culmen Length (mm)", "Culmen Depth (mm)", "Flipper Length (mm)", "Body Mass (g)"]
    assert clusterstudio.assess(outside_file("imports/penguins_raw.csv"), columns=columns).k == 3


def test_order_units_and_copies_of_rows_change_nothing():
    values = blobs(240, 3, 4, spread=20)[0]
    verdict = clusterstudio.assess(values, scale="none")
    assert verdict.k == 4
    assert clusterstudio.assess(values[::-1], scale="none") == verdict
    for same in (values + 1e9, values * 1e-12, np.repeat(values, 3, axis=0)):
        assert clusterstudio.assess(same, scale="none").headline == verdict.headline


def test_copies_and_a_far_row_make_no_groups():
    values = np.random.default_rng(0).normal(size=(150, 3))
    assert not clusterstudio.assess(np.repeat(values, 12, axis=0)).has_groups
    assert not clusterstudio.assess(np.r_[values, [[1e4, 0, 0]]], scale="none").has_groups


def test_a_matrix_of_distances_is_judged_like_its_rows():
    matrix = squareform(pdist(blobs(150, 3, 3, spread=20)[0]))
    assert clusterstudio.assess(matrix, distance="precomputed").k == 3


def test_a_sample_and_a_handful_of_rows_say_so():
    large = clusterstudio.assess(blobs(6000, 2, 2, spread=40)[0], scale="none")
    assert "sample of 5,000 of the 6,000 rows" in large.sentence
    few = clusterstudio.assess(DATA / "post_example2.csv")
    assert few.k == 2 and "could be chance" in few.sentence
    assert json.loads(json.dumps(few.summary()))["has_groups"] is True


def test_identical_rows_have_no_groups():
    assert clusterstudio.assess(np.ones((40, 2))).k == 1
