"""The space that distances are taken in: all that the training objects fix for every object."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.knn.learning import MOST_OBJECTS, learn_weights
from tui_knn.knn.method import LEARN, Method
from tui_knn.knn.points import Points
from tui_knn.knn.profiles import NOMINAL_METRICS, Profiles
from tui_knn.knn.sampling import Shuffle, shuffle
from tui_knn.knn.scales import SCALES, Drift


@dataclass(frozen=True, eq=False)
class Training:
    values: Floats  # (objects, attributes); NaN is missing, and a word is a code from 0 up
    labels: Ints
    nominal: Bools  # (attributes,)
    classes: int
    is_complete: bool = False  # known to have no gaps

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Ints | Bools) -> Training:
        return replace(self, values=self.values[rows], labels=self.labels[rows])

    @property
    def nbytes(self) -> int:
        return self.values.nbytes

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=self.classes)

    @cached_property
    def shuffle(self) -> Shuffle:
        return shuffle(self.values, self.labels, self.nominal)

    @property
    def shuffled(self) -> Ints:
        """The rows in an order to sample from. The same objects give the same sample."""
        return self.shuffle.rows


class Space:
    def __init__(self, training: Training, method: Method) -> None:
        self.training, self.nominal = training, training.nominal
        self._has_words = bool(self.nominal.any())
        self._order = self.nominal.argsort(kind="stable")  # of the attributes in `Points`
        numbers = self._filled(training.values, is_complete=training.is_complete)
        codes = self._codes(training.values, training=True)
        self.scaling = SCALES[method.scale].fit(numbers)
        by_profile = NOMINAL_METRICS[method.nominal_metric].by_profile and codes.size
        self.profiles = Profiles(codes, training.labels) if by_profile else None
        self.weights: Floats | None = None  # in the attributes' order
        self._offsets: Floats | None = None
        self.train = self._points(numbers, codes, training=True)
        if method.weights == LEARN:
            rows = training.shuffled[:MOST_OBJECTS]
            judged = self.place(training.values[rows], own=rows)
            self.weights = learn_weights(
                self.train[rows], judged, training.labels[rows], training.shuffle
            )
        elif method.weights:
            self.weights = np.array(method.weights, float)
        if self.weights is not None:
            least, most = self.train.numbers.min(axis=0), self.train.numbers.max(axis=0)
            self._offsets = np.clip(0, least, most) * self.train.whole
            self.train = replace(
                self.train, weights=self.weights[self._order], offsets=self._offsets
            )
        self.nbytes = training.nbytes + (
            0 if self.train.profiles is None else self.train.profiles.nbytes
        )

    def place(self, values: Floats, own: Ints | None = None) -> Points:
        """Objects to be classified. Training rows that are `own` get no say in their profiles."""
        return self._points(
            self._filled(values), self._codes(values, training=False), training=False, own=own
        )

    @cached_property
    def drift(self) -> Drift:
        """What leaving each training object out would do to each column of `Points`."""
        numbers = self.training.values.compress(~self.nominal, axis=1)
        gaps, filling = np.isnan(numbers), np.zeros((1, numbers.shape[1]))
        if gaps.any():
            # Without one value, a median stays between the values on either side of the middle.
            around = np.array([_middle(column, 2)[[0, -1]] for column in numbers.T]).T
            step = np.ptp(self.scaling.apply(around)[0], axis=0) * gaps.any(axis=0)
            step[gaps.sum(axis=0) == len(gaps) - 1] = np.inf  # without its one value, it is 0
            filling = np.where(gaps, 0, 2 * step)
        with np.errstate(invalid="ignore"):
            parts = self.scaling.drift(self.train.numbers, filling)
        # These bounds are rounded too.
        parts = Drift(
            *(np.broadcast_to(np.fmin(1.01 * each, np.inf), gaps.shape) for each in parts)
        )
        if not self._has_words:
            return parts
        none = np.zeros_like(self.train.codes)
        words = Drift(none, none, self.profiles.slip(self.train.codes) if self.profiles else none)
        return Drift(*map(np.hstack, zip(parts, words, strict=True)))

    @cached_property
    def _medians(self) -> Floats:
        """Of the decimals as typed: 0.15 for 0.1 and 0.2, which floats would miss."""
        middles = (_middle(self.training.values[:, at]) for at in np.flatnonzero(~self.nominal))
        return np.array([float(sum(Fraction(str(v)) for v in two) / len(two)) for two in middles])

    def _filled(self, values: Floats, *, is_complete: bool = False) -> Floats:
        numbers = values.compress(~self.nominal, axis=1) if self._has_words else values
        if not is_complete and math.isnan(numbers.min(initial=0)):
            return np.where(np.isnan(numbers), self._medians, numbers)
        return numbers

    def _codes(self, values: Floats, *, training: bool) -> Floats:
        # A missing nominal value differs from everything, even from another that is missing.
        if not self._has_words:
            return values[:, :0]
        codes = values.compress(self.nominal, axis=1)
        codes[np.isnan(codes)] = -1 if training else -2
        return codes

    def _points(
        self, numbers: Floats, codes: Floats, *, training: bool, own: Ints | None = None
    ) -> Points:
        scaled, floor, ratio = self.scaling.apply(numbers)
        weights = None if self.weights is None else self.weights[self._order]
        profiles = self.profiles.of(codes, own) if self.profiles else None
        return Points(
            scaled,
            codes,
            floor,
            ratio,
            self._order,
            training,
            None,
            weights,
            profiles,
            self._offsets,
        )


def _middle(column: Floats, reach: int = 1) -> Floats:
    """The known values that are less than `reach` places from the middle, or else just 0."""
    known = np.sort(column[~np.isnan(column)])
    start = max(0, (len(known) + 1) // 2 - reach)
    return known[start : len(known) - start] if len(known) else np.zeros(1)
