"""Objects ready to be measured, with how far rounding may have moved each number."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tui_knn.arrays import Floats, Ints, slices
from tui_knn.knn.ties import ROUNDING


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

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, rows: Ints | slice) -> "Points":
        def part(table: Floats) -> Floats:
            return table[rows] if isinstance(rows, slice) else table.take(rows, axis=0)

        error = None if self.object_error is None else part(self.object_error)
        return replace(self, numbers=part(self.numbers), codes=part(self.codes), object_error=error)

    @property
    def numeric(self) -> int:
        return self.numbers.shape[1]

    @property
    def width(self) -> int:
        return len(self.attributes)

    @property
    def exact(self) -> bool:
        return self.object_error is None and not (self.floor.any() or self.ratio.any())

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
        bound = self.floor + self.ratio * np.abs(self.numbers)
        return bound if self.object_error is None else bound + self.object_error


def differs(x: Any, y: Any) -> Any:
    """The gap between two nominal values, under every metric and in every scan."""
    return x != y


def storage_error(numbers: Floats) -> Floats:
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
