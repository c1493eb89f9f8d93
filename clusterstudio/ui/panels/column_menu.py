"""What can be done to the selected columns."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QMenu, QWidget

from clusterstudio.core.preparation import ROLES
from clusterstudio.data.choosing import role_of
from clusterstudio.data.levels import find_levels
from clusterstudio.session import commands
from clusterstudio.session.session import Session
from clusterstudio.ui.widgets.parts import STRETCH, Popup, button, named, row
from clusterstudio.ui.widgets.text import label, tip

_MOST_ORDERED_LEVELS = 200


def column_menu(parent: QWidget, session: Session, names: list[str]) -> QMenu:
    table, asked = session.state.document.table, session.state.document.settings.preparation
    assert table is not None
    first = next(column for column in table.columns if column.name == names[0])
    role = role_of(table, first, asked)
    menu = QMenu(parent, toolTipsVisible=True)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def add(
        text: str, does: Callable[[], object], is_on: bool | None = None, help: str = ""
    ) -> None:
        action = menu.addAction(text, lambda: does())
        action.setCheckable(is_on is not None)
        action.setChecked(bool(is_on))
        action.setToolTip(tip(help))

    def set_weight(text: str) -> None:
        session.change(weights=dict.fromkeys(names, text.replace(",", ".") or 1))

    def add_code(text: str) -> None:
        others = [one for one in asked.missing_codes or () if one.rpartition("=")[0] not in names]
        session.change(missing_codes=others + [f"{name}={text}" for name in names if text] or None)

    add("Tick", partial(commands.tick, session, names, True))
    add("Untick", partial(commands.tick, session, names, False))
    add("Use only these" if names[1:] else "Use only this", partial(session.change, columns=names))
    menu.addSeparator()
    for item in ROLES.items:
        add(
            item.label,
            partial(commands.set_role, session, names, item.name),
            item.name == role,
            item.help,
        )
    menu.addSeparator()
    is_logged = first.name in (asked.log or ())
    add("Take the logarithm", partial(commands.set_log, session, names, not is_logged), is_logged)
    weight = f"{asked.weights.get(first.name, first.weight):g}"
    question = "Weight: a column of weight 2 counts as if it were there twice."
    add("Weight…", partial(_ask, parent, question, weight, set_weight))
    question = "A number that stands for a gap here, such as 9999. Empty means none."
    add("Missing code…", partial(_ask, parent, question, "", add_code))
    if role == "ordered" and len(names) == 1:
        levels = find_levels(table.frame[first.name], role, asked.levels.get(first.name))
        if len(levels) <= _MOST_ORDERED_LEVELS:
            add("Order of the values…", partial(_ask_order, parent, session, first.name, levels))
    return menu


def _ask(parent: QWidget, question: str, text: str, answered: Callable[[str], object]) -> None:
    popup, editor = Popup(parent, 260), named(QLineEdit(text), question)
    apply = button("Apply", lambda: (answered(editor.text().strip()), popup.close()), "primary")
    editor.returnPressed.connect(apply.click)
    popup.body.addWidget(label(question, wraps=True))
    popup.body.addLayout(row(editor, apply))
    popup.open_under(parent)
    editor.setFocus()
    editor.selectAll()


def _ask_order(parent: QWidget, session: Session, name: str, levels: tuple[str, ...]) -> None:
    popup, order = Popup(parent, 260), named(QListWidget(), "Order")
    order.addItems(levels)
    order.setDragDropMode(QListWidget.DragDropMode.InternalMove)

    def apply() -> None:
        session.change(levels={name: "<".join(order.item(at).text() for at in range(len(levels)))})
        popup.close()

    popup.body.addWidget(label("Drag the values into order, the least first.", wraps=True))
    popup.body.addWidget(order)
    popup.body.addLayout(row(STRETCH, button("Apply", apply, "primary")))
    popup.open_under(parent)
