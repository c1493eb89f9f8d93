"""A drop-down list of keys with labels."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QFocusEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QListView,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStylePainter,
)

from clusterstudio.ui.theme import set_role
from clusterstudio.ui.widgets.text import shortened, tip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
Role = Qt.ItemDataRole
_FRAME = 32  # the padding and the arrow


class _Choices(QAbstractListModel):
    keys: tuple[str, ...] = ()
    labels: Mapping[str, str] = {}
    helps: Mapping[str, str] = {}
    refusals: Mapping[str, str | None] = {}

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.keys)

    def data(self, index: Index, role: int = Role.DisplayRole) -> str | None:
        key = self.keys[index.row()]
        if role in (Role.DisplayRole, Role.EditRole):
            return self.labels[key]
        if role == Role.ToolTipRole:
            return tip(self.refusals.get(key) or self.helps.get(key, ""))
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_refused = index.isValid() and self.refusals.get(self.keys[index.row()])
        return Qt.ItemFlag.NoItemFlags if is_refused else super().flags(index)


class Chooser(QComboBox):
    """`why_not` gives the reason why a key cannot be chosen; it is asked as the list opens."""

    def __init__(
        self,
        name: str,
        chosen: Callable[[str], object],
        why_not: Callable[[str], str | None] | None = None,
        quiet: bool = False,
    ) -> None:
        super().__init__()
        self.choices, self._why_not, self._is_quiet = _Choices(self), why_not, quiet
        self.setAccessibleName(name)
        self.setView(QListView(uniformItemSizes=True))
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setModel(self.choices)
        self.setMaxVisibleItems(18)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(lambda at: chosen(self.choices.keys[at]))
        if quiet:
            set_role(self, "quiet")
            self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    @property
    def key(self) -> str:
        return self.choices.keys[self.currentIndex()] if self.currentIndex() >= 0 else ""

    def offer(
        self, labels: Mapping[str, str], key: str, helps: Mapping[str, str] | None = None
    ) -> None:
        if labels != self.choices.labels:
            self.choices.beginResetModel()
            self.choices.keys, self.choices.labels = tuple(labels), labels
            self.choices.endResetModel()
            self.updateGeometry()
        self.choices.helps = helps or {}
        self.pick(key)

    def pick(self, key: str) -> None:
        """Shows a choice without announcing it."""
        if key != self.key or self.currentIndex() < 0:
            self.setCurrentIndex(self.choices.keys.index(key) if key in self.choices.labels else -1)
            self.updateGeometry()

    def _width_of(self, text: str) -> int:
        return self.fontMetrics().horizontalAdvance(text) + _FRAME

    def sizeHint(self) -> QSize:
        width = min(260, self._width_of(self.currentText())) if self._is_quiet else 110
        return QSize(width, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(min(56, self.sizeHint().width()), super().sizeHint().height())

    def _ask_refusals(self) -> None:
        if self._why_not:
            others = (key for key in self.choices.keys if key != self.key)
            self.choices.refusals = {key: self._why_not(key) for key in others}

    def showPopup(self) -> None:
        self._ask_refusals()
        widths = (self._width_of(self.choices.labels[key]) for key in self.choices.keys[:200])
        self.view().setMinimumWidth(min(520, max(widths, default=0)))
        super().showPopup()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._ask_refusals()
        super().focusInEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change a setting

    def paintEvent(self, event: QPaintEvent) -> None:
        self.initStyleOption(option := QStyleOptionComboBox())
        room = self.width() - _FRAME + 1
        option.currentText = shortened(option.currentText, self.fontMetrics(), room)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
