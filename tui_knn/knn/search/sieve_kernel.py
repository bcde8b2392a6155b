# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators
"""The compiled scan for sums of squared gaps on wide data.

Objects are rounded to 16 bits, whose product bounds every total from both sides. Only the pairs
that those bounds cannot rule out are totalled in earnest.

Rounding moves an object by at most e times its distance X from the origin. So the distance between
two moves by at most s = e(X + Y), and as in `Norm.margin`, either square is at most (1 + t) times
the other plus (1 + 1/t)s². That pad is at most 2e²(1 + 1/t)(X² + Y²), a share for each object.
"""

import math
from typing import Any

import numpy as np
from numba.extending import register_jitable

from tui_knn.compiling.kernel_cache import make_compilable
from tui_knn.knn.metrics.gaps import squared_gap
from tui_knn.knn.search.lane_lists import absorb, clear
from tui_knn.knn.search.lanes import WIDTH, align_stack, count_bits, load, store, where_at_most
from tui_knn.knn.search.rough import above
from tui_knn.knn.search.whole_product import ROWS_AT_ONCE, multiply

LENGTH = 32_000  # of each rounded object, so that its numbers fit 16 bits and its products 32
T = 2**-10
SINGLE_ERROR = 1e-6  # covers the few steps that are taken in float32
SHORTEST, LONGEST = 1e-24, 1e36  # squares that float32 can work with, in the clumps' unit
STEP, LOW, HIGH = range(MARKS := 3)  # what is kept of an object beside its whole numbers
make_compilable(squared_gap)
make_compilable(above)
in_any_order = register_jitable(fastmath={"reassoc", "contract"}, error_model="numpy", _nrt=False)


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


def round_rows(table, origins, homes, unit, members, wholes, marks):
    for at, row in enumerate(members):
        found = round_off(table[row], 1, origins[homes[row]], unit, wholes[at])
        marks[at, STEP], marks[at, LOW], marks[at, HIGH] = found


def sift_with(mirrored: bool) -> Any:
    sides = 1 + mirrored

    def sift(
        table, members, origins, unit, starts, pairs, marks,  # the training objects
        queries, pads, grow, horizon,  # the queries and their reach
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
                ceilings[0, lane] = above(kth, grow, pads[first + lane], horizon) * loose / unit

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
                for home in range(len(origins)):
                    start, stop = starts[base + home], starts[base + home + 1]
                    for side in range(sides * (start < stop)):
                        fill_tile(first, used, 1 - 2 * side, origins[home])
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
                        if room and total <= above(kth, grow, pads[query], horizon):
                            if count == room:
                                return -1
                            hit_queries[count], hit_rows[count] = query, row
                            hit_totals[count] = total
                            count += 1
                admit_waiting()
            for lane in range(used):
                for place in range(depth):
                    smallest[first + lane, place] = best[place, lane]
        return count

    return sift
