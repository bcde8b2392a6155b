"""The ways to scale numeric attributes. Each is fitted on the training objects."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_knn.arrays import Floats
from tui_knn.knn.points import storage_error
from tui_knn.knn.ties import ROUNDING

SUMMING = 32 * ROUNDING  # covers NumPy's pairwise sum of a column of any length


class Drift(NamedTuple):
    """How a fit changes when one training object is left out of it, (objects, columns).

    Every value v becomes (v + shift + e) × s. The shift and s are common to all values, s is
    within a factor of 1 + stretch from 1, and two values' e differ from 0 and each other by at
    most the slip.
    """

    stretch: Floats
    shift: Floats  # its size
    slip: Floats


class Scaling:
    """Leaves the numbers as they are."""

    def __init__(self, training: Floats) -> None:
        pass

    def apply(self, numbers: Floats) -> tuple[Floats, Floats, Floats]:
        """The scaled numbers, and the `floor` and `ratio` of their error."""
        return numbers, np.zeros(numbers.shape[1]), storage_error(numbers)

    def undo(self, scaled: Floats) -> Floats:
        return scaled

    def drift(self, scaled: Floats, filling: Floats) -> Drift:
        """`filling` is the most that a changed median moves the values that it fills."""
        return Drift(np.zeros_like(filling), np.zeros_like(filling), filling)


class Linear(Scaling):
    """A value becomes ((value − origin) − centre) / spread."""

    def __init__(self, training: Floats) -> None:
        # The minimum goes first, so that a large offset costs no precision.
        self.origin, high = training.min(axis=0), training.max(axis=0)
        stored = storage_error(training)
        largest_error = stored * np.maximum(np.abs(self.origin), np.abs(high))
        self.centre, spread, self.shift_error = self.fit(training, high, stored)
        varies = high > self.origin
        self.spread = np.where(varies, spread, 1)
        self.spread_error = varies * (2 * largest_error / self.spread + self.summing)  # relative

    summing = 0.0

    def fit(self, training: Floats, high: Floats, stored: Floats) -> tuple[Floats, Floats, Floats]:
        """The centre, the spread, and the error of origin + centre."""
        raise NotImplementedError

    def apply(self, numbers: Floats) -> tuple[Floats, Floats, Floats]:
        stored = storage_error(numbers)
        floor = (stored * np.abs(self.origin + self.centre) + self.shift_error) / self.spread
        only_shifted = (stored + self.shift_error + self.spread_error == 0) & (self.spread == 1)
        ratio = np.where(only_shifted, 0, stored + self.spread_error + 4 * ROUNDING)
        scaled = numbers - self.origin
        scaled -= self.centre
        scaled /= self.spread
        scaled[np.abs(scaled) <= floor] = 0  # a value at the mean is exactly 0
        floor *= scaled.any(axis=0)  # so a constant attribute has no error, however large it is
        return scaled, floor, ratio

    def undo(self, scaled: Floats) -> Floats:
        return scaled * self.spread + self.centre + self.origin


class MinMax(Linear):
    def fit(self, training: Floats, high: Floats, stored: Floats) -> tuple[Floats, Floats, Floats]:
        return np.zeros_like(high), high - self.origin, stored * np.abs(self.origin)

    def drift(self, scaled: Floats, filling: Floats) -> Drift:
        # Only an object that alone holds an end of the range takes any of it away.
        ends = np.partition(scaled, [1, -2], axis=0)
        shift = np.maximum(ends[1] - scaled, 0)
        lost = shift + np.maximum(scaled - ends[-2], 0)
        moved = np.where(lost > 0, filling, 0)
        return Drift(_stretch(1 - lost - moved), shift + moved, filling)


class Standard(Linear):
    summing = SUMMING

    def fit(self, training: Floats, high: Floats, stored: Floats) -> tuple[Floats, Floats, Floats]:
        columns = np.subtract(training, self.origin, order="F")  # so that sums are pairwise
        centre, size = columns.mean(axis=0), np.maximum(np.abs(self.origin), np.abs(high))
        return centre, columns.std(axis=0), stored * size + SUMMING * centre

    def drift(self, scaled: Floats, filling: Floats) -> Drift:
        others = len(scaled) - 1
        spread = np.sqrt(np.maximum(1 - scaled**2 / others, 0) * (1 + 1 / others))
        stretch = np.maximum(_stretch(spread - filling), _stretch(spread + filling))
        return Drift(stretch, np.abs(scaled) / others + filling, filling)


class Rank(Scaling):
    """A value becomes (training values below it + those at or below it) / 2N."""

    def __init__(self, training: Floats) -> None:
        self._columns = np.sort(training.T)

    def apply(self, numbers: Floats) -> tuple[Floats, Floats, Floats]:
        ranks = np.empty_like(numbers)
        for at, known in enumerate(self._columns):
            # Many values are found several times as fast in order.
            order = np.argsort(numbers[:, at]) if len(numbers) > 100 else slice(None)
            ordered = numbers[order, at]
            ranks[order, at] = known.searchsorted(ordered) + known.searchsorted(ordered, "right")
        none = np.zeros(len(self._columns))
        return ranks / (2 * self._columns.shape[1]), none, none + ROUNDING

    def undo(self, scaled: Floats) -> Floats:
        ranks = (np.arange(self._columns.shape[1]) + 0.5) / self._columns.shape[1]
        pairs = zip(scaled.T, self._columns, strict=True)
        return np.transpose([np.interp(column, ranks, known) for column, known in pairs])

    def drift(self, scaled: Floats, filling: Floats) -> Drift:
        one = np.full_like(filling, 1 / (len(scaled) - 1))
        return Drift(one, np.zeros_like(filling), one + filling)


def _stretch(spread: Floats) -> Floats:
    """From the new spread, in units of the old. One that all but vanishes bounds nothing."""
    return np.where(spread > 0.1, np.maximum(spread, 1 / np.maximum(spread, 0.1)) - 1, np.inf)


@dataclass(frozen=True)
class Scale:
    title: str
    summary: str
    fit: Callable[[Floats], Scaling]


SCALES = {
    "none": Scale(
        "unscaled",
        "Values are used as they are, so an attribute with large numbers counts for more.",
        Scaling,
    ),
    "minmax": Scale(
        "min-max",
        "Each attribute is mapped onto 0 to 1, by its training minimum and maximum.",
        MinMax,
    ),
    "standard": Scale(
        "standardised",
        "Each attribute loses its training mean, and is divided by its deviation.",
        Standard,
    ),
    "rank": Scale(
        "ranks",
        "A value becomes the share of training values below it, so outliers and skew do no harm.",
        Rank,
    ),
}
