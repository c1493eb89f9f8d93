"""Names for the array types, and the way core values make theirs read-only."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view that cannot be written to; the owner's array is left as it was."""
    view = array.view()
    view.flags.writeable = False
    return view


class FrozenArrays:
    """Base of frozen dataclasses whose arrays must not change either."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray) and value.flags.writeable:
                object.__setattr__(self, name, read_only(value))
