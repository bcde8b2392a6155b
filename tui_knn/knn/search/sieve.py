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

from tui_knn.cores import in_pieces
from tui_knn.knn.metrics.families import squared_gap
from tui_knn.knn.search import lanes
from tui_knn.knn.search.index import Hits, Queries, Shortlist
from tui_knn.knn.search.kernel import KernelIndex
from tui_knn.knn.search.lanes import INT32, WIDTH, clear, load, store
from tui_knn.knn.search.rough import Rough, RoughCopy, above, doubled, middle_of

CHUNK = 20_000  # rows whose bounds are held at once
ROWS_AT_ONCE = 6  # with their sums, about as many as the registers hold
LENGTH = 32_000  # of each rounded object, so that its numbers fit 16 bits and its products 32
T = 2**-10
SINGLE_ERROR = 1e-6  # covers the few steps that are taken in float32
SHORTEST, LONGEST = 1e-24, 1e36  # squares that float32 can work with
STEP, LOW, HIGH = range(MARKS := 3)  # what is kept of an object beside its whole numbers
in_any_order = register_jitable(fastmath={"reassoc", "contract"}, error_model="numpy", _nrt=False)


class SieveIndex(KernelIndex):
    overhead, terms_per_batch = 30, 8e9

    def lay_out(self) -> None:
        table, members = self.rough.rows, np.concatenate(self.pools)
        self._origin = middle_of(table)  # rounding loses less near it
        # Each int32 holds two of a row's whole numbers.
        self._pairs = np.empty((len(members) + ROWS_AT_ONCE, -(-table.shape[1] // 2)), np.int32)
        self._marks = np.empty((len(members), MARKS), np.float32)

        def fill(part: slice) -> None:
            wholes = self._pairs[part].view(np.int16)
            self.kernel[0](table, self._origin, members[part], wholes, self._marks[part])

        in_pieces(fill, self._pairs[: len(members)])
        self.nbytes = self._pairs.nbytes

    def scan(self, pool: int, queries: Queries, depth: int, room: int) -> tuple[Rough, Hits | None]:
        rows, first = self.pools[pool], self.spans[pool].start
        strips, pairs = 1 << (2 * depth + 16).bit_length(), self._pairs.shape[1]
        heights = MARKS, ROWS_AT_ONCE, min(CHUNK, len(rows)), strips, depth, 1
        *floats, tile = lanes.scratch(np.dtype(np.float32), *heights, pairs)
        smallest = np.full((len(queries), depth), np.inf)
        query = np.zeros(pairs, np.int32)  # its 0 cancels what pads a row of odd width
        hits = [np.empty(room, kind) for kind in (np.intp, np.intp, float)]
        count = self.kernel[1](
            *(self.rough.rows, self._origin, rows, self._pairs[first:], self._marks[first:]),
            *(queries.rough, *doubled(queries.margin)),
            *(*floats, tile.view(np.int32), query.view(np.int16), query),
            *(smallest, *hits),
        )
        if count <= 0:
            return smallest, None
        found = Hits._make([*(each[:count] for each in hits), np.zeros(count, np.intp)])
        return smallest, Shortlist(queries, smallest, found).within(depth).hits


@in_any_order
def total_between(x, sign, y):
    total = 0.0
    for at in range(len(x)):
        total += squared_gap(sign * x[at], y[at])
    return total


@in_any_order
def round_off(x, sign, origin, wholes):
    """Fill `wholes`. Returns what 1 of them is worth, and their square less and plus its share."""
    square = total_between(x, sign, origin) + SHORTEST
    if not square < LONGEST:
        return 0.0, -np.inf, np.inf
    step, rounded = math.sqrt(square) / LENGTH, 0.0
    steps_in_one = 1 / step
    for at in range(len(x)):
        whole = np.rint((sign * x[at] - origin[at]) * steps_in_one)
        wholes[at] = whole
        rounded += whole * whole
    e_squared = len(x) / (2 * LENGTH) ** 2
    share = (2 * e_squared * (1 + 1 / T) + SINGLE_ERROR) * square
    return step, rounded * step**2 - share, rounded * step**2 + share


def round_rows(table, origin, members, wholes, marks):
    for at, row in enumerate(members):
        found = round_off(table[row], 1, origin, wholes[at])
        marks[at, STEP], marks[at, LOW], marks[at, HIGH] = found


def sieve_source(rough: RoughCopy) -> list[tuple[Any, Any]]:
    """The sieve's two functions, with their signatures."""
    lanes.inlined(squared_gap)
    lanes.inlined(above)
    double, indices = numba.float64, numba.intp[::1]
    singles, doubles, pairs = (kind[:, ::1] for kind in (numba.float32, double, numba.int32))
    table = doubles.copy(readonly=True)  # it may be the caller's own array
    rounding = numba.none(table, double[::1], indices, numba.int16[:, ::1], singles)
    sifting = numba.intp(
        *(table, double[::1], indices, pairs, singles),
        *(table, double, double[::1], double),
        *(*[singles] * 6, pairs, numba.int16[::1], numba.int32[::1]),
        *(doubles, indices, indices, double[::1]),
    )
    sides = 1 + rough.metric.mirrored

    def sift(
        table, origin, members, pairs, marks,  # the training objects
        queries, factor, addends, valid_below,  # the queries and their reach
        tile_marks, products, lows, strips, highs, ceilings,  # scratch lanes
        tile, query_wholes, query_pairs,
        smallest, hit_queries, hit_rows, hit_totals,
    ):  # fmt: skip
        """Fill `smallest` and the hits. Returns their count, or −1 if they outgrow the room."""
        depth, room, loose = len(highs), len(hit_rows), 1 + T + SINGLE_ERROR

        def fill_tile(first, used, sign):
            for lane in range(WIDTH):
                query = queries[first + min(lane, used - 1)]
                found = round_off(query, sign, origin, query_wholes)
                for mark in range(MARKS):
                    tile_marks[mark, lane] = found[mark]
                for at in range(len(tile)):
                    tile[at, lane] = query_pairs[at]

        def bound(start, stop, side):
            """Keep each row's low bounds, and the least high bounds in each strip of rows."""
            for block in range(start, stop, ROWS_AT_ONCE):
                multiply(tile, pairs[block:], products)
                for row in range(block, min(block + ROWS_AT_ONCE, stop)):
                    steps = load(tile_marks, STEP) * (2 * marks[row, STEP])
                    twice = load(products, row - block) * steps
                    low = load(tile_marks, LOW) + marks[row, LOW] - twice
                    high = load(tile_marks, HIGH) + marks[row, HIGH] - twice
                    store(lows, row - start, min(low, load(lows, row - start)) if side else low)
                    strip = row & (len(strips) - 1)
                    store(strips, strip, min(high, load(strips, strip)))

        def set_ceilings(first, used):
            clear(highs)
            for strip in range(len(strips)):
                lanes.insert(highs, load(strips, strip))
            for lane in range(used):
                kth = min(highs[depth - 1, lane] * loose, smallest[first + lane, -1])
                ceilings[0, lane] = above(kth, factor, addends[first + lane], valid_below) * loose

        def admit(query, row):
            """Their total, which joins the query's sorted list."""
            total = np.inf
            for side in range(sides):
                total = min(total, total_between(queries[query], 1 - 2 * side, table[row]))
            place = depth - 1
            while place and total < smallest[query, place - 1]:
                smallest[query, place] = smallest[query, place - 1]
                place -= 1
            smallest[query, place] = min(total, smallest[query, place])
            return total

        count = 0
        lanes.align_stack()
        for first in range(0, len(queries), WIDTH):
            used = min(WIDTH, len(queries) - first)
            active = -1 if used == WIDTH else (1 << used) - 1
            clear(strips)
            for start in range(0, len(members), max(len(lows), 1)):
                stop = min(start + len(lows), len(members))
                for side in range(sides):
                    fill_tile(first, used, 1 - 2 * side)
                    bound(start, stop, side)
                set_ceilings(first, used)
                for row in range(start, stop):
                    near = lanes.where_at_most(load(lows, row - start), load(ceilings, 0)) & active
                    while near:
                        query, near = (
                            first + lanes.count_bits(~near & (near - 1)),
                            near & (near - 1),
                        )
                        total = admit(query, members[row])
                        limit = above(smallest[query, -1], factor, addends[query], valid_below)
                        if room and total <= limit:
                            if count == room:
                                return -1
                            hit_queries[count], hit_rows[count] = query, members[row]
                            hit_totals[count] = total
                            count += 1
        return count

    return [(round_rows, rounding), (sift, sifting)]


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
                for row, total in enumerate(sums):
                    y = builder.load(cell(rows, number(row), pairs, loop.index, INT32))
                    terms = _two_products(builder, x, lanes.splat(builder, y, span))
                    builder.store(builder.add(builder.load(total), terms), total)
            for row, total in enumerate(sums):
                place = cell(products, number(row), number(WIDTH), lane, reals)
                builder.store(builder.sitofp(builder.load(total), reals), place, align=4)

    return numba.none(tile, rows, products), emit


def _two_products(builder: Any, x: Any, y: Any) -> Any:
    """x₁y₁ + x₂y₂ in each lane, spelt so that LLVM knows it for one instruction."""
    count = 2 * x.type.count
    short, long = (ir.VectorType(ir.IntType(bits), count) for bits in (16, 32))
    both = builder.mul(*(builder.sext(builder.bitcast(each, short), long) for each in (x, y)))
    halves = (x.type(list(range(start, count, 2))) for start in range(2))
    return builder.add(*(builder.shuffle_vector(both, both, half) for half in halves))
