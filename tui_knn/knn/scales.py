"""The ways to turn numbers and words into coordinates. Each is fitted on the training objects."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tui_knn.arrays import Floats, Ints
from tui_knn.errors import Advice, InputError
from tui_knn.knn.points import storage_error
from tui_knn.knn.ties import ROUNDING

SUMMING = 32 * ROUNDING  # covers NumPy's pairwise sum of a column of any length
MOST_COORDINATES = 250_000_000  # objects × nominal attributes × classes


class Scaling:
    """Leaves the numbers as they are."""

    def apply(self, numbers: Floats) -> tuple[Floats, Floats, Floats]:
        """The scaled numbers, and the `floor` and `ratio` of their error."""
        return numbers, np.zeros(numbers.shape[1]), storage_error(numbers)

    def undo(self, scaled: Floats) -> Floats:
        return scaled


class Linear(Scaling):
    """A value becomes ((value − origin) − centre) / spread.

    The origin is the minimum, so that a large offset costs no precision. `moments` are the mean
    from there and the deviation. Without them, the centre is 0 and the spread is the range.
    """

    def __init__(
        self, low: Floats, high: Floats, stored: Floats, moments: tuple[Floats, Floats] | None
    ) -> None:
        self.origin, self.is_standard = low, moments is not None
        self.centre, spread = moments or (np.zeros_like(low), high - low)
        self.spread = np.where(high > low, spread, 1)
        largest_error = stored * np.maximum(np.abs(low), np.abs(high))
        self._shift_error, spread_error = stored * np.abs(low), 2 * largest_error / self.spread
        if self.is_standard:
            self._shift_error = largest_error + SUMMING * self.centre
            spread_error += SUMMING
        self._spread_error = spread_error * (high > low)  # relative

    def errors(self, stored: Floats) -> tuple[Floats, Floats]:
        """The `floor` and `ratio` of the scaled numbers' error, from the given ones' error."""
        floor = (stored * np.abs(self.origin + self.centre) + self._shift_error) / self.spread
        only_shifted = (stored + self._shift_error + self._spread_error == 0) & (self.spread == 1)
        return floor, np.where(only_shifted, 0, stored + self._spread_error + 4 * ROUNDING)

    def apply(self, numbers: Floats) -> tuple[Floats, Floats, Floats]:
        floor, ratio = self.errors(storage_error(numbers))
        scaled = rescaled(numbers, self.origin, self.centre, self.spread, floor)
        floor *= scaled.any(axis=0)  # so a constant attribute has no error, however large it is
        return scaled, floor, ratio

    def undo(self, scaled: Floats) -> Floats:
        return scaled * self.spread + self.centre + self.origin


def rescaled(
    numbers: Floats, origin: Floats, centre: Floats, spread: Floats, floor: Floats
) -> Floats:
    scaled = numbers - origin
    scaled -= centre
    scaled /= spread
    scaled[np.abs(scaled) <= floor] = 0  # a value at the mean is exactly 0
    return scaled


def min_max(training: Floats) -> Linear:
    return Linear(training.min(axis=0), training.max(axis=0), storage_error(training), None)


def standard(training: Floats) -> Linear:
    low = training.min(axis=0)
    columns = np.subtract(training, low, order="F")  # so that sums are pairwise
    moments = columns.mean(axis=0), columns.std(axis=0)
    return Linear(low, training.max(axis=0), storage_error(training), moments)


class Rank(Scaling):
    """A value becomes (training values below it + those at or below it) / 2N."""

    def __init__(self, training: Floats) -> None:
        self._columns = np.sort(training.T)

    def counts(self, numbers: Floats) -> Floats:
        """For each number, the training values below it plus those at or below it."""
        counts = np.empty_like(numbers)
        for at, known in enumerate(self._columns):
            order = np.argsort(numbers[:, at])  # in order, they are found several times as fast
            ordered = numbers[order, at]
            counts[order, at] = known.searchsorted(ordered) + known.searchsorted(ordered, "right")
        return counts

    def apply(self, numbers: Floats) -> tuple[Floats, Floats, Floats]:
        none = np.zeros(len(self._columns))
        return self.counts(numbers) / (2 * self._columns.shape[1]), none, none + ROUNDING

    def undo(self, scaled: Floats) -> Floats:
        ranks = (np.arange(self._columns.shape[1]) + 0.5) / self._columns.shape[1]
        pairs = zip(scaled.T, self._columns, strict=True)
        return np.transpose([np.interp(column, ranks, known) for column, known in pairs])


@dataclass(frozen=True)
class Scale[Fit]:
    """One way to treat numbers or words, and what fits it to the training objects."""

    title: str
    summary: str
    fit: Callable[..., Fit]


SCALES: dict[str, Scale[Scaling]] = {
    "none": Scale(
        "unscaled",
        "Values are used as they are, so an attribute with large numbers counts for more.",
        lambda _: Scaling(),
    ),
    "minmax": Scale(
        "min-max",
        "Each attribute is mapped onto 0 to 1, by its training minimum and maximum.",
        min_max,
    ),
    "standard": Scale(
        "standardised",
        "Each attribute loses its training mean, and is divided by its deviation.",
        standard,
    ),
    "rank": Scale(
        "ranks",
        "A value becomes the share of training values below it, so outliers and skew do no harm.",
        Rank,
    ),
}


class Profiles:
    """P(c | v) = (n(v, c) + P(c)) / (n(v) + 1), over the classes that training has."""

    def __init__(self, codes: Floats, labels: Ints) -> None:
        self.classes, self._labels = np.unique(labels, return_inverse=True)
        width = len(self.classes)
        if codes.size * width > MOST_COORDINATES:
            raise InputError(
                f"Value differences would take more than {MOST_COORDINATES:,} numbers here "
                "(objects × nominal attributes × classes), which is the limit.",
                Advice("To compare words as equal or not", "nominal_metric", "overlap"),
            )
        self.sizes = np.bincount(self._labels)
        self._counts = []  # for each attribute, (its values and then a row of zeros, classes)
        for column in codes.T.astype(np.intp):
            cells = (column * width + self._labels)[column >= 0]
            counts = np.bincount(cells, minlength=(column.max() + 2) * width)
            self._counts.append(counts.reshape(-1, width))

    def counts(self, codes: Floats) -> Ints:
        """n(v, c), as (attributes, classes, objects). It is 0 for a missing or unseen value."""
        columns = zip(codes.T.astype(np.intp), self._counts, strict=True)
        return np.stack([n.T.take(np.clip(words, -1, len(n) - 1), axis=1) for words, n in columns])

    def of(self, codes: Floats, own: Ints | None = None) -> Floats:
        """Each object's profiles, side by side. Training rows that are `own` count for nothing."""
        counts = self.counts(codes)
        if own is not None:
            counts[:, self._labels[own], np.arange(len(own))] -= codes.T >= 0
        return np.ascontiguousarray(profile_columns(counts, self.sizes[:, None]).T)


NOMINAL_METRICS: dict[str, Scale[Profiles | None]] = {
    "overlap": Scale("", "Two words are at 0 if they are equal, and else at 1.", lambda *_: None),
    "vdm": Scale(
        "value differences",
        "A word stands for the shares of the classes among the training objects that have it. "
        "Two words are as far apart as those profiles.",
        Profiles,
    ),
}


def profile_columns(counts: Ints, sizes: Ints) -> Floats:
    """P(c | v), as (attributes × classes, objects), from n(v, c) and the classes' sizes."""
    objects, alike = sizes.sum(axis=0), counts.sum(axis=1, keepdims=True)
    # One division of whole numbers, so that equal profiles are equal floats.
    shares = (counts * objects + sizes) / ((alike + 1) * objects)
    return shares.reshape(counts.shape[0] * counts.shape[1], -1)
