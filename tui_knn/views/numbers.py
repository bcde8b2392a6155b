"""Numbers as the tables show them."""

import math
from itertools import pairwise

from tui_knn.data.dataset import Attribute
from tui_knn.digits import shortest
from tui_knn.knn.ties import Bounds
from tui_knn.study.what_if import spelled_value
from tui_knn.views.text import NOTHING, clip


def from_log(logarithm: float) -> str:
    """A number that may be too large or too small for a float."""
    if abs(logarithm) < 600 or math.isinf(logarithm):
        return f"{math.exp(logarithm):.4g}"
    exponent, fraction = divmod(logarithm / math.log(10), 1)
    return f"{10**fraction:.3f}e{exponent:+.0f}"


def cell(attribute: Attribute, value: float) -> str:
    """A value as it was typed."""
    return clip(spelled_value(attribute, value))


def ratio(value: float | None) -> str:
    """Three decimals, with 0 and 1 kept for none and all."""
    if value is None:
        return NOTHING
    return f"{value if value in (0, 1) else min(max(value, 0.001), 0.999):.3f}"


def percent(value: float | None, places: int = 1) -> str:
    return NOTHING if value is None else f"{value * 100:.{places}f}%"


class Decimals:
    """Spells the values alike, with the digits to part any of the first `apart` that differ.

    Sums are made `like` their parts, and both then have the same digits.
    """

    def __init__(self, values: Bounds, apart: int | None = None, like: Decimals | None = None):
        self._low, self._high, middles = values.low.tolist(), values.high.tolist(), values.middle
        sizes = [each for each in middles.tolist() if 0 < each < math.inf]
        least, most = min(sizes, default=1), max(sizes, default=1)
        if least < 1e-5 or most >= 1e15:
            self._kind, self._digits = "g", 4
        else:
            self._kind, self._digits = "f", max(3, 2 - math.floor(math.log10(least)))
            while self._digits and _are_round(sizes, self._digits - 1):
                self._digits -= 1
        if like and like._kind == self._kind:
            self._digits = max(self._digits, like._digits)

        order = middles[:apart].argsort()
        for near, far in pairwise(order.tolist()):
            while self._high[near] < self._low[far] and self(near) == self(far):
                self._digits += 1
        if like and like._kind == self._kind:
            like._digits = self._digits

    def __call__(self, at: int) -> str:
        low, high, form = self._low[at], self._high[at], f".{self._digits}{self._kind}"
        if (text := format(low, form)) != format(high, form):
            # The shortest number in the range, so that a tie cannot round in two directions.
            text = format(shortest(low, high) or low, form)
        return "∞" if text == "inf" else text


def _are_round(sizes: list[float], digits: int) -> bool:
    return all(abs(each - round(each, digits)) <= 1e-13 * each for each in sizes)
