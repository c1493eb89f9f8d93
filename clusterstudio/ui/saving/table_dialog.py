"""Chooses a table and what goes into it, and shows its first rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QStackedWidget, QTableWidget, QTableWidgetItem

from clusterstudio.core.errors import ClusterStudioError
from clusterstudio.core.options import changed, options_of
from clusterstudio.core.words import count, figure
from clusterstudio.export.sheet import Sheet
from clusterstudio.session.exporting import (
    OUTPUTS,
    TABLES,
    Choices,
    current_run,
    glimpse,
    why_no_cuts,
)
from clusterstudio.session.job import Errand, no_work
from clusterstudio.ui.saving.dialog import ExportDialog
from clusterstudio.ui.saving.files import Files
from clusterstudio.ui.theme import colors
from clusterstudio.ui.widgets.form import Form
from clusterstudio.ui.widgets.parts import named
from clusterstudio.ui.widgets.text import CENTER, LEFT, RIGHT, label

if TYPE_CHECKING:
    from clusterstudio.ui.window import Window

Doing = Callable[[str, Choices], object]
_ROWS, _COLUMNS, _WIDEST = 30, 40, 220


class TableDialog(ExportDialog):
    def __init__(
        self, window: "Window", files: Files, what: str, export: Doing, copy: Doing
    ) -> None:
        """`export` returns whether a file was chosen."""
        items = {key: one.label for key, one in OUTPUTS.items() if one.suffixes == TABLES}
        super().__init__(window, files, "Export a table", items)
        self._export, self._copy, self.choices = export, copy, Choices()
        state, declared = self.session.state, options_of(Choices)
        run = current_run(state)
        if not run.result.fit.per_row and run.result.fit.memberships is None:
            del declared["with_details"]
        if why_no_cuts(run):
            del declared["cuts"]
        self.layout_form = Form({"members_as": declared.pop("members_as")}, self._change)
        self.form = Form(
            dict(sorted(declared.items(), key=lambda one: one[0] == "cuts")), self._change
        )
        n_selected = 0 if state.selection is None else int(state.selection.sum())
        text = (
            f"Only the {count(n_selected, 'selected row')}" if n_selected else "Only the selection"
        )
        self.only_selection = QCheckBox(text)
        self.only_selection.setEnabled(bool(n_selected))
        self.only_selection.clicked.connect(lambda: self._change())
        self.help = label(role="hint", wraps=True)
        self.settings.body.setSpacing(8)
        for part in (self.help, self.layout_form, self.only_selection, self.form):
            self.settings.body.addWidget(part)
        self.table = named(QTableWidget(), "Preview")
        self.table.setShowGrid(False)
        self.table.setWordWrap(False)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.setStyleSheet("QTableView::item { padding: 0 4px; }")
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.table.horizontalHeader().setMaximumSectionSize(_WIDEST)
        self.table.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.message, self._stack = label(role="muted", wraps=True), QStackedWidget()
        self.message.setAlignment(CENTER)
        self._stack.addWidget(self.message)
        self._stack.addWidget(self.table)
        self.resize(1020, 500)
        self.begin(what, self._stack, self._change)

    def _change(self, **changes: Any) -> None:
        what = self.key
        try:
            is_limited = self.only_selection.isChecked() and what != "centers"
            self.choices = replace(changed(self.choices, changes), only_selection=is_limited)
        except ClusterStudioError as refusal:
            self.work_out(no_work())
            return self._refuse(str(refusal).capitalize())
        has_own_rows = what == "labels" or (
            what == "members" and self.choices.members_as != "columns"
        )
        for form, is_shown in ((self.form, has_own_rows), (self.layout_form, what == "members")):
            form.show_values(self.choices)
            form.setVisible(is_shown)
        if cuts := self.form.editors.get("cuts"):
            cuts.setProperty("placeholderText", "such as 2,3,5-8")
        self.only_selection.setVisible(what != "centers")
        self.help.setText(OUTPUTS[what].help)
        self.export_button.setEnabled(True)
        is_one_table = what != "members" or self.choices.members_as == "columns"
        self.copy_button.setEnabled(OUTPUTS[what].sheet is not None and is_one_table)
        self.remark.setText("Working it out…")
        return self.work_out(self._glimpsing(what, self.choices))

    def _glimpsing(self, what: str, choices: Choices) -> Errand:
        try:
            sheet, size = yield from glimpse(self.session.state, what, choices)
            yield partial(self._show, sheet, size)
        except ClusterStudioError as refusal:
            yield partial(self._refuse, str(refusal))

    def _refuse(self, reason: str) -> None:
        self.message.setText(reason)
        self.remark.setText("")
        self._stack.setCurrentWidget(self.message)
        for one in (self.copy_button, self.export_button):
            one.setEnabled(False)

    def _show(self, sheet: Sheet, size: str) -> None:
        """Where the user's own columns come first, it is the last ones that are of interest."""
        n_own = len(sheet.source.columns) if sheet.title == "Rows" else 0
        first = max(0, n_own - _COLUMNS // 2)
        shown = range(first, min(len(sheet.headings), first + _COLUMNS))
        table, cells = self.table, sheet.cells.head(_ROWS)
        table.clear()
        table.setRowCount(cells.height)
        table.setColumnCount(len(shown))
        for place, index in enumerate(shown):
            align = RIGHT if sheet.values.to_series(index).dtype.is_numeric() else LEFT
            for at, cell in enumerate([sheet.headings[index], *cells.to_series(index)], -1):
                text = (
                    figure(cell) if isinstance(cell, float) else "" if cell is None else str(cell)
                )
                item = QTableWidgetItem(text[:200])
                item.setTextAlignment(align)
                if at < 0:
                    table.setHorizontalHeaderItem(place, item)
                    continue
                if 0 < n_own <= index:
                    item.setBackground(QColor(colors().tint))
                table.setItem(at, place, item)
        self._stack.setCurrentWidget(table)
        table.resizeColumnsToContents()
        table.updateGeometries()  # the scroll bar's range is otherwise that of the table before
        table.horizontalScrollBar().setValue(table.horizontalScrollBar().maximum() * bool(n_own))
        self.remark.setText(size)

    def copy(self) -> None:
        self._copy(self.key, self.choices)
        self.accept()

    def export(self) -> None:
        if self._export(self.key, self.choices):
            self.accept()
