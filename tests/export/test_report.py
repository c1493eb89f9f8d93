from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from bs4 import BeautifulSoup
from sklearn.metrics import silhouette_score

import clusterstudio
from clusterstudio.core.palette import PALETTE
from clusterstudio.data.read import from_memory
from clusterstudio.export import figures
from tests.export.states import ARRESTS, IRIS, exported, state_of
from tests.support import REFERENCE, blobs

DATA = REFERENCE / "data"


def report_of(state, folder):
    text = exported(state, "report", folder / "report.html").read_text("utf-8")
    return BeautifulSoup(text, "html.parser")


def test_the_report_states_what_was_found_and_how(tmp_path):
    rows, _ = blobs(300, 3, 3, seed=3, spread=20)
    state = state_of(from_memory(rows), names=["Savers"], k=3, seed=7, exclude="1", scale="none")
    page, labels = report_of(state, tmp_path), state.result.labels[1:]
    assert page.h1.text == "3 clusters in Array"
    assert "3 clear groups" in page.select_one(".verdict").text
    assert "Use 3 clusters" in page.select_one(".verdict").text
    assert f"{silhouette_score(rows[1:], labels):.2f}mean silhouette" in page.text
    assert "Savers" in page.article.text and f"{(labels == 1).sum()} rows" in page.article.text
    assert len(page.select("article .stable")) == 3 and len(page.select("svg")) == 3
    assert len(page.svg.select("g circle")) == 299
    profiles, picks, others = page.select("table")
    assert "Silhouette3" in picks.text and "k-means3" in others.text
    for line in profiles.select("tr")[1:]:
        column = rows[1:, int(line.th.text[1]) - 1]
        means = [*(column[labels == label].mean() for label in (1, 2, 3)), column.mean()]
        shown = [float(cell.text.replace("−", "-")) for cell in line.select("td")]
        assert np.allclose(shown, means, atol=0.051)
    facts = ("299 of the 300 rows", "x1, x2 and x3", "not scaled", "Ward", "Euclidean", "k = 3")
    for fact in (*facts, "seed 7", clusterstudio.__version__):
        assert fact in page.select_one(".methods").text
    assert all(note in page.text for note in state.result.notes)


def test_a_split_of_rows_without_groups_is_called_a_segmentation(tmp_path):
    table = from_memory(np.random.default_rng(0).uniform(size=(500, 2)))
    page = report_of(state_of(table, k=4), tmp_path)
    assert page.h1.text.startswith("A segmentation") and "No natural groups" in page.text


def test_users_text_stays_text_and_nothing_comes_from_outside(tmp_path):
    nasty = '"><script>x</script><img src=//a.b>&amp;'
    frame = pl.DataFrame(
        {
            "name": [f"<b>{at}</b>" for at in range(8)],
            nasty: [1.0, 2, 1.5, 2.5, 9, 8, 9.5, None],
            "<u>kind": ["<em>a"] * 4 + ["<em>b"] * 4,
        }
    )
    frame.write_csv(path := tmp_path / "&lt;a'.csv")
    page = report_of(state_of(path, names=[nasty], k=2, columns=[nasty, "<u>kind"]), tmp_path)
    assert not page.select("script, img, u, em, a, link, [src], [href], article b, svg b")
    assert nasty in page.h3.text and nasty in page.select_one(".methods").text
    assert "&lt;a'.csv" in page.title.text and "url(" not in page.style.text


@pytest.mark.parametrize(
    ("path", "options"),
    [
        *((DATA / "ruspini.csv", {"method": name}) for name in ("kmeans", "mixture", "hdbscan")),
        (IRIS, {"k": 1, "columns": ["Petal.Width"]}),
        (IRIS, {"k": 26, "columns": ["Species", "Petal.Width"]}),
        (IRIS, {"method": "hdbscan", "min_size": 100}),
        (IRIS, {"k": 2, "inside": ["2:3"], "components": 2, "log": ["Petal.Width"]}),
        (ARRESTS, {"transpose": True, "distance": "correlation", "k": 2}),
        (DATA / "eurodist.csv", {"height": 2000}),
        (DATA / "continuous_missing.csv", {"missing": "pairwise", "k": 2}),
        (DATA / "inversion.csv", {"linkage": "centroid", "k": 2}),
    ],
    ids=lambda value: getattr(value, "stem", str(value)),
)
def test_every_kind_of_result_has_a_report_with_well_formed_figures(tmp_path, path, options):
    state = state_of(path, **options)
    page = report_of(state, tmp_path)
    assert len(page.select("article")) == min(state.result.k, 24) and len(page.select("svg")) >= 2
    for svg in page.select("svg"):
        traits = [
            value for part in ElementTree.fromstring(str(svg)).iter() for value in part.items()
        ]
        assert not [value for _, value in traits if "nan" in value or "inf" in value]
    assert not {"nan", "None", "inf"} & set(page.main.get_text(" ").split())


def test_the_scatter_of_a_million_rows_is_small_and_hides_no_cluster():
    rng = np.random.default_rng(0)
    points, members = rng.uniform(size=(1_000_000, 2)), np.arange(1_000_000) // 250_000
    scales = [figures.axis_scale(side, "x", ()) for side in points.T]
    svg = figures.scatter(points, scales, members, np.empty((0, 2)), PALETTE[:5])
    cells = dict.fromkeys(PALETTE[:4], 0)
    for path in ElementTree.fromstring(svg).iter("path"):
        if path.get("stroke") in cells:
            cells[path.get("stroke")] += path.get("d").count("h")
    assert len(svg) < 500_000 and min(cells.values()) > 0.9 * max(cells.values())
