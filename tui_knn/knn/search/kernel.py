# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
"""The compiled scan. One kernel serves every metric.

It measures 64 queries against one training row at a time, each query in a lane of its own, and
walks a k-d tree so as to skip every box that no lane can gain from.

Given the rows' classes, it counts ties instead of listing them. A hit that comes too late to be
among the nearest represents its class, and later rows with that very total are its duplicates.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numba
import numpy as np

from tui_knn.arrays import Ints, spaced, take_rows
from tui_knn.cores import in_parallel
from tui_knn.knn.metrics.base import Metric
from tui_knn.knn.points import Points, differs
from tui_knn.knn.search import lanes
from tui_knn.knn.search.index import Hits, Index, Queries
from tui_knn.knn.search.lanes import WIDTH, clear, inlined, load, store, zeros
from tui_knn.knn.search.rough import Rough, RoughCopy, ScanMode, above, doubled

LEAF = 100  # rows, at most
TREE_HEIGHT = 64  # more than any tree has
LIMITS, ADDENDS, OWN, TOTALS, SPARE_ROWS = range(5)  # the rows of the kernel's `spare` lanes
RESOLVED = 1e6  # a total this many times its addend has lost nothing to underflow


class _Tree(NamedTuple):
    """One pool in nested boxes. Node 1 is the root, and node n has the children 2n and 2n + 1."""

    rows: Rough
    lows: Rough  # (nodes, attributes)
    highs: Rough
    starts: Ints  # (leaves + 1,): where each leaf's rows begin
    numbers: Ints  # of the rows, among all the training objects
    labels: Ints  # from 0 up, if ties are to be counted


class KernelIndex(Index):
    """Each pool is a tree of one leaf, so every row is met."""

    lanes, terms_per_batch = WIDTH, 2e9

    def lay_out(self) -> None:
        self._trees = list(in_parallel(self._tree, self.pools, "Indexing"))

    def _tree(self, rows: Ints) -> _Tree:
        labels = rows[:0]
        if self.rough.mode is ScanMode.COUNTING:  # in the file's order: those counted come last
            labels = np.unique(self.labels[rows], return_inverse=True)[1]
        else:  # in a sorted file, each row would be the nearest so far
            rows = np.random.default_rng(0).permutation(rows)
        laid = self.rough.rows.take(rows, axis=0)
        return _Tree(laid, laid[:1], laid[:1], np.array([0, len(rows)]), rows, labels)

    def smallest_of_all(self, queries: Queries, depth: int) -> Rough:
        return np.stack([self.scan(pool, queries, depth, 0)[0] for pool in range(len(self.pools))])

    def scan(self, pool: int, queries: Queries, depth: int, room: int) -> tuple[Rough, Hits | None]:
        tree, dtype = self._trees[pool], queries.rough.dtype
        # With no room for hits, only a total below the last of the list is of any interest.
        reach: Any = 1 - float(np.finfo(dtype).epsneg), np.zeros(len(queries)), np.inf
        classes = 0
        if room:
            reach, classes = doubled(queries.margin), int(tree.labels.max(initial=-1)) + 1
        heights = tree.rows.shape[1], depth, lanes.short_length(depth), TREE_HEIGHT, SPARE_ROWS
        own = np.full(len(queries), -1)
        if queries.own is not None:
            own = self.representatives[queries.own]
        smallest = np.empty((len(queries), depth), dtype)
        hits = [np.empty(room, kind) for kind in (np.intp, np.intp, dtype, np.intp)]
        count = self.kernel[0](
            *(*tree, self.copies, self.rough.train.numeric, self.rough.factors),
            *(queries.rough, own, *reach),
            *lanes.scratch(dtype, *heights, classes, classes),
            *(np.empty((classes, WIDTH), np.intp), np.empty(TREE_HEIGHT, np.intp)),
            *(smallest, *hits),
        )
        if count < 0:
            return smallest, None
        return smallest, Hits(*(each[:count].copy() for each in hits))


class TreeIndex(KernelIndex):
    def _tree(self, rows: Ints) -> _Tree:
        if not len(rows):
            return super()._tree(rows)
        order, starts = _by_neighbourhood(take_rows(self.rough.rows, rows))
        rows = rows.take(order)
        laid = self.rough.rows.take(rows, axis=0)
        lows, highs = (_boxes(laid, starts, extreme) for extreme in (np.minimum, np.maximum))
        return _Tree(laid, lows, highs, starts, rows, rows[:0])

    def order_for(self, points: Points) -> Ints | None:
        """Queries that share lanes should lie together, so that they can skip the same boxes."""
        if len(points) <= WIDTH:
            return None
        return _by_neighbourhood(np.hstack([points.numbers, points.codes]))[0]

    def terms_per_query(self) -> float:
        count, width = self.rough.rows.shape
        return min(count, 2000 * len(self.pools) * 2**width) * (width + 3)


def kernel_source(rough: RoughCopy) -> list[tuple[Any, Any]]:
    """The kernel's one function, with its signature."""
    real, whole = numba.from_dtype(rough.dtype), numba.intp
    table, indices, double = real[:, ::1], whole[::1], numba.float64
    given = table.copy(readonly=True)  # it may be the caller's own array
    signature = whole(
        *(*[given] * 3, *[indices] * 4, whole, real[::1]),
        *(given, indices, double, double[::1], double),
        *(*[table] * 7, whole[:, ::1], indices),
        *(table, indices, indices, real[::1], indices),
    )
    to_row, to_box = _totals_with(rough.metric)
    inlined(above)

    def scan(
        rows, lows, highs, starts, numbers, labels, copies, numeric, factors,  # the pool
        queries, own, factor, addends, valid_below,  # the queries and their reach
        tile, best, waiting, bounds, spare, levels, duplicates, representatives, stack,  # scratch
        smallest, hit_queries, hit_rows, hit_totals, hit_duplicates,
    ):  # fmt: skip
        """Fill `smallest` and the hits. Returns their count, or −1 if they outgrow the room."""
        width, depth, leaves, room = len(tile), len(best), len(starts) - 1, len(hit_rows)
        zero, counts_ties = zeros(tile), len(levels) > 0
        lanes.align_stack()

        def wanted(totals):
            return lanes.where_at_most(totals, load(spare, LIMITS))

        def admit_waiting():
            lanes.pour(waiting, best)
            kth, addend = load(best, depth - 1), load(spare, ADDENDS)
            store(spare, LIMITS, above(kth, factor, addend, valid_below))

        def count_ties(row, totals):
            """The lanes in which the row is not a duplicate."""
            label = labels[row]
            is_duplicate = (totals == load(levels, label)) * (load(spare, OWN) != numbers[row])
            store(duplicates, label, load(duplicates, label) + is_duplicate * copies[numbers[row]])
            return lanes.where_at_most(is_duplicate, zero)

        def close_count(label, lane):
            if duplicates[label, lane]:
                hit_duplicates[representatives[label, lane]] = duplicates[label, lane]
                duplicates[label, lane] = 0

        def list_hit(hit, first, lane, row):
            total = hit_totals[hit] = spare[TOTALS, lane]
            hit_queries[hit], hit_rows[hit], hit_duplicates[hit] = first + lane, numbers[row], 0
            late = max(best[depth - 1, lane], RESOLVED * spare[ADDENDS, lane])
            if counts_ties and late <= total <= valid_below:
                close_count(labels[row], lane)
                levels[labels[row], lane], representatives[labels[row], lane] = total, hit

        count = 0
        for first in range(0, len(queries), WIDTH):
            used, tile_start = min(WIDTH, len(queries) - first), count
            active = -1 if used == WIDTH else (1 << used) - 1
            for lane in range(WIDTH):
                query = first + min(lane, used - 1)
                spare[ADDENDS, lane], spare[OWN, lane] = addends[query], own[query]
                for at in range(width):
                    tile[at, lane] = queries[query, at]
            clear(best)
            clear(waiting)
            for label in range(len(levels)):
                store(levels, label, zero - 1)
                store(duplicates, label, zero)
            store(spare, LIMITS, zero + np.inf)
            store(bounds, 0, zero)
            stack[0], top = 1, 1

            while top:
                top -= 1
                node = stack[top]
                interested = wanted(load(bounds, top))
                if not interested:
                    continue
                if node < leaves:  # the child that more lanes are nearer to goes on top
                    for child in range(2):
                        least = to_box(tile, lows, highs, 2 * node + child, numeric, factors)
                        store(bounds, top + child, least)
                    left, right = load(bounds, top), load(bounds, top + 1)
                    for_left = lanes.count_bits(lanes.where_less(left, right) & interested)
                    swap = for_left > lanes.count_bits(lanes.where_less(right, left) & interested)
                    if swap:
                        store(bounds, top, right)
                        store(bounds, top + 1, left)
                    stack[top], stack[top + 1] = 2 * node + swap, 2 * node + 1 - swap
                    top += 2
                    continue
                for row in range(starts[node - leaves], starts[node - leaves + 1]):
                    totals = to_row(tile, rows, row, numeric, factors)
                    near = wanted(totals) & active
                    if counts_ties and near:
                        near &= count_ties(row, totals)
                    if not near:
                        continue
                    store(spare, TOTALS, totals)
                    while near and room:
                        if count == room:
                            return -1
                        list_hit(count, first, lanes.count_bits(~near & (near - 1)), row)
                        count, near = count + 1, near & (near - 1)
                    # Few lanes gain from any one row, so totals gather in short lists first.
                    lanes.insert(waiting, totals)
                    if lanes.where_less(load(waiting, len(waiting) - 1), load(best, depth - 1)):
                        admit_waiting()

            admit_waiting()
            for label in range(len(levels)):
                for lane in range(WIDTH):
                    close_count(label, lane)
            for lane in range(used):
                for place in range(depth):
                    smallest[first + lane, place] = best[place, lane]
            # The limits shrank as the scan went on, so most of the early hits are now too far.
            tile_end, count = count, tile_start
            for hit in range(tile_start, tile_end):
                query, total = hit_queries[hit], hit_totals[hit]
                hit_queries[count], hit_rows[count], hit_totals[count] = query, hit_rows[hit], total
                hit_duplicates[count] = hit_duplicates[hit]
                count += total <= spare[LIMITS, query - first]
        return count

    return [(scan, signature)]


def _totals_with(metric: Metric) -> tuple[Any, Any]:
    """For a tile of queries: their totals to a row, and the least that they can be to a box."""
    given = metric.term
    function: Any
    function, constants = (given.func, given.args) if isinstance(given, partial) else (given, ())
    inlined(function)
    inlined(differs)
    sides, largest = 1 + metric.mirrored, metric.combine is np.maximum
    cap, weighs_terms = metric.rises_until, metric.weighs_terms
    capped = cap < np.inf

    @inlined
    def fold(total, terms):
        return max(terms, total) if largest else total + terms

    @inlined
    def to_row(tile, rows, row, numeric, factors):
        least = zeros(tile)
        for side in range(sides):
            total = zeros(tile)
            for at in range(numeric):
                lanes.keep_rolled()
                y = -rows[row, at] if side else rows[row, at]
                # Terms are symmetric, and this way round the load needs no register.
                terms = function(*constants, y, load(tile, at))
                total = fold(total, terms * factors[at] if weighs_terms else terms)
            for at in range(numeric, len(tile)):
                lanes.keep_rolled()
                total = fold(total, differs(load(tile, at), rows[row, at]) * factors[at])
            least = min(least, total) if side else total
        return least

    @inlined
    def to_box(tile, lows, highs, box, numeric, factors):
        least = zeros(tile)
        for side in range(sides):
            total = zeros(tile)
            for at in range(len(tile)):
                lanes.keep_rolled()
                x = load(tile, at) * (1 - 2 * side)
                y = min(max(x, lows[box, at]), highs[box, at])
                terms = function(*constants, x, y) if at < numeric else differs(x, y)
                total = fold(total, (min(terms, cap) if capped else terms) * factors[at])
            least = min(least, total) if side else total
        return least

    return to_row, to_box


def _by_neighbourhood(rows: Rough) -> tuple[Ints, Ints]:
    """The order of a k-d tree's leaves, and where each leaf starts."""
    count, width = rows.shape
    levels = max(0, math.ceil(math.log2(count / LEAF)))
    size = -(-count // 2**levels) * 2**levels
    # Some rows go in twice, which makes every level a rectangle; the second copies leave below.
    rows = np.vstack([rows, rows[np.linspace(0, count - 1, size - count, dtype=np.intp)]])
    order = np.arange(size)
    # One sort makes several levels: it is quicker than the halving that makes one.
    for level in range(0, levels, min(-(-levels // width), 4) or 1):
        nodes = order.reshape(2**level, -1)
        sample = rows.take(nodes[:, spaced(nodes.shape[1], 8)].T, axis=0)
        widest = (sample.max(axis=0) - sample.min(axis=0)).argmax(axis=1)
        order = _sorted_by(rows.take(nodes * width + widest[:, None]), nodes).ravel()
    kept = np.flatnonzero(order < count)
    return order.take(kept), np.searchsorted(kept, np.arange(0, size + 1, size // 2**levels))


def _sorted_by(keys: Rough, numbers: Ints) -> Ints:
    """Along the last axis. A number rides in its key's last bits, since `argsort` is slow."""
    mask = (1 << numbers.size.bit_length()) - 1
    packed = keys.astype(np.float64, copy=False).view(np.int64)
    packed &= ~mask
    packed |= numbers
    packed.view(np.float64).sort()
    packed &= mask
    return packed


def _boxes(rows: Rough, starts: Ints, extreme: np.ufunc) -> Rough:
    """One corner of each node's box, from rows that are in the order of the leaves."""
    # An empty leaf gets the box of the next row, which is harmless.
    levels = [extreme.reduceat(rows, np.minimum(starts[:-1], len(rows) - 1))]
    while len(levels[-1]) > 1:
        levels.append(extreme(levels[-1][::2], levels[-1][1::2]))
    return np.vstack([levels[-1], *reversed(levels)])
