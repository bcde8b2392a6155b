"""From an index to tallies.

Rough totals decide an object only when no error within their margin could change the outcome.
Every other object is measured exactly. If that is too many, the search changes its way.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Bools, Ints, slices
from tui_knn.cores import CORES, in_parallel
from tui_knn.knn.search import tree, ways
from tui_knn.knn.search.blas import one_core_each
from tui_knn.knn.search.engine import Scan
from tui_knn.knn.search.index import Index
from tui_knn.knn.search.rough import Queries, Rough, Way
from tui_knn.knn.search.settling import rough_votes, unsure_scores
from tui_knn.knn.search.shortlist import Shortlist
from tui_knn.knn.ties import Bounds, unknown
from tui_knn.knn.vote import Neighbours, Precision, Tally, Vote

TERMS_PER_BATCH = 2e9  # compiled; small enough to cancel between, large enough to hide Python
NUMPY_IS_SLOWER = 20
FEWEST_IN_PRODUCT = 64  # queries
POOLS_WATCHED = 3  # the rest will be much like them
CELLS_PER_BATCH = 2_000_000
REMEMBERED_BYTES = 200_000_000

Pulse = Callable[[], None]  # raises `Cancelled` once the work is no longer wanted


@dataclass(eq=False)
class Batch:
    """Some of the objects, and what was found for them if it is remembered."""

    objects: Ints
    smallest: Rough | None = None  # (objects, classes, depth), under the concept rule
    shortlists: list[Shortlist] | None = None  # under the others


class Search:
    """One scan of an index for some queries. It answers every k up to the index's depth."""

    def __init__(self, index: Index, queries: Queries) -> None:
        self.index, self.queries = index, queries
        lists = len(queries) * index.depth * max(8 * len(index.pools), 100)
        self._room = min(lists, REMEMBERED_BYTES)  # to remember them in
        self.nbytes = self._room + 3 * queries.rough.nbytes
        # Queries that share lanes should lie together, so that they can skip the same boxes.
        order = np.arange(len(queries))
        if index.scan is Scan.TREES:
            order, _ = tree.by_neighbourhood(queries.rough)
        self._batches = [Batch(order[part]) for part in slices(len(order), self._batch_size())]
        self._successor: Search | None = None

    def tallies(self, vote: Vote, *, precision: Precision = Precision.DECISIONS) -> Iterator[Tally]:
        done = 0

        def pulse() -> None:
            progress.report("Searching", done / len(self._batches))

        def work(search: Search, batch: Batch) -> list[Tally]:
            if vote.rule.per_class:
                return [search._by_sums(batch, vote, precision, pulse)]
            found = search._shortlists(batch, self._reach(vote))
            return [
                tally for each in found for tally in search._by_votes(each, vote, precision, pulse)
            ]

        for tallies in self._each_batch(work):
            done += 1
            yield from tallies

    def neighbours(self, k: int) -> Iterator[Neighbours]:
        """All who may be among each object's k nearest, measured exactly."""

        def work(search: Search, batch: Batch) -> list[Neighbours]:
            measured = partial(search.index.neighbours, search.queries)
            return [near for found in search._shortlists(batch, k) for near in measured(found)]

        return chain.from_iterable(self._each_batch(work))

    def _each_batch[Found](
        self, work: Callable[[Search, Batch], Found], done: int = 0
    ) -> Iterator[Found]:
        if self._successor is None:
            try:
                jobs = self._batches[done:]
                shares_blas = self.index.scan is Scan.PRODUCT and len(jobs) > 1
                with one_core_each() if shares_blas else nullcontext():
                    for found in in_parallel(partial(work, self), jobs, "Searching"):
                        done += 1
                        yield found
                return
            except ways.Change as change:
                self._successor = self._in_way(change.way)
        yield from self._successor._each_batch(work, done)

    def _in_way(self, way: Way) -> Search:
        other = copy(self)
        other.index = self.index.in_way(way)
        other.queries = other.index.rough_queries(self.queries.points, self.queries.own)
        other._batches = [Batch(batch.objects) for batch in self._batches]
        return other

    def _reach(self, vote: Vote) -> int:
        return vote.ks[-1]

    def _tally(self, vote: Vote, objects: Ints, scores: Bounds) -> Tally:
        return vote.tally(objects, scores, self.index.sizes_for(self.queries, objects))

    def _by_sums(self, batch: Batch, vote: Vote, precision: Precision, pulse: Pulse) -> Tally:
        objects, depth = batch.objects, vote.ks[-1]
        wants_exact = precision is Precision.SCORES and not self.queries.lossless
        if wants_exact or self.index.scan is Scan.COUNTER:  # rough sums would settle nothing
            sums = unknown((len(vote.ks), len(objects), self.index.classes))
            unsure = np.ones(sums.low.shape[1:], dtype=bool)
        else:
            sums = vote.sums(self._class_distances(batch, depth))
            tally = self._tally(vote, objects, sums)
            if self.queries.lossless or precision is Precision.ROUGH:
                return tally
            unsure = unsure_scores(tally, precision)
        for label in np.flatnonzero(unsure.any(axis=0)).tolist():
            for found in self._scan(label, objects[unsure[:, label]], depth):
                for near in self.index.neighbours(self.queries, found):
                    pulse()
                    cells = np.s_[:, _places(near.objects, objects), label]
                    sums.put(cells, vote.sums(near.distances.smallest(depth)))
        return self._tally(vote, objects, sums)

    def _by_votes(
        self, found: Shortlist, vote: Vote, precision: Precision, pulse: Pulse
    ) -> Iterator[Tally]:
        roughly: bool | Bools = precision is Precision.ROUGH
        if len(vote.ks) == 1:
            tally, sure = rough_votes(self.index, self.queries, found, vote, precision)
            if sure.all():
                yield tally
                return
            yield tally.only(sure)
            found = found.only(~sure[found.hits.queries])
            if vote.rule.counts_heads and not roughly:
                roughly = found.sure_of(vote.ks[0], self.queries)
        for near in self.index.neighbours(self.queries, found, roughly=roughly):
            pulse()
            yield self._tally(vote, near.objects, vote.scores(near, self.index.classes))

    def _class_distances(self, batch: Batch, depth: int) -> Bounds:
        """What the scan says of each class's nearest, (objects, classes, depth)."""
        index, smallest = self.index, batch.smallest
        if smallest is None:
            asked = self.queries[batch.objects]
            lists = []
            for pool in range(index.classes):
                lists.append(index.smallest(pool, asked, index.depth))
                if pool < POOLS_WATCHED:
                    ways.mind_margins(index, asked, lists[-1][:, -1])
            smallest = np.stack(lists).swapaxes(0, 1)
            if self._may_remember(smallest.nbytes):
                batch.smallest = smallest
        return index.rough.distances(
            self.queries, smallest[..., :depth], batch.objects[:, None, None]
        )

    def _scan(self, pool: int, objects: Ints, depth: int) -> Iterator[Shortlist]:
        for found in self.index.shortlists(pool, self.queries, objects, depth):
            ways.mind_lists(self.index, self.queries, found)
            yield found

    def _shortlists(self, batch: Batch, k: int) -> Iterator[Shortlist]:
        return (found.within(k, self.queries) for found in self._deepest_shortlists(batch))

    def _deepest_shortlists(self, batch: Batch) -> Iterable[Shortlist]:
        if batch.shortlists is not None:
            yield from batch.shortlists
            return
        kept: list[Shortlist] | None = []
        for found in self._scan(0, batch.objects, self.index.depth):
            if kept is not None and self._may_remember(4 * found.copies.nbytes):
                kept.append(found)
            else:
                kept = None
            yield found
        batch.shortlists = kept

    def _may_remember(self, size: int) -> bool:
        fits = size <= self._room
        self._room -= size * fits
        return fits

    def _batch_size(self) -> int:
        index = self.index
        count, width = index.rough.rows.shape
        if index.scan is Scan.TREES:  # about how many rows a query then meets
            count = min(count, 2000 * len(index.pools) * 2**width)
        terms = count * (width + 3) * (1 if index.scan.is_compiled else NUMPY_IS_SLOWER)
        if index.scan is Scan.SIEVE:
            terms = count * (width + 30) // 4
        if index.scan is Scan.PRODUCT:
            terms = min(count * (width + 100) // 4, int(TERMS_PER_BATCH // FEWEST_IN_PRODUCT))
        size = min(
            TERMS_PER_BATCH / terms, CELLS_PER_BATCH / ((index.classes + 8) * (index.depth + 1))
        )
        if terms * len(self.queries) > TERMS_PER_BATCH / 100:  # worth sharing evenly among cores
            rounds = -(-len(self.queries) // (size * CORES))
            size = len(self.queries) / (rounds * CORES)
        lanes = 64 if index.scan.is_compiled else 1
        return int(-(-size // lanes) * lanes)


def _places(some: Ints, among: Ints) -> Ints:
    order = np.argsort(among)
    return order[np.searchsorted(among, some, sorter=order)]
