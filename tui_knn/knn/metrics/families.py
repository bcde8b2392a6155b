"""The three families of metrics: of the gaps, of the relative gaps, and of the angle."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np

from tui_knn.arrays import Bools, Floats
from tui_knn.cores import in_pieces
from tui_knn.knn.metrics.base import Margin, Metric, Pair, Worksheet
from tui_knn.knn.points import Points
from tui_knn.knn.ties import ROUNDING, Bounds
from tui_knn.phrases import bracketed, brief

LARGEST_DENOMINATOR = 999


def gap(x: Any, y: Any) -> Any:
    return abs(x - y)


def squared_gap(x: Any, y: Any) -> Any:
    difference = x - y
    return difference * difference


def powered_gap(power: float, x: Any, y: Any) -> Any:
    return abs(x - y) ** power


@dataclass(frozen=True)
class Norm(Metric):
    """Its term is a power of the gap, so that only differences matter."""

    power: float = 1

    compiles = ignores_origin = True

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


@dataclass(frozen=True)
class Euclidean(Norm):
    """The norm of power 2, whose distances may be written as roots."""

    gap_text: str = "({x}−{y})"
    term_text: str = "{}²"
    total_text: str = "√({})"
    power: float = 2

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
        no_numbers = replace(points, numbers=codes[:, :0], floor=none, ratio=none)
        return replace(no_numbers, codes=codes, profiles=None)


def gap_over_sum(x: Any, y: Any) -> Any:
    return abs(x - y) / (abs(x + y) + (x == y))  # the comparison turns 0/0 into 0/1


def gap_over_sizes(x: Any, y: Any) -> Any:
    return abs(x - y) / (abs(x) + abs(y) + (x == y))


class Canberra(Metric):
    """Its term is the gap relative to the size of the two values.

    A term t has a denominator of at least 2|x| / (1 + t). So if both values move by r|x|, its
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
        zeros = (x.numbers == 0) & (y.numbers == 0)
        opposites = np.isinf(self.terms(x, y)[:, x.attributes[: x.numeric]])
        return {"0/0 counts as 0": zeros, "opposite values: the term is ∞": opposites}

    def _short_form(self, low: float, high: float) -> str | None:
        fraction = Fraction(low).limit_denominator(LARGEST_DENOMINATOR)
        if high - low < 1e-12 and low <= fraction <= high:
            return str(fraction)
        return super()._short_form(low, high)


class Cosine(Norm):
    """1 − cos, as half the squared chord between unit vectors, which stays precise near 0."""

    closes_in = uses_profiles = False
    nominal_note, missing_word_note = "nominal: left out", ""
    symbol: ClassVar = "cos"
    vector_text: ClassVar = "{}"
    flat_note: ClassVar = "all values 0: the distance is 1"

    def centred(self, numbers: Floats) -> Floats:
        return numbers

    def finish(self, totals: Floats) -> Floats:
        return totals / 2

    def prepare(self, points: Points) -> Points:
        points = points.stretched()
        numbers = np.empty_like(points.numbers, shape=(len(points), points.numeric + 2))
        errors = in_pieces(lambda part: self._directions(points[part], numbers[part]), numbers)
        error = np.vstack(errors)
        none, attributes = np.zeros(points.numeric + 2), points.attributes[: points.numeric]
        attributes = np.append(attributes, [-1, -1])
        return Points(numbers, numbers[:, :0], none, none, attributes, points.training, error)

    def _directions(self, points: Points, out: Floats) -> Floats:
        """Write the unit vectors, and return their errors."""
        shape, error = self._from_origin(points.numbers), _lengths(points.error_bound())
        size = np.abs(shape).max(axis=1, keepdims=True)
        flat = size <= 2 * error
        size[flat] = np.inf
        shape = self.centred(shape / size)  # proportional rows are now equal, and count as copies
        length = _lengths(shape) + flat
        np.divide(shape, length, out=out[:, :-2])
        # An object with no direction gets an axis of its own, at right angles to all the rest.
        out[:, -2:] = flat & [points.training, not points.training]
        return (2 * error / size + 8 * ROUNDING * math.sqrt(points.numeric)) / length

    def _from_origin(self, numbers: Floats) -> Floats:
        return numbers

    def unfit(self, numeric: int) -> str | None:
        if numeric < 2:
            return f"{self.title} needs at least two numeric attributes, and the data has {numeric}"
        return None

    def _numeric_terms(self, x: Points, y: Points) -> Floats:
        turned = self.mirrored & (y.numbers @ x.numbers.T < 0)
        return self.term(x.numbers, np.where(turned, -y.numbers, y.numbers))

    def special_cases(self, x: Points, y: Points) -> dict[str, Bools]:
        flat = (self.prepare(x).numbers[:, -2:] + self.prepare(y).numbers[:, -2:]).any(axis=1)
        return {self.flat_note: np.outer(flat, np.arange(x.numeric) == 0)}

    def workings(self, pair: Pair) -> list[tuple[str, float]]:
        cosine = self._cosine(pair)
        return [(f"1 − cos = 1 − {bracketed(cosine)}", 1 - float(cosine))]

    def worksheet(self, pair: Pair) -> Worksheet:
        u, v = self._vectors(pair)
        rows = [["", "", ""] for _ in range(pair.x.width)]
        for at, *values in zip(pair.x.attributes, u, v, u * v, strict=False):
            rows[at] = [*map(brief, values)]
        uv = brief(float(u @ v), 6)
        ratio = f"{self.symbol} = Σuv / √(Σu²·Σv²) = {self._quotient(pair)} = {self._cosine(pair)}"
        x, y = map(self.vector_text.format, "xy" if pair.x.weights is None else ("w·x", "w·y"))
        titles = ["u", "v"] if x == "x" else [f"u = {x}", f"v = {y}"]
        remarks = [ratio if u.any() and v.any() else None, self.caveat(pair.x.numeric)]
        return Worksheet([*titles, "uv"], rows, ["", "sum", uv], [*filter(None, remarks)])

    def _vectors(self, pair: Pair) -> tuple[Floats, Floats]:
        u, v = (self.centred(each.stretched().numbers)[0] for each in (pair.x, pair.y))
        return u, v

    def _quotient(self, pair: Pair) -> str:
        u, v = self._vectors(pair)
        return "{} / √({}·{})".format(*(brief(float(each), 6) for each in (u @ v, u @ u, v @ v)))

    def _cosine(self, pair: Pair) -> str:
        """Taken from the distance, so that the two cannot disagree."""
        u, v = self._vectors(pair)
        return brief(math.copysign(round(1 - pair.distance, 14), u @ v), 6)


class Pearson(Cosine):
    """r is the cosine of the two objects, once each has lost its mean."""

    ignores_origin = False
    symbol = "r"
    vector_text = "{} − mean"
    flat_note = "all values equal: r is 0"

    def centred(self, numbers: Floats) -> Floats:
        return numbers - numbers.mean(axis=1, keepdims=True)

    def _from_origin(self, numbers: Floats) -> Floats:
        return numbers - numbers.min(axis=1, keepdims=True)  # so that an offset costs no precision

    def caveat(self, numeric: int) -> str | None:
        if numeric == 2:
            return (
                "Any two points lie on a line, so with two numeric attributes |r| is 1 for nearly "
                "every pair: Pearson ties, and covers little or nothing."
            )
        return None

    def workings(self, pair: Pair) -> list[tuple[str, float]]:
        r, (u, v) = self._cosine(pair), self._vectors(pair)
        quotient = self._quotient(pair).replace(" ", "")
        derived = [f"1 − |{quotient}| = 1 − |{r}|"] if u.any() and v.any() else []
        return [(each, 1 - abs(float(r))) for each in (*derived, f"1 − |r| = 1 − |{r}|")]

    def worksheet(self, pair: Pair) -> Worksheet:
        sheet = super().worksheet(pair)
        x, y = (brief(float(each.stretched().numbers.mean()), 6) for each in (pair.x, pair.y))
        return sheet._replace(remarks=[f"The means are {x} and {y}.", *sheet.remarks])


def _lengths(rows: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    if (overflowed := np.isinf(lengths)).any():
        lengths[overflowed] = np.hypot.reduce(rows[overflowed], axis=1)
    return lengths[:, None]
