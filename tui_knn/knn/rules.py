"""The rules: who votes, and what their votes add up to."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.errors import InputError
from tui_knn.knn.ties import Bounds, Ties, is_zero, nearest


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Some objects' candidates, measured exactly. Short lists are padded with NaN distances."""

    objects: Ints  # (objects,)
    rows: Ints  # (objects, candidates): positions among the training objects
    labels: Ints
    copies: Ints  # how many identical training objects each stands for
    distances: Bounds


Weigh = Callable[[Bounds, Bools], tuple[Bools, Bounds]]


@dataclass(frozen=True)
class Rule:
    name: str
    title: str
    summary: str
    default_k: int
    per_class: bool = False  # each class sends its own k, and the smallest sum of distances wins
    weigh: Weigh | None = None  # from the k nearest to those who vote and their weights; else 1


def _by_nearness(distances: Bounds, chosen: Bools) -> tuple[Bools, Bounds]:
    identical = chosen & is_zero(distances)
    only_those = identical.any(axis=1, keepdims=True)
    with np.errstate(divide="ignore"):
        weights = Bounds(*(np.where(only_those, 1, 1 / side) for side in distances[::-1]))
    return np.where(only_those, identical, chosen), weights


RULES = {
    rule.name: rule
    for rule in (
        Rule(
            "concept",
            "concept sums",
            "The k nearest of each class vote; the smallest sum of distances wins.",
            default_k=2,
            per_class=True,
        ),
        Rule(
            "majority",
            "majority vote",
            "The k nearest of all vote; the class with most of them wins.",
            default_k=5,
        ),
        Rule(
            "weighted",
            "weighted vote",
            "The k nearest of all vote with weight 1/d; the largest total wins.",
            default_k=5,
            weigh=_by_nearness,
        ),
    )
}


def rule_named(name: str) -> Rule:
    if name not in RULES:
        raise InputError(f"There is no rule {name!r}. Choose from {', '.join(RULES)}.")
    return RULES[name]


@dataclass(frozen=True)
class Vote:
    """Everything that turns neighbours into a decision."""

    rule: Rule
    k: int
    ties: Ties

    def ballots(self, near: Neighbours) -> tuple[Ints, Bounds]:
        """How many votes each candidate casts, and what each vote adds to its class's score."""
        all_level_vote = self.ties == Ties.ABSTAIN and not self.rule.per_class
        ties = Ties.ABSTAIN if all_level_vote else Ties.FIRST
        voting = nearest(near.distances, near.rows, self.k, ties)
        if self.rule.per_class:
            worth = near.distances
        elif self.rule.weigh:
            voting, worth = self.rule.weigh(near.distances, voting)
        else:
            worth = Bounds(np.ones(voting.shape), np.ones(voting.shape))
        return voting * (near.copies if all_level_vote else 1), worth

    def tally(self, near: Neighbours, classes: int) -> Bounds:
        """Each class's score, (objects, classes), when all classes vote together."""
        votes, worth = self.ballots(near)
        voter = np.nonzero(votes)
        shape = len(votes), classes
        cells = voter[0], near.labels[voter]
        voters = add_up(*cells, None, shape)
        sides = (add_up(*cells, votes[voter] * side[voter], shape) for side in worth)
        scores = Bounds(*(np.where(voters > 0, side, np.nan) for side in sides))
        return scores.widened(voters.astype(np.intp) + 1) if self.rule.weigh else scores


def concept_sums(k_nearest: Bounds) -> Bounds:
    """The concept rule's scores, from each class's k smallest distances along the last axis."""
    k = k_nearest.low.shape[-1]
    return Bounds(*(np.einsum("...k->...", side) for side in k_nearest)).widened(k - 1)


def add_up(
    objects: Ints, labels: Ints, amounts: Floats | Ints | None, shape: tuple[int, int]
) -> Floats:
    """The total amount for each object and class."""
    totals = np.bincount(objects * shape[1] + labels, amounts, minlength=shape[0] * shape[1])
    return totals.astype(float, copy=False).reshape(shape)
