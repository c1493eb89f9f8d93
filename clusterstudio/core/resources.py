"""The icons, examples and manual: inside an installed package, beside it in a clone."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_HOME = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
RESOURCES, MANUAL = _HOME / "resources", _HOME / "docs"
