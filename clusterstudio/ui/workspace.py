"""Where the panels and views stand. It is the only module that knows them all."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.pages.centers import CentersPage
from clusterstudio.ui.pages.compare import ComparePage
from clusterstudio.ui.pages.plots import HeatPage, PairsPage, SilhouettePage
from clusterstudio.ui.pages.profiles import ProfilesPage
from clusterstudio.ui.pages.rows import RowsPage
from clusterstudio.ui.pages.steps import StepsPage
from clusterstudio.ui.panels.clusters import ClusterPanel
from clusterstudio.ui.panels.data import DataPanel
from clusterstudio.ui.panels.method import MethodPanel
from clusterstudio.ui.views.cards import ElbowCard, ScatterCard, TreeCard
from clusterstudio.ui.views.dendrogram import Dendrogram
from clusterstudio.ui.views.elbow import Elbow
from clusterstudio.ui.views.heat import HeatMap
from clusterstudio.ui.views.multiples import Contenders, Pairs
from clusterstudio.ui.views.plot import Plot
from clusterstudio.ui.views.profiles import ProfilePlot
from clusterstudio.ui.views.scatter import Scatter
from clusterstudio.ui.views.silhouette import SilhouettePlot
from clusterstudio.ui.widgets.page import Drawer, Page
from clusterstudio.ui.widgets.parts import column

ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_DRAWER_SHARE = 0.38
PAGES: dict[str, Callable[[Session], Page]] = {
    "Rows": RowsPage,
    "Centres": CentersPage,
    "Profiles": ProfilesPage,
    "Heat map": HeatPage,
    "Pairs": PairsPage,
    "Silhouette": SilhouettePage,
    "Compare": ComparePage,
    "Steps": StepsPage,
}
# What can be exported as a picture. Each takes the session and is_figure.
FIGURES: dict[str, Callable[[Session, bool], Plot]] = {
    "Scatter": Scatter,
    "Dendrogram": Dendrogram,
    "Elbow curve": Elbow,
    "Profiles": ProfilePlot,
    "Heat map": HeatMap,
    "Pairs": Pairs,
    "Silhouette": SilhouettePlot,
    "Compare": Contenders,
}


def _split(side: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    """Each part with its share of any room that is gained."""
    splitter = QSplitter(side, handleWidth=8, childrenCollapsible=False)
    for at, (part, stretch) in enumerate(parts):
        splitter.addWidget(part)
        splitter.setStretchFactor(at, stretch)
    return splitter


class Workspace(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.data, self.method = DataPanel(session), MethodPanel(session)
        self.scatter, self.tree = ScatterCard(session), TreeCard(session)
        self.elbow, self.clusters = ElbowCard(session), ClusterPanel(session)
        self.drawer = Drawer({name: partial(page, session) for name, page in PAGES.items()})
        self.drawer.turned.connect(self._make_room)
        self._plots = _split(DOWN, (self.scatter, 3), (self.tree, 2))
        self.drawer.enlarged.toggled.connect(self._plots.setHidden)
        left = _split(DOWN, (self.data, 1), (self.method, 1))
        middle = _split(DOWN, (self._plots, 3), (self.drawer, 2))
        right = _split(DOWN, (self.elbow, 1), (self.clusters, 1))
        rest = _split(ACROSS, (middle, 1), (right, 0))
        whole = _split(ACROSS, (left, 0), (rest, 1))
        self._splitters = dict(whole=whole, rest=rest, left=left, middle=middle, right=right)  # noqa: C408
        self._splitters["plots"] = self._plots
        self.setLayout(column(whole))
        Follower(self, session, self._refresh)

    def _refresh(self, old: State, new: State) -> None:
        if new.differs(old, "revealed") and new.revealed is new.selection is not None:
            self.drawer.open("Rows")

    def _make_room(self) -> None:
        page, middle = self.drawer.pages.get(self.drawer.current), self._splitters["middle"]
        usual = _DRAWER_SHARE * middle.height()
        self.drawer.enlarged.setChecked(page is not None and page.least_height > usual)
        if page is None or min(middle.sizes()) < 150:
            self._share("middle", 1 - _DRAWER_SHARE)

    def _share(self, name: str, first: float) -> None:
        splitter = self._splitters[name]
        room = sum(splitter.sizes())
        splitter.setSizes([round(first * room), round((1 - first) * room)])

    def reset_layout(self) -> None:
        self.drawer.open("")
        side, width = self.fontMetrics().height() * (18.5 + self.width() / 900), self.width()
        self._share("whole", min(0.3, 0.93 * side / width))
        self._share("rest", 1 - min(0.38, max(side, 0.2 * width) / (width - side)))
        for name, first in (("left", 0.52), ("plots", 0.6), ("right", 0.5)):
            self._share(name, first)

    def layout_values(self) -> dict[str, Any]:
        """Plain values, for the preferences and the project file."""
        sizes = {name: splitter.sizes() for name, splitter in self._splitters.items()}
        shares = {name: first / (first + second or 1) for name, (first, second) in sizes.items()}
        return {"page": self.drawer.current, "shares": shares}

    def restore_layout(self, values: Mapping[str, Any]) -> None:
        self.reset_layout()
        self.drawer.open(str(values.get("page")))
        shares = values.get("shares")
        for name in self._splitters if isinstance(shares, dict) else ():
            if isinstance(share := shares.get(name), float) and 0 < share < 1:  # type: ignore[union-attr]
                self._share(name, share)
