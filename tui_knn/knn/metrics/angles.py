"""Metrics of the angle between two objects' numeric attributes."""

import math
from typing import ClassVar

import numpy as np

from tui_knn.arrays import Bools, Floats
from tui_knn.cores import in_pieces
from tui_knn.digits import bracketed, brief
from tui_knn.knn.metrics.base import Pair, Worksheet
from tui_knn.knn.metrics.norms import Norm
from tui_knn.knn.points import Points
from tui_knn.knn.ties import ROUNDING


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
        error = np.empty((len(points), 1))

        def fill(part: slice) -> None:
            error[part] = self._directions(points[part], numbers[part])

        in_pieces(fill, numbers)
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
