"""How a file is read. None means that the reader works it out."""

from dataclasses import dataclass

from clusterstudio.core.options import Text, option


@dataclass(frozen=True)
class Reading:
    sheet: str | None = option(
        None, Text(), "Sheet", "The sheet of a workbook, or the object in an R workspace."
    )
