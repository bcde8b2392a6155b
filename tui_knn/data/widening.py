"""Narrow floats as the decimals that they print as: 0.1, and not 0.100000001490116."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_knn.arrays import Floats
from tui_knn.cores import in_pieces

EXACT_PLACES = 22  # a float holds no higher power of ten exactly


def _powers() -> tuple[Floats, Floats]:
    """What to multiply and divide by for rounding, for each sign and exponent of a float32.

    Each has a pair: the last decimal place that is coarser than the floats' spacing, and the next.
    At most one decimal of the first kind rounds back to a float, and at least one of the second.
    """
    exponents = np.arange(512) % 256
    places = np.ceil((150 - exponents[:, None]) * np.log10(2)).astype(int) + np.array([-1, 0])
    places[np.abs(places).max(axis=1) > EXACT_PLACES] = 0
    tens = np.array([float(10**power) for power in range(EXACT_PLACES + 1)])
    return tens.take(places.ravel(), mode="clip"), tens.take(-places.ravel(), mode="clip")


_UP, _DOWN = _powers()


def widened(array: NDArray[Any]) -> Floats:
    """The array in float64."""
    if array.dtype.kind != "f" or array.dtype.itemsize >= 8:
        return np.asarray(array, np.float64)
    if array.dtype.itemsize == 2:  # it has so few values that each can be printed
        bits, places = np.unique(array.view(np.uint16), return_inverse=True)
        return bits.view(array.dtype).astype(str).astype(np.float64)[places].reshape(array.shape)
    narrow, wide = array.astype(np.float32, copy=False).ravel(), np.empty(array.size)
    in_pieces(lambda part: _shortest(narrow[part], wide[part]), narrow)
    return wide.reshape(array.shape)


@np.errstate(all="ignore")
def _shortest(narrow: NDArray[np.float32], out: Floats) -> None:
    given, largest = narrow.astype(np.float64), np.fmax.reduce(np.abs(narrow), initial=0)

    def misfits(places: NDArray[Any]) -> NDArray[np.bool_]:
        up = _UP.take(places, mode="clip")
        if largest < 2**23:
            np.divide(np.rint(np.multiply(given, up, out=out), out=out), up, out=out)
        else:
            down = _DOWN.take(places)
            np.divide(np.rint(given * up / down) * down, up, out=out)
        return out.astype(np.float32) != narrow

    coarse = (narrow.view(np.uint32) >> 23 << 1).astype(np.intp)
    left = misfits(coarse)
    if left.any():
        left = misfits(coarse + left)
    if left.any() or largest > 1e29:
        extreme = np.flatnonzero(left & ~np.isnan(narrow) | (np.abs(narrow) > 1e29))
        out[extreme] = narrow[extreme].astype(str).astype(np.float64)
