"""Settings, notes and the drawer's pages."""

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu
from sklearn.metrics import adjusted_rand_score, silhouette_samples

import clusterstudio
from clusterstudio.methods.catalogue import METHODS
from clusterstudio.ui.manual import Manual
from clusterstudio.ui.panels.filters import FilterPopup
from clusterstudio.ui.workspace import PAGES
from tests.ui.driving import (
    choose,
    click,
    open_example,
    open_text,
    open_values,
    result,
    settle,
    type_into,
    wait,
)

PEOPLE = "name,age,sex,income\n" + "".join(
    f"p{at},{20 + at % 7 + at % 2 * 30},{'fmx'[at % 3]},{'' if at == 4 else at * at % 50}\n"
    for at in range(40)
)


def click_column(window, name, x=8):
    columns = window.workspace.data.columns
    index = columns.model().index([one.name for one in columns.columns.shown].index(name))
    columns.scrollTo(index)
    click(columns, QPoint(x, columns.visualRect(index).center().y()))


def open_page(window, name):
    click(window.workspace.drawer.tabs[name])
    settle(window)
    return window.workspace.drawer.pages[name]


@pytest.mark.parametrize("method", METHODS)
def test_each_method_gives_in_the_window_what_it_gives_in_python(window, method):
    table = open_example(window, "iris").table
    choose(window.workspace.method.method.editors["method"], method)
    expected = clusterstudio.cluster(table, method=method, k=3)
    assert result(window).labels.tolist() == expected.labels.tolist()


def test_ticking_a_category_switches_to_gower_and_disables_the_rest_with_a_reason(window):
    open_text(window, PEOPLE)
    click_column(window, "sex")
    result(window)
    distances = window.workspace.method.distance.editors["distance"]
    assert distances.currentText() == "Gower (auto)"
    choose(distances, "euclidean")
    assert result(window).settings["distance"] == "gower"
    assert "needs numbers" in distances.choices.refusals["euclidean"]
    cells = open_page(window, "Centres").grid.cells
    assert cells.text(0, cells.headings.index("sex")) in "fmx"


def test_a_note_shows_its_rows_and_its_button_fixes_them(window):
    open_text(window, PEOPLE)
    assert window.commands.status.rows.text() == "39 of 40 rows used"
    show, fill = window.notes.buttons()[:2]
    click(show)
    page = window.workspace.drawer.pages["Rows"]
    assert page.rows.tolist() == [4]
    assert page.grid.cells.text(0, 0).startswith("Left out")
    click(fill)
    assert len(result(window).features) == 40


def test_a_refusal_keeps_the_last_result_out_of_date_and_offers_a_way_out(window):
    before = open_example(window, "six-points-in-a-plane")
    type_into(window.workspace.method.k, "9")
    assert result(window) is before
    assert window.session.state.is_stale
    assert not window.saving.export_button.isEnabled()
    click(window.notes.buttons()[0])
    assert result(window).k == 6


def test_roles_logarithms_and_filters_are_set_from_the_data_panel(window):
    open_text(window, PEOPLE)
    click_column(window, "income", x=30)
    menu = window.workspace.data.columns.findChild(QMenu)
    action = next(one for one in menu.actions() if "logarithm" in one.text())
    click(menu, menu.actionGeometry(action).center())
    click(window.workspace.data.filter)
    popup = window.findChild(FilterPopup)
    popup.column.pick("age")
    popup.test.pick(">")
    type_into(popup.value, "40")
    found = result(window)
    assert (found.settings["log"], len(found.features)) == (("income",), 20)


def test_every_guess_about_the_file_can_be_changed(window):
    open_text(window, "1,10\n2.5,11\n3.1,12\n9.7,30\n8.2,31\n")
    click(window.workspace.data.how)
    choose(window.workspace.data.reading.form.editors["header"], "true")
    assert result(window).table.n_rows == 4
    window.commands.by_name["Undo"].trigger()
    assert result(window).table.n_rows == 5


def test_thousands_of_columns_are_found_and_ticked_at_once(window):
    values = np.random.default_rng(0).normal(size=(12, 3000)).round(3)
    open_text(window, pl.from_numpy(values, [f"gene{at}" for at in range(3000)]).write_csv())
    panel = window.workspace.data
    click(panel.none)
    QTest.keyClicks(panel.search, "gene12")
    click(panel.all)
    assert len(result(window).features.columns) == 111
    panel.columns.selectAll()
    panel.columns.selectionModel().setCurrentIndex(
        panel.columns.model().index(0), panel.columns.selectionModel().SelectionFlag.NoUpdate
    )
    QTest.keyClick(panel.columns, Qt.Key.Key_Space)
    assert not panel.columns.columns.ticked


def test_a_row_has_the_same_silhouette_in_the_plot_and_the_table(window):
    found = open_example(window, "iris")
    plot = open_page(window, "Silhouette").plot
    expected = silhouette_samples(found.features.values, found.members)
    assert plot.silhouette.widths == pytest.approx(expected)
    cells = open_page(window, "Rows").grid.cells
    listed = [
        float(cells.text(row, cells.headings.index("Silhouette"))) for row in found.features.rows
    ]
    assert listed == pytest.approx(expected, abs=1e-3)


def test_a_method_is_adopted_from_compare_and_set_against_a_pinned_run(window):
    before = open_example(window, "iris")
    page = open_page(window, "Compare")
    click(page.pin)
    click(page.modes[0])
    page.plot.grab()
    at = [one.label for one in page.plot.contenders].index("k-medoids")
    click(
        page.plot,
        page.plot.cell(*divmod(at, page.plot.shape[1])).center() + page.plot.box.scenePos(),
    )
    after = result(window)
    assert after.settings["method"] == "kmedoids"
    click(page.modes[1])
    assert f"{adjusted_rand_score(before.labels, after.labels):.3f}" in page.table.sentence.text()
    click(page.table.back)
    assert result(window).labels.tolist() == before.labels.tolist()
    choose(page.table.sides[1], "column:Species")
    assert page.table.grid.cells.headings == ["setosa", "versicolor", "virginica"]


def test_pairs_and_the_map_are_further_choices_of_axes(window):
    open_example(window, "iris")
    pairs, scatter = open_page(window, "Pairs").plot, window.workspace.scatter
    click(pairs, pairs.cell(3, 2).center() + pairs.box.scenePos())
    click(window.workspace.drawer.tabs["Pairs"])
    assert (scatter.plot.plane.x.label, scatter.plot.plane.y.label) == (
        "Petal length (cm)",
        "Petal width (cm)",
    )
    choose(scatter.across, "map:0")
    assert "t-SNE" in scatter.plot.message
    wait(lambda: scatter.plot.plane is not None)
    assert scatter.plot.plane.y.label == "t-SNE 2"


@pytest.mark.parametrize(
    "text",
    [
        PEOPLE,
        "x\n1\n2.5\n9\n",
        "colour,shape\nred,o\nred,o\nblue,x\nblue,o\n",
        ",a,b,c\na,0,1,5\nb,1,0,4\nc,5,4,0\n",
    ],
    ids=["mixed", "one column", "categories", "matrix"],
)
def test_every_page_shows_something_or_says_why_not(window, text):
    open_text(window, text)
    assert tuple(PAGES) == window.page_names
    for name in PAGES:
        page = open_page(window, name)
        page.grab()
        assert not getattr(getattr(page, "plot", None), "message", "").endswith("…")


def test_the_layout_and_the_theme_are_remembered(window):
    open_example(window, "iris")
    click(window.workspace.drawer.tabs["Centres"])
    window.commands.by_name["Dark"].trigger()
    window.close()
    again = type(window)()
    again.show()
    open_example(again, "iris")
    assert again.workspace.drawer.current == "Centres"
    assert again.workspace.scatter.plot.grab().toImage().pixelColor(1, 1).lightness() < 60
    again.commands.by_name["Reset the layout"].trigger()
    assert again.workspace.drawer.current == ""
    again.close()


def test_help_opens_the_manual(window):
    window.commands.by_name["Manual"].trigger()
    manual = window.findChild(Manual)
    assert manual.contents.count() > 8
    assert "cut" in manual.page.toPlainText()


def test_a_time_course_keeps_its_order_in_the_profiles_and_on_request_in_the_heat_map(window):
    times = ["early", "middle", "late", "last"]
    values = np.random.default_rng(0).normal(size=(40, 4)) + np.outer(
        np.arange(40) % 2, [1, 9, 0, 4]
    )
    open_text(window, pl.from_numpy(values.round(2), times).write_csv())
    from_top = lambda plot: [plot.left.names[at] for at in sorted(plot.left.names)[::-1]]  # noqa: E731
    assert from_top(open_page(window, "Profiles").plot) == times
    page = open_page(window, "Heat map")
    assert from_top(page.plot) != times
    choose(page.order, "file")
    assert from_top(page.plot) == times


def test_a_column_that_divides_finer_groups_is_not_called_noise(window):
    rng = np.random.default_rng(0)
    centers = np.array([[0, 0, 0], [0, 0, 9], [0, 0, 18], [30, 30, 0], [30, 30, 9], [30, 30, 18]])
    open_values(window, np.repeat(centers, 60, axis=0) + rng.normal(size=(360, 3)), k=2)
    assert settle(window).found("verdict").k == 6
    assert not [note for note in window.notes.notes if "noise" in note]
