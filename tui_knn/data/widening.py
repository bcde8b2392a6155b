"""Narrow floats as the decimals that they print as: 0.1, and not 0.100000001490116."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_knn.arrays import Floats, largest_size
from tui_knn.compiling.loading import small_kernel
from tui_knn.cores import in_pieces

PLACES = range(-4, 22)  # beyond these, powers of ten are too rough, and numbers are printed
TERMS_PER_NUMBER = 3  # of a scan in NumPy, which take as long


def _powers() -> Floats:
    """For each sign and exponent of a float32, what makes its last coarse decimal place whole.

    A coarse place is wider than the floats' spacing. So at most one such decimal rounds back to a
    float, and with one place more, at least one does.
    """
    places = np.ceil((150 - np.arange(512) % 256) * np.log10(2)).astype(int) - 1
    powers = np.array([f"1e{each}" if each in PLACES else "nan" for each in places], float)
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
    fill = small_kernel(widened, _compile, TERMS_PER_NUMBER * array.size) or _fill_in_numpy

    @np.errstate(all="ignore")
    def widen(part: slice) -> None:
        given, out = narrow[part], wide[part]
        fill(given, given.view(np.uint32), out)
        if not largest_size(given) < 2**23:  # a power below 1 is itself rounded
            np.rint(out, out=out, where=np.abs(given) >= 2**23)
        if (missed := out.astype(np.float32) != given).any():
            missed &= ~np.isnan(given)
            out[missed] = _printed(given[missed])

    in_pieces(widen, narrow)
    return wide.reshape(array.shape)


def _printed(narrow: NDArray[Any]) -> Floats:
    return narrow.astype(str).astype(np.float64)


def _shortest(narrow: Any, power: Any, narrowed: Any) -> Any:
    given = narrow * np.float64(1)
    power *= (narrowed(np.rint(given * power) / power) != narrow) * 9.0 + 1
    return np.rint(given * power) / power


def _fill_in_numpy(narrow: NDArray[np.float32], bits: NDArray[np.uint32], out: Floats) -> None:
    powers = _POWERS.take(bits >> 23, mode="clip")
    out[:] = _shortest(narrow, powers, lambda wide: wide.astype(np.float32))


def _compile() -> Any:
    from tui_knn.compiling.kernel_cache import compiled, make_compilable

    def fill(narrow: Any, bits: Any, out: Any) -> None:
        for at in range(len(out)):
            out[at] = _shortest(narrow[at], _POWERS[bits[at] >> 23], np.float32)

    make_compilable(_shortest)
    given = (f"Array({kind}, 1, 'C', readonly=True)" for kind in ("float32", "uint32"))
    return compiled(fill, "none({}, {}, float64[::1])".format(*given), (), [fill])
