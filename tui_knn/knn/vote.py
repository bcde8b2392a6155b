"""The rules, and the vote that turns neighbours into decisions, for many values of k at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise
from typing import ClassVar

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.errors import InputError
from tui_knn.knn.ties import NEVER, Bounds, TiePolicy, contenders
from tui_knn.phrases import counted

BY_SIZE = "Each class's total is divided by its size Ni: Bayes' rule with the likelihood alone."


@dataclass(frozen=True)
class Limit:
    """The largest k, and what sets it."""

    k: int
    cause: str

    def check(self, k: int) -> None:
        if k < 1:
            raise InputError(f"k is {k}, but at least one neighbour must vote. Use 1 to {self.k}.")
        if k > self.k:
            raise InputError(f"k = {k} is too large: {self.cause}. The largest k is {self.k}.")


@dataclass(frozen=True)
class Rule:
    """The k nearest of all vote, once each."""

    title: str
    summary: str
    default_k: int = 5

    per_class: ClassVar = False  # each class sends its own k, and the smallest score wins
    counts_heads: ClassVar = True
    win: ClassVar = "{} > {}: class {} has most votes"
    draw: ClassVar = "{} = {}: classes {} share the vote"

    def worth(self, distances: Bounds) -> Bounds:
        """What each voter adds to its class's score."""
        return Bounds(np.ones(distances.low.shape), np.ones(distances.low.shape))

    def weigh(self, distances: Bounds) -> tuple[Bools, Bounds]:
        """Which of each object's candidates may vote at all, and their worth."""
        return np.ones(distances.low.shape, dtype=bool), self.worth(distances)

    def as_applied(self, distances: Bounds) -> Rule:
        """The rule whose words fit one object's voters."""
        return self

    def limit(self, sizes: Ints, classes: Sequence[object], *, less_one: bool = False) -> Limit:
        """`sizes` counts each class's training objects in each fold, (folds, classes)."""
        who, count = self._smallest_pool(sizes, classes)
        cause = f"{who} has only {counted(count, 'training object')}"
        if less_one:
            return Limit(max(1, count - 1), f"{cause}, less the one left out")
        return Limit(count, f"{cause} in one fold" if len(sizes) > 1 else cause)

    def _smallest_pool(self, sizes: Ints, classes: Sequence[object]) -> tuple[str, int]:
        return "the data", int(sizes.sum(axis=1).min())

    def who_votes(self, k: int, voters: int) -> str:
        start = "The nearest object votes" if k == 1 else f"The {k} nearest objects vote"
        if voters > k:
            return f"{start}, and {voters - k:,} more as near as the last of them."
        return f"{start}."

    def how_they_count(self, by_size: bool) -> str:
        winner = BY_SIZE if by_size else "The class with most votes wins."
        return f"Each voter counts once. {winner}"

    def addend(self, distance: str) -> str:
        """One voter's worth, written out."""
        return "1"


class ConceptSums(Rule):
    per_class = True
    counts_heads = False
    win = "{} < {}: class {} is nearest"
    draw = "{} = {}: classes {} are equally near"

    def _smallest_pool(self, sizes: Ints, classes: Sequence[object]) -> tuple[str, int]:
        smallest = np.where(sizes > 0, sizes, sizes.max() + 1).min(axis=0)
        return f"class {classes[int(smallest.argmin())]}", int(smallest.min())

    def who_votes(self, k: int, voters: int) -> str:
        if k == 1:
            return "The nearest object of each class votes."
        return f"The {k} nearest objects of each class vote."

    def how_they_count(self, by_size: bool) -> str:
        return "Each class adds up its voters' distances. The smallest sum wins."

    def addend(self, distance: str) -> str:
        return distance


class OnlyIdentical(Rule):
    """What a weighted vote comes to when some voters are at distance 0."""

    def who_votes(self, k: int, voters: int) -> str:
        return f"Only those at distance 0 vote, one vote each: {counted(voters, 'object')}."


class WeightedVote(Rule):
    counts_heads = False
    win = "{} > {}: class {} has most weight"

    def worth(self, distances: Bounds) -> Bounds:
        with np.errstate(divide="ignore", over="ignore"):
            return Bounds(1 / distances.high, 1 / distances.low)

    def weigh(self, distances: Bounds) -> tuple[Bools, Bounds]:
        identical = distances.low == 0
        only_those = identical.any(axis=-1, keepdims=True)
        worth = Bounds(*(np.where(only_those, 1, side) for side in self.worth(distances)))
        return identical | ~only_those, worth

    def as_applied(self, distances: Bounds) -> Rule:
        return OnlyIdentical(self.title, self.summary) if (distances.low == 0).any() else self

    def how_they_count(self, by_size: bool) -> str:
        winner = BY_SIZE if by_size else "The class with the largest sum wins."
        return f"Each voter counts {self.addend('d')}. {winner}"

    def addend(self, distance: str) -> str:
        return f"1/({distance})" if "/" in distance else f"1/{distance}"


RULES = {
    "concept": ConceptSums(
        "concept sums",
        "The k nearest of each class vote; the smallest sum of distances wins.",
        default_k=2,
    ),
    "majority": Rule(
        "majority vote", "The k nearest of all vote; the class with most of them wins."
    ),
    "weighted": WeightedVote(
        "weighted vote", "The k nearest of all vote with weight 1/d; the largest total wins."
    ),
}


class Precision(Enum):
    """How exact a tally must be."""

    ROUGH = auto()  # the scores mostly to float32's digits, which is enough to rank candidates by
    DECISIONS = auto()  # only they are to be read: the scores may be rough
    SHARES = auto()  # the scores to about five digits
    SCORES = auto()


@dataclass(frozen=True)
class Priors:
    """Whether a class gains from its size."""

    title: str
    summary: str
    by_size: bool


PRIORS = {
    "training": Priors("", "A class with more training objects has more voters.", by_size=False),
    "equal": Priors(
        "equal priors",
        "Under a majority or weighted vote, each class's votes are divided by its size. That "
        "helps a rare class to be found.",
        by_size=True,
    ),
}


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Some objects' candidates. Short lists are padded with NaN distances."""

    objects: Ints  # (objects,)
    rows: Ints  # (objects, candidates): positions among the training objects
    labels: Ints
    copies: Ints  # how many identical training objects each stands for
    distances: Bounds


@dataclass(frozen=True, eq=False)
class Tally:
    """How some objects' votes came out."""

    objects: Ints
    scores: Bounds  # (values of k, objects, classes); NaN for a class with no voter
    best: Bools  # the classes that share the best score
    decisions: Ints  # (values of k, objects)

    def renumbered(self, numbers: Ints) -> Tally:
        return replace(self, objects=numbers[self.objects])


@dataclass(frozen=True)
class Vote:
    """Everything that turns neighbours into a decision."""

    rule: Rule
    ties: TiePolicy
    ks: tuple[int, ...]  # rising
    by_size: bool = False  # each class's votes are divided by its size

    @property
    def all_level_vote(self) -> bool:
        return self.ties.all_level_vote and not self.rule.per_class

    def tally(self, objects: Ints, scores: Bounds, sizes: Ints) -> Tally:
        """`sizes` counts each class's training objects, for all the objects or for each."""
        if self.by_size:
            scores = Bounds(*(side / np.maximum(sizes, 1) for side in scores))
        best = contenders(scores, self.rule.per_class)
        return Tally(objects, scores, best, self.ties.winners(best, sizes))

    def ballots(self, near: Neighbours) -> tuple[Ints, Bounds]:
        """How many candidates stand before each one in the queue to vote, and what it is worth."""
        places = near.distances.surely_smaller()
        if not self.all_level_vote:
            queue = np.argsort(places * NEVER + near.rows)
            places = np.where(places == NEVER, NEVER, np.argsort(queue))
        allowed, worth = self.rule.weigh(near.distances)
        return np.where(allowed, places, NEVER), worth

    def scores(self, near: Neighbours, classes: int) -> Bounds:
        """Each class's total when all classes vote together, (values of k, objects, classes)."""
        if self.all_level_vote and len(self.ks) == 1:  # the order of the voters does not matter
            allowed, worth = self.rule.weigh(near.distances)
            (low, high), k = near.distances, self.ks[0]
            kth = np.sort(high)[:, k - 1 : k] if k < high.shape[1] else np.inf
            places = np.where(allowed & (low <= np.fmin(kth, np.inf)), 0, NEVER)
        else:
            places, worth = self.ballots(near)
        # Laid out class by class, since NumPy is slow along short rows.
        voters, shape = np.flatnonzero(places < self.ks[-1]), (len(self.ks), classes, len(places))
        cells = (near.labels * len(places) + np.arange(len(places))[:, None]).take(voters)
        if len(self.ks) > 1:
            joins_at = np.searchsorted(self.ks, places.take(voters), side="right")
            cells += joins_at * (len(places) * classes)
        copies = near.copies.take(voters) if self.all_level_vote else np.ones(len(voters))

        def totals(amounts: Floats | Ints) -> Floats:
            joining = np.bincount(cells, amounts, minlength=math.prod(shape))
            return _running(joining.reshape(shape).astype(float, copy=False)).swapaxes(1, 2)

        heads = totals(copies)
        heads[heads == 0] = np.nan
        if self.rule.counts_heads:
            return Bounds(heads, heads)
        return Bounds(*(totals(copies * side.take(voters)) for side in worth)).widened(heads + 2)

    def sums(self, nearest: Bounds) -> Bounds:
        """The concept rule's scores, from each class's smallest distances along the last axis."""
        spans = list(map(slice, (0, *self.ks), self.ks, strict=False))
        sides = ([np.einsum("...k->...", side[..., span]) for span in spans] for side in nearest)
        return Bounds(*(_running(np.stack(side)) for side in sides)).widened(self.ks[-1] - 1)


def _running(amounts: Floats) -> Floats:
    """Running totals down the first axis, in place. `np.cumsum` is slow in that direction."""
    for before, each in pairwise(amounts):
        each += before
    return amounts
