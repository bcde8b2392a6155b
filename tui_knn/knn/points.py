"""Objects ready to be measured: gaps filled, attributes scaled, and rounding accounted for."""

from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints, slices
from tui_knn.knn.ties import ROUNDING

SUMMING = 32 * ROUNDING  # covers NumPy's pairwise sum of a column of any length


class Scale(StrEnum):
    NONE = "none"
    MINMAX = "minmax"
    STANDARD = "standard"


@dataclass(frozen=True, eq=False)
class Points:
    """A number is within `floor + ratio × |number| + blur` of its exact value."""

    numbers: Floats  # (objects, numeric attributes)
    codes: Floats  # (objects, nominal attributes), only ever compared for equality
    floor: Floats  # (numeric attributes,)
    ratio: Floats  # (numeric attributes,)
    training: bool
    blur: Floats | None = None  # (objects, 1), where whole objects were transformed

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Ints | slice) -> "Points":
        def part(table: Floats) -> Floats:
            return table[rows] if isinstance(rows, slice) else table.take(rows, axis=0)

        blur = None if self.blur is None else part(self.blur)
        return replace(self, numbers=part(self.numbers), codes=part(self.codes), blur=blur)

    @cached_property
    def most_blur(self) -> float:
        return 0.0 if self.blur is None else float(self.blur.max())

    @property
    def width(self) -> int:
        return self.numbers.shape[1] + self.codes.shape[1]

    @property
    def exact(self) -> bool:
        return self.blur is None and not (self.floor.any() or self.ratio.any())

    @cached_property
    def signed(self) -> bool:
        return bool(self.numbers.min(initial=0) < 0)

    @cached_property
    def relative_doubt(self) -> float:
        """The most that any number but 0 may be off by, relative to its size."""
        if not self.floor.any():
            return self.ratio.max(initial=0)
        least = np.abs(self.numbers).min(axis=0, where=self.numbers != 0, initial=np.inf)
        return (self.ratio + self.floor / least).max()

    def doubt(self) -> Floats:
        doubt = self.floor + self.ratio * np.abs(self.numbers)
        return doubt if self.blur is None else doubt + self.blur


class Scaling(NamedTuple):
    """A value becomes ((value − origin) − centre) / spread. Each field is per attribute."""

    origin: Floats  # the minimum goes first, so that a large offset costs no precision
    centre: Floats
    spread: Floats
    shift_doubt: Floats  # of origin + centre
    spread_doubt: Floats  # relative


class Preparation:
    """What the training objects fix for all: the medians, and the scale of each attribute."""

    def __init__(self, training: Floats, nominal: Bools, scale: Scale) -> None:
        self.nominal = nominal
        self._training = training
        numbers = self._filled(training)
        self.scaling = None if scale == Scale.NONE else _fit(numbers, scale)
        self.train = self._points(numbers, training, training=True)

    def apply(self, values: Floats) -> Points:
        """Prepare objects that are to be classified."""
        return self._points(self._filled(values), values, training=False)

    @cached_property
    def medians(self) -> Floats:
        return np.array([_median(self._training[:, at]) for at in np.flatnonzero(~self.nominal)])

    def _filled(self, values: Floats) -> Floats:
        numbers = values.compress(~self.nominal, axis=1) if self.nominal.any() else values
        if np.isnan(numbers.min(initial=0)):
            return np.where(np.isnan(numbers), self.medians, numbers)
        return numbers

    def _points(self, numbers: Floats, values: Floats, *, training: bool) -> Points:
        # A missing nominal value differs from everything, even from another that is missing.
        codes = np.nan_to_num(values.compress(self.nominal, axis=1), nan=-1 if training else -2)
        typing = _typing_error(numbers)
        if self.scaling is None:
            return Points(numbers, codes, np.zeros_like(typing), typing, training)
        origin, centre, spread, shift_doubt, spread_doubt = self.scaling
        floor = (typing * np.abs(origin + centre) + shift_doubt) / spread
        only_shifted = (typing + shift_doubt + spread_doubt == 0) & (spread == 1)
        ratio = np.where(only_shifted, 0, typing + spread_doubt + 4 * ROUNDING)
        scaled = numbers - origin
        scaled -= centre
        scaled /= spread
        scaled[np.abs(scaled) <= floor] = 0  # a value at the mean is exactly 0
        return Points(scaled, codes, floor, ratio, training)


def _fit(numbers: Floats, scale: Scale) -> Scaling:
    low, high = numbers.min(axis=0), numbers.max(axis=0)
    typing = _typing_error(numbers)
    size = np.maximum(np.abs(low), np.abs(high))
    if scale == Scale.MINMAX:
        centre, spread = np.zeros_like(low), high - low
        shift_doubt, summing = typing * np.abs(low), 0.0
    else:
        shifted = (column - start for column, start in zip(numbers.T, low, strict=True))
        centre, spread = np.reshape([(each.mean(), each.std()) for each in shifted], (-1, 2)).T
        shift_doubt, summing = typing * size + SUMMING * centre, SUMMING
    varies = high > low
    spread = np.where(varies, spread, 1)
    return Scaling(
        low, centre, spread, shift_doubt, varies * (2 * typing * size / spread + summing)
    )


def _typing_error(numbers: Floats) -> Floats:
    """Each column's relative error from being stored in binary: none for whole numbers."""
    whole = np.ones(numbers.shape[1], dtype=bool)
    for part in slices(len(numbers), 20_000 // (len(whole) + 1)):
        block = numbers[part]
        exact = (np.rint(block) == block) & (np.abs(block) < 2**53)
        if not exact.all():
            whole &= exact.all(axis=0)
        if not whole.any():
            break
    return np.where(whole, 0, ROUNDING)


def _median(column: Floats) -> float:
    """The median of the decimals as typed: 0.15 for 0.1 and 0.2, which floats would miss."""
    known = np.sort(column[~np.isnan(column)])
    if not len(known):
        return 0.0
    middle = known[[(len(known) - 1) // 2, len(known) // 2]]
    return float(sum(Fraction(str(value)) for value in middle) / 2)
