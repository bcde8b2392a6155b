"""Short names for the array types, and a way to take arrays in pieces."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


def slices(length: int, size: int) -> list[slice]:
    """Consecutive pieces of `size`, or of one if that is less."""
    size = max(size, 1)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def largest_size(numbers: NDArray[Any]) -> float:
    """The largest absolute value, without the copy that `abs` would make."""
    return float(max(numbers.max(initial=0), -numbers.min(initial=0)))


def present(numbers: NDArray[np.integer[Any]]) -> list[int]:
    """The different ones among small numbers from 0 up, in order."""
    return np.flatnonzero(np.bincount(numbers)).tolist()


def grouped(keys: Ints) -> Ints:
    """The order that brings equal keys together. NumPy sorts short integers by radix."""
    return np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")


def take_rows(table: NDArray[Any], rows: Ints) -> NDArray[Any]:
    """Rows that are listed in rising order, without a copy when they are all of them."""
    return table if len(rows) == len(table) else table.take(rows, axis=0)


def spaced(length: int, count: int) -> slice:
    """About `count` evenly spaced positions, to sample with."""
    return slice(None, None, max(1, length // count))
