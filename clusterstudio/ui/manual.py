"""The manual, shown from the pages that come with the program, and the About box."""

from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
)
from PySide6.QtWidgets import QDialog, QListWidget, QMessageBox, QTextBrowser, QWidget

from clusterstudio.core.resources import MANUAL
from clusterstudio.core.version import VERSION
from clusterstudio.ui.theme import colors
from clusterstudio.ui.widgets.parts import named, row


def manual_pages() -> dict[str, Path]:
    """By title, in the order in which the contents link to them."""
    contents = (MANUAL / "README.md").read_text("utf-8")
    pages = [page for page in MANUAL.glob("*.md") if f"({page.name})" in contents]
    pages.sort(key=lambda page: contents.index(f"({page.name})"))
    return {page.read_text("utf-8").partition("\n")[0].lstrip("# "): page for page in pages}


def _typeset(page: QTextDocument) -> None:
    """Qt sets Markdown with no air in it, and applies no style sheet to it."""
    theme, block = colors(), page.begin()
    while block.isValid():
        cursor, form = QTextCursor(block), block.blockFormat()
        if form.hasProperty(QTextFormat.Property.BlockCodeLanguage):
            form.setBackground(QColor(theme.field))
        elif not cursor.currentTable():
            form.setTopMargin(24 if form.headingLevel() > 1 else 3 if block.textList() else 8)
            form.setLineHeight(118, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        cursor.setBlockFormat(form)
        block = block.next()
    for table in page.rootFrame().childFrames():
        frame = table.frameFormat().toTableFormat()
        frame.setBorderBrush(QColor(theme.border))
        frame.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        frame.setCellPadding(6)
        frame.setTopMargin(8)
        table.setFrameFormat(frame)


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Cluster Studio manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._pages = manual_pages()
        self.contents = named(QListWidget(), "Contents")
        self.contents.setSpacing(3)
        self.contents.addItems(list(self._pages))
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 30)
        self.page = named(QTextBrowser(openLinks=False), "Page")
        self.page.document().setDocumentMargin(22)
        self.page.anchorClicked.connect(self._follow)
        self.contents.currentTextChanged.connect(self._turn_to)
        self.contents.setCurrentRow(0)
        self.setLayout(layout := row(self.contents, self.page, spacing=8))
        layout.setContentsMargins(8, 8, 8, 8)
        self.resize(980, 680)

    def _turn_to(self, title: str) -> None:
        self.page.setSource(QUrl.fromLocalFile(self._pages[title]))
        _typeset(self.page.document())

    def _follow(self, link: QUrl) -> None:
        names = [page.name for page in self._pages.values()]
        if link.fileName() in names:
            self.contents.setCurrentRow(names.index(link.fileName()))


def show_manual(parent: QWidget) -> None:
    Manual(parent).show()


def show_about(parent: QWidget) -> None:
    text = (
        f"Cluster Studio {VERSION}\n\nFinds the groups in a table. It makes no network connection."
    )
    box = QMessageBox(QMessageBox.Icon.NoIcon, "About Cluster Studio", text, parent=parent)
    box.setIconPixmap(parent.windowIcon().pixmap(56, 56))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
