"""The confusion matrix, the figures read from it, and the ranking."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from tui_knn.arrays import Floats, Ints

Z_95 = 1.959964


class Figures(NamedTuple):
    """The counts for one class or for all. A figure that would be 0/0 is None."""

    objects: int
    covered: int
    correct: int
    assigned: int
    balanced: float | None = None  # for all: the mean of the classes' scores

    @property
    def accuracy(self) -> float | None:
        return _ratio(self.correct, self.covered)

    @property
    def coverage(self) -> float | None:
        return _ratio(self.covered, self.objects)

    @property
    def true_positive_rate(self) -> float | None:
        return _ratio(self.correct, self.assigned)

    @property
    def score(self) -> float | None:
        return _ratio(self.correct, self.objects)

    def merit(self, by_balance: bool) -> float:
        """What ranks and chooses."""
        return (self.balanced if by_balance else self.score) or 0

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the score."""
        z2, n = Z_95**2, self.objects
        centre = self.correct + z2 / 2
        half = Z_95 * math.sqrt(self.correct * (n - self.correct) / max(n, 1) + z2 / 4)
        return max(0, (centre - half) / (n + z2)), min(1, (centre + half) / (n + z2))


class Scores(NamedTuple):
    matrix: Ints  # (true class, assigned class)
    per_class: list[Figures]
    total: Figures


def score(truth: Ints, decisions: Ints, classes: int) -> Scores:
    """An object with no class, or with no decision, has a negative number in its place."""
    scored = truth >= 0
    covered = scored & (decisions >= 0)
    cells = truth[covered] * classes + decisions[covered]
    matrix = np.bincount(cells, minlength=classes**2).reshape(classes, classes)
    objects = np.bincount(truth[scored], minlength=classes)
    counts = np.stack([objects, matrix.sum(axis=1), matrix.diagonal(), matrix.sum(axis=0)], axis=1)
    per_class = [Figures(*row) for row in counts.tolist()]
    whole = Figures(*counts.sum(axis=0).tolist())
    return Scores(matrix, per_class, whole._replace(balanced=balanced(matrix.diagonal(), objects)))


def balanced(correct: Ints, objects: Ints) -> float | None:
    """Added exactly, so that equal means compare equal."""
    pairs = zip(correct.tolist(), objects.tolist(), strict=True)
    scores = [Fraction(right, count) for right, count in pairs if count]
    return float(sum(scores) / len(scores)) if scores else None


def total(truth: Ints, decisions: Ints) -> Figures:
    """The totals alone, which need no matrix."""
    scored = truth >= 0
    covered = int(np.count_nonzero(scored & (decisions >= 0)))
    correct = int(np.count_nonzero(scored & (decisions == truth)))
    return Figures(int(np.count_nonzero(scored)), covered, correct, covered)


def area_under_curve(truth: Ints, shares: Floats) -> float | None:
    """The chance that an object of class 1 has a larger share than one of 0. A tie is half."""
    lower, higher = np.sort(shares[truth == 0]), shares[truth == 1]
    if not (len(lower) and len(higher)):
        return None
    below = lower.searchsorted(higher, "left") + lower.searchsorted(higher, "right")
    return float(below.mean() / (2 * len(lower)))


def chance_of_lead(wins: int, losses: int) -> float:
    """The exact two-sided sign test, on the objects that just one of two metrics gets right."""
    count, fewer = wins + losses, np.arange(min(wins, losses))
    log_ways = np.cumsum(np.r_[0, np.log((count - fewer) / (fewer + 1))])
    return min(1.0, 2 * float(np.exp(log_ways - count * math.log(2)).sum()))


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None
