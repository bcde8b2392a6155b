# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
"""A metric's totals in compiled code, for the 64 objects in a tile, (attributes, lanes)."""

from functools import partial
from typing import Any

import numpy as np
from numba.extending import register_jitable

from tui_knn.compiling.kernel_cache import make_compilable
from tui_knn.knn.metrics.base import Metric
from tui_knn.knn.points import differs
from tui_knn.knn.search.lanes import keep_rolled, load, zeros

inlined = register_jitable(forceinline=True, error_model="numpy", _nrt=False)
make_compilable(differs)


def totals_with(metric: Metric) -> tuple[Any, Any]:
    """The totals to one row, and the least that they can be to any row in a box."""
    given = metric.term
    function: Any
    function, constants = (given.func, given.args) if isinstance(given, partial) else (given, ())
    make_compilable(function)
    sides, largest = 1 + metric.mirrored, metric.combine is np.maximum
    cap, weighs_terms = metric.rises_until, metric.weighs_terms
    capped = cap < np.inf

    @inlined
    def fold(total, terms):
        return max(terms, total) if largest else total + terms

    @inlined
    def to_row(tile, rows, row, numeric, factors):
        least = zeros(tile)
        for side in range(sides):
            total = zeros(tile)
            for at in range(numeric):
                keep_rolled()
                y = -rows[row, at] if side else rows[row, at]
                # Terms are symmetric, and this way round the load needs no register.
                terms = function(*constants, y, load(tile, at))
                total = fold(total, terms * factors[at] if weighs_terms else terms)
            for at in range(numeric, len(tile)):
                keep_rolled()
                total = fold(total, differs(load(tile, at), rows[row, at]) * factors[at])
            least = min(least, total) if side else total
        return least

    @inlined
    def to_box(tile, lows, highs, box, numeric, factors):
        least = zeros(tile)
        for side in range(sides):
            total = zeros(tile)
            for at in range(len(tile)):
                keep_rolled()
                x = load(tile, at) * (1 - 2 * side)
                y = min(max(x, lows[box, at]), highs[box, at])
                terms = function(*constants, x, y) if at < numeric else differs(x, y)
                total = fold(total, (min(terms, cap) if capped else terms) * factors[at])
            least = min(least, total) if side else total
        return least

    return to_row, to_box
