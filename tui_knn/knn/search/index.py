"""The training objects, laid out so that their nearest can be found, and the scans in NumPy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, starmap
from typing import Any, NamedTuple

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints, grouped, present, slices, spaced
from tui_knn.cores import CORES, PIECE
from tui_knn.knn.metrics.base import Margin
from tui_knn.knn.points import Points
from tui_knn.knn.search.rough import Rough, RoughCopy, ScanMode, above, doubled, unbounded
from tui_knn.knn.space import Training
from tui_knn.knn.ties import Bounds
from tui_knn.knn.vote import Neighbours

HELD_TOTALS = 500_000  # at once
FEWEST_IN_PRODUCT = 32  # queries
CROWD = 50  # rows that tie, from which counting beats listing
HITS_PER_GROUP = 50_000  # few enough to stay in the processor's cache
BLURRED = 0.01  # of a total
LEFT_OUT = -1  # as a row's representative


@dataclass(frozen=True, eq=False)
class Queries:
    """Objects whose neighbours are wanted, in the form that one index scans for."""

    index: Index
    objects: Ints  # their numbers in the search
    points: Points
    own: Ints | None  # under leave-one-out, the training row that each one is
    rough: Rough
    margin: Margin
    lossless: bool  # small whole numbers: rough totals are the exact ones
    widen: Callable[[Bounds, Any], Bounds] | None = None  # to the totals in their `own` fits

    def __len__(self) -> int:
        return len(self.objects)

    def limits(self, kth: Rough, which: slice = slice(None)) -> Floats:
        """The largest rough total that can still vote, given the k-th of the queries `which`."""
        factor, addend, valid_below = doubled(self.margin)
        with unbounded():
            return above(kth.astype(float), factor, addend[which], valid_below)

    def blurred(self, kth: Rough, which: Any) -> Bools:
        """Where the margin lets in many who are well behind the k-th."""
        factor, addend, _ = self.margin
        return (addend[which] > BLURRED * kth) | (factor > 1 + 5 * BLURRED)

    def exact_totals(self, totals: Rough, which: Any) -> Bounds:
        """What rough totals say of the exact ones. `which` lines the queries up with them."""
        wide, (factor, addend, valid_below) = totals.astype(float), self.margin
        low = np.maximum(np.minimum(wide, valid_below) - addend[which], 0) / factor
        with unbounded():
            return Bounds(low, above(wide, factor, addend[which], valid_below))

    def distances(self, totals: Rough, which: Any) -> Bounds:
        """The same as distances."""
        metric = self.index.rough.metric
        if self.lossless:
            exact = metric.finish(totals.astype(float))
            return metric.rounded(Bounds(exact, exact), self.points.width)
        ranges = self.exact_totals(totals, which)
        if self.widen and self.own is not None:
            with unbounded():
                ranges = self.widen(ranges, self.own[which])
        return Bounds(*map(metric.finish, ranges))


class Hits(NamedTuple):
    """Pairs of a query and a training row that may be near enough to vote."""

    queries: Ints
    rows: Ints
    totals: Rough
    duplicates: Ints  # unlisted objects of the same class that are just as near

    def only(self, keep: Bools) -> Hits:
        kept = np.flatnonzero(keep)
        return Hits._make(each.take(kept) for each in self)


class Shortlist(NamedTuple):
    """What a scan found for some queries."""

    queries: Queries
    smallest: Rough  # (queries, depth)
    hits: Hits

    def within(self, k: int) -> Shortlist:
        """With only the hits that may be among the k nearest."""
        limits = self.queries.limits(self.smallest[:, k - 1]).take(self.hits.queries)
        return self._replace(hits=self.hits.only(self.hits.totals <= limits))

    def neighbours(self) -> Iterator[Neighbours]:
        """The hits with their rough distances, in groups of objects with lists of like length."""
        queries, (owners, rows, totals, duplicates) = self.queries, self.hits
        order, counts = grouped(owners), np.bincount(owners)
        starts, sizes = np.cumsum(counts) - counts, np.frexp(counts + 15)[1]
        sizes[counts == self.smallest.shape[1]] = 0  # just k long, these need no sorting
        for size in present(sizes[counts > 0]):
            alike = np.flatnonzero((sizes == size) & (counts > 0))
            places = np.arange(counts[alike].max())
            for part in slices(len(alike), HITS_PER_GROUP // len(places)):
                group = alike[part, None]
                hits = order.take(starts[group] + places, mode="clip")
                listed = np.where(places < counts[group], totals.take(hits), np.nan)
                near, copies = rows.take(hits), duplicates.take(hits) + 1
                objects, labels = queries.objects[alike[part]], queries.index.labels.take(near)
                yield Neighbours(objects, near, labels, copies, queries.distances(listed, group))


class Index:
    """Rows that compete for the same k places are a pool: each class's rows, or all of them.

    This one scans in NumPy, term by term. The others replace `lay_out`, and `scan` or `totals`.
    """

    cores = CORES  # that take a batch each
    overhead = 3  # of a pair, in terms
    lanes = 1  # queries that are scanned for the price of one
    terms_per_batch = 3e8  # few enough to cancel between, and enough to hide Python

    def __init__(
        self, rough: RoughCopy, training: Training, pools: int, representatives: Ints, kernel: Any
    ) -> None:
        self.rough, self.labels, self.sizes = rough, training.labels, training.sizes
        self.representatives, self.kernel = representatives, kernel
        self.copies = np.bincount(representatives + 1, minlength=len(training) + 1)[1:]
        rows = np.flatnonzero(self.copies)
        self.pools = [rows]
        if pools > 1:
            ends = np.bincount(self.labels[rows], minlength=pools).cumsum()
            self.pools = np.split(rows[grouped(self.labels[rows])], ends[:-1])
        self.spans = list(starmap(slice, pairwise(accumulate(map(len, self.pools), initial=0))))
        self.nbytes = rough.rows.nbytes + 3 * rows.nbytes
        self.lay_out()

    def lay_out(self) -> None:
        self.columns = self.rough.rows.T.take(np.concatenate(self.pools), axis=1)

    def sizes_without(self, own: Ints | None) -> Ints:
        """Each class's training objects that may vote, in one row or in a row for each object."""
        if own is None:
            return self.sizes[None]
        return self.sizes - (self.labels[own, None] == np.arange(len(self.sizes)))

    def order_for(self, points: Points) -> Ints | None:
        """The order in which it is quickest to take these queries, if that matters."""
        return None

    def terms_per_query(self) -> float:
        """The work of scanning for one query."""
        count, width = self.rough.rows.shape
        return count * (width + self.overhead)

    def queries(self, objects: Ints, points: Points, own: Ints | None) -> Queries:
        rough, margin = self.rough.of(points)
        exact = Margin(1.0, np.zeros(len(points)))
        return Queries(self, objects, points, own, rough, margin or exact, lossless=not margin)

    def measure(self, points: Points, own: Ints | None, rows: Ints) -> Bounds:
        """The exact distance from each of the points to the training row beside it."""
        return self.rough.metric.measure(points, self.rough.train[rows])

    def smallest(self, queries: Queries, depth: int) -> Rough:
        """The smallest rough totals, (queries, pools, depth), with NaN where a pool runs out."""
        own = queries.own
        lists = self.smallest_of_all(queries, depth + (own is not None))
        pool_sizes = np.array([*map(len, self.pools)])[:, None, None]
        np.copyto(lists, np.nan, where=np.arange(lists.shape[-1]) >= pool_sizes)
        if own is not None:
            # An object leaves from its own place in the list, which is all but always the first.
            its_lists = self.labels[own], np.arange(len(queries))
            before, after = lists[its_lists][:, :-1], lists[its_lists][:, 1:]
            itself = self.measure(queries.points, own, own).low[:, None]
            is_nearer = replace(queries, widen=None).distances(before, np.s_[:, None]).high < itself
            lists[*its_lists, :-1] = np.where(is_nearer, before, after)
        return lists[..., :depth].swapaxes(0, 1)

    def shortlist(self, pool: int, queries: Queries, depth: int, room: int) -> Shortlist | None:
        """A pool's rows that may be among the `depth` nearest, unless they outgrow the room."""
        own = queries.own
        smallest, hits = self.scan(pool, queries, depth + (own is not None), room)
        if hits is None:
            return None
        hits.duplicates[:] += self.copies.take(hits.rows) - 1
        if own is not None:
            hits.duplicates[:] -= hits.rows == self.representatives[own].take(hits.queries)
            hits = hits.only(hits.duplicates >= 0)
        return Shortlist(queries, smallest[:, -depth:], hits)

    def smallest_of_all(self, queries: Queries, depth: int) -> Rough:
        """The smallest rough totals, own rows included, (pools, queries, depth)."""
        lists = np.full((len(self.pools), len(queries), depth), np.inf, queries.rough.dtype)
        for part, totals in self.totals(queries, slice(None)):
            for pool, span in enumerate(self.spans):
                in_pool = totals[:, span]
                if in_pool.shape[1] > depth:
                    in_pool.partition(depth - 1)
                lists[pool, part, : in_pool.shape[1]] = in_pool[:, :depth]
        return np.sort(lists)

    def scan(self, pool: int, queries: Queries, depth: int, room: int) -> tuple[Rough, Hits | None]:
        """Each query's `depth` smallest totals, and all rows within reach of the last of them.

        The hits are None if there are more than `room`, and of no use if that is 0.
        """
        smallest = np.full((len(queries), depth), np.inf, queries.rough.dtype)
        rows, found, listed = self.pools[pool], [], 0
        for part, totals in self.totals(queries, self.spans[pool]):
            nearest = np.partition(totals, min(depth, len(rows)) - 1)[:, :depth]
            smallest[part, : len(rows)] = np.sort(nearest)
            if not room:
                continue
            limits = queries.limits(smallest[part, -1], part)
            with unbounded():
                near = totals <= limits.astype(totals.dtype)[:, None]
            duplicates = np.zeros(totals.shape, np.intp)
            if self.rough.mode is ScanMode.COUNTING:
                level = self._level_with(smallest[part, -1], totals) & (self.copies[rows] == 1)
                if queries.own is not None:
                    level &= rows != self.representatives[queries.own[part, None]]
                _count_ties(level, self.labels[rows], depth, near, duplicates)
            cells = np.flatnonzero(near)
            listed += len(cells)
            if listed > room:
                return smallest, None
            owners, places = np.divmod(cells, len(rows))
            pairs = owners + part.start, rows.take(places)
            found.append(Hits(*pairs, totals.take(cells), duplicates.take(cells)))
        if not found:
            return smallest, None
        return smallest, Hits(*map(np.concatenate, zip(*found, strict=True)))

    def totals(self, queries: Queries, span: slice) -> Iterator[tuple[slice, Rough]]:
        """A few queries at a time, with their totals to the rows in a span of the pools."""
        columns = self.columns[:, span]
        for part in slices(len(queries), HELD_TOTALS // columns.shape[1]):
            yield part, self.rough.fold(queries.rough[part], columns)

    def _level_with(self, kth: Rough, totals: Rough) -> Bools:
        """Which totals tie with the k-th. Equal ones may not, after an overflow or underflow."""
        least = 1e-290 if self.rough.metric.term(1e-140, 0.0) == 0 else 0
        return totals == np.where((least <= kth) & (kth < 1e300), kth, np.nan)[:, None]


class ProductIndex(Index):
    """Σ(x − y)² as one matrix product, x² + y² − 2xy, which is far quicker and less precise."""

    cores, overhead, terms_per_batch = 1, 60, 4e9  # the product spreads itself over the cores

    def lay_out(self) -> None:
        rows = self.rough.rows.take(np.concatenate(self.pools), axis=0)
        self.columns = np.vstack([rows.T, np.vecdot(rows, rows), np.ones_like(rows[:, 0])])

    def terms_per_query(self) -> float:
        return min(super().terms_per_query(), self.terms_per_batch / FEWEST_IN_PRODUCT)

    def queries(self, objects: Ints, points: Points, own: Ints | None) -> Queries:
        """A sum of n products is off by at most n roundings of their sizes, so all three sums are
        off by that many of 3x² + 3y². And y² is at most 2x² + 2 × the total.
        """
        queries = super().queries(objects, points, own)
        if queries.lossless:
            return queries
        factor, addend, valid_below = queries.margin
        roundings = (points.width + 4) * float(np.finfo(self.rough.dtype).epsneg)
        error = 9 * roundings * np.vecdot(queries.rough, queries.rough)
        factor /= 1 - 7 * roundings
        margin = Margin(factor, (4 * addend + error) * factor, valid_below / 2)
        return replace(queries, margin=margin)

    def totals(self, queries: Queries, span: slice) -> Iterator[tuple[slice, Rough]]:
        columns, rough = self.columns[:, span], queries.rough
        squares = np.vecdot(rough, rough)[:, None]
        factors = np.hstack([-2 * rough, np.ones_like(squares), squares])
        at_once = max(2 * HELD_TOTALS // columns.shape[1], FEWEST_IN_PRODUCT)
        for part in slices(len(queries), at_once):
            totals = factors[part] @ columns
            if self.rough.metric.mirrored:
                factors[part, :-2] *= -1
                np.minimum(totals, factors[part] @ columns, out=totals)
            yield part, totals


def _count_ties(level: Bools, labels: Ints, depth: int, near: Bools, duplicates: Ints) -> None:
    """Of the `level` rows past the first `depth`, leave only one of each class `near`."""
    for query in np.flatnonzero(np.count_nonzero(level, axis=1) > depth + CROWD):
        tied = np.flatnonzero(level[query])
        classes = labels.take(tied[depth:])
        counts = np.bincount(classes)
        one_of_each = np.zeros_like(counts)
        one_of_each[classes] = tied[depth:]
        kept = one_of_each[counts > 0]
        near[query] &= ~level[query]
        near[query, tied[:depth]] = near[query, kept] = True
        duplicates[query, kept] = counts[counts > 0] - 1


def representatives_of(train: Points, labels: Ints, keep: int, pools: int) -> Ints:
    """The row that stands for each row. That is mostly itself.

    Of identical objects in one pool the first `keep` stay, which is all that any list of
    neighbours has room for. Of the rest, the first of each class stands for the others.
    """
    count, pool_of = len(train), labels * (pools > 1)
    representatives = np.arange(count)
    sample = spaced(count, min(1024, PIECE // train.width + 100))
    repeats = np.bincount(_kinds(train[sample], pool_of[sample]))
    if (repeats * (repeats - 1)).sum() * count < keep * repeats.sum() ** 2:
        return representatives  # a typical object has fewer than `keep` copies
    kinds = _kinds(train, pool_of)
    order = grouped(kinds)
    late = order[np.arange(count) - np.searchsorted(kinds[order], kinds[order]) >= keep]
    kinds = kinds[late] * count + labels[late]
    _, first, which = np.unique(kinds, return_index=True, return_inverse=True)
    representatives[late] = late[first][which]
    return representatives


def _kinds(points: Points, pools: Ints) -> Ints:
    """A number from 0 up that identical objects of one pool share."""
    table = np.ascontiguousarray(np.c_[points.numbers, points.codes, pools]) + 0.0  # −0 is 0
    as_bytes = table.view(f"V{table.shape[1] * table.itemsize}").ravel()
    return np.unique(as_bytes, return_inverse=True)[1]
