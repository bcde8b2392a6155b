"""The training objects, arranged so that their nearest can be found under one metric."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from tui_knn.arrays import Bools, Ints, grouped, present, slices
from tui_knn.cores import PIECE
from tui_knn.knn.metrics import Metric
from tui_knn.knn.points import Points
from tui_knn.knn.search import engine
from tui_knn.knn.search.copies import stand_ins
from tui_knn.knn.search.engine import Scan
from tui_knn.knn.search.pools import Layout
from tui_knn.knn.search.rough import Queries, Rough, RoughCopy, Way
from tui_knn.knn.search.shortlist import Shortlist
from tui_knn.knn.search.totals import Product
from tui_knn.knn.space import Space
from tui_knn.knn.ties import Bounds, unknown
from tui_knn.knn.vote import Neighbours

HITS_AT_ONCE = 1_000_000
FIRST_PART = 16  # objects
TERMS_PER_GROUP = 3_000_000  # few enough to cancel between


class Index:
    def __init__(
        self,
        space: Space,
        metric: Metric,
        job: engine.Workload,
        *,
        per_class: bool,
        depth: int,
        way: Way = Way.QUICK,
    ) -> None:
        """`depth` is the largest k that will be asked for."""
        labels, self._sizes = space.training.labels, space.training.sizes
        self.metric, self.labels, self.depth = metric, labels, depth
        self.classes = space.training.classes
        self.train = metric.prepare(space.train)
        if way is not Way.COUNTING and engine.sifts(self.train, metric, job, depth):
            self.rough = RoughCopy(self.train, metric, Way.PRECISE, centred=False)
            self.scan = Scan.SIEVE
        else:
            self.rough = RoughCopy(self.train, metric, way, centred=way is not Way.COUNTING)
            pools = self.classes if per_class else 1
            self.scan = engine.choose(self.rough, job, pools, depth)
        self._again = partial(Index, space, metric, per_class=per_class, depth=depth)
        self._job, self._others = job, dict[Way, Index]()
        self.nbytes = (1 if self.scan is Scan.SIEVE else 3) * self.rough.rows.nbytes

        self._stand_ins = stand_ins(self.train, labels, depth + 1, per_class=per_class)
        self._copies = None if self._stand_ins is None else np.bincount(self._stand_ins)
        rows = np.arange(len(labels)) if self._copies is None else np.flatnonzero(self._copies)
        groups = _by_class(rows, labels[rows], self.classes) if per_class else [rows]
        self.pools = Layout(self.scan, self.rough, labels, self._copies).pools(groups)

    def queries(self, points: Points, own: Ints | None = None) -> Queries:
        return self.rough_queries(self.metric.prepare(points), own)

    def rough_queries(self, prepared: Points, own: Ints | None) -> Queries:
        queries = self.rough.queries(prepared, own)
        if self.scan is Scan.PRODUCT and not queries.lossless:
            margin = Product.loosened(self.rough, queries.rough, queries.margin)
            return replace(queries, margin=margin)
        return queries

    def in_way(self, way: Way) -> Index:
        if way not in self._others:
            terms = self._job.terms * (engine.MEASURING_IS_SLOWER if way is Way.COUNTING else 1)
            self._others[way] = self._again(replace(self._job, terms=terms), way=way)
        return self._others[way]

    def sizes_for(self, queries: Queries, objects: Ints) -> Ints:
        """Each class's training objects that may vote, in one row or in a row for each object."""
        if queries.own is None:
            return self._sizes[None]
        return self._sizes - (self.labels[queries.own[objects], None] == np.arange(self.classes))

    def smallest(self, pool: int, queries: Queries, depth: int) -> Rough:
        """Each query's smallest rough totals in one pool, with NaN where the pool runs out."""
        members = self.pools[pool]
        if members is None:
            return np.full((len(queries), depth), np.nan)
        smallest, _ = members.scanner.scan(queries, depth + (queries.own is not None), 0)
        smallest[:, len(members.rows) :] = np.nan
        if queries.own is None:
            return smallest
        # An object leaves from its own place in the list, which is all but always the first.
        inside = np.flatnonzero(self.labels[queries.own] == pool)
        itself = self._measure(queries.points, inside, queries.own[inside]).low[:, None]
        kept, after = smallest[:, :-1], smallest[inside, 1:]
        nearer = self.rough.distances(queries, kept[inside], inside[:, None]).high < itself
        kept[inside] = np.where(nearer, kept[inside], after)
        return kept

    def shortlists(
        self, pool: int, queries: Queries, objects: Ints, depth: int
    ) -> Iterator[Shortlist]:
        """All rows of a pool that may be among the objects' `depth` nearest, in bounded parts."""
        members = self.pools[pool]
        if members is None:
            return
        asked, leaving = queries[objects], int(queries.own is not None)
        if asked.own is not None and self._stand_ins is not None:
            asked = replace(asked, own=self._stand_ins[asked.own])
        room = min(max(HITS_AT_ONCE, len(members.rows)), len(objects) * len(members.rows))
        smallest, hits = members.scanner.scan(asked, depth + leaving, room)
        if hits is None:
            first = min(FIRST_PART, -(-len(objects) // 4))  # small, as it may change the way
            for part in filter(len, (objects[:first], *np.array_split(objects[first:], 3))):
                yield from self.shortlists(pool, queries, part, depth)
            return
        rows = members.rows.take(hits.rows)
        copies = np.ones_like(rows) if self._copies is None else self._copies.take(rows)
        copies += 0 if hits.followers is None else hits.followers
        found = Shortlist(objects, smallest[:, leaving:], hits._replace(rows=rows), copies)
        if asked.own is not None:
            copies -= rows == asked.own[hits.queries]
            found = found.only(copies > 0)
        yield found

    def neighbours(
        self, queries: Queries, found: Shortlist, *, roughly: bool | Bools = False
    ) -> Iterator[Neighbours]:
        """A shortlist measured, in small groups of objects with lists of like length.

        `roughly` says whether, or for which hits, the scan's own bounds will do.
        """
        exactly = ~np.broadcast_to(roughly | queries.lossless, len(found.copies))
        owners, rows, totals, _ = found.hits
        order, counts = grouped(owners), np.bincount(owners)
        starts, sizes = np.cumsum(counts) - counts, np.frexp(counts + 15)[1]
        for size in present(sizes[counts > 0]):
            alike = np.flatnonzero((sizes == size) & (counts > 0))
            places = np.arange(counts[alike].max())
            for part in slices(
                len(alike), TERMS_PER_GROUP // (len(places) * (self.train.width + 20))
            ):
                group = alike[part]
                objects, listed = found.objects[group], places < counts[group, None]
                hits = order.take(starts[group, None] + places, mode="clip")
                near, measured = rows.take(hits), np.flatnonzero(exactly.take(hits) & listed)
                rough = np.where(listed, totals.take(hits), np.nan)
                distances = self.rough.distances(queries, rough, objects[:, None])
                whose = objects.take(measured // len(places))
                low, high = self._measure(queries.points, whose, near.take(measured))
                distances.low.put(measured, low)
                distances.high.put(measured, high)
                yield Neighbours(
                    objects, near, self.labels.take(near), found.copies.take(hits), distances
                )

    def _measure(self, points: Points, objects: Ints, rows: Ints) -> Bounds:
        distances = unknown(objects.shape)
        for part in slices(len(objects), PIECE // self.train.width):
            distances.put(part, self.metric.measure(points[objects[part]], self.train[rows[part]]))
        return distances


def _by_class(rows: Ints, labels: Ints, classes: int) -> list[Ints]:
    return np.split(rows[grouped(labels)], np.cumsum(np.bincount(labels, minlength=classes))[:-1])
