"""Objects ready to be measured, with how far rounding may have moved each number."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints, largest_size
from tui_knn.cores import in_pieces
from tui_knn.knn.ties import ROUNDING

FIRST_LOOK = 50  # rows, in which most columns of fractions show one


@dataclass(frozen=True, eq=False)
class Points:
    """A number is within `floor + ratio × |number| + object_error` of its exact value."""

    numbers: Floats  # (objects, numeric columns)
    codes: Floats  # (objects, nominal columns), only ever compared by `differs`
    floor: Floats  # (numeric columns,), or a row for each object if each has its own fit
    ratio: Floats  # likewise
    attributes: Ints  # the attribute behind each column, numeric ones first; −1 for none
    training: bool
    object_error: Floats | None = None  # (objects, 1), where whole objects were transformed
    weights: Floats | None = None  # (columns,), still to be applied
    profiles: Floats | None = None  # (objects, nominal columns × classes), to replace the codes
    offsets: Floats | None = None  # (numeric columns,): a huge part that all values have

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Ints | slice) -> Points:
        def part(table: Any) -> Any:
            if table is None or table.ndim == 1:
                return table
            return table[rows] if isinstance(rows, slice) else table.take(rows, axis=0)

        columns = part(self.numbers), part(self.codes), part(self.floor), part(self.ratio)
        extras = part(self.object_error), self.weights, part(self.profiles), self.offsets
        return Points(*columns, self.attributes, self.training, *extras)

    @property
    def nbytes(self) -> int:
        tables = self.numbers, self.codes, self.profiles
        return sum(each.nbytes for each in tables if each is not None)

    def with_profiles(self) -> Points:
        """Each word as a number for each class, where words have profiles."""
        if self.profiles is None:
            return self
        added = self.profiles.shape[1]
        classes = added // (self.width - self.numeric)
        repeats = np.where(np.arange(self.width) < self.numeric, 1, classes)
        none = np.zeros((*self.floor.shape[:-1], added))
        return replace(
            self,
            numbers=np.hstack([self.numbers, self.profiles]),
            codes=self.codes[:, :0],
            floor=np.hstack([self.floor, none]),
            ratio=np.hstack([self.ratio, none + ROUNDING]),
            attributes=self.attributes.repeat(repeats),
            weights=None if self.weights is None else self.weights.repeat(repeats),
            profiles=None,
        )

    def without_offsets(self) -> Points:
        """Moved towards 0, so that the rounding of huge numbers does not drown the gaps."""
        if self.offsets is None:
            return self
        offsets = np.pad(self.offsets, (0, self.numeric - len(self.offsets)))  # for added columns
        numbers = self.numbers - offsets
        floor = self.floor + self.ratio * np.abs(offsets) * numbers.any(axis=0)
        return replace(self, numbers=numbers, floor=floor, offsets=None)

    def stretched(self) -> Points:
        """With the weights of the numbers multiplied into them."""
        if self.weights is None:
            return self
        used, left = np.split(self.weights, [self.numeric])
        return replace(
            self,
            numbers=self.numbers * used,
            floor=self.floor * used,
            ratio=self.ratio + np.where(used == 1, 0, 3 * ROUNDING),
            weights=np.append(np.ones(self.numeric), left) if len(left) else None,
        )

    @property
    def numeric(self) -> int:
        return self.numbers.shape[1]

    @property
    def width(self) -> int:
        return len(self.attributes)

    @cached_property
    def whole(self) -> Bools:
        """The numeric columns that hold whole numbers, which have no error."""
        return (self.floor + self.ratio == 0) & (self.object_error is None)

    @cached_property
    def signed(self) -> bool:
        return bool(self.numbers.min(initial=0) < 0)

    @cached_property
    def largest_object_error(self) -> float:
        return 0.0 if self.object_error is None else float(self.object_error.max())

    @cached_property
    def relative_error(self) -> float:
        """The most that any number but 0 may be off by, relative to its size."""
        if not self.floor.any():
            return self.ratio.max(initial=0)
        least = np.abs(self.numbers).min(axis=0, where=self.numbers != 0, initial=np.inf)
        return (self.ratio + self.floor / least).max()

    def error_bound(self) -> Floats:
        """The most that each number may be off by."""
        error = np.abs(self.numbers)
        error *= self.ratio
        if self.floor.any():
            error += self.floor * (self.numbers != 0)  # a 0 is exact
        if self.object_error is not None:
            error += self.object_error
        return error


def differs(x: Any, y: Any) -> Any:
    """The gap between two nominal values, under every metric and in every scan."""
    return x != y


def storage_error(numbers: Floats) -> Floats:
    """Each column's relative error from being stored in binary: none for whole numbers."""
    whole = _whole_columns(numbers[:FIRST_LOOK])
    if len(numbers) > FIRST_LOOK and whole.any():
        whole = np.all(in_pieces(lambda part: _whole_columns(numbers[part]), numbers), axis=0)
    return np.where(whole, 0, ROUNDING)


def _whole_columns(numbers: Floats) -> Bools:
    exact = np.rint(numbers) == numbers
    if largest_size(numbers) >= 2**53:
        exact &= np.abs(numbers) < 2**53
    if exact.all():  # this is far quicker than going by column
        return np.ones(numbers.shape[1], dtype=bool)
    return exact.all(axis=0)
