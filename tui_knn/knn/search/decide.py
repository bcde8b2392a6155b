"""From an index to decisions.

Rough totals decide an object only when no error within their margin could change the outcome.
Every other object is measured exactly.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tui_knn.arrays import Bools, Ints, slices
from tui_knn.knn.rules import Neighbours, Vote, add_up, concept_sums
from tui_knn.knn.search import tree
from tui_knn.knn.search.cores import CORES, in_parallel
from tui_knn.knn.search.index import Index, Shortlist
from tui_knn.knn.search.rough import Queries, Rough
from tui_knn.knn.ties import Bounds, Ties, contenders, winners
from tui_knn.progress import Progress, silent

TERMS_PER_BATCH = 2e9  # compiled; small enough to cancel between, large enough to hide Python
NUMPY_IS_SLOWER = 20
CELLS_PER_BATCH = 2_000_000
REMEMBERED_BYTES = 200e6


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
        self._remembered = 0  # bytes
        # Queries that share lanes should lie together, so that they can skip the same boxes.
        order = np.arange(len(queries))
        if index.has_trees:
            order, _ = tree.by_neighbourhood(queries.rough)
        self._batches = [Batch(order[part]) for part in slices(len(order), self._batch_size())]

    @property
    def size(self) -> int:
        """About how many bytes this holds."""
        return self._remembered + 3 * (self.index.sketch.rows.nbytes + self.queries.rough.nbytes)

    def decide(self, votes: Sequence[Vote], progress: Progress = silent) -> Ints:
        """The class that each vote gives each object, (votes, objects)."""
        decisions = np.empty((len(votes), len(self.queries)), np.intp)

        def work(batch: Batch) -> None:
            if votes[0].rule.per_class:
                smallest = self._smallest(batch)
                for decided, vote in zip(decisions, votes, strict=True):
                    best = self._by_sums(batch.objects, smallest, vote.k)
                    decided[batch.objects] = winners(best, vote.ties)
                return
            for found in self._shortlists(batch):
                for decided, vote in zip(decisions, votes, strict=True):
                    decided[found.objects] = winners(self._by_votes(found, vote), vote.ties)

        in_parallel(work, self._batches, progress, "Searching")
        return decisions

    def neighbours(self, pool: int, objects: Ints, k: int) -> Iterator[Neighbours]:
        """All in one pool who may be among these objects' k nearest, measured exactly."""
        for part in slices(len(objects), self._batch_size()):
            for found in self.index.shortlists(pool, self.queries, objects[part], k):
                yield from self.index.neighbours(self.queries, found)

    def _by_sums(self, objects: Ints, smallest: Rough, k: int) -> Bools:
        lined_up = objects[:, None, None]
        sums = concept_sums(self.index.sketch.distances(self.queries, smallest[..., :k], lined_up))
        best = contenders(sums, smallest_wins=True)
        if self.queries.lossless:
            return best
        doubtful = best & (best.sum(axis=1) > 1)[:, None]
        for label in np.flatnonzero(doubtful.any(axis=0)).tolist():
            for near in self.neighbours(label, objects[doubtful[:, label]], k):
                sums.put(
                    (_places(near.objects, objects), label),
                    concept_sums(near.distances.smallest(k)),
                )
        return contenders(sums, smallest_wins=True)

    def _by_votes(self, found: Shortlist, vote: Vote) -> Bools:
        found = found.within(vote.k, self.queries)
        owners, rows, _ = found.hits
        shape = len(found.objects), self.index.classes
        most = add_up(owners, self.index.labels.take(rows), found.copies, shape)
        if vote.rule.weigh:
            best, settled = most > 0, np.zeros(len(most), dtype=bool)
        else:
            # At least k of the shortlist vote, so any class can lose only the surplus.
            all_vote = self.queries.lossless and vote.ties == Ties.ABSTAIN
            surplus = (most.sum(axis=1) - vote.k) * (not all_vote)
            best = contenders(Bounds(np.maximum(most - surplus[:, None], 1), most), False)
            settled = surplus == 0
        doubtful = ~settled & (best.sum(axis=1) > 1)
        if doubtful.any():
            for near in self.index.neighbours(self.queries, found.only(doubtful[owners])):
                scores = vote.tally(near, shape[1])
                best[_places(near.objects, found.objects)] = contenders(scores, smallest_wins=False)
        return best

    def _smallest(self, batch: Batch) -> Rough:
        if batch.smallest is not None:
            return batch.smallest
        asked, index = self.queries[batch.objects], self.index
        lists = [index.smallest(pool, asked, index.depth) for pool in range(index.classes)]
        smallest = np.stack(lists, axis=1)
        if self._may_remember(smallest.nbytes):
            batch.smallest = smallest
        return smallest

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
        fits = self._remembered + size <= REMEMBERED_BYTES
        self._remembered += size * fits
        return fits

    def _batch_size(self) -> int:
        index = self.index
        count, width = index.sketch.rows.shape
        if index.has_trees:  # about how many rows a query then meets
            count = min(count, 2000 * len(index.pools) * 2**width)
        terms = count * (width + 3) * (1 if index.compiled else NUMPY_IS_SLOWER)
        cells = index.classes + 8 * index.depth + len(index.pools) * index.depth
        size = min(TERMS_PER_BATCH / terms, CELLS_PER_BATCH / cells)
        if terms * len(self.queries) > TERMS_PER_BATCH / 100:  # worth sharing evenly among cores
            rounds = -(-len(self.queries) // (size * CORES))
            size = len(self.queries) / (rounds * CORES)
        lanes = 64 if index.compiled else 1
        return int(-(-size // lanes) * lanes)


def _places(some: Ints, among: Ints) -> Ints:
    order = np.argsort(among)
    return order[np.searchsorted(among, some, sorter=order)]
