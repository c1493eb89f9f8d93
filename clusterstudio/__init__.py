"""Find the groups in a table."""

import importlib
from typing import Any

from clusterstudio.core.errors import ClusterStudioError
from clusterstudio.core.version import VERSION as __version__

__all__ = ["ClusterStudioError", "__version__", "cluster", "distance_matrix", "read_table"]


def __getattr__(name: str) -> Any:
    """The engine is imported on first use, so that `--help` and the first window need not wait."""
    if name not in __all__:
        raise AttributeError(f"module 'clusterstudio' has no attribute '{name}'")
    return getattr(importlib.import_module("clusterstudio.api"), name)
