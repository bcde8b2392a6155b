"""What counts as equal. Every tie in the program is decided here.

A computed number is carried as the range in which its exact value must lie. Two numbers tie when
their ranges overlap.
"""

from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints

ROUNDING = 2.0**-53  # the most that one float64 operation is off by, relative to its result
NOT_COVERED = -1


class Ties(StrEnum):
    ABSTAIN = "abstain"
    FIRST = "first"


class Bounds(NamedTuple):
    low: Floats
    high: Floats

    @property
    def middle(self) -> Floats:
        """One number to show for each range."""
        usable = (self.low > 0) & np.isfinite(self.high)
        return np.where(usable, self.low / 2 + self.high / 2, self.low)

    def at(self, index: Any) -> "Bounds":
        return Bounds(self.low[index], self.high[index])

    def put(self, index: Any, other: "Bounds") -> None:
        self.low[index], self.high[index] = other

    def widened(self, roundings: float | Ints) -> "Bounds":
        """Allow for that many more operations on numbers that are not negative."""
        error = (roundings + 2) * ROUNDING  # widening rounds too
        return Bounds(self.low * (1 - error), self.high * (1 + error))

    def smallest(self, k: int) -> "Bounds":
        """The k smallest along the last axis, in order."""
        return Bounds(np.sort(self.low)[..., :k], np.sort(self.high)[..., :k])

    def overlaps(self, other: "Bounds") -> Bools:
        return (self.low <= other.high) & (other.low <= self.high)


def unknown(shape: tuple[int, ...]) -> Bounds:
    """Ranges of nothing: NaN sorts last and ties with nothing."""
    return Bounds(np.full(shape, np.nan), np.full(shape, np.nan))


def is_zero(distances: Bounds) -> Bools:
    return distances.low == 0


def nearest(distances: Bounds, rows: Ints, k: int, ties: Ties) -> Bools:
    """Which of each object's candidates are its k nearest. All are (objects, candidates)."""
    kth = distances.smallest(k).at(np.s_[:, -1:])
    nearer, level = distances.high < kth.low, distances.overlaps(kth)
    if ties == Ties.ABSTAIN:
        return nearer | level
    seats = k - nearer.sum(axis=1, keepdims=True)
    queue = np.sort(np.where(level, rows, np.iinfo(np.intp).max))
    return nearer | (level & (rows <= np.take_along_axis(queue, seats - 1, axis=1)))


def contenders(scores: Bounds, smallest_wins: bool) -> Bools:
    """Which classes share the best of the scores, (objects, classes)."""
    if smallest_wins:
        return scores.low <= np.fmin.reduce(scores.high, axis=1, keepdims=True)
    return scores.high >= np.fmax.reduce(scores.low, axis=1, keepdims=True)


def winners(best: Bools, ties: Ties) -> Ints:
    """Each object's class, or NOT_COVERED, from its `contenders`."""
    count = best.sum(axis=1)
    covered = count == 1 if ties == Ties.ABSTAIN else count > 0
    return np.where(covered, best.argmax(axis=1), NOT_COVERED)
