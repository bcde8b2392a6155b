"""From neighbours to scores and decisions, for any number of values of k at once."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.knn.rules import Rule
from tui_knn.knn.ties import NEVER, Bounds, TiePolicy, contenders


class Precision(Enum):
    """How exact a tally must be."""

    ROUGH = auto()  # as the scan leaves it, which is enough to rank candidates by
    DECISIONS = auto()  # only they are to be read: the scores may be rough, and skip classes
    SHARES = auto()  # the scores to about five digits
    SCORES = auto()


@dataclass(frozen=True)
class Priors:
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

    def only(self, keep: Bools | Ints) -> Tally:
        part = np.s_[:, keep]
        return Tally(
            self.objects[keep], self.scores.at(part), self.best[part], self.decisions[part]
        )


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

    def shares(self, tally: Tally) -> Floats:
        """Each class's part of the votes, or of Σ 1/sum where the smallest sum wins."""
        with np.errstate(divide="ignore", invalid="ignore"):
            parts = 1 / tally.scores.middle if self.rule.per_class else tally.scores.middle
            parts = np.where(np.isnan(parts), 0, parts)
            top = parts.max(axis=-1, keepdims=True)
            # Classes that tie get equal parts, and all of it where the best is 0 or infinite.
            parts = np.where(tally.best, 1, np.nan_to_num(parts / top))
        return parts / parts.sum(axis=-1, keepdims=True)

    def ballots(self, near: Neighbours) -> tuple[Ints, Bounds]:
        """How many candidates stand before each one in the queue to vote, and what it is worth."""
        places = near.distances.surely_smaller()
        if not self.all_level_vote:
            queue = np.argsort(places * NEVER + near.rows)
            places = np.where(places == NEVER, NEVER, np.argsort(queue))
        allowed, worth = self.rule.weigh(near.distances)
        return np.where(allowed, places, NEVER), worth

    def votes(self, near: Neighbours) -> Ints:
        """How many votes each candidate casts at the last k."""
        return (self.ballots(near)[0] < self.ks[-1]) * self._copies(near)

    def scores(self, near: Neighbours, classes: int) -> Bounds:
        """When all classes vote together."""
        if self.all_level_vote and len(self.ks) == 1:  # the order of the voters does not matter
            allowed, worth = self.rule.weigh(near.distances)
            places = np.where(allowed & near.distances.among_smallest(self.ks[0]), 0, NEVER)
        else:
            places, worth = self.ballots(near)
        return self.count(near, places, worth, classes)

    def count(self, near: Neighbours, places: Ints, worth: Bounds, classes: int) -> Bounds:
        """Each class's total of those whose place is below k, (values of k, objects, classes)."""
        voters, shape = np.flatnonzero(places < self.ks[-1]), (len(self.ks), len(places), classes)
        cells = (near.labels + classes * np.arange(len(places))[:, None]).take(voters)
        if len(self.ks) > 1:
            joins_at = np.searchsorted(self.ks, places.take(voters), side="right")
            cells += joins_at * (len(places) * classes)
        copies = self._copies(near).take(voters)

        def totals(amounts: Floats | Ints) -> Floats:
            joining = np.bincount(cells, amounts, minlength=np.prod(shape)).astype(float)
            return _running(joining.reshape(shape))

        heads = totals(copies)
        heads[heads == 0] = np.nan
        if self.rule.counts_heads:
            return Bounds(heads, heads)
        return Bounds(*(totals(copies * side.take(voters)) for side in worth)).widened(heads + 2)

    def sums(self, nearest: Bounds) -> Bounds:
        """The concept rule's scores, from each class's smallest distances along the last axis."""
        spans = list(map(slice, (0, *self.ks), self.ks, strict=False))
        sides = (
            np.stack([np.einsum("...k->...", side[..., s]) for s in spans]) for side in nearest
        )
        return Bounds(*map(_running, sides)).widened(self.ks[-1] - 1)

    def _copies(self, near: Neighbours) -> Ints:
        return near.copies if self.all_level_vote else np.ones_like(near.copies)


def _running(amounts: Floats) -> Floats:
    """Running totals down the first axis, in place. `np.cumsum` is slow in that direction."""
    for before, each in pairwise(amounts):
        each += before
    return amounts
