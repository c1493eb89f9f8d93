"""Pages that are little more than one plot."""

from clusterstudio.session.looks import FILE_ORDER
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.views.heat import HeatMap
from clusterstudio.ui.views.multiples import Pairs
from clusterstudio.ui.views.silhouette import SilhouettePlot
from clusterstudio.ui.widgets.chooser import Chooser
from clusterstudio.ui.widgets.page import Page
from clusterstudio.ui.widgets.parts import STRETCH, column, row, scrolling
from clusterstudio.ui.widgets.text import label


class HeatPage(Page):
    inquiry, least_height = HeatMap.inquiry, 360

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = HeatMap(session)
        self.order = Chooser("Order of columns", lambda key: session.look(columns=key), quiet=True)
        self.controls.addLayout(row(STRETCH, self.order))
        self.body.addWidget(self.plot)
        Follower(self, session, self._refresh)

    def _refresh(self, old: State, new: State) -> None:
        orders = {"": "Like columns together", FILE_ORDER: "Columns in the file's order"}
        self.order.offer(orders, new.document.look.columns)


class PairsPage(Page):
    inquiry, least_height = Pairs.inquiry, 480

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot = Pairs(session)
        self.body.addWidget(self.plot)


class SilhouettePage(Page):
    """With all that was found on whether the clusters can be trusted."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.plot, self.findings = SilhouettePlot(session), label(role="hint", wraps=True)
        self.body.addWidget(self.plot, 5)
        self.body.addWidget(scrolling(column(self.findings, STRETCH)), 3)
        Follower(self, session, self._refresh)

    def _refresh(self, old: State, new: State) -> None:
        if new.has_news(old, "trust"):
            trust = new.found("trust")
            self.findings.setText("\n\n".join(trust.sentences) if trust else "")
