# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
"""The compiled scan for sums of squared gaps on wide data.

Objects are rounded to 16 bits, whose product bounds every total from both sides. Only the pairs
that those bounds cannot rule out are totalled in earnest.

Rounding moves an object by at most e times its distance X from the origin. So the distance between
two moves by at most s = e(X + Y), and as in `Norm.margin`, either square is at most (1 + t) times
the other plus (1 + 1/t)s². That addend is at most 2e²(1 + 1/t)(X² + Y²), a share for each object.
"""

import math
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

from tui_knn.arrays import Floats, Ints, grouped, spaced
from tui_knn.cores import in_pieces
from tui_knn.knn.metrics.norms import squared_gap
from tui_knn.knn.search.index import Hits, Queries
from tui_knn.knn.search.kernel import KernelIndex
from tui_knn.knn.search.lanes import (
    INT32,
    WIDTH,
    absorb,
    align_stack,
    clear,
    count_bits,
    inlined,
    load,
    scratch,
    short_length,
    splat,
    store,
    where_at_most,
)  # fmt: skip
from tui_knn.knn.search.rough import Rough, RoughCopy, above, doubled

CHUNK = 20_000  # rows whose bounds are held at once
WAITING = 32  # totals for each query, which then join the sorted lists together
ROWS_AT_ONCE = 6  # with their sums, about as many as the registers hold
SAMPLE, SMALLEST_CLUSTER = 80, 3  # rows
BREADTH = 100  # the largest total within a cluster, in units
LENGTH = 32_000  # of each rounded object, so that its numbers fit 16 bits and its products 32
T = 2**-10
SINGLE_ERROR = 1e-6  # covers the few steps that are taken in float32
SHORTEST, LONGEST = 1e-24, 1e36  # squares that float32 can work with, in the clusters' unit
STEP, LOW, HIGH = range(MARKS := 3)  # what is kept of an object beside its whole numbers
in_any_order = register_jitable(fastmath={"reassoc", "contract"}, error_model="numpy", _nrt=False)


class SieveIndex(KernelIndex):
    """Rows are rounded about the middle of their own cluster, as less is lost near the origin."""

    terms_per_batch = 8e9

    def lay_out(self) -> None:
        table, (_, round_rows, _) = self.rough.rows, self.kernel
        self._find_clusters(table)
        self.pools, self._starts = map(list, zip(*map(self._dealt, self.pools), strict=True))
        members = np.concatenate(self.pools)
        # Each int32 holds two of a row's whole numbers.
        self._pairs = np.empty((len(members) + ROWS_AT_ONCE, -(-table.shape[1] // 2)), np.int32)
        self.marks, wholes = np.empty((len(members), MARKS), np.float32), self._pairs.view(np.int16)

        def fill(part: slice) -> None:
            clusters = self.origins, self._cluster_of, self._unit
            round_rows(table, *clusters, members[part], wholes[part], self.marks[part])

        in_pieces(fill, self._pairs[: len(members)])
        self.nbytes = self._pairs.nbytes

    def terms_per_query(self) -> float:
        count, width = self.rough.rows.shape
        return count * (width + 30)

    def scan(self, pool: int, queries: Queries, depth: int, room: int) -> tuple[Rough, Hits | None]:
        rows, first, short = self.pools[pool], self.spans[pool].start, short_length(depth)
        strips, pairs = 1 << (2 * depth + 16).bit_length(), self._pairs.shape[1]
        heights = MARKS, ROWS_AT_ONCE, min(CHUNK, len(rows)), strips, depth, short, 1, pairs
        *floats, tile = scratch(np.dtype(np.float32), *heights)
        smallest = np.empty((len(queries), depth))
        doubles = scratch(smallest.dtype, depth, short, max(short, WAITING))
        query = np.zeros(pairs, np.int32)  # its 0 cancels what pads a row of odd width
        hits = [np.empty(room, kind) for kind in (np.intp, np.intp, float)]
        count = self.kernel[-1](
            *(self.rough.rows, rows, self.origins, self._unit),
            *(self._starts[pool], self._pairs[first:], self.marks[first:]),
            *(queries.rough, *doubled(queries.margin)),
            *(*floats, *doubles, tile.view(np.int32)),
            *(np.zeros(WIDTH, np.intp), query.view(np.int16), query),
            *(smallest, *hits),
        )
        if count <= 0:
            return smallest, None
        found = Hits._make([*(each[:count] for each in hits), np.zeros(count, np.intp)])
        return smallest, found.only(
            found.totals <= queries.limits(smallest[:, -1]).take(found.queries)
        )

    def _find_clusters(self, table: Any) -> None:
        """Set their origins, each row's cluster, and the unit: a usual total between near rows."""

        def between(some: Floats, others: Floats) -> Floats:
            totals = np.empty((len(some), len(others)))
            self.kernel[0](some, others, totals)
            return totals

        sample, middles = table[spaced(len(table), SAMPLE)].copy(), list[Floats]()
        totals = between(sample, sample)
        nearest = np.sort(totals.min(axis=1, where=totals > 0, initial=np.inf))
        self._unit = float(np.clip(nearest[len(sample) // 2], 1e-250, 1e250))
        together = totals <= BREADTH * self._unit
        while not middles or together.sum(axis=1).max() >= SMALLEST_CLUSTER:
            members = np.flatnonzero(together[together.sum(axis=1).argmax()])
            few = sample[members[spaced(len(members), 9)]]
            middles.append(np.sort(few, axis=0)[len(few) // 2])
            together[:, members] = False
        self.origins, self._cluster_of = np.array(middles), np.zeros(len(table), np.intp)
        if len(middles) > 1:
            found = in_pieces(lambda part: between(table[part], self.origins).argmin(axis=1), table)
            self._cluster_of = np.concatenate(found)

    def _dealt(self, rows: Ints) -> tuple[Ints, Ints]:
        """The rows in chunks, each with a run for each cluster; and where the runs start.

        They are dealt in turn, so that each chunk has some near ones even if the file is sorted.
        """
        chunks, count = -(-len(rows) // CHUNK), len(self.origins)
        runs = np.arange(len(rows)) % max(chunks, 1) * count + self._cluster_of.take(rows)
        sizes = np.bincount(runs, minlength=chunks * count)
        return rows.take(grouped(runs)), np.append(0, sizes.cumsum())


def sieve_source(rough: RoughCopy) -> list[tuple[Any, Any]]:
    """The sieve's three functions, with their signatures."""
    inlined(squared_gap)
    inlined(above)
    double, indices = numba.float64, numba.intp[::1]
    singles, doubles, pairs = (kind[:, ::1] for kind in (numba.float32, double, numba.int32))
    given = doubles.copy(readonly=True)  # it may be the caller's own array
    rounding = numba.none(given, given, indices, double, indices, numba.int16[:, ::1], singles)
    sifting = numba.intp(
        *(given, indices, given, double, indices, pairs, singles),
        *(given, double, double[::1], double),
        *(*[singles] * 7, *[doubles] * 3),
        *(pairs, indices, numba.int16[::1], numba.int32[::1]),
        *(doubles, indices, indices, double[::1]),
    )
    totalling = numba.none(given, given, doubles)
    return [
        (total_all, totalling),
        (round_rows, rounding),
        (sift_with(rough.metric.mirrored), sifting),
    ]


@in_any_order
def total_between(x, sign, y):
    total = 0.0
    for at in range(len(x)):
        total += squared_gap(sign * x[at], y[at])
    return total


@in_any_order
def round_off(x, sign, origin, unit, wholes):
    """Fill `wholes`. Returns what 1 of them is worth, and their square less and plus its share."""
    square = total_between(x, sign, origin) / unit + SHORTEST
    if not square < LONGEST:
        return 0.0, -np.inf, np.inf
    step, rounded = math.sqrt(square) / LENGTH, 0.0
    steps_in_one = 1 / (step * math.sqrt(unit))
    for at in range(len(x)):
        whole = np.rint((sign * x[at] - origin[at]) * steps_in_one)
        wholes[at] = whole
        rounded += whole * whole
    e_squared = len(x) / (2 * LENGTH) ** 2
    share = (2 * e_squared * (1 + 1 / T) + SINGLE_ERROR) * square
    return step, rounded * step**2 - share, rounded * step**2 + share


def total_all(some, others, totals):
    for one in range(len(some)):
        for other in range(len(others)):
            totals[one, other] = total_between(some[one], 1, others[other])


def round_rows(table, origins, cluster_of, unit, members, wholes, marks):
    for at, row in enumerate(members):
        found = round_off(table[row], 1, origins[cluster_of[row]], unit, wholes[at])
        marks[at, STEP], marks[at, LOW], marks[at, HIGH] = found


def sift_with(mirrored: bool) -> Any:
    sides = 1 + mirrored

    def sift(
        table, members, origins, unit, starts, pairs, marks,  # the training objects
        queries, factor, addends, valid_below,  # the queries and their reach
        tile_marks, products, lows, strips, highs, short_highs, ceilings,  # scratch lanes
        best, short_best, waiting, tile, queued, query_wholes, query_pairs,
        smallest, hit_queries, hit_rows, hit_totals,
    ):  # fmt: skip
        """Fill `smallest` and the hits. Returns their count, or −1 if they outgrow the room."""
        depth, room, loose = len(best), len(hit_rows), 1 + T + SINGLE_ERROR

        def fill_tile(first, used, sign, origin):
            for lane in range(WIDTH):
                query = queries[first + min(lane, used - 1)]
                found = round_off(query, sign, origin, unit, query_wholes)
                for mark in range(MARKS):
                    tile_marks[mark, lane] = found[mark]
                for at in range(len(tile)):
                    tile[at, lane] = query_pairs[at]

        def bound(start, stop, base, side):
            """Keep each row's low bounds, and the least high bounds in each strip of rows."""
            for block in range(start, stop, ROWS_AT_ONCE):
                multiply(tile, pairs[block:], products)
                for row in range(block, min(block + ROWS_AT_ONCE, stop)):
                    steps = load(tile_marks, STEP) * (2 * marks[row, STEP])
                    twice = load(products, row - block) * steps
                    low = load(tile_marks, LOW) + marks[row, LOW] - twice
                    high = load(tile_marks, HIGH) + marks[row, HIGH] - twice
                    store(lows, row - base, min(low, load(lows, row - base)) if side else low)
                    strip = row & (len(strips) - 1)
                    store(strips, strip, min(high, load(strips, strip)))

        def set_ceilings(first, used):
            clear(highs)
            absorb(strips, short_highs, highs)
            for lane in range(used):
                kth = min(highs[depth - 1, lane] * loose * unit, best[depth - 1, lane])
                ceilings[0, lane] = (
                    above(kth, factor, addends[first + lane], valid_below) * loose / unit
                )

        def admit_waiting():
            most = 0
            for lane in range(WIDTH):
                most, queued[lane] = max(most, queued[lane]), 0
            absorb(waiting[:most], short_best, best)
            clear(waiting[:most])

        count = 0
        align_stack()
        clear(short_highs)
        clear(short_best)
        clear(waiting)
        for first in range(0, len(queries), WIDTH):
            used = min(WIDTH, len(queries) - first)
            active = -1 if used == WIDTH else (1 << used) - 1
            clear(strips)
            clear(best)
            for base in range(0, len(starts) - 1, len(origins)):
                for cluster in range(len(origins)):
                    start, stop = starts[base + cluster], starts[base + cluster + 1]
                    for side in range(sides * (start < stop)):
                        fill_tile(first, used, 1 - 2 * side, origins[cluster])
                        bound(start, stop, starts[base], side)
                set_ceilings(first, used)
                for row in range(starts[base], starts[base + len(origins)]):
                    near = where_at_most(load(lows, row - starts[base]), load(ceilings, 0)) & active
                    while near:
                        lane = count_bits(~near & (near - 1))
                        query, near, total = first + lane, near & (near - 1), np.inf
                        for side in range(sides):
                            x, y = queries[query], table[members[row]]
                            total = min(total, total_between(x, 1 - 2 * side, y))
                        kth, waiting[queued[lane], lane] = best[depth - 1, lane], total
                        queued[lane] += 1
                        if queued[lane] == len(waiting):
                            admit_waiting()
                        if room and total <= above(kth, factor, addends[query], valid_below):
                            if count == room:
                                return -1
                            hit_queries[count], hit_rows[count] = query, members[row]
                            hit_totals[count] = total
                            count += 1
                admit_waiting()
            for lane in range(used):
                for place in range(depth):
                    smallest[first + lane, place] = best[place, lane]
        return count

    return sift


@intrinsic
def multiply(_: Any, tile: Any, rows: Any, products: Any) -> Any:
    """The first few rows times each lane of a tile, into `products`, (rows, lanes) in float32.

    An x86 processor multiplies twice as many 16-bit whole numbers at once as it does float32, but
    BLAS has no such product. Each int32 of `tile`, (pairs, lanes), and of `rows` holds two.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arrays = zip(signature.args, values, strict=True)
        tile, rows, products = (context.make_array(kind)(context, builder, v) for kind, v in arrays)
        pairs = builder.extract_value(tile.shape, 0)
        span = WIDTH if "+avx512bw" in context.codegen().magic_tuple()[2] else WIDTH // 4
        wholes, reals = ir.VectorType(INT32, span), ir.VectorType(ir.FloatType(), span)

        def cell(array: Any, row: Any, length: Any, column: Any, kind: Any) -> Any:
            address = builder.gep(array.data, [builder.add(builder.mul(row, length), column)])
            return builder.bitcast(address, kind.as_pointer())

        number = pairs.type
        for lane in map(number, range(0, WIDTH, span)):
            sums = [cgutils.alloca_once_value(builder, wholes(None)) for _ in range(ROWS_AT_ONCE)]
            with cgutils.for_range(builder, pairs) as loop:
                x = builder.load(cell(tile, loop.index, number(WIDTH), lane, wholes), align=4)
                if lane.constant == 0:  # the next rows are fetched meanwhile
                    ahead = builder.add(pairs, loop.index)
                    _prefetch(builder, cell(rows, ahead, number(ROWS_AT_ONCE), number(0), INT32))
                for row, total in enumerate(sums):
                    y = builder.load(cell(rows, number(row), pairs, loop.index, INT32))
                    terms = _two_products(builder, x, splat(builder, y, span))
                    builder.store(builder.add(builder.load(total), terms), total)
            for row, total in enumerate(sums):
                place = cell(products, number(row), number(WIDTH), lane, reals)
                builder.store(builder.sitofp(builder.load(total), reals), place, align=4)

    return numba.none(tile, rows, products), emit


def _prefetch(builder: Any, address: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [address.type, INT32, INT32, INT32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, INT32(0), INT32(3), INT32(1)])  # to read, soon, as data


def _two_products(builder: Any, x: Any, y: Any) -> Any:
    """x₁y₁ + x₂y₂ in each lane, spelt so that LLVM knows it for one instruction."""
    count = 2 * x.type.count
    short, long = (ir.VectorType(ir.IntType(bits), count) for bits in (16, 32))
    both = builder.mul(*(builder.sext(builder.bitcast(each, short), long) for each in (x, y)))
    halves = (x.type(list(range(start, count, 2))) for start in range(2))
    return builder.add(*(builder.shuffle_vector(both, both, half) for half in halves))
