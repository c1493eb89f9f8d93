"""Refusals. Each message names the cause and a way forward."""

from collections.abc import Sequence

from clusterstudio.core.notes import Fix


class ClusterStudioError(Exception):
    """Base of every refusal. The window shows each fix as a button."""

    def __init__(self, message: str, fixes: Sequence[Fix] = ()) -> None:
        super().__init__(message)
        self.fixes = tuple(fixes)


class ReadError(ClusterStudioError):
    """A file or frame cannot be read as a table or a project."""


class SettingsError(ClusterStudioError):
    """An option is unknown, out of range, or does not go with another."""


class DataError(ClusterStudioError):
    """The table cannot be clustered as asked."""


class WriteError(ClusterStudioError):
    """A file cannot be written; whatever was there before is intact."""
