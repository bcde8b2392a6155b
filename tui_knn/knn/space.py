"""The space that distances are taken in: all that the training objects fix for every object."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints, take_columns
from tui_knn.knn.method import Method
from tui_knn.knn.points import Points
from tui_knn.knn.scales import SCALES, Drift


@dataclass(frozen=True, eq=False)
class Training:
    values: Floats  # (objects, attributes); NaN is missing, and a word is a code from 0 up
    labels: Ints
    nominal: Bools  # (attributes,)
    classes: int

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Ints | Bools) -> "Training":
        return replace(self, values=self.values[rows], labels=self.labels[rows])

    @property
    def nbytes(self) -> int:
        return self.values.nbytes

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=self.classes)


class Space:
    def __init__(self, training: Training, method: Method) -> None:
        self.training, self.nominal = training, training.nominal
        self.nbytes = training.nbytes
        numbers = self._filled(training.values)
        self.scaling = SCALES[method.scale].fit(numbers)
        self.train = self._points(numbers, training.values, training=True)

    def place(self, values: Floats) -> Points:
        """Objects that are to be classified, with gaps filled and numbers scaled."""
        return self._points(self._filled(values), values, training=False)

    @cached_property
    def drift(self) -> Drift:
        """What leaving each training object out would do to the numeric attributes."""
        numbers = take_columns(self.training.values, ~self.nominal)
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
        return Drift(*(np.broadcast_to(np.fmin(1.01 * each, np.inf), gaps.shape) for each in parts))

    @cached_property
    def _medians(self) -> Floats:
        """Of the decimals as typed: 0.15 for 0.1 and 0.2, which floats would miss."""
        middles = (_middle(self.training.values[:, at]) for at in np.flatnonzero(~self.nominal))
        return np.array([float(sum(Fraction(str(v)) for v in two) / len(two)) for two in middles])

    def _filled(self, values: Floats) -> Floats:
        numbers = take_columns(values, ~self.nominal)
        if np.isnan(numbers.min(initial=0)):
            return np.where(np.isnan(numbers), self._medians, numbers)
        return numbers

    def _points(self, numbers: Floats, values: Floats, *, training: bool) -> Points:
        # A missing nominal value differs from everything, even from another that is missing.
        codes = values.compress(self.nominal, axis=1)
        codes[np.isnan(codes)] = -1 if training else -2
        scaled, floor, ratio = self.scaling.apply(numbers)
        return Points(scaled, codes, floor, ratio, self.nominal.argsort(kind="stable"), training)


def _middle(column: Floats, reach: int = 1) -> Floats:
    """The known values that are less than `reach` places from the middle, or else just 0."""
    known = np.sort(column[~np.isnan(column)])
    start = max(0, (len(known) + 1) // 2 - reach)
    return known[start : len(known) - start] if len(known) else np.zeros(1)
