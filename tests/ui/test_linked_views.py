"""One k, one selection and one palette, whichever view is handled."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtWidgets import QApplication, QLineEdit

from clusterstudio.core.palette import PALETTE
from tests.support import blobs
from tests.ui.driving import (
    choose,
    click,
    drag,
    drag_cut,
    open_example,
    open_values,
    result,
    settle,
    type_into,
    wait,
)


def ks(window):
    parts, found = window.workspace, result(window)
    cards = [number for number in parts.clusters.clusters.cards.numbers if number > 0]
    return {parts.method.k.value(), len(parts.scatter.plot.centers), len(cards), found.k}


def test_the_cut_relabels_while_the_mouse_is_down_and_is_one_undo_step(window):
    open_example(window, "iris")
    fitted, plot = window.session.state.run.fitted, window.workspace.tree.plot
    heights = [plot.outline.height_for(k) for k in (3, 2, 4, 5)]
    drag(plot, *(plot.place_of(40 + 9 * at, one) for at, one in enumerate(heights)), release=False)
    assert window.session.state.is_current
    assert len(window.workspace.scatter.plot.centers) == 5
    wait(lambda: ks(window) == {5}, 5)
    assert window.session.state.run.fitted is fitted
    window.commands.by_name["Undo"].trigger()
    assert ks(window) == {3}


def test_the_elbow_and_the_box_move_the_cut(window):
    open_example(window, "iris")
    elbow, tree = window.workspace.elbow.plot, window.workspace.tree.plot
    click(elbow, elbow.place_of(7, 0.5))
    assert ks(window) == {7}
    assert tree.outline.k_at(tree.values_at(QPointF(0, tree.cut_y()))[1]) == 7
    type_into(window.workspace.method.k, "2")
    assert ks(window) == {2}


def test_the_guide_tree_sets_k_for_a_method_without_one(window):
    open_example(window, "faithful")
    drag_cut(window, 3)
    assert window.workspace.tree.title.text() == "GUIDE TREE"
    assert ks(window) == {3}
    assert result(window).settings["method"] == "kmeans"


def test_the_cut_of_a_density_tree_sets_a_level(window):
    open_example(window, "moons")
    plot = window.workspace.tree.plot
    drag(plot, plot.place_of(300, 0.9), plot.place_of(300, 0.15))
    assert window.session.state.document.settings.height == pytest.approx(0.15, abs=0.02)
    assert ks(window) == {2}
    for _ in range(2):  # no level gives so many
        type_into(window.workspace.method.k, "400")
        assert len(ks(window)) == 1


@pytest.mark.parametrize(
    ("values", "linkage"),
    [([[0, 0], [1, 0], [0.5, 0.9]], "centroid"), ([[0], [1], [2], [3]], "single")],
)
def test_dragging_reaches_every_k_despite_inversions_and_ties(window, values, linkage):
    open_values(window, values, linkage=linkage, scale="none")
    for k in range(len(values), 0, -1):
        drag_cut(window, k)
        assert ks(window) == {k}


def test_the_larger_part_of_a_split_cluster_keeps_its_colour_and_name(window):
    open_example(window, "iris")
    drag_cut(window, 2)
    panel, before = window.workspace.clusters, result(window)
    click(panel.list, panel.list.visualRect(panel.clusters.index(1)).center())
    click(panel.rename)
    type_into(panel.list.findChild(QLineEdit), "<b>Large</b>")
    wait(lambda: window.session.state.names)
    color = window.session.state.color_of(2)
    drag_cut(window, 3)
    larger = int(np.bincount(result(window).labels[before.labels == 2]).argmax())
    assert window.session.state.color_of(larger) == color
    assert window.session.state.names == {larger: "<b>Large</b>"}

    plot = window.workspace.scatter.plot
    point = np.flatnonzero(result(window).members == larger - 1)[0]
    tip = plot.tip_at(QPointF(*plot.pixels(plot.plane.points[point])))
    assert "&lt;b&gt;Large" in tip


def test_a_lasso_a_branch_a_card_and_table_rows_select_the_same_rows(window):
    found = open_example(window, "blobs")
    choose(window.workspace.method.method.editors["method"], "agglomerative")
    found, parts, session = result(window), window.workspace, window.session
    members = found.labels == 1
    plot = parts.scatter.plot
    points = plot.plane.points[found.members == 0]
    (left, bottom), (right, top) = points.min(axis=0) - 0.1, points.max(axis=0) + 0.1
    corners = [(left, bottom), (left, top), (right, top), (right, bottom)]
    drag(plot, *(plot.place_of(*corner) for corner in corners))
    inside = ((plot.plane.points > [left, bottom]) & (plot.plane.points < [right, top])).all(axis=1)
    assert session.state.selection[members].all()
    assert abs(session.state.selection.sum() - inside.sum()) <= 2

    tree, root = found.fit.tree, found.cut.roots[found.fit_order[0]]
    click(parts.tree.plot, parts.tree.plot.place_of(tree.middles[root], tree.heights[root]))
    assert session.state.selection.tolist() == members.tolist()

    cards = parts.clusters
    click(cards.list, cards.list.visualRect(cards.clusters.index(1)).center())
    assert session.state.selection.tolist() == (found.labels == 2).tolist()
    click(parts.drawer.tabs["Rows"])
    page = parts.drawer.pages["Rows"]
    assert page.rows.tolist() == np.flatnonzero(found.labels == 2).tolist()

    for at, modifier in (
        (0, Qt.KeyboardModifier.NoModifier),
        (1, Qt.KeyboardModifier.ControlModifier),
    ):
        click(page.grid, page.grid.visualRect(page.grid.model().index(at, 1)).center(), modifier)
    assert np.flatnonzero(session.state.selection).tolist() == page.rows[:2].tolist()
    pair = found.features.values[session.state.selected_points]
    wait(lambda: "distance" in window.commands.status.rows.text())
    shown = float(window.commands.status.rows.text().split()[-1])
    assert shown == pytest.approx(np.linalg.norm(pair[0] - pair[1]), rel=1e-3)

    window.commands.by_name["Leave out the selection"].trigger()
    assert (result(window).labels == -1).sum() == 2


def test_a_click_splits_or_merges_one_branch(window):
    found = open_example(window, "iris")
    card, tree = window.workspace.tree, found.fit.tree
    root = found.cut.roots[0]
    click(card.editing)
    for expected in (4, 3):
        QApplication.processEvents()
        click(card.plot, card.plot.place_of(tree.middles[root], tree.heights[root]))
        assert ks(window) == {expected}
    assert result(window).labels.tolist() == found.labels.tolist()


def test_starting_centres_are_placed_by_clicking(window):
    open_example(window, "faithful")
    card = window.workspace.scatter
    click(card.placing)
    places = [(2, 50), (3, 70), (4.5, 85)]
    for place in places:
        click(card.plot, card.plot.place_of(*place))
        result(window)
    assert np.allclose(window.session.state.document.settings.parameters.start, places, rtol=0.02)
    assert ks(window) == {3}


def test_the_replay_goes_through_the_centres_of_the_exercise(window):
    open_example(window, "six-points-on-a-line")
    click(window.workspace.drawer.tabs["Steps"])
    page, plot = window.workspace.drawer.pages["Steps"], window.workspace.scatter.plot
    settle(window)
    click(page.first)
    for centers in ([1, 2], [1, 5.8], [2, 8]):
        assert plot.centers[:, 0] == pytest.approx(centers)
        assert [float(page.grids[0].cells.text(at, 0)) for at in (0, 1)] == centers
        click(page.next)
    assert "stops" in page.remark.text()
    assert [page.grids[2].cells.text(0, at) for at in range(6)] == list("111000")


def test_a_large_tree_shows_wedges_and_zooms_down_to_leaves(window):
    open_values(window, blobs(6000, 2, 4)[0], k=4)
    plot = window.workspace.tree.plot
    plot.grab()
    assert plot.branches.n_tips < 200
    at = plot.place_of(3000, 0)
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    for _ in range(30):
        wheel = QWheelEvent(
            at, at, QPoint(), QPoint(0, 120), *nothing, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(plot.viewport(), wheel)
    plot.grab()
    left, right = plot.ranges[0]
    assert right - left < 40
    assert set(range(int(left) + 1, int(right))) <= set(plot.branches.edges.tolist())


def test_many_points_are_all_in_the_picture_in_their_clusters_colours(window):
    rng = np.random.default_rng(0)
    values = np.r_[rng.normal(0, 1, (9000, 2)), rng.normal(12, 1, (9000, 2)), [[0, 13]]]
    found = open_values(window, values, k=2)
    plot = window.workspace.scatter.plot
    image = plot.grab().toImage()
    color_at = lambda *place: np.array(image.pixelColor(plot.place_of(*place).toPoint()).getRgb())  # noqa: E731
    for row, place in ((0, (0.9, 0)), (9000, (12.9, 12))):
        wanted = QColor(PALETTE[found.labels[row] - 1]).getRgb()
        assert np.abs(color_at(*place) - wanted).max() < 60
    assert color_at(0, 13)[:3].min() < 220 < color_at(3, 13)[:3].min()
