"""numba's integer operations, typed as the plain integers that they give inside a kernel.

An unsigned index skips the test for a negative one. A signed one that is not a literal keeps the
kernels that take it from being compiled a second time.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba.cpython.unsafe import numbers

int64 = cast(Callable[[Any], int], np.int64)
uint32 = cast(Callable[[Any], int], np.uint32)
trailing_zeros = cast(Callable[[Any], int], numbers.trailing_zeros)
