"""Finding neighbours: a quick, rough scan proposes, and exact measurement settles.

An `Index` holds the training objects, and a `Search` puts some queries to it, in batches:

1. A **rough scan** totals the metric's terms, in float32 where that tells objects apart. The
   metric's `Margin` says how wrong those totals can be. For small whole numbers they are exact.
2. The vote is taken on the ranges that this leaves. An object is decided if no error within them
   could change its outcome.
3. The candidates of every other object are **measured exactly**, and the same vote is taken again.
   The trace always takes this step.

`choice.choose_scan` picks the scan. None of them changes an answer.

- `TERMS` (`rough.py`) is the metric's term in NumPy. It serves small jobs, single rows, k past
  1,500, and every job that would not repay the wait for Numba.
- `PRODUCT` (`index.py`) is one matrix product with a wider margin. It stands in for `TERMS` under
  sums of squared gaps, and for the sieve on processors other than x86.
- `KERNEL` (`kernel.py`) is the same term compiled. It holds 64 queries in vector registers, through
  the Numba type in `lanes.py`, and streams the training rows past them.
- `TREE` is the kernel walking a k-d tree, for many queries with few attributes.
- `SIEVE` (`sieve.py`) serves sums of squared gaps from 25 attributes. A product of 16-bit copies
  bounds every total, and only the pairs that it cannot rule out are totalled, in float64.

A search watches its shortlists. If they are long because the margin is wide, it goes on in float64.
If they are long because objects tie, it goes on counting each class's ties instead of listing
them. Many identical training objects are counted as one from the start.

Memory never grows with training × test objects. A search that looks ahead, as the app's do, keeps
what it found, so that any k up to there needs no new scan.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from threading import Lock
from typing import Any

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Bools, Ints, slices
from tui_knn.cores import PIECE, in_parallel
from tui_knn.knn.points import Points
from tui_knn.knn.search.index import Index, Queries, Shortlist
from tui_knn.knn.search.rough import ScanMode
from tui_knn.knn.ties import Bounds, unknown
from tui_knn.knn.vote import Neighbours, Precision, Tally, Vote

CELLS_PER_BATCH = 2_000_000  # objects × classes × depth
HITS_AT_ONCE = 1_000_000
FIRST_PART = 16  # of objects whose hits outgrow that; it is small, as it may change the mode
REMEMBERED_BYTES = 200_000_000
HITS_WORTH_A_CHANGE = 5000
ROWS_PER_HIT = 50  # scanning that many costs about as much as measuring one


class Search:
    """Prepared points put to an index. Under leave-one-out, each has its `own` training row.

    Scans go `depth` deep. If it `keeps` what they find, any k up to there needs no new one.
    """

    def __init__(
        self,
        index_in: Callable[[ScanMode], Index],
        points: Points,
        own: Ints | None,
        depth: int,
        *,
        keeps: bool = False,
    ) -> None:
        self._index_in, self._depth, self._lock = index_in, depth, Lock()
        self.index, self._points, self._own = index_in(ScanMode.QUICK), points, own
        self._order = self.index.order_for(self._points)
        if self._order is not None:  # until a tally is handed out, objects go by their new places
            self._points = self._points[self._order]
            self._own = None if own is None else own[self._order]
        self._batches = slices(len(points), self.batch_size())
        lists = len(points) * depth * max(8 * len(self.index.pools), 50)
        self._keeps = keeps and lists <= REMEMBERED_BYTES
        self._kept: dict[Any, Any] = {}  # by each batch's first object
        self._objects, self._done = np.arange(len(points)), 0.0
        self.nbytes = 2 * self._points.nbytes + lists * self._keeps

    def tallies(self, vote: Vote, precision: Precision) -> Iterator[Tally]:
        """The votes on all the objects, in pieces."""
        decide = self._by_sums if vote.rule.per_class else self._by_votes

        def work(batch: slice) -> list[Tally]:
            return list(decide(self.queries(batch), vote, precision))

        for tally in self._each_batch(work):
            yield tally if self._order is None else tally.renumbered(self._order)

    def neighbours(self) -> Iterator[Neighbours]:
        """In each pool, all who may be among each object's nearest, measured exactly."""

        def work(batch: slice) -> list[Neighbours]:
            queries, pools = self.queries(batch), range(len(self.index.pools))
            found = (near for pool in pools for near in self.candidates(pool, queries, self._depth))
            return [near if queries.lossless else self._measured(near) for near in found]

        for near in self._each_batch(work):
            yield near if self._order is None else replace(near, objects=self._order[near.objects])

    def queries(self, which: slice | Ints) -> Queries:
        objects = self._objects[which]
        return self.index.queries(objects, self._points[which], self._own_of(objects))

    def class_distances(self, queries: Queries, k: int) -> Bounds | None:
        """What a scan says of each class's k nearest, (objects, classes, k), if it is of use."""
        if queries.index.rough.mode is ScanMode.COUNTING:
            return None
        first = int(queries.objects[0])
        kept = self._kept.get(first)
        queries, smallest = kept or (queries, queries.index.smallest(queries, self._depth))
        kth = smallest[..., -1]
        blurred = queries.blurred(kth, np.s_[:, None]) & (kth != 0)
        if blurred.mean() > 0.2 and not kept and self._moves_on(queries, ScanMode.PRECISE):
            return self.class_distances(self.queries(queries.objects), k)
        if self._keeps:
            self._kept[first] = queries, smallest
        return queries.distances(smallest[..., :k], np.s_[:, None, None])

    def candidates(self, pool: int, queries: Queries, k: int) -> Iterator[Neighbours]:
        """All of a pool who may be among each object's k nearest, with rough distances."""
        for found in self._shortlists(pool, queries, k):
            yield from found.neighbours()

    def voters(self, queries: Queries, k: int) -> Iterator[Neighbours]:
        """The candidates of a whole batch among all the classes, which are kept if they are few."""
        if not self._keeps:
            yield from self.candidates(0, queries, k)
            return
        key, lists, hits = (int(queries.objects[0]), Shortlist), [], 0
        for found in self._kept.get(key) or self._shortlists(0, queries, self._depth):
            hits += len(found.hits.rows)
            if hits <= 2 * len(queries) * self._depth:
                lists.append(found)
            yield from found.within(k).neighbours()
        if hits <= 2 * len(queries) * self._depth:
            self._kept[key] = lists

    def may_be_cancelled(self) -> None:
        progress.report("Searching", self._done)

    def measure(self, objects: Ints, rows: Ints) -> Bounds:
        """The exact distance from each object to the training row beside it."""
        return self.index.measure(self._points[objects], self._own_of(objects), rows)

    def _own_of(self, objects: Ints) -> Ints | None:
        return None if self._own is None else self._own[objects]

    def _each_batch[Found](self, work: Callable[[slice], list[Found]]) -> Iterator[Found]:
        self._done = 0
        for found in in_parallel(work, self._batches, "Searching", self.index.cores):
            self._done += 1 / len(self._batches)
            yield from found

    def _by_sums(self, queries: Queries, vote: Vote, precision: Precision) -> Iterator[Tally]:
        """Under the concept rule, only the sums that are in doubt are measured."""
        objects, k, distances = queries.objects, vote.ks[-1], None
        sizes = self.index.sizes_without(queries.own)
        if precision is not Precision.SCORES or queries.lossless:
            distances = self.class_distances(queries, k)
        if distances is None:
            sums = unknown((len(vote.ks), len(objects), len(self.index.pools)))
            doubtful = np.ones(sums.low.shape[1:], dtype=bool)
        else:
            sums = vote.sums(distances)
            tally = vote.tally(objects, sums, sizes)
            doubtful = _scores_in_doubt(tally, precision)
            if queries.lossless or not doubtful.any():
                yield tally
                return
        for label in np.flatnonzero(doubtful.any(axis=0) & (self.index.sizes > 0)).tolist():
            for near in self.candidates(label, self.queries(objects[doubtful[:, label]]), k):
                nearest = self._measured(near).distances.smallest(k)
                sums.put(np.s_[:, near.objects - objects[0], label], vote.sums(nearest))
        yield vote.tally(objects, sums, sizes)

    def _by_votes(self, queries: Queries, vote: Vote, precision: Precision) -> Iterator[Tally]:
        """Under the other rules, only the neighbours that are in doubt are measured."""

        def tally_of(near: Neighbours) -> Tally:
            sizes = self.index.sizes_without(self._own_of(near.objects))
            return vote.tally(near.objects, vote.scores(near, sizes.shape[1]), sizes)

        for near in self.voters(queries, vote.ks[-1]):
            if queries.lossless:
                yield tally_of(near)
                continue
            tally = tally_of(self._measured(near, _voters_in_doubt(near, vote, precision)))
            if precision is Precision.DECISIONS and not vote.rule.counts_heads:
                doubtful = _scores_in_doubt(tally, precision).any(axis=1, keepdims=True)
                if doubtful.any():
                    tally = tally_of(self._measured(near, doubtful))
            yield tally

    def _measured(self, near: Neighbours, wanted: Bools | bool = True) -> Neighbours:
        """The same neighbours, with exact distances written over the `wanted` rough ones."""
        cells = np.flatnonzero(wanted & ~np.isnan(near.distances.low))
        for part in slices(len(cells), PIECE // self._points.width):
            self.may_be_cancelled()
            objects = near.objects.take(cells[part] // near.rows.shape[1])
            low, high = self.measure(objects, near.rows.take(cells[part]))
            near.distances.low.put(cells[part], low)
            near.distances.high.put(cells[part], high)
        return near

    def _shortlists(self, pool: int, queries: Queries, depth: int) -> Iterator[Shortlist]:
        """A pool's rows that may be among the queries' nearest, in parts of bounded size."""
        waiting, rows, part = [queries.objects], len(self.index.pools[pool]), queries
        while waiting and rows:
            objects = waiting.pop()
            if part.objects is not objects or part.index is not self.index:
                part = self.queries(objects)
            room = min(max(HITS_AT_ONCE, rows), len(part) * rows)
            found = part.index.shortlist(pool, part, depth, room)
            if found is None:
                first, rest = np.split(objects, [min(FIRST_PART, -(-len(part) // 4))])
                waiting += filter(len, (*np.array_split(rest, 3), first))
            elif self._moves_on(part, check_shortlists(found, rows)):
                waiting.append(objects)
            else:
                yield found

    def _moves_on(self, queries: Queries, mode: ScanMode) -> bool:
        """Go on to a later mode. Returns whether these queries have been left behind."""
        with self._lock:
            if mode > self.index.rough.mode:
                self.index = self._index_in(mode)
        return mode > queries.index.rough.mode and queries.index is not self.index

    def batch_size(self) -> int:
        index, count = self.index, len(self._points)
        terms = index.terms_per_query()
        cells = (len(index.sizes) + 8) * (self._depth + 1)
        size = min(index.terms_per_batch / terms, CELLS_PER_BATCH / cells)
        if terms * count > index.terms_per_batch / 100:  # worth sharing evenly among the cores
            rounds = -(-count // (size * index.cores))
            size = count / (rounds * index.cores)
        return int(-(-size // index.lanes) * index.lanes)


def check_shortlists(found: Shortlist, rows: int) -> ScanMode:
    """The mode that these shortlists call for, from a pool of that many rows."""
    queries, smallest, hits = found
    surplus = len(hits.rows) - 2 * smallest.size
    if surplus < HITS_WORTH_A_CHANGE:
        return ScanMode.QUICK
    blurred = queries.blurred(smallest[:, -1], slice(None))
    if queries.index.rough.mode is ScanMode.QUICK and blurred.take(hits.queries).mean() > 0.5:
        return ScanMode.PRECISE
    return ScanMode.COUNTING if surplus > len(queries) * rows / ROWS_PER_HIT else ScanMode.QUICK


def _scores_in_doubt(tally: Tally, precision: Precision) -> Bools:
    """The scores that must be measured exactly, (objects, classes)."""
    best, (low, high) = tally.best, tally.scores
    if precision is Precision.ROUGH:
        return (high > low * 1.01).any(axis=0)
    doubtful = best & (best.sum(axis=-1, keepdims=True) > 1)
    if precision is not Precision.DECISIONS:
        doubtful |= high >= low * (1 + 1e-4)
    return doubtful.any(axis=0)


def _voters_in_doubt(near: Neighbours, vote: Vote, precision: Precision) -> Bools | bool:
    """The neighbours that must be measured exactly to tell who votes, and with what weight."""
    low, high = near.distances
    doubtful = np.zeros(low.shape, dtype=bool)
    if precision is Precision.ROUGH or not vote.rule.counts_heads:
        doubtful = high > low * 1.01  # this takes in all who may be at 0, and would vote alone
    if precision in (Precision.SHARES, Precision.SCORES) and not vote.rule.counts_heads:
        return True
    ks = [k for k in vote.ks if k < low.shape[1]]
    if precision is Precision.ROUGH or not ks:
        return doubtful
    in_order = near.distances.smallest(ks[-1] + 1)
    overlaps_next = in_order.low[:, 1:] <= in_order.high[:, :-1]
    is_close = overlaps_next[:, np.subtract(ks, 1)].any(axis=1, keepdims=True)
    return doubtful | (is_close & (high >= in_order.low[:, ks[:1]]))
