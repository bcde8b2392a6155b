# mypy: allow-untyped-defs
"""The terms that are a power of the gap, and their ranges in one compiled pass."""

from functools import partial
from typing import Any

import numpy as np

from tui_knn.arrays import Floats
from tui_knn.compiling.loading import small_kernel
from tui_knn.knn.metrics.base import Term
from tui_knn.knn.points import Points, error_between, error_of
from tui_knn.knn.ties import Bounds
lazy from tui_knn.compiling.kernel_cache import compiled, make_compilable

TERMS_PER_RANGE = 3  # of a scan in NumPy, which take as long


def gap(x: Any, y: Any) -> Any:
    return abs(x - y)


def squared_gap(x: Any, y: Any) -> Any:
    difference = x - y
    return difference * difference


def powered_gap(power: float, x: Any, y: Any) -> Any:
    return abs(x - y) ** power


def around(size: Any, error: Any) -> tuple[Any, Any]:
    """This uses up the size."""
    least = np.maximum(size - error, 0)
    size += error
    return least, size


def kernel_for(term: Term, points: Points) -> Any:
    """None unless it pays. It agrees with NumPy to the last bit."""
    work = TERMS_PER_RANGE * points.numbers.size
    return small_kernel((around, term), partial(_compile, term), work)


def bounded(kernel: Any, x: Points, y: Points, sign: int) -> Bounds:
    """The range of each term, from each x to `sign` times the y beside it."""
    shape = np.broadcast_shapes(x.numbers.shape, y.numbers.shape)

    def parts(points: Points) -> list[Floats]:
        own = 0.0 if points.object_error is None else points.object_error[:, 0]
        numbers, own = np.broadcast_to(points.numbers, shape), np.full(shape[0], own)
        return [*map(np.ascontiguousarray, (numbers, points.ratio, points.floor, own))]

    terms = Bounds(*np.empty((2, *shape)))
    kernel(*parts(x), *parts(y), sign, *terms)
    return terms


def _compile(term: Term) -> Any:
    def fill(xs, x_ratio, x_floor, x_own, ys, y_ratio, y_floor, y_own, sign, low, high):
        for pair in range(len(xs)):
            ours, theirs = x_own[pair], y_own[pair]  # read here, the loop can use vectors
            for at in range(xs.shape[1]):
                x, y = xs[pair, at], sign * ys[pair, at]
                errors = error_of(x, x_ratio[at], x_floor[at], ours)
                errors += error_of(y, y_ratio[at], y_floor[at], theirs)
                least, most = around(gap(x, y), error_between(x, y, errors))
                low[pair, at], high[pair, at] = term(least, 0), term(most, 0)

    for function in (error_of, error_between, around, gap, term):
        make_compilable(function)
    points = ", ".join(f"Array(f8, {axes}, 'C', readonly=True)" for axes in (2, 1, 1, 1))
    signature = f"none({points}, {points}, f8, f8[:, ::1], f8[:, ::1])"
    return compiled(fill, signature, (term.__name__,), [fill, error_of])
