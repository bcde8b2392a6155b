"""How good decisions are, by the confusion matrix, and how sure, by each class's share of a vote.

The concept rule is Bayes' rule with a ball for each class. Class i's ball holds k of its Ni objects
and has volume Vi, so the likelihood is k/(Ni·Vi), the prior Ni/N, and the posterior goes by 1/Vi.
The class's sum stands for the ball's radius, and a volume goes by the radius to the power of the
dimension. That power is fitted, since data seldom fills all its dimensions.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.knn.model import Model
from tui_knn.knn.vote import Precision, Rule, Tally

Z_95 = 1.959964
EXPONENTS = [float(f"{2 ** (step / 2):.2g}") for step in range(-2, 15)]  # 0.5, 0.71, 1, … 130
PLACES = 4  # to which a share is written
NO_VOTER = 1e30  # stands for the sum of a class that has none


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


@dataclass(frozen=True)
class Calibration:
    """Under the concept rule, a class's share goes by (sum + offset) ** −exponent."""

    exponent: float = 1
    offset: float = 0  # so that one identical neighbour does not make a class certain
    nbytes = 0

    @classmethod
    def unfitted(cls, sums: Floats) -> Calibration:
        """One that orders objects as a fitted one would, and needs no classes."""
        smallest = np.fmin.reduce(sums, axis=-1)
        smallest = smallest[np.isfinite(smallest)]
        if not smallest.any():
            return cls()
        typical = np.sort(smallest)[len(smallest) // 2] or smallest.mean()
        return cls(offset=float(f"{typical / 10:.2g}"))


class Threshold(NamedTuple):
    """A class that is given when its share reaches `share`, and only then."""

    label: int
    share: float

    def reached(self, shares: Floats) -> Bools:
        return shares[:, self.label].round(PLACES) >= self.share

    def applied(self, shares: Floats, decisions: Ints, sizes: Ints) -> Ints:
        """The decisions under it. `sizes` parts the other classes where their shares are level."""
        by_size = np.argsort(-sizes, kind="stable")
        others = by_size[(by_size != self.label) & (sizes[by_size] > 0)]
        if not len(others):
            return decisions
        runners_up = others[shares[:, others].argmax(axis=1)]
        below = np.where(decisions == self.label, runners_up, decisions)
        return np.where(self.reached(shares), self.label, below)


def level_scores(tally: Tally) -> Floats:
    """The scores as plain numbers, (values of k, objects, classes). Classes that tie are equal."""
    scores = tally.scores.middle
    leading = np.take_along_axis(scores, tally.best.argmax(axis=-1, keepdims=True), axis=-1)
    return np.where(tally.best, leading, scores)


def shares_of(scores: Floats, rule: Rule, calibration: Calibration = Calibration()) -> Floats:
    """The shares, which add up to 1 along the last axis. A class with no voter has 0."""
    with np.errstate(all="ignore"):
        if rule.per_class:
            scores = scores + calibration.offset
            best = np.fmin.reduce(scores, axis=-1, keepdims=True)
            parts = (best / scores) ** calibration.exponent
        else:
            best = np.fmax.reduce(scores, axis=-1, keepdims=True)
            parts = scores / best
    parts = np.where(scores == best, 1, np.nan_to_num(parts))  # the best may be 0 or infinite
    return parts / parts.sum(axis=-1, keepdims=True)


def outcomes(
    model: Model, values: Floats, calibration: Calibration, precision: Precision = Precision.SHARES
) -> tuple[Floats, Ints]:
    """Some objects' shares, (objects, classes), and their decisions."""
    shares = np.empty((len(values), model.training.classes))
    decisions = np.empty(len(values), np.intp)
    for tally in model.tallies(values, precision=precision):
        (scores,) = level_scores(tally)
        shares[tally.objects] = shares_of(scores, model.method.vote().rule, calibration)
        decisions[tally.objects] = tally.decisions[0]
    return shares, decisions


def brier_scores(shares: Floats, labels: Ints) -> Floats:
    """For each object, the squared gaps between its shares and the true 0s and 1s, added."""
    own = shares[np.arange(len(labels)), labels]
    return np.einsum("ij,ij->i", shares, shares) - 2 * own + 1


def fit(sums: Floats, labels: Ints) -> tuple[Calibration, Floats]:
    """The calibration with the lowest Brier score, and each object's score under it."""
    offset = Calibration.unfitted(sums).offset
    # A row for each class, in float32, since this runs for every candidate and every k.
    logs = np.log(np.fmin(sums.T, NO_VOTER) + max(offset, 1 / NO_VOTER), order="C")
    behind = (logs - logs.min(axis=0)).astype(np.float32)
    own = labels * len(labels) + np.arange(len(labels))

    @cache
    def scored(place: int) -> tuple[float, Floats]:
        # The floor keeps the squares clear of subnormal numbers, which are slow.
        parts = np.exp(np.maximum(behind * -EXPONENTS[place], -30))
        total = parts.sum(axis=0)
        squares = np.einsum("ij,ij->j", parts, parts) / total**2
        briers = squares - 2 * parts.take(own) / total + 1
        # One more object is counted, of no known class, so that a few cannot prove certainty.
        return round(float(briers.sum() + squares.mean()), 3), briers

    # The score has one valley, so the search can halve its step.
    place = len(EXPONENTS) // 2
    for step in 4, 2, 1, 1:
        near = (at for at in (place - step, place, place + step) if 0 <= at < len(EXPONENTS))
        place = min(near, key=lambda at: scored(at)[0])
    return Calibration(EXPONENTS[place], offset), scored(place)[1]
