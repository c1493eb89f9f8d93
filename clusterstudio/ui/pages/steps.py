"""For teaching: the tables behind the step that the scatter shows."""

from PySide6.QtWidgets import QWidget

from clusterstudio.analysis import teaching
from clusterstudio.session.cells import center_text, why_waiting
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.widgets.grid import Cells, Grid
from clusterstudio.ui.widgets.page import Page
from clusterstudio.ui.widgets.parts import STRETCH, button, column, holder, row, scrolling
from clusterstudio.ui.widgets.text import Elided

_MOST_TABLES = 3
_SHOWN_ROWS = 12


class StepsPage(Page):
    inquiry = "lessons"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._at = 0
        self.remark = Elided(lines=2)
        self.back = button("Back", lambda: session.replay(self._at - 1))
        self.next = button("Next", lambda: session.replay(self._at + 1))
        self.first = button("From the start", lambda: session.replay(0))
        self.controls.addWidget(self.remark, 1)
        self.controls.addLayout(row(self.first, self.back, self.next))
        self.titles = [Elided(role="caption") for _ in range(_MOST_TABLES)]
        self.grids = [Grid("Step") for _ in range(_MOST_TABLES)]
        self._parts: list[QWidget] = [
            holder(column(*both, STRETCH, spacing=0))
            for both in zip(self.titles, self.grids, strict=True)
        ]
        self._beside = row(*self._parts, spacing=12)
        self.body.addWidget(scrolling(self._beside))
        Follower(self, session, self._refresh)

    def _refresh(self, old: State, new: State) -> None:
        if not new.has_news(old, "lessons") and not new.differs(old, "frame", "run"):
            return
        lessons = new.found("lessons") or []
        self._at = at = len(lessons) - 1 if new.frame is None else min(new.frame, len(lessons) - 1)
        self.first.setEnabled(at > 0)
        self.back.setEnabled(at > 0)
        self.next.setEnabled(at < len(lessons) - 1)
        waiting = why_waiting(new, "lessons", "Working out the steps…")
        self.remark.setText(f"{lessons[at].title}. {lessons[at].remark}" if lessons else waiting)
        tables = lessons[at].grids if lessons else ()
        for index, part in enumerate(self._parts):
            part.setVisible(index < len(tables))
        for index, (title, grid, table) in enumerate(
            zip(self.titles, self.grids, tables, strict=False)
        ):
            title.setText(table.title)
            grid.show_cells(_cells(table))
            grid.fit_columns(widest=120)
            # Tables that stand side by side have the same rows, so only the first names them.
            grid.verticalHeader().setVisible(index == 0)
            width = min(grid.horizontalHeader().length(), 400) + 80 * (index == 0)
            self._beside.setStretch(index, width)
            lines = min(len(table.rows), _SHOWN_ROWS) + 1
            grid.setFixedHeight(lines * grid.verticalHeader().defaultSectionSize() + 11)


def _cells(table: teaching.Grid) -> Cells:
    return Cells(
        table.columns,
        len(table.rows),
        lambda at, column: center_text(table.cells[at, column]),
        table.rows.__getitem__,
        is_marked=lambda at, column: table.marked is not None and bool(table.marked[at, column]),
    )
