"""The table of clusters: size, sum of squares, scores, and the centre in the columns' own units."""

from clusterstudio.core.words import figure
from clusterstudio.session import commands
from clusterstudio.session.cells import center_text
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.widgets.grid import Cells, Grid
from clusterstudio.ui.widgets.page import Page


class CentersPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.grid = Grid("Centres")
        self.grid.setSelectionBehavior(Grid.SelectionBehavior.SelectRows)
        self.grid.clicked.connect(lambda index: commands.select_cluster(session, [index.row() + 1]))
        self.body.addWidget(self.grid)
        Follower(self, session, self._refresh, lags=True)

    def _refresh(self, old: State, new: State) -> None:
        if new.differs(old, "run", "document") or new.has_news(old, "trust"):
            self.grid.show_cells(_cells(new))


def _cells(state: State) -> Cells:
    if (result := state.result) is None:
        return Cells()
    trust, centers, medoids = state.found("trust"), result.centers, result.medoids
    before = {
        "Cluster": lambda at: state.title_of(at + 1),
        "Rows": lambda at: f"{result.sizes[at]:,}",
    }
    after = {"Sum of squares": lambda at: figure(float(result.within[at]))}
    if medoids is not None:
        before["Medoid"] = lambda at: result.table.row_name(int(medoids[at]))
    if trust and trust.silhouette:
        after["Silhouette"] = lambda at: f"{trust.silhouette.cluster_means[at]:.2f}"
    if trust and trust.stability:
        after["Stability"] = lambda at: figure(trust.stability.means[at], 2)
    names = [column.name for column in result.features.columns]
    ours = [*before.values(), *after.values()]

    def text(at: int, column: int) -> str:
        if centers is not None and 0 <= column - len(before) < len(names):
            return center_text(centers[at, column - len(before)])
        return ours[column if column < len(before) else column - len(names)](at)

    return Cells(
        [*before, *names, *after],
        result.k,
        text,
        is_text=lambda column: column == 0,
        swatch=lambda at, column: None if column else state.color_of(at + 1),
    )
