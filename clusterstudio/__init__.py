"""Find the groups in a table."""

import importlib
from typing import Any

from clusterstudio.core.errors import ClusterStudioError
from clusterstudio.core.version import VERSION as __version__

_MODULES = {
    "assess": "assessing",
    "assign": "assigning",
    "cluster": "clustering",
    "distance_matrix": "clustering",
    "examine": "examining",
    "read_table": "clustering",
    "score": "scoring",
}
__all__ = ["ClusterStudioError", "__version__", *_MODULES]


def __getattr__(name: str) -> Any:
    """The engine is imported on first use, so that `--help` and the first window need not wait."""
    if name not in _MODULES:
        raise AttributeError(f"module 'clusterstudio' has no attribute '{name}'")
    return getattr(importlib.import_module(f"clusterstudio.api.{_MODULES[name]}"), name)
