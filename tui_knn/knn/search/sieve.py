"""Preparing objects for the sieve's kernel, and calling it."""

from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from tui_knn.arrays import Floats, Ints, grouped
from tui_knn.compiling.kernel_cache import compiled
from tui_knn.cores import in_pieces
from tui_knn.knn.metrics.gaps import squared_gap
from tui_knn.knn.search import lanes, whole_product
from tui_knn.knn.search.clumps import Clumps, clumps_in
from tui_knn.knn.search.compiled import scratch
from tui_knn.knn.search.lane_lists import short_length
from tui_knn.knn.search.rough import Hits, Queries, Rough, above
from tui_knn.knn.search.sieve_kernel import MARKS, round_rows, sift_with, total_all
from tui_knn.knn.search.whole_product import ROWS_AT_ONCE

CHUNK = 20_000  # rows whose bounds are held at once
WAITING = 32  # totals for each query, which then join the sorted lists together


class Kernels(NamedTuple):
    total_all: Any
    round_rows: Any
    sift: Any

    def between(self, some: Floats, others: Floats) -> Floats:
        totals = np.empty((len(some), len(others)))
        self.total_all(some, others, totals)
        return totals


def scanners(table: Floats, pools: list[Ints], mirrored: bool) -> list[SieveScanner]:
    """One for each pool of rows. Rounding them all together spreads the work more evenly."""
    kernels = kernels_for(mirrored)
    clumps = clumps_in(table, kernels.between)
    orders, starts = zip(*(_dealt(rows, clumps) for rows in pools), strict=True)
    members = np.concatenate(orders)
    pairs = np.empty((len(members) + ROWS_AT_ONCE, -(-table.shape[1] // 2)), np.int32)
    marks, wholes = np.empty((len(members), MARKS), np.float32), pairs.view(np.int16)

    def fill(part: slice) -> None:
        kernels.round_rows(table, *clumps, members[part], wholes[part], marks[part])

    in_pieces(fill, pairs[: len(members)])
    firsts = accumulate(map(len, orders), initial=0)
    return [
        SieveScanner(kernels.sift, table, rows, clumps, runs, pairs[first:], marks[first:])
        for rows, runs, first in zip(orders, starts, firsts, strict=False)
    ]


def _dealt(rows: Ints, clumps: Clumps) -> tuple[Ints, Ints]:
    """The rows in chunks, each with a run for each clump; and where the runs start.

    They are dealt in turn, so that each chunk has some near ones even if the file is sorted.
    """
    chunks, count = -(-len(rows) // CHUNK), len(clumps.origins)
    runs = np.arange(len(rows)) % max(chunks, 1) * count + clumps.homes.take(rows)
    sizes = np.bincount(runs, minlength=chunks * count)
    return rows.take(grouped(runs)), np.append(0, sizes.cumsum())


@dataclass(frozen=True, eq=False)
class SieveScanner:
    sift: Any
    table: Floats
    rows: Ints
    clumps: Clumps
    starts: Ints
    pairs: NDArray[np.int32]  # each holds two of a row's whole numbers
    marks: Rough

    def scan(self, queries: Queries, depth: int, room: int) -> tuple[Rough, Hits | None]:
        grow, pads, horizon = queries.reach
        smallest = np.empty((len(queries), depth))
        short = short_length(depth)
        strips, pairs = 1 << (2 * depth + 16).bit_length(), self.pairs.shape[1]
        heights = MARKS, ROWS_AT_ONCE, min(CHUNK, len(self.rows)), strips, depth, short, 1, pairs
        *floats, tile = scratch(np.dtype(np.float32), *heights)
        doubles = scratch(smallest.dtype, depth, short, max(short, WAITING))
        query = np.zeros(pairs, np.int32)  # its 0 cancels what pads a row of odd width
        hits = [np.empty(room, kind) for kind in (np.intp, np.intp, float)]
        count = self.sift(
            *(self.table, self.rows, self.clumps.origins, self.clumps.unit),
            *(self.starts, self.pairs, self.marks),
            *(queries.rough, pads, grow, horizon),
            *(*floats, *doubles, tile.view(np.int32)),
            *(np.zeros(lanes.WIDTH, np.intp), query.view(np.int16), query),
            *(smallest, *hits),
        )
        if count <= 0:
            return smallest, None
        found = Hits(*(each[:count] for each in hits))
        return smallest, found.within(queries.limits(smallest[:, -1]))


@cache
def kernels_for(mirrored: bool) -> Kernels:
    double, indices = numba.float64, numba.intp[::1]
    singles, doubles, pairs = (kind[:, ::1] for kind in (numba.float32, double, numba.int32))
    given = doubles.copy(readonly=True)  # it may be the caller's own array
    rounding = numba.none(given, given, indices, double, indices, numba.int16[:, ::1], singles)
    sifting = numba.intp(
        *(given, indices, given, double, indices, pairs, singles),
        *(given, double[::1], double, double),
        *(*[singles] * 7, *[doubles] * 3),
        *(pairs, indices, numba.int16[::1], numba.int32[::1]),
        *(doubles, indices, indices, double[::1]),
    )
    sources = [round_rows, whole_product, lanes, short_length, above, squared_gap]
    return Kernels(
        compiled(total_all, numba.none(given, given, doubles), (), sources),
        compiled(round_rows, rounding, (), sources),
        compiled(sift_with(mirrored), sifting, (mirrored,), sources),
    )
