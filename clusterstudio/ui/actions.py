"""The menus and the toolbar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QToolButton

from clusterstudio.data.examples import EXAMPLES
from clusterstudio.session import commands, opening
from clusterstudio.session.state import State
from clusterstudio.ui.following import Follower
from clusterstudio.ui.manual import show_about, show_manual
from clusterstudio.ui.panels.status import Status
from clusterstudio.ui.theme import THEMES, set_icon
from clusterstudio.ui.widgets.parts import tool
from clusterstudio.ui.widgets.text import literal, tip

if TYPE_CHECKING:
    from clusterstudio.ui.window import Window

Keys = QKeySequence.StandardKey


class Actions:
    def __init__(self, window: "Window") -> None:
        self._window, self._session = window, window.session
        self._conditions: dict[QAction, Callable[[State], object]] = {}
        self.by_name: dict[str, QAction] = {}
        self.examples = QMenu("E&xamples", window, toolTipsVisible=True)
        for example in EXAMPLES.values():
            action = self.add(self.examples, example.title, partial(window.open_example, example))
            action.setToolTip(tip(example.shows, example.credit))
        bar = window.menuBar()
        self._fill_file(bar.addMenu("&File"))
        self._fill_edit(bar.addMenu("&Edit"))
        self._fill_view(bar.addMenu("&View"))
        bar.addMenu(self.examples)
        window.saving.fill_export_menu(self, bar.addMenu("Ex&port"))
        self._fill_help(bar.addMenu("&Help"))
        self._fill_toolbar()
        self._refresh(State(), window.session.state)
        Follower(window, window.session, self._refresh)

    def add(
        self,
        menu: QMenu,
        text: str,
        does: Callable[[], object],
        keys: QKeySequence.StandardKey | str = "",
        glyph: str = "",
        when: Callable[[State], object] | None = None,
    ) -> QAction:
        """`when` says in which states it is enabled."""
        action = QAction(text, self._window, iconVisibleInMenu=False)
        action.triggered.connect(lambda: does())
        if isinstance(keys, str):
            action.setShortcut(QKeySequence(keys))
        else:
            action.setShortcuts(keys)
        if glyph:
            set_icon(action, glyph)
        if when:
            self._conditions[action] = when
        menu.addAction(action)
        self.by_name[text.replace("&", "").rstrip("…")] = action
        return action

    def _refresh(self, old: State, new: State) -> None:
        for action, when in self._conditions.items():
            action.setEnabled(bool(when(new)))

    def _fill_file(self, menu: QMenu) -> None:
        window, session = self._window, self._session
        self.add(menu, "&Open…", window.choose_file, Keys.Open, "folder-open")
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        can_reload = lambda state: state.document.table and state.document.table.path  # noqa: E731
        self.add(menu, "Re&load", partial(opening.read_again, session), "Ctrl+R", when=can_reload)
        self.add(
            menu,
            "&How the file is read…",
            lambda: window.workspace.data.show_reading(),
            when=_has_table,
        )
        menu.addSeparator()
        window.saving.fill_file_menu(self, menu)
        menu.addSeparator()
        self.add(menu, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self._window.preferences.recent:
            text = literal(f"{path.name}  ({path.parent.name})")
            menu.addAction(text, partial(self._window.open_path, path))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _fill_edit(self, menu: QMenu) -> None:
        session, add = self._session, partial(self.add, menu)
        add("&Undo", session.undo, Keys.Undo, "arrow-u-up-left", lambda _: session.past)
        add("&Redo", session.redo, Keys.Redo, "arrow-u-up-right", lambda _: session.future)
        menu.addSeparator()
        add("&Paste a table", self._window.paste, Keys.Paste, "clipboard-text").setIconText("Paste")
        menu.addSeparator()
        add("Select &none", lambda: session.select(None), "Ctrl+Shift+A", when=_has_selection)
        add("&Invert the selection", self._invert, "Ctrl+I", when=_has_selection)
        leave_out = partial(commands.leave_out_selection, session)
        add("&Leave out the selection", leave_out, "Ctrl+Delete", when=_has_selection)
        menu.addSeparator()
        add("&More clusters", partial(self._step_k, 1), "Ctrl+]", when=lambda state: state.run)
        add("&Fewer clusters", partial(self._step_k, -1), "Ctrl+[", when=lambda state: state.run)
        add("&Stop", session.stop, "Ctrl+.", when=lambda state: state.activity or state.is_running)

    def _invert(self) -> None:
        if (selection := self._session.state.selection) is not None:
            self._session.select(~selection)

    def _step_k(self, step: int) -> None:
        commands.choose_k(self._session, (commands.shown_k(self._session.state) or 1) + step)

    def _fill_view(self, menu: QMenu) -> None:
        window = self._window
        for number, name in enumerate(window.page_names, 1):
            self.add(
                menu, name, partial(window.toggle_page, name), f"Ctrl+{number}", when=_has_table
            )
        menu.addSeparator()
        group = QActionGroup(window)
        for name, text in THEMES.items():
            action = group.addAction(self.add(menu, text, partial(window.set_theme, name)))
            action.setCheckable(True)
            action.setChecked(name == window.preferences.get("theme", "system"))
        menu.addSeparator()
        self.add(
            menu, "Reset the &layout", lambda: window.workspace.reset_layout(), when=_has_table
        )

    def _fill_help(self, menu: QMenu) -> None:
        self.add(menu, "&Manual", partial(show_manual, self._window), Keys.HelpContents)
        self.add(menu, "&About Cluster Studio", partial(show_about, self._window))

    def _fill_toolbar(self) -> None:
        window, actions = self._window, self.by_name
        bar = window.addToolBar("Toolbar")
        bar.setMovable(False)
        bar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        window.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        bar.setIconSize(QSize(17, 17))
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.addActions([actions["Open"], actions["Paste a table"]])
        examples = tool("Examples", "flask")
        examples.setText("Examples")
        examples.setMenu(self.examples)
        examples.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        examples.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        examples.setIconSize(bar.iconSize())
        examples.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        bar.addWidget(examples)
        bar.addSeparator()
        bar.addActions([actions["Undo"], actions["Redo"]])
        bar.addSeparator()
        self.status = Status(self._session)
        bar.addWidget(self.status)
        window.saving.fill_toolbar(self, bar)


def _has_table(state: State) -> bool:
    return state.document.table is not None


def _has_selection(state: State) -> bool:
    return state.selection is not None
