"""Leave-one-out in one scan, for objects whose leaving would change the fit a little."""

from collections.abc import Iterator

import numpy as np

from tui_knn.arrays import Ints
from tui_knn.knn.metrics.base import Slack
from tui_knn.knn.search.decide import Batch, Pulse, Search
from tui_knn.knn.search.index import Index
from tui_knn.knn.search.rough import Queries, unbounded
from tui_knn.knn.search.shortlist import Shortlist
from tui_knn.knn.ties import NEVER, Bounds
from tui_knn.knn.vote import Precision, Tally, Vote

SPARE = 8  # candidates past the k-th, who might come to vote


class DriftingSearch(Search):
    """Tallies only the objects whose answer no change within the slack could alter."""

    def __init__(self, index: Index, queries: Queries, slack: Slack) -> None:
        super().__init__(index, queries)
        self._slack = slack

    def _by_sums(self, batch: Batch, vote: Vote, precision: Precision, pulse: Pulse) -> Tally:
        distances = self._widened(
            self._class_distances(batch, vote.ks[-1]), batch.objects[:, None, None]
        )
        tally = self._tally(vote, batch.objects, vote.sums(distances))
        return tally.only(
            (tally.best.sum(axis=-1) == 1).all(axis=0) & (precision is not Precision.SCORES)
        )

    def _reach(self, vote: Vote) -> int:
        return vote.ks[-1] + SPARE

    def _by_votes(
        self, found: Shortlist, vote: Vote, precision: Precision, pulse: Pulse
    ) -> Iterator[Tally]:
        classes = self.index.classes
        for near in self.index.neighbours(self.queries, found, roughly=True):
            pulse()
            distances = self._widened(near.distances, near.objects[:, None])
            worth, earliest = vote.rule.worth(distances), distances.surely_smaller()
            most = vote.count(near, earliest, worth, classes).high
            least = vote.count(
                near, np.minimum(distances.possibly_smaller(), NEVER), worth, classes
            ).low
            tally = self._tally(vote, near.objects, Bounds(np.fmax(least, 0 * np.sign(most)), most))
            sure = np.count_nonzero(~np.isnan(most), axis=-1) == 1
            if precision is not Precision.SCORES:
                sure |= tally.best.sum(axis=-1) == 1
            if vote.rule.counts_heads:
                sure |= ~(tally.scores.low < tally.scores.high).any(axis=-1)
            list_is_long_enough = (earliest < vote.ks[-1]).sum(axis=1) < self._reach(vote)
            yield tally.only(sure.all(axis=0) & list_is_long_enough)

    def _widened(self, distances: Bounds, objects: Ints) -> Bounds:
        assert self.queries.own is not None
        with unbounded():
            low, high = self._slack.widen(distances, self.queries.own[objects])
        # An infinite slack can leave NaN, which must mean "anything" and not "no candidate".
        listed = np.where(np.isnan(distances.low), np.nan, 0)
        return Bounds(np.fmax(low, 0) + listed, np.fmin(high, np.inf) + listed)
