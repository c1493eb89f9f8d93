"""The Export menu, driven in the real window."""

import re
import shlex
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QEvent, QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QTransform
from PySide6.QtWidgets import QApplication

from clusterstudio.cli import commands as command_line
from clusterstudio.core.steps import finish
from clusterstudio.session import commands
from clusterstudio.ui.saving.figure_dialog import FigureDialog
from clusterstudio.ui.saving.table_dialog import TableDialog
from clusterstudio.ui.workspace import FIGURES
from tests.export.states import IRIS, lines_of
from tests.ui.answering import answering, naming, press, told, written
from tests.ui.driving import choose, click, open_text, result, type_into, wait

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def source(window, tmp_path):
    (folder := tmp_path / "Città è (1)").mkdir()
    (path := folder / "kukkiä.csv").write_bytes(IRIS.read_bytes())
    window.open_path(path)
    result(window)
    window.session.change(k=3)
    assert result(window).k == 3
    return path


def opened(window, command, kind):
    window.commands.by_name[command].trigger()
    dialog = window.findChild(kind)
    wait(dialog.export_button.isEnabled)
    return dialog


def test_the_button_writes_the_labels_on_screen_with_their_names(window, source):
    commands.mark(window.session, 1, name="=Small")
    with naming(source.with_name("labels")):
        assert "labels.csv" in told(window, lambda: click(window.saving.export_button))
    header, *rows = lines_of(source.with_name("labels.csv"))
    assert header[-2:] == ["cluster", "cluster_name"] and rows[0][-1] == "'=Small"
    assert [int(row[-2]) for row in rows] == result(window).labels.tolist()


def test_nothing_replaces_the_source_unasked_and_a_missing_folder_gets_a_message(window, source):
    with naming(source):
        asked = answering(lambda: click(window.saving.export_button), "Cancel")
    assert asked == ["Replace kukkiä.csv, the file that you are clustering?"]
    assert "does not exist" in written(window, "Labels", source.parent / "gone" / "a.csv")
    assert list(source.parent.iterdir()) == [source] and source.read_bytes() == IRIS.read_bytes()


def test_an_out_of_date_result_cannot_be_exported(window, source):
    window.session.change(method="kmedoids")
    window.session.stop()
    assert window.session.state.run is not None and not window.saving.export_button.isEnabled()
    assert not any(window.commands.by_name[name].isEnabled() for name in ("Figure", "Report"))


def test_the_report_and_the_tree(window, source):
    written(window, "Report", report := source.with_suffix(".html"))
    written(window, "Tree as Newick", tree := source.with_suffix(".nwk"))
    assert "kukkiä.csv" in report.read_text("utf-8") and tree.read_text().count(",") == 149


def test_the_table_dialog_writes_what_it_previews(window, source):
    commands.select_rows(window.session, np.array([0, 60, 149]))
    dialog = opened(window, "Labels with more columns", TableDialog)
    click(dialog.only_selection, QPointF(8, dialog.only_selection.height() / 2))
    type_into(dialog.form.editors["cuts"], "2; 4")  # as the field shows a list
    wait(lambda: dialog.remark.text().startswith("3 rows, 8 columns"), 60)
    shown = [dialog.table.item(row, 7).text() for row in range(3)]
    with naming(path := source.with_suffix(".parquet")):
        told(window, lambda: click(dialog.export_button))
    frame = pl.read_parquet(path)
    assert frame["cluster"].to_list() == result(window).labels[[0, 60, 149]].tolist()
    assert frame["cluster_k4"].cast(pl.String).to_list() == shown


def test_the_clipboard_gets_the_labels_and_a_pasted_table_a_file_for_its_command(window, tmp_path):
    open_text(window, "x;y\n1;2,5\n1,5;2\n9;8\n9,5;8,5\n1;2\n9;9\n")
    window.session.change(k=2)
    labels = result(window).labels.tolist()
    told(window, window.commands.by_name["Copy the labels"].trigger)
    assert QApplication.clipboard().text().splitlines()[:2] == ["x\ty\tcluster", "1\t2,5\t1"]
    window.commands.by_name["Copy as command"].trigger()
    with naming(tmp_path / "pasted data"):
        press(window, "Save the table and copy…")
    wait(lambda: " run " in QApplication.clipboard().text(), 60)
    arguments = ["run", *shlex.split(QApplication.clipboard().text().partition(" run ")[2])]
    assert command_line.main([*arguments, "--out", str(tmp_path / "out.parquet")]) == 0
    assert pl.read_parquet(tmp_path / "out.parquet")["cluster"].to_list() == labels


def test_new_rows_are_assigned_and_a_far_one_is_flagged(window, source):
    new, lines = source.with_name("new.csv"), source.read_text().splitlines()
    new.write_text("\n".join([lines[0], lines[1], "50,30,10,2,odd"]))
    assert "1 far from" in written(window, "Assign the rows of another file", new)
    with naming(out := source.with_name("assigned.parquet")):
        press(window, "Export them…")
    wait(lambda: "Exported" in (window.session.state.message or ""), 60)
    frame = pl.read_parquet(out)
    assert (frame["cluster"][0], frame["cluster_far"].to_list()) == (1, [False, True])
    new.write_text(lines[0])
    refusal = written(window, "Assign the rows of another file", new)
    assert "no rows" in refusal and not refusal.fixes


def texts_in_sight(path):
    """Those that start inside the page and inside the clip that they are drawn under."""
    root, seen = ElementTree.parse(path).getroot(), []

    def numbers(text):
        return [float(one) for one in re.findall(r"-?[\d.]+(?:e-?\d+)?", text)]

    def box(clip):
        corners = np.reshape(numbers(clip[0].get("d")) or [0, 0], (-1, 2))
        return QRectF(QPointF(*corners.min(axis=0)), QPointF(*corners.max(axis=0)))

    def visit(group, clip):
        clip = clips.get(group.get("clip-path"), clip)
        turn = QTransform(*numbers(group.get("transform", "")))
        for text in group.findall(f"{SVG}text"):
            if clip.contains(turn.map(QPointF(float(text.get("x")) + 2, float(text.get("y")) - 2))):
                seen.append(text.text)
        for inner in group.findall(f"{SVG}g"):
            visit(inner, clip)

    clips = {f"url(#{one.get('id')})": box(one) for one in root.iter(f"{SVG}clipPath")}
    visit(root, QRectF(*numbers(root.get("viewBox"))))
    return seen


def test_every_view_becomes_a_figure_in_every_format(window, source, tmp_path):
    window.set_theme("dark")
    commands.mark(window.session, 1, name="<b>&")
    words = {"Elbow curve": "75%", "Silhouette": "mean", "Compare": "k-means"}
    dialog = opened(window, "Figure", FigureDialog)
    for at, name in enumerate(FIGURES):
        click(dialog.items, dialog.items.visualItemRect(dialog.items.item(at)).center())
        wait(lambda: dialog.sheet.image is not None)
        figure = dialog.figure()
        for suffix in (".png", ".svg", ".pdf"):
            finish(figure.saving(tmp_path / f"figure{suffix}"))
        figure.close()
        texts = texts_in_sight(tmp_path / "figure.svg")
        assert any(text.endswith(words.get(name, "<b>&")) for text in texts), name
        image = QImage(str(tmp_path / "figure.png"))
        assert (image.width(), image.height(), image.pixelColor(1, 1)) == (2008, 1299, "white")
        pixels = np.frombuffer(image.constBits(), np.uint32)
        if name != "Elbow curve":
            assert QColor(window.session.state.color_of(2)).rgb() in pixels, name
        pdf = (tmp_path / "figure.pdf").read_bytes()
        assert re.search(rb"/MediaBox \[0 0 482\S* 312\S*\]", pdf) and b"/FontFile" in pdf
    dialog.reject()
    window.set_theme("light")


def test_a_figure_has_the_chosen_size_which_is_remembered(window, source):
    dialog = opened(window, "Figure", FigureDialog)
    choose(dialog.form.editors["size"], "column")
    type_into(dialog.form.editors["dpi"], "600")
    wait(dialog.export_button.isEnabled)
    with naming(path := source.with_suffix(".png")):
        told(window, lambda: click(dialog.export_button))
    assert QImage(str(path)).size().toTuple() == (2008, 1654)  # 85 by 70 mm
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert opened(window, "Figure", FigureDialog).choices.width == 85
