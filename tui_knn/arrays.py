"""Short names for the array types, and a way to take arrays in pieces."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


def slices(length: int, size: int) -> list[slice]:
    """Consecutive pieces of `size`, or of one if that is less."""
    size = max(size, 1)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def spaced(length: int, count: int) -> slice:
    """About `count` evenly spaced positions, to sample with."""
    return slice(None, None, max(1, length // count))
