"""Narrow floats as the decimals that they print as: 0.1, and not 0.100000001490116."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_knn.arrays import Floats
from tui_knn.cores import in_pieces

# For each sign and exponent of a float32, the power of ten that makes its last coarse decimal place
# whole. A coarse place is wider than the floats' spacing. So at most one such decimal rounds back
# to a float, and with one place more, at least one does. Where no float holds the power exactly,
# NaN leaves the number to be printed, which takes far longer.
_PLACES = np.ceil((150 - np.arange(512) % 256) * np.log10(2)).astype(int) - 1
_POWERS = np.array([f"1e{places}" if 0 <= places < 22 else "nan" for places in _PLACES], float)
_POWERS[[0, 256]] = 1  # for 0 itself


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
        exact, powers = given.astype(np.float64), _POWERS.take(given.view(np.uint32) >> 23)
        too_coarse = (np.rint(exact * powers) / powers).astype(np.float32) != given
        powers *= too_coarse * 9.0 + 1
        out[:] = np.rint(exact * powers) / powers
        missed = out.astype(np.float32) != given
        if missed.any():
            missed &= ~np.isnan(given)
            out[missed] = _printed(given[missed])

    in_pieces(widen, narrow)
    return wide.reshape(array.shape)


def _printed(narrow: NDArray[Any]) -> Floats:
    return narrow.astype(str).astype(np.float64)
