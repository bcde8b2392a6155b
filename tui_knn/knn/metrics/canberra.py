"""Metrics whose term is the gap relative to the size of the two values."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from tui_knn.arrays import Bools, Floats
from tui_knn.knn.metrics.base import Margin, Metric
from tui_knn.knn.points import Points
from tui_knn.knn.ties import Bounds

LARGEST_DENOMINATOR = 999


def gap_over_sum(x: Any, y: Any) -> Any:
    return abs(x - y) / (abs(x + y) + (x == y))  # the comparison turns 0/0 into 0/1


def gap_over_sizes(x: Any, y: Any) -> Any:
    return abs(x - y) / (abs(x) + abs(y) + (x == y))


class Canberra(Metric):
    """A term t has a denominator of at least 2|x| / (1 + t). So if both values move by r|x|, its
    two parts move by at most r(1 + t) of that denominator, and t by about r(1 + t)².
    """

    rises_until = 1
    compiles = weighs_terms = True
    feels_size = False

    def prepare(self, points: Points) -> Points:
        points = points.with_profiles()
        if points.weights is None:
            return points
        # A weight of 0 must silence even an infinite term.
        return replace(points, numbers=points.numbers * (points.weights[: points.numeric] > 0))

    def term_bounds(self, x: Floats, y: Floats, error: Floats) -> Bounds:
        with np.errstate(divide="ignore", invalid="ignore"):
            terms = self.term(x, y)
            slack = np.nan_to_num(error * terms / abs(x - y))  # relative to the denominator
            high = (terms + slack) / np.maximum(1 - slack, 0)
            low = np.maximum(terms - slack, 0) / (1 + slack)
        opposite = np.isinf(terms) | ((slack >= 1) & (terms > 2))  # the denominator is 0
        return Bounds(np.where(opposite, np.inf, low), np.where(opposite, np.inf, high))

    def margin(self, queries: Points, train: Points, origin: Floats, epsilon: float) -> Margin:
        relative = epsilon + queries.relative_error + train.relative_error
        lightest, heaviest = 1.0, 1.0
        if train.weights is not None:
            lightest, heaviest = train.weights[train.weights > 0].min(), train.weights.max()
        valid_below, steepest = math.inf, 1.0
        if self.term is gap_over_sum and (queries.signed or train.signed):  # a term can pass 1
            valid_below = (100.0 + 20 * queries.width) * heaviest
            steepest = 2 * valid_below / lightest
        if relative * steepest >= 0.1:
            return super().margin(queries, train, origin, epsilon)
        factor = 1 + (queries.width + 8) * epsilon + 2 * relative * (steepest + 2)
        addend = 4 * relative * queries.width * heaviest
        return Margin(factor, np.full(len(queries), addend), valid_below)

    def _numeric_terms(self, x: Points, y: Points) -> Floats:
        # Whether a denominator is 0 is for the bounds to say.
        low, _ = self.term_bounds(x.numbers, y.numbers, x.error_bound() + y.error_bound())
        return np.where(np.isinf(low), np.inf, self.term(x.numbers, y.numbers))

    def special_cases(self, x: Points, y: Points) -> dict[str, Bools]:
        return {
            "0/0 counts as 0": (x.numbers == 0) & (y.numbers == 0),
            "opposite values: the term is ∞": np.isinf(
                self.terms(x, y)[:, x.attributes[: x.numeric]]
            ),
        }

    def _short_form(self, low: float, high: float) -> str | None:
        fraction = Fraction(low).limit_denominator(LARGEST_DENOMINATOR)
        if high - low < 1e-12 and low <= fraction <= high:
            return str(fraction)
        return super()._short_form(low, high)
