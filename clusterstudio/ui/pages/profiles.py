"""The columns ranked by how well they separate the clusters, beside the chosen one's plot."""

from PySide6.QtWidgets import QHeaderView

from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.views.profiles import ProfilePlot
from clusterstudio.ui.widgets.grid import Cells, Grid
from clusterstudio.ui.widgets.page import Page
from clusterstudio.ui.widgets.text import tip


class ProfilesPage(Page):
    inquiry, least_height = ProfilePlot.inquiry, 300

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot, self.ranking = ProfilePlot(session), Grid("Columns, by how well they separate")
        self._names = [""]
        self.ranking.setSelectionMode(Grid.SelectionMode.NoSelection)
        self.ranking.setToolTip(
            tip(
                "The share of each column's variation that lies between the clusters.",
                "A column in brackets was not clustered on.",
            )
        )
        self.ranking.selectionModel().currentRowChanged.connect(
            lambda index: (
                session.look(profile=self._names[index.row()]) if index.isValid() else None
            )
        )
        self.body.addWidget(self.ranking, 1)
        self.body.addWidget(self.plot, 2)
        Follower(self, session, self._refresh)

    def _refresh(self, old: State, new: State) -> None:
        profiles, chosen = new.found("profiles"), new.document.look.profile
        if not new.has_news(old, "profiles") and not new.differs(old, "document"):
            return
        order = profiles.ranking.tolist() if profiles else []
        self._names = names = ["", *(profiles.columns[at].name for at in order)]

        def text(at: int, column: int) -> str:
            if column:
                return f"{profiles.separation[order[at - 1]]:.0%}" if at else ""
            return (
                "All columns"
                if not at
                else names[at]
                if profiles.is_used[order[at - 1]]
                else f"({names[at]})"
            )

        is_marked = lambda at, column: names[at] == chosen  # noqa: E731
        headings = ("Column", "Separates")
        self.ranking.show_cells(
            Cells(headings, len(names), text, is_text=lambda at: not at, is_marked=is_marked)
        )
        self.ranking.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
