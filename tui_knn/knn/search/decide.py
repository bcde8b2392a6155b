"""From an index to tallies.

Rough totals decide an object only when no error within their margin could change the outcome.
Every other object is measured exactly.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from tui_knn.arrays import Ints, slices
from tui_knn.knn.search import tree
from tui_knn.knn.search.cores import CORES, in_parallel
from tui_knn.knn.search.index import Index, Shortlist
from tui_knn.knn.search.rough import Queries, Rough
from tui_knn.knn.ties import Bounds, contenders
from tui_knn.knn.vote import Neighbours, Precision, Tally, Vote
from tui_knn.progress import Progress, silent

TERMS_PER_BATCH = 2e9  # compiled; small enough to cancel between, large enough to hide Python
NUMPY_IS_SLOWER = 20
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
        if index.has_trees:
            order, _ = tree.by_neighbourhood(queries.rough)
        self._batches = [Batch(order[part]) for part in slices(len(order), self._batch_size())]

    def tallies(
        self, vote: Vote, progress: Progress = silent, *, precision: Precision = Precision.DECISIONS
    ) -> Iterator[Tally]:
        done = 0

        def pulse() -> None:
            progress("Searching", done / len(self._batches))

        def work(batch: Batch) -> list[Tally]:
            if vote.rule.per_class:
                return [self._by_sums(batch, vote, precision, pulse)]
            found = (
                each.within(self._reach(vote), self.queries) for each in self._shortlists(batch)
            )
            return [
                tally for each in found for tally in self._by_votes(each, vote, precision, pulse)
            ]

        for tallies in in_parallel(work, self._batches, progress, "Searching"):
            done += 1
            yield from tallies

    def neighbours(self, k: int) -> Iterator[Neighbours]:
        """All who may be among each object's k nearest, measured exactly."""

        def work(batch: Batch) -> list[Neighbours]:
            lists = (found.within(k, self.queries) for found in self._shortlists(batch))
            return [near for found in lists for near in self.index.neighbours(self.queries, found)]

        return chain.from_iterable(in_parallel(work, self._batches))

    def _reach(self, vote: Vote) -> int:
        return vote.ks[-1]

    def _tally(self, vote: Vote, objects: Ints, scores: Bounds) -> Tally:
        return vote.tally(objects, scores, self.index.sizes_for(self.queries, objects))

    def _by_sums(self, batch: Batch, vote: Vote, precision: Precision, pulse: Pulse) -> Tally:
        objects, depth = batch.objects, vote.ks[-1]
        sums = vote.sums(self._class_distances(batch, depth))
        if self.queries.lossless or precision is Precision.ROUGH:
            return self._tally(vote, objects, sums)
        best = contenders(sums, smallest_wins=True)
        unsure = best & (best.sum(axis=-1, keepdims=True) > 1)
        if precision is not Precision.DECISIONS:
            unsure |= sums.high >= sums.low * (1 + 1e-4 if precision is Precision.SHARES else 1)
        unsure = unsure.any(axis=0)
        for label in np.flatnonzero(unsure.any(axis=0)).tolist():
            for found in self.index.shortlists(
                label, self.queries, objects[unsure[:, label]], depth
            ):
                for near in self.index.neighbours(self.queries, found):
                    pulse()
                    cells = np.s_[:, _places(near.objects, objects), label]
                    sums.put(cells, vote.sums(near.distances.smallest(depth)))
        return self._tally(vote, objects, sums)

    def _by_votes(
        self, found: Shortlist, vote: Vote, precision: Precision, pulse: Pulse
    ) -> Iterator[Tally]:
        owners, rows, _ = found.hits
        classes = self.index.classes
        if len(vote.ks) == 1:
            cells = owners * classes + self.index.labels.take(rows)
            most: Any = np.bincount(cells, found.copies, len(found.objects) * classes).reshape(
                -1, classes
            )
            # At least k of the shortlist vote, so any class can lose only the surplus.
            all_vote = self.queries.lossless and vote.all_level_vote
            surplus = (most.sum(axis=1, keepdims=True) - vote.ks[0]) * (not all_vote)
            most[most == 0] = np.nan
            counts = Bounds(np.maximum(most - surplus, 0), most)
            tally = self._tally(vote, found.objects, counts.at(np.newaxis))
            sure = np.count_nonzero(most > 0, axis=1) == 1
            if vote.rule.counts_heads:
                sure |= (surplus[:, 0] == 0) | (
                    (tally.best[0].sum(axis=1) == 1) & (precision is Precision.DECISIONS)
                )
            yield tally.only(sure)
            found = found.only(~sure[owners])
        for near in self.index.neighbours(
            self.queries, found, roughly=precision is Precision.ROUGH
        ):
            pulse()
            yield self._tally(vote, near.objects, vote.scores(near, classes))

    def _class_distances(self, batch: Batch, depth: int) -> Bounds:
        """What the scan says of each class's nearest, (objects, classes, depth)."""
        index, smallest = self.index, batch.smallest
        if smallest is None:
            asked = self.queries[batch.objects]
            lists = [index.smallest(pool, asked, index.depth) for pool in range(index.classes)]
            smallest = np.stack(lists, axis=1)
            if self._may_remember(smallest.nbytes):
                batch.smallest = smallest
        return index.rough.distances(
            self.queries, smallest[..., :depth], batch.objects[:, None, None]
        )

    def _shortlists(self, batch: Batch) -> Iterable[Shortlist]:
        if batch.shortlists is not None:
            yield from batch.shortlists
            return
        kept: list[Shortlist] | None = []
        for found in self.index.shortlists(0, self.queries, batch.objects, self.index.depth):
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
        if index.has_trees:  # about how many rows a query then meets
            count = min(count, 2000 * len(index.pools) * 2**width)
        terms = count * (width + 3) * (1 if index.compiled else NUMPY_IS_SLOWER)
        size = min(
            TERMS_PER_BATCH / terms, CELLS_PER_BATCH / ((index.classes + 8) * (index.depth + 1))
        )
        if terms * len(self.queries) > TERMS_PER_BATCH / 100:  # worth sharing evenly among cores
            rounds = -(-len(self.queries) // (size * CORES))
            size = len(self.queries) / (rounds * CORES)
        lanes = 64 if index.compiled else 1
        return int(-(-size // lanes) * lanes)


def _places(some: Ints, among: Ints) -> Ints:
    order = np.argsort(among)
    return order[np.searchsorted(among, some, sorter=order)]
