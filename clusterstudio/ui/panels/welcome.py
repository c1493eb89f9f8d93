"""The empty window: an invitation to drop, open or paste a table, or to try an example."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QPushButton, QWidget

from clusterstudio.core.resources import RESOURCES
from clusterstudio.data.examples import EXAMPLES, Example
from clusterstudio.ui.theme import set_role
from clusterstudio.ui.widgets.parts import STRETCH, button, column, holder, row, tool
from clusterstudio.ui.widgets.text import CENTER, TOP_LEFT, Elided, label, tip

_SHOWN_EXAMPLES = ("iris", "usarrests", "six-points-in-a-plane", "moons", "ellipses", "uniform")
_FORMATS = "CSV and other text, Excel, ODS, Parquet, SPSS, Stata, R, ARFF, or a distance matrix"


class Welcome(QWidget):
    def __init__(
        self,
        choose_file: Callable[[], object],
        paste: Callable[[], object],
        open_example: Callable[[Example], object],
        open_path: Callable[[Path], object],
        recent: list[Path],
    ) -> None:
        super().__init__()
        logo = QLabel(pixmap=QIcon(str(RESOURCES / "icon.svg")).pixmap(52, 52))
        lines = [
            logo,
            label("Find the groups in a table", "title"),
            label("Drop a file here", "muted"),
        ]
        self.open = button("Open a file…", choose_file, "primary")
        ways = row(STRETCH, self.open, button("Paste a table", paste), STRETCH, spacing=8)
        drop, formats = QFrame(), label(_FORMATS, "hint")
        set_role(drop, "drop")
        drop.setLayout(inside := column(*lines, ways, formats, spacing=12))
        inside.setContentsMargins(24, 32, 24, 26)
        for line in (*lines, formats):
            line.setAlignment(CENTER)
        tiles = QGridLayout()
        tiles.setSpacing(10)
        self.tiles = {name: _tile(EXAMPLES[name], open_example) for name in _SHOWN_EXAMPLES}
        for at, tile in enumerate(self.tiles.values()):
            tiles.addWidget(tile, *divmod(at, 3))
        middle = column(drop, spacing=10)
        if recent:
            links = (
                tool(path.name[:32], "", partial(open_path, path), "link") for path in recent[:4]
            )
            middle.addLayout(row(label("RECENT", "caption"), *links, STRETCH, spacing=10))
        middle.addSpacing(8)
        middle.addWidget(label("OR TRY AN EXAMPLE", "caption"))
        middle.addLayout(tiles)
        page = holder(middle)
        page.setMaximumWidth(780)
        self.setLayout(column(STRETCH, across := row(STRETCH, page, STRETCH), STRETCH))
        across.setStretch(1, 1)


def _tile(example: Example, open_example: Callable[[Example], object]) -> QPushButton:
    tile = button("", lambda: open_example(example), "tile")
    title, shows = Elided(example.title, "strong"), Elided(example.shows, "hint", lines=3)
    shows.setAlignment(TOP_LEFT)
    for line in (title, shows):
        line.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    tile.setLayout(layout := column(title, shows, spacing=3))
    layout.setContentsMargins(14, 11, 12, 4)
    tile.setMinimumHeight(layout.sizeHint().height())
    tile.setAccessibleName(example.title)
    tile.setToolTip(tip(example.credit))
    return tile
