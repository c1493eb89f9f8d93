"""A form made from options' declarations, so that a new option needs no code here."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from clusterstudio.core.options import Choice, Number, Option, Several, Switch
from clusterstudio.core.words import count
from clusterstudio.ui.widgets.chooser import Chooser
from clusterstudio.ui.widgets.text import label, tip

Setter = Callable[[Any], object]
LABEL_WIDTH = 68
_GIVEN = "given centres"


def _key_of(value: Any) -> str:
    if isinstance(value, tuple):
        return _GIVEN
    return "auto" if value is None else str(value).lower() if isinstance(value, bool) else value


class _ChoiceEditor(Chooser):
    def __init__(self, name: str, kind: Choice, put: Setter, why_not: Setter | None) -> None:
        super().__init__(name, lambda key: key == _GIVEN or put(key), why_not)  # type: ignore[arg-type]
        self._items = kind.items

    def show_value(self, value: Any, became: Any) -> None:
        labels, key = {item.name: item.label for item in self._items}, _key_of(value)
        helps = {item.name: item.help for item in self._items}
        self.setToolTip(tip(helps.get(_key_of(became)) or helps.get(key, "")))
        if key == "auto" and _key_of(became) != "auto":
            labels[key] = f"{labels.get(_key_of(became), became)} (auto)"
        elif key not in labels:
            labels[key] = count(len(value), "given centre") if key == _GIVEN else key
        self.offer(labels, key, helps)


class _SwitchEditor(QCheckBox):
    def __init__(self, name: str, put: Setter) -> None:
        super().__init__(name)
        self.clicked.connect(lambda: put(self.isChecked()))

    def show_value(self, value: Any, became: Any) -> None:
        self.setChecked(value)


class _TextEditor(QLineEdit):
    def __init__(self, declared: Option, put: Setter) -> None:
        super().__init__()
        self._kind, self._put = declared.kind, put
        self.setAccessibleName(declared.label)
        self.setMinimumWidth(50)
        self.editingFinished.connect(self._finish)

    def _finish(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        text = self.text().strip()
        if isinstance(self._kind, Several):
            self._put([part.strip() for part in text.split(";") if part.strip()] or None)
        elif isinstance(self._kind, Number) and not self._kind.whole:
            self._put(text.replace(",", ".") or None)
        else:
            self._put(text or None)

    def show_value(self, value: Any, became: Any) -> None:
        unset = getattr(self._kind, "unset", None) or "none"
        self.setPlaceholderText(unset if became is None else f"{_text_of(became)} ({unset})")
        if not self.isModified():
            self.setText(_text_of(value))


def _text_of(value: Any) -> str:
    if isinstance(value, tuple):
        return "; ".join(map(_text_of, value))
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


def grid() -> QGridLayout:
    """Labels on the left and their editors on the right, lined up from form to form."""
    layout = QGridLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(5)
    layout.setColumnMinimumWidth(0, LABEL_WIDTH)
    layout.setColumnStretch(1, 1)
    return layout


class Form(QWidget):
    """Calls change(name=value) when the user edits, and otherwise shows what it is told."""

    def __init__(
        self,
        options: Mapping[str, Option],
        change: Callable[..., object],
        why_not: Callable[[str, str], str | None] | None = None,
        label_width: int = 0,
    ) -> None:
        super().__init__()
        self._options = options
        self.editors: dict[str, _ChoiceEditor | _SwitchEditor | _TextEditor] = {}
        self._labels: dict[str, QWidget] = {}
        self.setLayout(layout := grid())
        for at, (name, declared) in enumerate(options.items()):
            put = partial(lambda name, value: change(**{name: value}), name)
            if isinstance(declared.kind, Switch):
                self.editors[name] = self._labels[name] = _SwitchEditor(declared.label, put)
                layout.addWidget(self.editors[name], at, 0, 1, 2)
            else:
                if isinstance(declared.kind, Choice):
                    refusal = partial(why_not, name) if why_not else None
                    self.editors[name] = _ChoiceEditor(declared.label, declared.kind, put, refusal)
                else:
                    self.editors[name] = _TextEditor(declared, put)
                self._labels[name] = label(declared.label, "muted", wraps=label_width > 0)
                if label_width:
                    self._labels[name].setFixedWidth(label_width)
                layout.addWidget(self._labels[name], at, 0)
                layout.addWidget(self.editors[name], at, 1)
            self._labels[name].setToolTip(tip(declared.help))
            self.editors[name].setToolTip(tip(declared.help))

    def show_values(self, holder: Any, became: Mapping[str, Any] | None = None) -> None:
        """`became` holds what the automatic ones turned into."""
        for name, editor in self.editors.items():
            applies = self._options[name].applies
            for widget in (editor, self._labels[name]):
                widget.setVisible(applies is None or applies(holder))
            editor.show_value(getattr(holder, name), (became or {}).get(name))
        is_empty = all(editor.isHidden() for editor in self.editors.values())
        if self.parentWidget() and is_empty != self.isHidden():
            self.setHidden(is_empty)


def only(options: Mapping[str, Option], *names: str) -> dict[str, Option]:
    return {name: options[name] for name in names}


def by_rarity(options: Mapping[str, Option], advanced: bool) -> dict[str, Option]:
    return {name: one for name, one in options.items() if one.advanced == advanced}
