"""The icon and the example tables: inside an installed package, beside it in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
RESOURCES = (_PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent) / "resources"
