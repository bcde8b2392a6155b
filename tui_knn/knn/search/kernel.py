# mypy: allow-untyped-defs, allow-untyped-calls
"""The compiled scan. One kernel serves every metric.

It measures 64 queries against one training row at a time, each query in a lane of its own, and
walks the tree so as to skip every box that no lane can gain from.
"""

import inspect
from functools import cache, partial
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from tui_knn.knn.metrics.base import Metric, Term
from tui_knn.knn.points import differs
from tui_knn.knn.search import lanes
from tui_knn.knn.search.kernel_cache import keep_between_runs
from tui_knn.knn.search.lanes import (
    WIDTH,
    count_bits,
    load,
    store,
    where_at_most,
    where_less,
    zeros,
)
from tui_knn.knn.search.rough import Hits, Queries, Rough, RoughCopy, above
from tui_knn.knn.search.tree import Tree

TREE_HEIGHT = 64  # more than any tree has
TOTALS, LIMITS, PADS = range(3)  # the rows of the kernel's `spare` lanes
register_jitable(above)
register_jitable(forceinline=True)(differs)


class CompiledScanner:
    def __init__(self, rough: RoughCopy, rows: Rough, tree: Tree) -> None:
        self._kernel = kernel_for(rough.metric, rough.dtype)
        self._rough, self._rows, self._tree = rough, rows, tree

    def scan(self, queries: Queries, depth: int, room: int) -> tuple[Rough, Hits | None]:
        dtype, width = self._rows.dtype, self._rows.shape[1]
        # Without hits to collect, only a total below the last of the list is of any interest.
        just_below = 1 - float(np.finfo(dtype).epsneg), np.zeros(len(queries)), np.inf
        grow, pads, horizon = queries.reach if room else just_below
        smallest = np.empty((len(queries), depth), dtype)
        hits = Hits(np.empty(room, np.intp), np.empty(room, np.intp), np.empty(room, dtype))
        count = self._kernel(
            *(self._rows, self._rough.numeric, self._rough.factors, *self._tree),
            *(queries.rough, pads, grow, horizon),
            *_scratch(dtype, width, depth, TREE_HEIGHT, 3),
            *(np.empty(TREE_HEIGHT, np.intp), smallest, *hits),
        )
        return smallest, Hits._make(each[:count].copy() for each in hits) if count > 0 else None


def _scratch(dtype: np.dtype[Any], *heights: int) -> list[Rough]:
    """Arrays of lanes that start on a cache line, so that no load straddles two."""
    memory = np.zeros((sum(heights) + 1) * WIDTH, dtype)
    start = -memory.ctypes.data % 64 // dtype.itemsize
    rows = memory[start : start + sum(heights) * WIDTH].reshape(-1, WIDTH)
    return np.split(rows, np.cumsum(heights[:-1]))


@cache
def kernel_for(metric: Metric, dtype: type) -> Any:
    """The kernel for one metric, from Numba's cache if it has been compiled before."""
    real, whole = numba.from_dtype(dtype), numba.intp
    table, indices, double = real[:, ::1], whole[::1], numba.float64
    signature = whole(
        *(table, whole, real[::1], table, table, indices),
        *(table, double[::1], double, double),
        *(table, table, table, table),
        *(indices, table, indices, indices, real[::1]),
    )
    # Scratch space comes from the caller, so Numba can leave out its reference counting.
    kernel = numba.njit(nogil=True, error_model="numpy", _nrt=False)(_scan_with(metric))
    term = metric.term.func if isinstance(metric.term, partial) else metric.term
    compiled: list[Any] = [_scan_with, lanes, above, differs, term, type(metric)]
    recipe = (
        metric.name,
        metric.mirrored,
        metric.combine,
        metric.rises_until,
        metric.weighs_terms,
        term.__name__,
        dtype,
    )
    keep_between_runs(kernel, repr(recipe), [*map(inspect.getfile, compiled)])
    kernel.compile(signature)
    kernel.disable_compile()
    return kernel


@cache
def _make_compilable(term: Term) -> None:
    register_jitable(forceinline=True)(term)


def _scan_with(metric: Metric) -> Any:
    given = metric.term
    function: Any
    function, constants = (given.func, given.args) if isinstance(given, partial) else (given, ())
    _make_compilable(function)
    sides, largest = 1 + metric.mirrored, metric.combine is np.maximum
    cap, weighs_terms = metric.rises_until, metric.weighs_terms
    capped = cap < np.inf

    def scan(
        rows, numeric, factors, lows, highs, starts,  # the training objects and their tree
        queries, pads, grow, horizon,  # the queries and their reach
        tile, best, bounds, spare,  # scratch lanes
        stack, smallest, hit_queries, hit_rows, hit_totals,
    ):  # fmt: skip
        """Fill `smallest` and the hits. Returns their count, or −1 if they outgrow the room."""
        width, depth, leaves, room = len(tile), len(best), len(starts) - 1, len(hit_rows)
        zero = zeros(tile)

        def term(x, y):
            return function(*constants, x, y)

        def weighed(terms, at):
            return terms * factors[at] if weighs_terms else terms

        def fold(total, terms):
            return max(terms, total) if largest else total + terms

        def to_row(row):
            least = zero
            for side in range(sides):
                total = zero
                for at in range(numeric):
                    y = -rows[row, at] if side else rows[row, at]
                    # Terms are symmetric, and this way round the load needs no register.
                    total = fold(total, weighed(term(y, load(tile, at)), at))
                for at in range(numeric, width):
                    total = fold(total, differs(load(tile, at), rows[row, at]) * factors[at])
                least = min(least, total) if side else total
            return least

        def to_box(node):
            least = zero
            for side in range(sides):
                total = zero
                for at in range(width):
                    x = load(tile, at) * (1 - 2 * side)
                    y = min(max(x, lows[node, at]), highs[node, at])
                    terms = term(x, y) if at < numeric else differs(x, y)
                    total = fold(total, (min(terms, cap) if capped else terms) * factors[at])
                least = min(least, total) if side else total
            return least

        def wanted(totals):
            return where_at_most(totals, load(spare, LIMITS))

        count = 0
        for first in range(0, len(queries), WIDTH):
            used, tile_start = min(WIDTH, len(queries) - first), count
            active = -1 if used == WIDTH else (1 << used) - 1
            for lane in range(WIDTH):
                query = first + min(lane, used - 1)
                spare[PADS, lane] = pads[query]
                for at in range(width):
                    tile[at, lane] = queries[query, at]
            for place in range(depth):
                store(best, place, zero + np.inf)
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
                        store(bounds, top + child, to_box(2 * node + child))
                    left, right = load(bounds, top), load(bounds, top + 1)
                    for_left = count_bits(where_less(left, right) & interested)
                    swap = for_left > count_bits(where_less(right, left) & interested)
                    if swap:
                        store(bounds, top, right)
                        store(bounds, top + 1, left)
                    stack[top], stack[top + 1] = 2 * node + swap, 2 * node + 1 - swap
                    top += 2
                    continue
                for row in range(starts[node - leaves], starts[node - leaves + 1]):
                    totals = to_row(row)
                    near = wanted(totals) & active
                    if not near:
                        continue
                    store(spare, TOTALS, totals)
                    for place in range(depth):  # insert into 64 sorted lists, with no branch
                        kept = load(best, place)
                        store(best, place, min(kept, totals))
                        totals = max(kept, totals)
                    kth = load(best, depth - 1)
                    store(spare, LIMITS, above(kth, grow, load(spare, PADS), horizon))
                    if not room:
                        continue
                    if count + count_bits(near) > room:
                        return -1
                    while near:
                        lane = count_bits(~near & (near - 1))
                        hit_queries[count], hit_rows[count] = first + lane, row
                        hit_totals[count] = spare[TOTALS, lane]
                        count, near = count + 1, near & (near - 1)

            for lane in range(used):
                for place in range(depth):
                    smallest[first + lane, place] = best[place, lane]
            # The limits shrank as the scan went on, so most of the early hits are now too far.
            tile_end, count = count, tile_start
            for hit in range(tile_start, tile_end):
                query, total = hit_queries[hit], hit_totals[hit]
                hit_queries[count], hit_rows[count], hit_totals[count] = query, hit_rows[hit], total
                count += total <= spare[LIMITS, query - first]
        return count

    return scan
