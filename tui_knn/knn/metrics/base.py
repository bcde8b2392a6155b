"""What a metric is: one term per attribute, folded into a total, with its errors and its words."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tui_knn.arrays import Bools, Floats
from tui_knn.knn.points import Points, differs
from tui_knn.knn.ties import ROUNDING, Bounds
from tui_knn.phrases import CHECKABLE, bracketed, brief, exactly, shortest, value_of

INLINE_TERMS = 16


class Margin(NamedTuple):
    """Of a rough total and the exact one, neither is above `factor` × the other + `addend`."""

    factor: float
    addend: Floats  # (queries,)
    valid_below: float = math.inf  # past this, a total is only known to be large


class Pair(NamedTuple):
    """Two objects whose distance is to be worked by hand."""

    x: Points
    y: Points
    texts: Callable[[int], tuple[str, str]]  # an attribute's two values, as they enter
    distance: float
    rounded: bool  # whether the texts round any value


class Worksheet(NamedTuple):
    """Columns with a cell for each attribute, their totals, and what follows from them."""

    titles: Sequence[str]
    rows: Sequence[Sequence[str]]
    footer: Sequence[str]
    remarks: Sequence[str] = ()


@dataclass(frozen=True)
class Metric:
    """A distance that needs only its `term`: a symmetric function of arrays, from 0 up, never NaN.

    Such a metric is exact but slow, since every pair is measured. A subclass makes it fast with a
    `margin`. It `compiles` too if its term is a named function of operators and `abs` alone.
    """

    name: str
    title: str
    formula: str
    term: Callable[[Any, Any], Any]
    gap_text: str = "|{x}−{y}|"  # how the trace writes a gap out
    term_text: str = "{}"  # what it puts around that
    total_text: str = "{}"  # and what it puts around all the terms
    combine: np.ufunc = np.add
    mirrored: bool = False  # whether an object is as near as its negative

    compiles: ClassVar = False
    ignores_origin: ClassVar = False  # moving all objects alike changes no term
    rough_type: ClassVar[type] = np.float32  # the least precision that a scan may use
    rises_until: ClassVar = math.inf  # a term grows as y moves away from x, up to this
    closes_in: ClassVar = True  # with more data, the nearest neighbour approaches the object
    feels_size: ClassVar = True  # an attribute with large numbers counts for more
    weighs_terms: ClassVar = False  # even numeric ones; else their weights are in the values
    uses_profiles: ClassVar = True
    nominal_note: ClassVar = "nominal"
    missing_word_note: ClassVar = "missing: differs from everything"

    # Measuring

    def prepare(self, points: Points) -> Points:
        """The objects in the form that terms are taken of."""
        return points.with_profiles().stretched()

    def factors(self, weights: Floats) -> Floats:
        """What the weights that `prepare` leaves multiply terms by."""
        return weights

    def finish(self, totals: Floats) -> Floats:
        """The distances that these totals of terms stand for."""
        return totals

    def term_bounds(self, x: Floats, y: Floats, error: Floats) -> Bounds:
        """The range of each term, if x and y together may be off by `error`."""
        error = error + 4 * ROUNDING * (abs(x) + abs(y)) * (x != y)  # for the term's own steps
        moves = (0, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)
        with np.errstate(all="ignore"):
            corners = [self.term(x + ours * error, y + theirs * error) for ours, theirs in moves]
        least = np.where(abs(x - y) < error, 0, np.fmin.reduce(corners))
        return Bounds(least, np.fmax.reduce(corners)).widened(8)

    def measure(self, x: Points, y: Points) -> Bounds:
        """The distance of each prepared x to the y beside it."""
        nominal, errors = differs(x.codes, y.codes), x.error_bound() + y.error_bound()

        def distances_to(numbers: Floats) -> list[Floats]:
            # Equal floats were typed alike, however large they are.
            terms = self.term_bounds(x.numbers, numbers, errors * (x.numbers != numbers))
            return [self._fold(_beside(side, nominal), x.weights) for side in terms]

        sides = distances_to(y.numbers)
        if self.mirrored:
            sides = list(np.minimum(sides, distances_to(-y.numbers)))
        distances = self.rounded(Bounds(*sides), x.width)
        return distances if x.weights is None else distances.widened(2)

    def rounded(self, distances: Bounds, width: int) -> Bounds:
        """Allow for the arithmetic of folding `width` terms."""
        return distances.widened(2 + (width if self.combine is np.add else 0))

    def _fold(self, terms: Floats, weights: Floats | None) -> Floats:
        if weights is not None:
            terms = terms * self.factors(weights)
        return self.finish(self._across(terms))

    def _across(self, terms: Floats) -> Floats:
        """Each row's total. NumPy's own reductions are slow along short rows."""
        if self.combine is np.add:
            return np.einsum("ij->i", terms)
        return np.ascontiguousarray(terms.T).max(axis=0, initial=0)

    # Searching

    def margin(self, queries: Points, train: Points, origin: Floats, epsilon: float) -> Margin:
        """The error of totals worked out at precision `epsilon`, after subtracting `origin`.

        This one rules nothing out.
        """
        return Margin(1.0, np.full(len(queries), np.inf))

    @property
    def recipe(self) -> str:
        """All that its kernel is compiled from. Metrics with the same recipe share one."""
        term = getattr(self.term, "__name__", self.name)
        return f"{term} {self.combine} {self.mirrored} {self.rises_until} {self.weighs_terms}"

    # Explaining

    def unfit(self, numeric: int) -> str | None:
        """Why it cannot be used with that many numeric attributes, if it cannot."""
        return None

    def caveat(self, numeric: int) -> str | None:
        """Why it does so badly with that many numeric attributes, where that is built in."""
        return None

    def log_ball_volume(self, dimensions: int, radius: float) -> float | None:
        """None where it has no closed form."""
        return None

    def terms(self, x: Points, y: Points) -> Floats:
        """Each attribute's term from one object to others, (others, attributes)."""
        count, x, y = x.width, self.prepare(x), self.prepare(y)
        with np.errstate(divide="ignore", over="ignore"):
            columns = _beside(self._numeric_terms(x, y), differs(x.codes, y.codes))
            if x.weights is not None:
                columns = columns * self.factors(x.weights)
        terms = np.zeros((len(y), count + 1))  # the last takes the columns of no attribute
        self.combine.at(terms.T, x.attributes, columns.T)
        return terms[:, :count]

    def _numeric_terms(self, x: Points, y: Points) -> Floats:
        return self.term(x.numbers, y.numbers)

    def special_cases(self, x: Points, y: Points) -> dict[str, Bools]:
        """Where each of its special rules applies, (others, numeric attributes)."""
        return {}

    def exact_form(self, low: float, high: float) -> str | None:
        """A distance as 3, 0.25, √2 or 17/21, if the range pins down anything that short."""
        if low in (0, math.inf):
            return brief(low)
        return self._short_form(low, high) if high - low <= 1e-8 * low else None

    def _short_form(self, low: float, high: float) -> str | None:
        number = shortest(low, high, CHECKABLE)
        return exactly(number) if number else None

    def workings(self, pair: Pair) -> list[tuple[str, float]]:
        """The distance worked on one line, the fullest way first, and what each comes to as it
        is printed."""
        if pair.x.width > INLINE_TERMS:
            return []
        gaps, terms = zip(*self._written(pair)[0], strict=True)
        with np.errstate(over="ignore"):
            total = float(self.finish(self.combine.reduce([*map(value_of, terms)])))
        return [
            (self._combined(gaps), math.nan if pair.rounded else pair.distance),
            (self._combined(terms), total),
        ]

    def worksheet(self, pair: Pair) -> Worksheet:
        rows, terms = self._written(pair)
        with np.errstate(over="ignore"):
            total = self._spell(float(self.combine.reduce(terms)))
        footer = ["sum" if self.combine is np.add else "largest", total]
        return Worksheet(["working", "term"], rows, footer)

    def _written(self, pair: Pair) -> tuple[list[list[str]], Floats]:
        """Each attribute's term, written out and then as a number; and the numbers."""
        x, terms = pair.x, self.terms(pair.x, pair.y)[0]
        columns = np.argsort(x.attributes)

        def written(at: int) -> str:
            ours, theirs = pair.texts(at)
            if columns[at] < x.numeric:
                gap = self.gap_text.format(x=ours, y=bracketed(theirs))
            elif x.profiles is not None and self.uses_profiles:
                gap = f"‖{ours}−{theirs}‖"
            else:
                word = columns[at] - x.numeric
                gap = "[differ]" if differs(x.codes[0, word], pair.y.codes[0, word]) else "[equal]"
                if x.weights is None or x.weights[columns[at]] == 1:
                    return gap
            if x.weights is not None and (weight := x.weights[columns[at]]) != 1:
                gap = f"{exactly(weight)}·{gap}"
                gap = gap if self.term_text == "{}" else f"({gap})"
            return self.term_text.format(gap)

        return [[written(at), self._spell(float(term))] for at, term in enumerate(terms)], terms

    def _spell(self, term: float) -> str:
        """A term or a total, which is not to be written as a root."""
        form = self.exact_form(term * (1 - 1e-14), term * (1 + 1e-14))
        return form if form and "√" not in form else brief(term)

    def _combined(self, terms: Iterable[str]) -> str:
        return self.total_text.format((" + " if self.combine is np.add else ", ").join(terms))


def _beside(numeric: Floats, nominal: Floats) -> Floats:
    return np.hstack([numeric, nominal]) if nominal.size else numeric
