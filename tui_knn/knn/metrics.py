"""The metrics. Each folds one term per attribute into a total, and says how wrong that can be.

Terms use only operators and `abs`, so the same function runs on arrays and in the compiled scan.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from tui_knn.arrays import Floats
from tui_knn.errors import InputError
from tui_knn.knn.points import Points
from tui_knn.knn.ties import ROUNDING, Bounds

Term = Callable[[Any, Any], Any]
LARGEST_POWER = 1000


def gap(x: Any, y: Any) -> Any:
    return abs(x - y)


def squared_gap(x: Any, y: Any) -> Any:
    difference = x - y
    return difference * difference


def powered_gap(power: float, x: Any, y: Any) -> Any:
    return abs(x - y) ** power


def gap_over_sum(x: Any, y: Any) -> Any:
    return abs(x - y) / (abs(x + y) + (x == y))  # the comparison turns 0/0 into 0/1


def gap_over_sizes(x: Any, y: Any) -> Any:
    return abs(x - y) / (abs(x) + abs(y) + (x == y))


class Margin(NamedTuple):
    """Of a rough total and the exact one, neither is above `grow` × the other + `pad`.

    That holds up to `horizon`. Past it, a total is only known to be large.
    """

    grow: float
    pad: Floats  # (queries,)
    horizon: float = math.inf


@dataclass(frozen=True)
class Metric(ABC):
    name: str
    title: str
    formula: str
    term: Term
    term_text: str = "|{x}−{y}|"  # how the trace writes a term out
    total_text: str = "{}"  # and what it puts around all the terms
    combine: np.ufunc = np.add
    mirrored: bool = False  # whether an object is as near as its negative

    def prepare(self, points: Points) -> Points:
        """The objects in the form that terms are taken of."""
        return points

    def finish(self, totals: Floats) -> Floats:
        """The distances that these totals of terms stand for."""
        return totals

    @abstractmethod
    def term_bounds(self, x: Floats, y: Floats, doubt: Floats) -> Bounds:
        """The range of each term, if x and y together may be off by `doubt`."""

    @abstractmethod
    def margin(self, queries: Points, train: Points, origin: Floats, epsilon: float) -> Margin:
        """The error of totals worked out at precision `epsilon`, after subtracting `origin`."""

    def measure(self, x: Points, y: Points) -> Bounds:
        """The distance of each prepared x to the y beside it."""
        doubt = x.doubt() + y.doubt()
        differing = np.einsum("ij->i", x.codes != y.codes, dtype=float)
        sides = []
        for other in (y.numbers, -y.numbers) if self.mirrored else (y.numbers,):
            # Equal floats were typed alike, however large they are.
            terms = self.term_bounds(x.numbers, other, np.where(x.numbers == other, 0, doubt))
            sides.append([self._fold(side, differing) for side in terms])
        return self.rounded(Bounds(*np.min(sides, axis=0)), x.width)

    def rounded(self, distances: Bounds, width: int) -> Bounds:
        """Allow for the arithmetic of folding `width` terms."""
        return distances.widened(2 + (width if self.combine is np.add else 0))

    def _fold(self, terms: Floats, differing: Floats) -> Floats:
        """Distances from the numeric terms and the count of nominal values that differ."""
        if self.combine is np.add:
            return self.finish(np.einsum("ij->i", terms) + differing)
        # NumPy is slow along short rows, so the largest is found down the columns.
        largest = np.ascontiguousarray(terms.T).max(axis=0, initial=0)
        return self.finish(np.maximum(largest, differing > 0))


@dataclass(frozen=True)
class Norm(Metric):
    """A metric whose term is a power of the gap, so that only differences matter."""

    power: float = 1

    def finish(self, totals: Floats) -> Floats:
        return totals if self.power == 1 else totals ** (1 / self.power)

    def term_bounds(self, x: Floats, y: Floats, doubt: Floats) -> Bounds:
        least, most = _around(gap(x, y), doubt)
        return Bounds(self.term(least, 0), self.term(most, 0))

    def margin(self, queries: Points, train: Points, origin: Floats, epsilon: float) -> Margin:
        # A neighbour's value is the query's plus the gap, so its error has a part that the query
        # fixes (the shift) and a part that grows with the distance.
        size = np.abs(queries.numbers)
        shift = 2 * (queries.doubt() + train.floor + train.ratio * size)
        shift += 2 * epsilon * np.abs(queries.numbers - origin)
        shift += 2 * train.most_blur
        steps = queries.width + 8
        relative = 2 * (epsilon + steps * ROUNDING + train.ratio.max(initial=0))
        # By convexity, (d + s)ᵖ ≤ (1 + t)ᵖ⁻¹·dᵖ + (1 + 1/t)ᵖ⁻¹·sᵖ for any t > 0.
        t = min(2.0**-16 + 30 * train.most_blur, 0.5)
        pads = self.combine.reduce(self.term(shift * (1 + 1 / t), 0), axis=1, initial=0)
        grow = (1 + t) ** (self.power - 1) * np.float64(1 + relative) ** self.power
        summing = math.exp(steps * epsilon / 2)
        return Margin(grow * summing, pads / (1 + 1 / t) * summing)


class Minkowski(Norm):
    """Any power. Gaps are divided by the largest first, or a high power would overflow."""

    def term_bounds(self, x: Floats, y: Floats, doubt: Floats) -> Bounds:
        return _around(gap(x, y), doubt)

    def _fold(self, terms: Floats, differing: Floats) -> Floats:
        largest = np.maximum(terms.max(axis=1, initial=0), differing > 0)
        shares = terms / np.where(largest > 0, largest, 1)[:, None]
        nominal = differing * self.term(1 / np.maximum(largest, 1), 0)
        return largest * self.finish(self.term(shares, 0).sum(axis=1) + nominal)


class Hamming(Norm):
    """Every attribute is taken as nominal."""

    def prepare(self, points: Points) -> Points:
        codes = np.hstack([points.numbers, points.codes])
        return Points(codes[:, :0], codes, np.empty(0), np.empty(0), points.training)


@dataclass(frozen=True)
class Angle(Norm):
    """1 − cos, as half the squared chord between unit vectors, which stays precise near 0."""

    centred: bool = False

    def finish(self, totals: Floats) -> Floats:
        return totals / 2

    def prepare(self, points: Points) -> Points:
        shape, doubt = points.numbers, _lengths(points.doubt())
        count = shape.shape[1]
        if self.centred:
            shape = shape - shape.min(axis=1, keepdims=True)
        size = np.abs(shape).max(axis=1, keepdims=True)
        flat = size <= 2 * doubt
        size[flat] = np.inf
        shape = shape / size
        if self.centred:
            shape -= shape.mean(axis=1, keepdims=True)
        length = _lengths(shape) + flat
        shape /= length
        blur = (2 * doubt / size + 8 * ROUNDING * math.sqrt(count)) / length
        # An object with no direction gets an axis of its own, at right angles to all the rest.
        spare = flat & [points.training, not points.training]
        none = np.zeros(count + 2)
        return Points(np.hstack([shape, spare]), shape[:, :0], none, none, points.training, blur)


class Canberra(Metric):
    """A metric whose term is the gap relative to the size of the two values."""

    def term_bounds(self, x: Floats, y: Floats, doubt: Floats) -> Bounds:
        with np.errstate(divide="ignore", invalid="ignore"):
            terms, gaps = self.term(x, y), gap(x, y)
            slack = np.nan_to_num(doubt * terms / gaps)  # the doubt, relative to the denominator
            high = (terms + slack) / np.maximum(1 - slack, 0)
            low = np.maximum(terms - slack, 0) / (1 + slack)
        opposite = np.isinf(terms) | ((slack >= 1) & (terms > 2))  # the denominator is 0
        return Bounds(np.where(opposite, np.inf, low), np.where(opposite, np.inf, high))

    def margin(self, queries: Points, train: Points, origin: Floats, epsilon: float) -> Margin:
        relative = epsilon + queries.relative_doubt + train.relative_doubt
        # A term t moves by up to relative × (1 + t)², and passes 1 only across signs.
        unbounded = self.term is gap_over_sum and (queries.signed or train.signed)
        horizon = 100.0 + 20 * queries.width if unbounded else math.inf
        steepest = 2 * horizon if unbounded else 1
        pad = 4 * relative * queries.width if relative * steepest < 0.1 else math.inf
        grow = 1 + (queries.width + 8) * epsilon + 2 * relative * (steepest + 2)
        return Margin(grow, np.full(len(queries), pad), horizon)


def _around(gaps: Floats, doubt: Floats) -> Bounds:
    return Bounds(np.maximum(gaps - doubt, 0), gaps + doubt)


def _lengths(rows: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]


METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        Norm("euclidean", "Euclidean", "√Σ(xi − yi)²", squared_gap, "({x}−{y})²", "√({})", power=2),
        Canberra(
            "canberra", "Canberra", "Σ|xi − yi| / |xi + yi|", gap_over_sum, "|{x}−{y}|/|{x}+{y}|"
        ),
        Norm(
            "chebyshev", "Chebyshev", "max|xi − yi|", gap, total_text="max({})", combine=np.maximum
        ),
        Norm("manhattan", "Manhattan", "Σ|xi − yi|", gap),
        Angle("pearson", "Pearson", "1 − |r|", squared_gap, mirrored=True, power=2, centred=True),
        Canberra(
            "canberra-abs",
            "Canberra-abs",
            "Σ|xi − yi| / (|xi| + |yi|)",
            gap_over_sizes,
            "|{x}−{y}|/(|{x}|+|{y}|)",
        ),
        Angle("cosine", "Cosine", "1 − cos(x, y)", squared_gap, power=2),
        Hamming("hamming", "Hamming", "Σ[xi ≠ yi]", gap, "[{x}≠{y}]"),
    )
}
DEFAULT_METRICS = tuple(METRICS)[:5]
METRIC_NAMES = (*DEFAULT_METRICS, "canberra-abs", "minkowski:P", *tuple(METRICS)[6:])


def metric_named(name: str) -> Metric:
    key = name.strip().lower()
    if key in METRICS:
        return METRICS[key]
    family, _, text = key.partition(":")
    if family != "minkowski":
        raise InputError(f"There is no metric {name!r}. Choose from {', '.join(METRIC_NAMES)}.")
    try:
        power = float(text.replace(",", "."))
    except ValueError:
        power = math.nan
    if not 1 <= power <= LARGEST_POWER:
        raise InputError(
            f"{name!r} needs a power from 1 to {LARGEST_POWER}, as in minkowski:3. "
            "For an infinite power, use chebyshev."
        )
    return _minkowski(power)


def listing_order(metric: Metric) -> tuple[int, float]:
    if isinstance(metric, Minkowski):
        return METRIC_NAMES.index("minkowski:P"), metric.power
    return METRIC_NAMES.index(metric.name), 0


@cache
def _minkowski(power: float) -> Metric:
    p, term = f"{power:.15g}", partial(powered_gap, power)
    formula = f"(Σ|xi − yi|^{p})^(1/{p})"
    texts = "|{x}−{y}|^" + p, "({})" + f"^(1/{p})"
    return Minkowski(f"minkowski:{p}", f"Minkowski {p}", formula, term, *texts, power=power)
