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
    floor: Floats  # (numeric columns,)
    ratio: Floats  # (numeric columns,)
    attributes: Ints  # the attribute behind each column, numeric ones first; −1 for none
    training: bool
    object_error: Floats | None = None  # (objects, 1), where whole objects were transformed
    weights: Floats | None = None  # (columns,), still to be applied
    profiles: Floats | None = None  # (objects, nominal columns × classes), to replace the codes
    offsets: Floats | None = None  # (numeric columns,), common to all; given with the weights

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Ints | slice) -> Points:
        def part(table: Any) -> Any:
            if table is None:
                return None
            return table[rows] if isinstance(rows, slice) else table.take(rows, axis=0)

        return Points(
            part(self.numbers), part(self.codes), self.floor, self.ratio, self.attributes,
            self.training, part(self.object_error), self.weights, part(self.profiles),
            self.offsets,
        )  # fmt: skip

    def with_profiles(self) -> Points:
        """Each word as a number for each class, where words have profiles."""
        if self.profiles is None:
            return self
        added = self.profiles.shape[1]
        repeats = np.where(np.arange(self.width) < self.numeric, 1, added // self.codes.shape[1])
        return replace(
            self,
            numbers=np.hstack([self.numbers, self.profiles]),
            codes=self.codes[:, :0],
            floor=np.append(self.floor, np.zeros(added)),
            ratio=np.append(self.ratio, np.full(added, ROUNDING)),
            attributes=self.attributes.repeat(repeats),
            weights=None if self.weights is None else self.weights.repeat(repeats),
            profiles=None,
        )

    def without_offsets(self) -> Points:
        """Moved towards 0, so that a weight's rounding does not drown the gaps."""
        if self.offsets is None:
            return self
        floor = self.floor + self.ratio * np.abs(self.offsets)
        return replace(self, numbers=self.numbers - self.offsets, floor=floor, offsets=None)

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

    @property
    def whole(self) -> Bools:
        """The numeric columns that hold whole numbers, which have no error."""
        return (self.floor + self.ratio == 0) & (self.object_error is None)

    @property
    def exact(self) -> bool:
        return self.weights is None and bool(self.whole.all())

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
        own = 0 if self.object_error is None else self.object_error
        floor = self.floor * (self.numbers != 0) if self.floor.any() else 0  # a 0 is exact
        return error_of(self.numbers, self.ratio, floor, own)


def error_of(number: Any, ratio: Any, floor: Any, object_error: Any) -> Any:
    error = abs(number)
    error *= ratio
    error += floor
    error += object_error
    return error


def error_between(x: Any, y: Any, errors: Any) -> Any:
    """Equal floats were typed alike, however large they are."""
    return errors * (x != y)


def differs(x: Any, y: Any) -> Any:
    """The gap between two nominal values, under every metric and in every scan."""
    return x != y


def storage_error(numbers: Floats) -> Floats:
    """Each column's relative error from being stored in binary: none for whole numbers."""
    if len(numbers) == 1:
        return ((np.rint(row := numbers[0]) != row) | (np.abs(row) >= 2**53)) * ROUNDING
    whole = _whole_columns(numbers[:FIRST_LOOK])
    if len(numbers) > FIRST_LOOK and whole.any():
        whole = np.all(in_pieces(lambda part: _whole_columns(numbers[part]), numbers), axis=0)
    return np.where(whole, 0, ROUNDING)


def _whole_columns(numbers: Floats) -> Bools:
    exact = np.rint(numbers) == numbers
    if largest_size(numbers) >= 2**53:
        exact &= np.abs(numbers) < 2**53
    return np.ones(numbers.shape[1], dtype=bool) if exact.all() else exact.all(axis=0)
