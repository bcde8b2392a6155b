"""Narrow floats as the decimals that they print as: 0.1, and not 0.100000001490116."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_knn.arrays import Floats, largest_size
from tui_knn.cores import in_pieces

LARGE = 2**23  # from here, floats are 1 or more apart
_TENS = np.array([10**power for power in range(23)], float)  # all that a float holds exactly


def _powers() -> Floats:
    """For each sign and exponent of a float32, what makes its last coarse decimal place whole.

    A coarse place is wider than the floats' spacing. So at most one such decimal rounds back to a
    float, and with one place more, at least one does. NaN leaves a number to be printed.
    """
    places = np.ceil((150 - np.arange(512) % 256) * np.log10(2)).astype(int) - 1
    powers = np.array([f"1e{at}" if abs(at) + 1 < len(_TENS) else "nan" for at in places], float)
    powers[[0, 256]] = 1  # for 0 itself
    return powers


_POWERS = _powers()


def widened(array: NDArray[Any]) -> Floats:
    """The array in float64."""
    if array.dtype.kind != "f" or array.dtype.itemsize >= 8:
        return np.asarray(array, np.float64)
    if array.dtype.itemsize == 2:  # it has so few values that each can be printed
        bits, places = np.unique(array.view(np.uint16), return_inverse=True)
        return _printed(bits.view(array.dtype))[places].reshape(array.shape)
    narrow, wide = array.astype(np.float32, copy=False).ravel(), np.empty(array.size)

    @np.errstate(all="ignore")
    def widen(part: slice) -> None:
        given, out = narrow[part], wide[part]
        out[:] = _shortest(given, _rounded)
        if not largest_size(given) < LARGE:
            large = np.abs(given) >= LARGE
            out[large] = _shortest(given[large], _rounded_to_tens)
        missed = out.astype(np.float32) != given
        if missed.any():
            missed &= ~np.isnan(given)
            out[missed] = _printed(given[missed])

    in_pieces(widen, narrow)
    return wide.reshape(array.shape)


def _printed(narrow: NDArray[Any]) -> Floats:
    return narrow.astype(str).astype(np.float64)


def _rounded(numbers: Floats, power: Floats) -> Floats:
    return np.rint(numbers * power) / power


def _rounded_to_tens(numbers: Floats, power: Floats) -> Floats:
    """A power below 1 is not exact, but its inverse is."""
    step = _TENS.take(np.rint(-np.log10(power)).astype(np.intp), mode="clip")
    return np.where(np.isnan(power), np.nan, np.rint(numbers / step) * step)


def _shortest(narrow: NDArray[np.float32], rounded: Callable[[Floats, Floats], Floats]) -> Floats:
    """Each number rounded to its last coarse place or, if that is another float, to one more."""
    given, powers = narrow.astype(np.float64), _POWERS.take(narrow.view(np.uint32) >> 23)
    powers *= (rounded(given, powers).astype(np.float32) != narrow) * 9.0 + 1
    return rounded(given, powers)
