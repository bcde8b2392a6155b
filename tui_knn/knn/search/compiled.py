"""Compiling the kernel, and calling it."""

from functools import cache, partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numba
import numpy as np

from tui_knn.arrays import Ints
from tui_knn.compiling.kernel_cache import compiled
from tui_knn.knn.metrics.base import Metric
from tui_knn.knn.points import differs
from tui_knn.knn.search import lane_lists, lane_totals, lanes
from tui_knn.knn.search.kernel import SPARE_ROWS, scan_with
from tui_knn.knn.search.lane_lists import short_length
from tui_knn.knn.search.lanes import WIDTH
from tui_knn.knn.search.rough import Hits, Queries, Rough, RoughCopy, Way, above
from tui_knn.knn.search.tree import Tree

HELD_ROWS = 1000  # near ones, whose totals wait to be listed
TREE_HEIGHT = 64  # more than any tree has


class Identities(NamedTuple):
    """What the kernel must know of each row to count those that tie."""

    numbers: Ints  # among all the training objects
    labels: Ints  # from 0 up
    copies: Ints


NOBODY = Identities(*np.empty((3, 0), np.intp))


class CompiledScanner:
    def __init__(self, rough: RoughCopy, rows: Rough, tree: Tree, who: Identities = NOBODY) -> None:
        self._kernel = kernel_for(rough.metric, rough.dtype, rough.way is Way.COUNTING)
        self._rough, self._rows, self._tree, self._who = rough, rows, tree, who
        self._classes = int(who.labels.max(initial=-1)) + 1

    def scan(self, queries: Queries, depth: int, room: int) -> tuple[Rough, Hits | None]:
        dtype, width = self._rows.dtype, self._rows.shape[1]
        # Without hits to collect, only a total below the last of the list is of any interest.
        just_below = 1 - float(np.finfo(dtype).epsneg), np.zeros(len(queries)), np.inf
        grow, pads, horizon = queries.reach if room else just_below
        smallest = np.empty((len(queries), depth), dtype)
        classes, waiting = self._classes if room else 0, short_length(depth)
        held = min(HELD_ROWS, room)
        heights = width, depth, waiting, held, TREE_HEIGHT, SPARE_ROWS, classes, classes
        # The kernel takes no strided view, which a slice of the queries may hold.
        own = np.full(len(queries), -1) if queries.own is None else queries.own.copy()
        hits = [np.empty(room, kind) for kind in (np.intp, np.intp, dtype, np.intp)]
        count = self._kernel(
            *(self._rows, self._rough.numeric, self._rough.factors, *self._tree, *self._who),
            *(queries.rough, own, pads, grow, horizon),
            *scratch(dtype, *heights),
            *(np.empty(size, np.intp) for size in ((classes, WIDTH), TREE_HEIGHT, held, held)),
            *(smallest, *hits),
        )
        if count <= 0:
            return smallest, None
        return smallest, Hits(*(each[:count].copy() for each in hits[: 4 if classes else 3]))


def scratch(dtype: np.dtype[Any], *heights: int) -> list[Rough]:
    """Arrays of lanes that start on a cache line, so that no load straddles two."""
    memory = np.empty((sum(heights) + 1) * WIDTH, dtype)
    start = -memory.ctypes.data % 64 // dtype.itemsize
    rows = memory[start : start + sum(heights) * WIDTH].reshape(-1, WIDTH)
    return [rows[top:bottom] for top, bottom in pairwise(accumulate(heights, initial=0))]


@cache
def kernel_for(metric: Metric, dtype: type, counts_ties: bool) -> Any:
    """The kernel for one metric, from Numba's cache if it has been compiled before."""
    real, whole = numba.from_dtype(dtype), numba.intp
    table, indices, double = real[:, ::1], whole[::1], numba.float64
    given = table.copy(readonly=True)  # it may be the caller's own array
    signature = whole(
        *(given, whole, real[::1], given, given, *[indices] * 4),
        *(given, indices, double[::1], double, double),
        *[table] * 8,
        *(whole[:, ::1], indices, indices, indices),
        *(table, indices, indices, real[::1], indices),
    )
    return compiled_for(metric, scan_with(metric, counts_ties), signature, dtype, counts_ties)


def compiled_for(metric: Metric, function: Any, signature: Any, *variant: Any) -> Any:
    """A function that uses the metric's `lane_totals`."""
    term = metric.term.func if isinstance(metric.term, partial) else metric.term
    recipe = metric.name, metric.mirrored, metric.combine, metric.rises_until, metric.weighs_terms
    sources = [function, lane_lists, lane_totals, lanes, above, differs, term, type(metric)]
    return compiled(function, signature, (*recipe, term.__name__, *variant), sources)
