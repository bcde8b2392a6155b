"""Preparing objects for the sieve's kernel, and calling it."""

from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from tui_knn.arrays import Floats, Ints, grouped, spaced
from tui_knn.cores import in_pieces
from tui_knn.knn.metrics.norms import squared_gap
from tui_knn.knn.search import lanes, whole_product
from tui_knn.knn.search.compiled import scratch
from tui_knn.knn.search.kernel import insert
from tui_knn.knn.search.kernel_cache import compiled
from tui_knn.knn.search.rough import Hits, Queries, Rough, above
from tui_knn.knn.search.sieve_kernel import MARKS, round_rows, sift_with, total_all
from tui_knn.knn.search.whole_product import ROWS_AT_ONCE

CHUNK = 20_000  # rows whose bounds are held at once
WAITING = 32  # totals for each query, which then join the sorted lists together
SAMPLE, SMALLEST_CLUMP = 80, 3  # rows
CLUMP = 100  # its squared width, against a typical total to the sample's nearest


class Kernels(NamedTuple):
    total_all: Any
    round_rows: Any
    sift: Any


def scanners(table: Floats, pools: list[Ints], mirrored: bool) -> list["SieveScanner"]:
    """One for each pool of rows. Rounding them all together spreads the work more evenly."""
    kernels = kernels_for(mirrored)
    origins, homes = _origins(table, kernels)
    orders, starts = zip(*(_dealt(rows, homes, len(origins)) for rows in pools), strict=True)
    members = np.concatenate(orders)
    pairs = np.empty((len(members) + ROWS_AT_ONCE, -(-table.shape[1] // 2)), np.int32)
    marks, wholes = np.empty((len(members), MARKS), np.float32), pairs.view(np.int16)

    def fill(part: slice) -> None:
        kernels.round_rows(table, homes, origins, members[part], wholes[part], marks[part])

    in_pieces(fill, pairs[: len(members)])
    firsts = accumulate(map(len, orders), initial=0)
    return [
        SieveScanner(kernels.sift, table, rows, origins, runs, pairs[first:], marks[first:])
        for rows, runs, first in zip(orders, starts, firsts, strict=False)
    ]


def _origins(table: Floats, kernels: Kernels) -> tuple[Floats, Ints]:
    """Rounding loses less near the origin, so each clump of rows gets one. And which each has."""

    def between(some: Floats, others: Floats) -> Floats:
        totals = np.empty((len(some), len(others)))
        kernels.total_all(some, others, totals)
        return totals

    sample, middles = table[spaced(len(table), SAMPLE)].copy(), list[Floats]()
    totals = between(sample, sample)
    nearest = np.sort(totals.min(axis=1, where=totals > 0, initial=np.inf))[len(sample) // 2]
    together = totals / CLUMP <= nearest
    while not middles or together.sum(axis=1).max() >= SMALLEST_CLUMP:
        members = np.flatnonzero(together[together.sum(axis=1).argmax()])
        few = sample[members[spaced(len(members), 9)]]
        middles.append(np.sort(few, axis=0)[len(few) // 2])
        together[:, members] = False
    origins = np.array(middles)
    if len(origins) == 1:
        return origins, np.zeros(len(table), np.intp)
    homes = in_pieces(lambda part: between(table[part], origins).argmin(axis=1), table)
    return origins, np.concatenate(homes)


def _dealt(rows: Ints, homes: Ints, origins: int) -> tuple[Ints, Ints]:
    """The rows in chunks, each with a run for each origin; and where the runs start.

    They are dealt in turn, so that each chunk has some near ones even if the file is sorted.
    """
    chunks = -(-len(rows) // CHUNK)
    runs = np.arange(len(rows)) % max(chunks, 1) * origins + homes.take(rows)
    sizes = np.bincount(runs, minlength=chunks * origins)
    return rows.take(grouped(runs)), np.append(0, sizes.cumsum())


@dataclass(frozen=True, eq=False)
class SieveScanner:
    sift: Any
    table: Floats
    rows: Ints
    origins: Floats
    starts: Ints
    pairs: NDArray[np.int32]  # each holds two of a row's whole numbers
    marks: Rough

    def scan(self, queries: Queries, depth: int, room: int) -> tuple[Rough, Hits | None]:
        grow, pads, horizon = queries.reach
        smallest = np.empty((len(queries), depth))
        strips, pairs = 1 << (2 * depth + 16).bit_length(), self.pairs.shape[1]
        heights = MARKS, ROWS_AT_ONCE, min(CHUNK, len(self.rows)), strips, depth, 1, pairs
        *floats, tile = scratch(np.dtype(np.float32), *heights)
        query = np.zeros(pairs, np.int32)  # its 0 cancels what pads a row of odd width
        hits = [np.empty(room, kind) for kind in (np.intp, np.intp, float)]
        count = self.sift(
            *(self.table, self.rows, self.origins, self.starts, self.pairs, self.marks),
            *(queries.rough, pads, grow, horizon),
            *(*floats, *scratch(smallest.dtype, depth, WAITING), tile.view(np.int32)),
            *(np.zeros(lanes.WIDTH, np.intp), query.view(np.int16), query),
            *(smallest, *hits),
        )
        if count <= 0:
            return smallest, None
        found = Hits(*(each[:count] for each in hits))
        return smallest, found.within(queries.limits(smallest[:, -1]))


@cache
def kernels_for(mirrored: bool) -> Kernels:
    table = numba.float64[:, ::1].copy(readonly=True)
    indices, singles, double = numba.intp[::1], numba.float32[:, ::1], numba.float64
    pairs = numba.int32[:, ::1]
    rounding = numba.none(table, indices, table, indices, numba.int16[:, ::1], singles)
    sifting = numba.intp(
        *(table, indices, table, indices, pairs, singles),
        *(table, double[::1], double, double),
        *(
            *[singles] * 6,
            *[double[:, ::1]] * 2,
            pairs,
            indices,
            numba.int16[::1],
            numba.int32[::1],
        ),
        *(double[:, ::1], indices, indices, double[::1]),
    )
    sources = [round_rows, whole_product, lanes, insert, above, squared_gap]
    return Kernels(
        compiled(total_all, numba.none(table, table, double[:, ::1]), (), sources),
        compiled(round_rows, rounding, (), sources),
        compiled(sift_with(mirrored), sifting, (mirrored,), sources),
    )
