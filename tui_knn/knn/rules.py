"""The rules: who votes, what a vote is worth, and the words for both."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.errors import InputError
from tui_knn.knn.ties import Bounds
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
        return (
            f"Each voter counts once. {BY_SIZE if by_size else 'The class with most votes wins.'}"
        )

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


@dataclass(frozen=True, kw_only=True)
class WeightedVote(Rule):
    weight: Callable[[Floats], Floats]  # falls as the distance grows, from infinity at 0
    weight_text: str

    counts_heads = False
    win = "{} > {}: class {} has most weight"

    def worth(self, distances: Bounds) -> Bounds:
        with np.errstate(divide="ignore", over="ignore"):
            return Bounds(self.weight(distances.high), self.weight(distances.low))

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
        return self.weight_text.format(f"({distance})" if "/" in distance else distance)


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
        "weighted vote",
        "The k nearest of all vote with weight 1/d; the largest total wins.",
        weight=np.reciprocal,
        weight_text="1/{}",
    ),
}
