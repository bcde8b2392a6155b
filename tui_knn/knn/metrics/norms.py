"""Metrics whose term is a power of the gap, so that only differences matter."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tui_knn.arrays import Floats
from tui_knn.knn.metrics.base import Margin, Metric
from tui_knn.knn.points import Points
from tui_knn.knn.ties import ROUNDING, Bounds


def gap(x: Any, y: Any) -> Any:
    return abs(x - y)


def squared_gap(x: Any, y: Any) -> Any:
    difference = x - y
    return difference * difference


def powered_gap(power: float, x: Any, y: Any) -> Any:
    return abs(x - y) ** power


@dataclass(frozen=True)
class Norm(Metric):
    power: float = 1

    compiles = True

    @property
    def ignores_origin(self) -> bool:
        return not self.mirrored

    def prepare(self, points: Points) -> Points:
        return super().prepare(points.without_offsets())

    def finish(self, totals: Floats) -> Floats:
        return totals if self.power == 1 else totals ** (1 / self.power)

    def factors(self, weights: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.minimum(self.term(weights, 0), np.finfo(float).max)

    def term_bounds(self, x: Floats, y: Floats, error: Floats) -> Bounds:
        size = gap(x, y)
        return Bounds(self._of_gap(np.maximum(size - error, 0)), self._of_gap(size + error))

    def _of_gap(self, size: Floats) -> Floats:
        return size if self.power == 1 else size**self.power

    def margin(self, queries: Points, train: Points, origin: Floats, epsilon: float) -> Margin:
        """A neighbour's value is the query's plus the gap d. So the error of d has a part s that
        the query fixes, and a part relative to d. By convexity, for any t > 0,

            (d + s)ᵖ ≤ (1 + t)ᵖ⁻¹·dᵖ + (1 + 1/t)ᵖ⁻¹·sᵖ

        which is a factor and an addend. Adding n terms costs a further factor of (1 + ε/2)ⁿ.
        """
        moved, ratio = queries.numbers - origin, queries.ratio + train.ratio
        floor = queries.floor + train.floor + train.largest_object_error + ratio * np.abs(origin)
        is_exact = queries.whole & train.whole
        if is_exact.any():
            is_exact &= epsilon * np.abs(moved).max(axis=0) <= 0.5
        shift = np.abs(moved) * (ratio + epsilon * ~is_exact) + floor
        if queries.object_error is not None:
            shift += queries.object_error
        steps = queries.width + 8
        relative = 2 * (epsilon + steps * ROUNDING + train.ratio.max(initial=0))
        least = 2.0**-16 if epsilon > 1e-10 else 2.0**-21  # a finer copy affords a larger addend
        t = min(least + 30 * train.largest_object_error, 0.5)
        shift *= 2 * (1 + 1 / t)
        addends = self._across(self.term(shift, 0)) / (1 + 1 / t)
        factor = (1 + t) ** (self.power - 1) * np.float64(1 + relative) ** self.power
        summing = math.exp(steps * epsilon / 2)
        return Margin(factor * summing, addends * summing)

    def log_ball_volume(self, dimensions: int, radius: float) -> float | None:
        if not self.closes_in:
            return None
        if radius == 0:
            return -math.inf
        inverse = 1 / self.power if self.combine is np.add else 0
        of_cube = dimensions * math.lgamma(1 + inverse) - math.lgamma(1 + dimensions * inverse)
        return dimensions * math.log(2 * radius) + of_cube


class Euclidean(Norm):
    def _short_form(self, low: float, high: float) -> str | None:
        if number := super()._short_form(low, high):
            return number
        square = super()._short_form(low * low, high * high)
        return f"√{square}" if square and square.isdecimal() else None  # √187.25 helps nobody


class Minkowski(Norm):
    """Any power. Gaps are divided by the largest first, or a high power would overflow."""

    def _of_gap(self, size: Floats) -> Floats:
        return size

    def _fold(self, terms: Floats, weights: Floats | None) -> Floats:
        terms = terms if weights is None else terms * weights
        largest = terms.max(axis=1)
        shares = terms / np.where(largest > 0, largest, 1)[:, None]
        return largest * self.finish(self.term(shares, 0).sum(axis=1))


class Hamming(Norm):
    """Every attribute is taken as nominal."""

    rough_type = np.float64  # rounding values would change which are equal
    closes_in = uses_profiles = feels_size = False

    def prepare(self, points: Points) -> Points:
        codes, none = np.hstack([points.numbers, points.codes]), np.empty(0)
        return replace(
            points, numbers=codes[:, :0], codes=codes, floor=none, ratio=none, profiles=None
        )
