"""The three main plots, each in a card with its own controls."""

from itertools import takewhile

from PySide6.QtWidgets import QToolButton

from clusterstudio.core.options import ChoiceOrCenters, options_of
from clusterstudio.core.words import count
from clusterstudio.session import curves, looks
from clusterstudio.session.session import Session
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.views.advice import Advice
from clusterstudio.ui.views.dendrogram import Dendrogram
from clusterstudio.ui.views.elbow import Elbow
from clusterstudio.ui.views.scatter import Scatter
from clusterstudio.ui.views.transport import Transport
from clusterstudio.ui.widgets.chooser import Chooser
from clusterstudio.ui.widgets.parts import Card, tool
from clusterstudio.ui.widgets.text import Elided, label


def _switch(name: str, glyph: str) -> QToolButton:
    switch = tool(name, glyph)
    switch.setCheckable(True)
    return switch


class ScatterCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Scatter")
        self._session = session
        self.plot, self.transport = Scatter(session), Transport(session)
        self.across = Chooser("Horizontal axis", lambda key: self._choose("x", key), quiet=True)
        self.up = Chooser("Vertical axis", lambda key: self._choose("y", key), quiet=True)
        self.tint = Chooser("Colour by", lambda key: session.look(color=key), quiet=True)
        self.placing = _switch("Place the starting centres by clicking", "crosshair")
        self.placing.toggled.connect(self._place)
        self.header.addStretch()
        self.header.setSpacing(3)
        for name, chooser in (("across", self.across), ("up", self.up), ("colour", self.tint)):
            self.header.addWidget(label(f"  {name}", "hint"))
            self.header.addWidget(chooser)
        self.header.addWidget(self.placing)
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.transport)
        self.body.setContentsMargins(12, 6, 10, 4)
        Follower(self, session, self._refresh)

    def _choose(self, side: str, key: str) -> None:
        """The two sides of a map are of use only together."""
        if key.startswith(looks.MAP):
            self._session.look(x=f"{looks.MAP}0", y=f"{looks.MAP}1")
        elif self.across.key.startswith(looks.MAP):
            self._session.look(**{"x": "", "y": "", side: key})
        else:
            self._session.look(**{side: key})

    def _place(self, is_on: bool) -> None:
        self.plot.placed = 0 if is_on else None
        if is_on:
            self._session.tell("Click in the scatter where each centre is to start.")

    def _refresh(self, old: State, new: State) -> None:
        look, prepared = new.document.look, new.prepared
        if new.differs(old, "document", "prepared"):
            start = options_of(new.document.settings.parameters).get("start")
            can_place = start is not None and isinstance(start.kind, ChoiceOrCenters)
            can_place &= bool(prepared and prepared.features.columns)
            self.placing.setVisible(can_place)
            self.placing.setChecked(can_place and self.placing.isChecked())
            self._session.want("map", look.x.startswith(looks.MAP))
        if prepared is None or new.projection is None:
            return
        is_other = new.differs(old, "prepared", "projection") or look != old.document.look
        if is_other:
            axes = looks.axis_choices(prepared, new.projection)
            components = takewhile(lambda key: key.startswith(looks.COMPONENT), axes)
            short = axes | {key: axes[key].partition(" (")[0] for key in components}
            x, y = looks.axis_keys(prepared, axes, look)
            self.up.offer(short.copy(), y)
            del short[looks.NO_AXIS]
            self.across.offer(short, x)
        if is_other or new.per_row.keys() != old.per_row.keys():
            tints = looks.color_choices(prepared, new.per_row)
            self.tint.offer(tints, look.color if look.color in tints else "")


class TreeCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("Dendrogram")
        self.plot, self.about = Dendrogram(session), Elided(role="hint")
        self.heights = Chooser("Heights", lambda key: session.look(heights=key), quiet=True)
        self.editing = _switch("Split or merge branches by clicking", "scissors")
        self.editing.toggled.connect(lambda is_on: setattr(self.plot, "edits_branches", is_on))
        self.header.addWidget(self.about, 1)
        self.header.addWidget(self.heights)
        self.header.addWidget(self.editing)
        self.body.addWidget(self.plot, 1)
        Follower(self, session, self._refresh)

    def _refresh(self, old: State, new: State) -> None:
        if not new.differs(old, "outline", "cophenetic") and new.document.look == old.document.look:
            return
        guide, tree = new.guide, new.outline.tree if new.outline else None
        is_guide = guide is not None and guide.tree is tree
        self.title.setText("GUIDE TREE" if is_guide else "DENDROGRAM")
        self.editing.setVisible(tree is not None and not is_guide)
        self.heights.setVisible(tree is not None and tree.is_ward and not is_guide)
        choices = {"": "Distances", looks.SQUARES: "Sums of squares"}
        self.heights.offer(choices, new.document.look.heights)
        if guide and is_guide and new.prepared:
            n = len(guide.leaves)
            sample = f" of {count(n, 'sampled row')}" * (n < len(new.prepared.features))
            self.about.setText(
                f"Ward's tree{sample}, to help choose k; the strip shows the clusters"
            )
        elif new.cophenetic and tree is not None:
            value, is_sampled = new.cophenetic
            text = f"Cophenetic correlation {value:.2f}" + " (from a sample)" * is_sampled
            self.about.setText(text if value == value else "")
        else:
            self.about.setText("")


class ElbowCard(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("How many?")
        self.plot, self.advice = Elbow(session), Advice(session)
        self.measure = Chooser(
            "Measure",
            lambda key: session.look(measure=key),
            lambda key: curves.why_no_curve(session.state, key),
            quiet=True,
        )
        self.header.addStretch()
        self.header.addWidget(self.measure)
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.advice)
        Follower(self, session, self._refresh)

    def _refresh(self, old: State, new: State) -> None:
        if new.differs(old, "curve", "document", "findings"):
            helps = curves.measure_helps(new)
            self.measure.offer({name: name for name in helps}, curves.shown_measure(new), helps)
