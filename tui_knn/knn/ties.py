"""What counts as equal, and what follows from it. Every tie in the program is decided here.

A computed number is carried as the range in which its exact value must lie. Two numbers tie when
their ranges overlap.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints

ROUNDING = 2.0**-53  # the most that one float64 operation is off by, relative to its result
NOT_COVERED = -1
NEVER = 2**31  # a place in a list that no k reaches


class Bounds(NamedTuple):
    low: Floats
    high: Floats

    @property
    def middle(self) -> Floats:
        """One number to show for each range."""
        usable = (self.low > 0) & np.isfinite(self.high)
        return np.where(usable, self.low / 2 + self.high / 2, self.low)

    def at(self, index: Any) -> Bounds:
        return Bounds(self.low[index], self.high[index])

    def put(self, index: Any, other: Bounds) -> None:
        self.low[index], self.high[index] = other

    def widened(self, roundings: float | Floats | Ints) -> Bounds:
        """Allow for that many more operations on numbers that are not negative."""
        error = (roundings + 2) * ROUNDING  # widening rounds too
        return Bounds(self.low * (1 - error), self.high * (1 + error))

    def smallest(self, k: int) -> Bounds:
        """The k smallest along the last axis, in order."""
        return Bounds(np.sort(self.low)[..., :k], np.sort(self.high)[..., :k])

    def overlaps(self, other: Bounds) -> Bools:
        return (self.low <= other.high) & (other.low <= self.high)

    def surely_smaller(self) -> Ints:
        """For each range, how many along the last axis lie wholly below it."""
        return _count_before(self.low, self.high, inclusive=False)

    def possibly_smaller(self) -> Ints:
        """For each range, how many others along the last axis lie below it or overlap it."""
        return _count_before(self.high, self.low, inclusive=True) - 1


def unknown(shape: tuple[int, ...]) -> Bounds:
    """Ranges of nothing: NaN sorts last and ties with nothing."""
    return Bounds(np.full(shape, np.nan), np.full(shape, np.nan))


def _count_before(values: Floats, others: Floats, *, inclusive: bool) -> Ints:
    """`np.searchsorted` along the last axis, by sorting both together. NaN gets NEVER."""
    width = values.shape[-1]
    both = np.concatenate([others, values] if inclusive else [values, others], axis=-1)
    order = np.argsort(both, kind="stable")
    counts = np.empty_like(order)
    np.put_along_axis(counts, order, np.cumsum((order < width) == inclusive, axis=-1), -1)
    of_values = counts[..., width:] if inclusive else counts[..., :width]
    return np.where(np.isnan(values), NEVER, of_values)


def contenders(scores: Bounds, smallest_wins: bool) -> Bools:
    """Which classes, along the last axis, share the best of the scores."""
    if smallest_wins:
        return scores.low <= np.fmin.reduce(scores.high, axis=-1, keepdims=True)
    return scores.high >= np.fmax.reduce(scores.low, axis=-1, keepdims=True)


@dataclass(frozen=True)
class TiePolicy:
    """Who votes when distances tie, and who wins when scores do."""

    title: str
    summary: str
    all_level_vote: bool  # with the k-th; else earlier rows fill the k places
    merit: Callable[[Ints], Ints] | None = None  # of tied classes, from their sizes
    reason: str = ""  # why the class with most merit won, if it had more than the rest

    def winners(self, best: Bools, sizes: Ints) -> Ints:
        """Each object's class, or NOT_COVERED, from its `contenders`."""
        if self.merit is None:
            return np.where(best.sum(axis=-1) == 1, best.argmax(axis=-1), NOT_COVERED)
        return np.where(best.any(axis=-1), (best * self.merit(sizes)).argmax(axis=-1), NOT_COVERED)

    def why(self, best: Bools, sizes: Ints) -> str:
        """Why one object's winner was preferred to the classes that tied with it."""
        merits = np.sort(self.merit(sizes)[best]) if self.merit else sizes
        return self.reason if merits[-1] > merits[-2] else "the first listed"


TIES = {
    "abstain": TiePolicy(
        "",
        "All as near as the k-th vote, and a shared best score leaves the object not covered. No "
        "answer depends on the order of rows.",
        all_level_vote=True,
    ),
    "first": TiePolicy(
        "ties to first",
        "Exactly k vote, earlier rows first, and a shared best score goes to the class listed "
        "first. Published tables work this way.",
        all_level_vote=False,
        merit=np.ones_like,
    ),
    "commonest": TiePolicy(
        "ties to commonest",
        "All as near as the k-th vote, and a shared best score goes to the class with most "
        "training objects. Everything is covered.",
        all_level_vote=True,
        merit=np.asarray,
        reason="the commonest",
    ),
}
