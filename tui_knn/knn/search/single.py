"""Deciding one object at a time, where the cost of each call into NumPy is what counts."""

from itertools import pairwise
from typing import Any

import numpy as np

from tui_knn.arrays import Ints
from tui_knn.compiling import loading
from tui_knn.knn.metrics import Metric
from tui_knn.knn.metrics.base import Margin
from tui_knn.knn.points import Points
from tui_knn.knn.search import engine
from tui_knn.knn.search.rough import Rough, RoughCopy, above, unbounded
from tui_knn.knn.search.totals import Product, Terms
from tui_knn.knn.space import Space
from tui_knn.knn.ties import Bounds, unknown
from tui_knn.knn.vote import Neighbours, Vote
lazy from tui_knn.knn.search.tiles import Tiles, kernel_for

STRIPS = 128  # the least of each bounds the k-th, and is far quicker to find
GAIN = {Terms: 0.25, Product: 0.03}  # from compiling each term, against that in a scan of many


class TotalsOfOne:
    """One query's total for each of some rows: in NumPy, until the calls have earned a kernel."""

    def __init__(self, rough: RoughCopy, order: Ints) -> None:
        kind = Product if Product.suits(rough) else Terms
        self._rough, self._order, self._gain = rough, order, rough.rows.size * GAIN[kind]
        self._of_one = kind(rough, np.asfortranarray(rough.rows.take(order, axis=0))).of_one
        self._awaits_kernel = rough.rows.size >= engine.WORTH_CALLING and loading.numba_works()

    def of(self, query: Rough, margin: Margin) -> tuple[Rough, Margin]:
        if self._awaits_kernel:
            job = (TotalsOfOne, self._rough.metric, self._rough.dtype), self._load, self._gain
            if kernel := loading.small_kernel(*job) or loading.kernel(*job):
                self._of_one = Tiles(kernel, self._rough, self._order).of_one
                self._awaits_kernel = False
        return self._of_one(query, margin)

    def _load(self) -> Any:
        return kernel_for(self._rough)


class SingleSearch:
    """A clear winner of the rough totals is taken at once. Any other goes to the exact vote."""

    def __init__(self, space: Space, metric: Metric, vote: Vote) -> None:
        self._metric, self._vote, self._sizes = metric, vote, space.training.sizes
        self._train = metric.prepare(space.train)
        self._rough = RoughCopy(self._train, metric)
        self.nbytes = 3 * self._rough.rows.nbytes
        self._rows = np.argsort(space.training.labels, kind="stable")  # class by class
        self._labels = space.training.labels[self._rows]
        self._present = np.flatnonzero(self._sizes)
        self._starts = np.searchsorted(self._labels, self._present)
        self._spans = [slice(*ends) for ends in pairwise([*self._starts.tolist(), len(self._rows)])]
        self._totals = TotalsOfOne(self._rough, self._rows)

    def decide(self, point: Points) -> int:
        point = self._metric.prepare(point)
        totals, margin = self._totals.of(*self._rough.one(point))
        decide = self._by_sums if self._vote.rule.per_class else self._by_votes
        return decide(point, totals, margin)

    def _by_sums(self, point: Points, totals: Rough, margin: Margin) -> int:
        """Classes are tried from the nearest, until none can beat the best sum."""
        (k,) = self._vote.ks
        finish: Any = self._metric.finish
        # A root is concave, so a pad adds no more than its own root to each distance.
        grow, pad = finish(margin.grow) / finish(1) * (1 + 1e-12), k * float(finish(margin.pad))
        least = np.maximum(np.minimum.reduceat(totals, self._starts), 0, dtype=float)
        sums, ceiling = {}, np.inf
        for at in least.argsort().tolist():
            if k * finish(min(least[at], margin.horizon)) > ceiling:
                break
            nearest = np.partition(totals[self._spans[at]], k - 1)[:k].tolist()
            sums[at] = sum(finish(min(max(total, 0), margin.horizon)) for total in nearest)
            if max(nearest) < margin.horizon:
                ceiling = min(ceiling, (sums[at] * grow + pad) * grow + pad)
        rivals = [at for at, total in sums.items() if total <= ceiling]
        if len(rivals) == 1:
            return int(self._present[rivals[0]])
        scores = unknown((1, 1, len(self._sizes)))
        for at in rivals:
            span = self._spans[at]
            distances = self._measure(point, span.start + _shortlist(totals[span], k, margin))
            scores.put(np.s_[..., self._present[at]], self._vote.sums(distances.smallest(k)))
        return self._winner(scores)

    def _by_votes(self, point: Points, totals: Rough, margin: Margin) -> int:
        (k,), vote = self._vote.ks, self._vote
        places = _shortlist(totals, k, margin)
        labels = self._labels[places]
        counts, surplus = np.bincount(labels), len(places) - k  # the most that any class can lose
        leader, least, most = int(counts.argmax()), counts - surplus, counts
        if counts[leader] == len(places):
            return leader
        is_known = not vote.by_size and (vote.rule.counts_heads or not surplus)
        if is_known and not vote.rule.counts_heads:
            near, (grow, pad, horizon) = totals[places].astype(float), margin
            with unbounded():
                high = above(np.maximum(near, 0), grow, pad, horizon)
            sides = np.maximum(np.minimum(near, horizon) - pad, 0) / grow, high
            worth = vote.rule.worth(Bounds(*map(self._metric.finish, sides)))
            least, most = (np.bincount(labels, side) for side in worth)  # type: ignore[assignment]
            leader = int(least.argmax())
        if is_known and np.count_nonzero(most * (1 + 1e-12) >= least[leader]) == 1:
            return leader
        rows, distances = self._rows[places][None], self._measure(point, places)
        listed = Neighbours(np.arange(1), rows, labels[None], np.ones_like(rows), distances)
        return self._winner(vote.scores(listed, len(self._sizes)))

    def _measure(self, point: Points, places: Ints) -> Bounds:
        return self._metric.measure(point, self._train[self._rows[places]]).at(np.newaxis)

    def _winner(self, scores: Bounds) -> int:
        return int(self._vote.tally(np.arange(1), scores, self._sizes).decisions[0, 0])


def _shortlist(totals: Rough, k: int, margin: Margin) -> Ints:
    """The places of all that may be among the k nearest."""
    if k <= STRIPS < len(totals) // 50:
        least = totals[: len(totals) // STRIPS * STRIPS].reshape(STRIPS, -1).min(axis=1)
        places = np.flatnonzero(totals <= _reach(least, k, margin))
        return places[(near := totals[places]) <= _reach(near, k, margin)]
    return np.flatnonzero(totals <= _reach(totals, k, margin))


def _reach(totals: Rough, k: int, margin: Margin) -> Any:
    """The largest total that can still vote, rounded up to the totals' own precision."""
    kth, (grow, pad, horizon) = max(float(np.partition(totals, k - 1)[k - 1]), 0), margin
    limit = ((kth * grow + float(pad)) * grow + float(pad)) * (1 + 1e-6)
    return totals.dtype.type(limit if limit < horizon else np.inf)
