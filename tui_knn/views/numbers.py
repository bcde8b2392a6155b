"""Numbers as the tables show them."""

import math
from collections.abc import Callable

import numpy as np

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


def decimals(values: Bounds, apart: int | None = None) -> Callable[[int], str]:
    """Spells the values alike, with the digits to part any of the first `apart` that differ."""
    middles = values.middle
    sizes = middles[np.isfinite(middles) & (middles > 0)]
    least, most = (sizes.min(), sizes.max()) if len(sizes) else (1, 1)
    if least < 1e-5 or most >= 1e15:
        kind, digits = "g", 4
    else:
        kind, digits = "f", max(3, 2 - math.floor(math.log10(least)))
        while digits and np.allclose(sizes, sizes.round(digits - 1), rtol=1e-13, atol=0):
            digits -= 1

    def spell(at: int) -> str:
        # The shortest number in the range, so that a tie cannot round in two directions.
        number = shortest(values.low[at], values.high[at]) or values.low[at]
        return "∞" if math.isinf(number) else f"{number:.{digits}{kind}}"

    order = np.argsort(middles[:apart])[: np.count_nonzero(~np.isnan(middles[:apart]))]
    for step in np.flatnonzero(~values.at(order[1:]).overlaps(values.at(order[:-1]))):
        while digits < 25 and spell(order[step]) == spell(order[step + 1]):
            digits += 1
    return spell
