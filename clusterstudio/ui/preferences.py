"""What the window remembers from one launch to the next."""

import json
from pathlib import Path
from typing import Any

import platformdirs
from PySide6.QtCore import QSettings

_MOST_RECENT = 8


class Preferences:
    """QSettings copes with two copies at once, and with a folder that cannot be written."""

    def __init__(self) -> None:
        path = platformdirs.user_config_path("clusterstudio") / "window.ini"
        self._settings = QSettings(str(path), QSettings.Format.IniFormat)

    def get(self, name: str, default: Any) -> Any:
        try:
            value = json.loads(str(self._settings.value(name)))
        except ValueError:
            return default
        return value if isinstance(value, type(default)) else default

    def set(self, name: str, value: Any) -> None:
        self._settings.setValue(name, json.dumps(value))
        self._settings.sync()

    @property
    def recent(self) -> list[Path]:
        return [Path(str(text)) for text in self.get("recent", [])]

    def remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent])
        self.set("recent", [str(one) for one in paths][:_MOST_RECENT])
