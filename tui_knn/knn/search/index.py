"""The training objects, arranged so that their nearest can be found under one metric."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_knn.arrays import Bools, Ints, present, slices, take_rows
from tui_knn.knn.metrics import Metric
from tui_knn.knn.points import Points
from tui_knn.knn.rules import Neighbours
from tui_knn.knn.search import engine, tree
from tui_knn.knn.search.copies import stand_ins
from tui_knn.knn.search.cores import in_parallel
from tui_knn.knn.search.plain import PlainScanner
from tui_knn.knn.search.rough import Hits, Queries, Rough, Sketch
from tui_knn.knn.ties import Bounds, unknown
from tui_knn.progress import Progress, silent

HITS_AT_ONCE = 1_000_000
CELLS_PER_THREAD = 200_000  # fewer are not worth starting one
TERMS_AT_ONCE = 30_000  # measured exactly; more would leave the processor's cache


class Pool(NamedTuple):
    """Training rows that compete for the same k places: one class's, or all."""

    rows: Ints
    scanner: engine.Scanner


@dataclass(frozen=True, eq=False)
class Shortlist:
    """What a scan found for some queries."""

    objects: Ints  # which queries
    smallest: Rough  # (objects, depth)
    hits: Hits  # their `queries` index `objects`
    copies: Ints  # how many training objects each hit stands for

    def only(self, keep: Bools) -> "Shortlist":
        kept = np.flatnonzero(keep)
        hits = Hits._make(each.take(kept) for each in self.hits)
        return Shortlist(self.objects, self.smallest, hits, self.copies.take(kept))

    def within(self, k: int, queries: Queries) -> "Shortlist":
        """The hits that may be among the k nearest."""
        if k >= self.smallest.shape[1]:
            return self
        limits = queries.limits(self.smallest[:, k - 1], self.objects)
        return self.only(self.hits.totals <= limits.take(self.hits.queries))


class Index:
    def __init__(
        self,
        train: Points,
        labels: Ints,
        metric: Metric,
        *,
        per_class: bool,
        depth: int,
        queries: int,
        work: float,
        progress: Progress = silent,
    ) -> None:
        """`depth` is the largest k that will be asked for, and `queries` about how often.

        `work` counts the terms of the whole job that this index is a part of.
        """
        self.metric, self.labels, self.depth = metric, labels, depth
        self.classes = int(labels.max()) + 1
        self.train = metric.prepare(train)
        self.sketch = Sketch(self.train, metric)
        count, width = self.sketch.rows.shape
        self.compiled = engine.ready_kernel(self.sketch, work, depth, progress)
        pools = self.classes if per_class else 1
        self.has_trees = self.compiled and engine.worth_trees(count / pools, queries, width)

        self._stand_ins = stand_ins(self.train, labels, keep=depth + 1)
        self._copies = None if self._stand_ins is None else np.bincount(self._stand_ins)
        rows = np.arange(count) if self._copies is None else np.flatnonzero(self._copies)
        groups = _by_class(rows, labels[rows], self.classes) if per_class else [rows]
        parts = slices(pools, -(-pools * CELLS_PER_THREAD // (count * width)))

        def build(part: slice) -> list[Pool | None]:
            return [self._pool(rows) for rows in groups[part]]

        built = in_parallel(build, parts, progress, "Indexing")
        self.pools = [pool for some in built for pool in some]

    def queries(self, points: Points, own: Ints | None = None) -> Queries:
        return self.sketch.queries(self.metric.prepare(points), own)

    def smallest(self, pool: int, queries: Queries, depth: int) -> Rough:
        """Each query's smallest rough totals in one pool, with NaN where the pool runs out."""
        members = self.pools[pool]
        if members is None:
            return np.full((len(queries), depth), np.nan)
        smallest, _ = members.scanner.scan(queries, depth + (queries.own is not None), 0)
        smallest[:, len(members.rows) :] = np.nan
        if queries.own is None:
            return smallest
        # Nothing is nearer to an object than itself, so leaving it out drops the first.
        inside = (self.labels[queries.own] == pool)[:, None]
        return np.where(inside, smallest[:, 1:], smallest[:, :-1])

    def shortlists(
        self, pool: int, queries: Queries, objects: Ints, depth: int
    ) -> Iterator[Shortlist]:
        """All rows of a pool that may be among the objects' `depth` nearest, in bounded parts."""
        members = self.pools[pool]
        if members is None:
            return
        asked, leaving = queries[objects], int(queries.own is not None)
        room = min(max(HITS_AT_ONCE, len(members.rows)), len(objects) * len(members.rows))
        smallest, hits = members.scanner.scan(asked, depth + leaving, room)
        if hits is None:
            for part in np.array_split(objects, min(4, len(objects))):
                yield from self.shortlists(pool, queries, part, depth)
            return
        rows = members.rows.take(hits.rows)
        copies = np.ones_like(rows) if self._copies is None else self._copies.take(rows)
        found = Shortlist(objects, smallest[:, leaving:], hits._replace(rows=rows), copies)
        if asked.own is not None:
            own = asked.own if self._stand_ins is None else self._stand_ins[asked.own]
            copies -= rows == own[hits.queries]
            found = found.only(copies > 0)
        yield found

    def measure(self, queries: Queries, objects: Ints, hits: Hits) -> Bounds:
        """The exact distances of hits. `objects` says which query each belongs to."""
        if queries.lossless:
            return self.sketch.distances(queries, hits.totals, objects)
        distances = unknown(objects.shape)
        for part in slices(len(objects), TERMS_AT_ONCE // self.train.width):
            x, y = queries.points[objects[part]], self.train[hits.rows[part]]
            distances.put(part, self.metric.measure(x, y))
        return distances

    def neighbours(self, queries: Queries, found: Shortlist) -> Iterator[Neighbours]:
        """A shortlist measured exactly, in groups of objects with lists of like length."""
        owners, rows, _ = found.hits
        distances = self.measure(queries, found.objects[owners], found.hits)
        order = _grouped(owners)
        counts = np.bincount(owners)
        starts, sizes = np.cumsum(counts) - counts, np.frexp(counts + 15)[1]
        for size in present(sizes[counts > 0]):
            alike = np.flatnonzero((sizes == size) & (counts > 0))
            places = np.arange(counts[alike].max())
            hits = order.take(starts[alike, None] + places, mode="clip")
            padded = distances.at(hits)
            padded.put(places >= counts[alike, None], unknown(()))
            labels = self.labels.take(rows[hits])
            yield Neighbours(found.objects[alike], rows[hits], labels, found.copies[hits], padded)

    def _pool(self, rows: Ints) -> Pool | None:
        if not len(rows):
            return None
        if not self.compiled:
            return Pool(rows, PlainScanner(self.sketch, take_rows(self.sketch.rows, rows)))
        from tui_knn.knn.search.kernel import CompiledScanner

        if self.has_trees:
            order, starts = tree.by_neighbourhood(take_rows(self.sketch.rows, rows))
            rough = self.sketch.rows.take(rows[order], axis=0)
            return Pool(rows[order], CompiledScanner(self.sketch, rough, tree.boxes(rough, starts)))
        if self.train.width <= tree.WIDEST:
            rows = rows[tree.scattered(len(rows))]
            rough = self.sketch.rows.take(rows, axis=0)
        else:  # no order of such rows is also their order by distance
            rough = take_rows(self.sketch.rows, rows)
        return Pool(rows, CompiledScanner(self.sketch, rough, tree.one_leaf(rough)))


def _by_class(rows: Ints, labels: Ints, classes: int) -> list[Ints]:
    return np.split(rows[_grouped(labels)], np.cumsum(np.bincount(labels, minlength=classes))[:-1])


def _grouped(keys: Ints) -> Ints:
    """The order that brings equal keys together. NumPy sorts short integers by radix."""
    return np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")
