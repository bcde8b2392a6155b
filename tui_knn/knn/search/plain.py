"""The scan in NumPy, for small jobs and for installs without Numba."""

import numpy as np

from tui_knn.arrays import slices
from tui_knn.knn.points import differs
from tui_knn.knn.search.rough import Hits, Queries, Rough, RoughCopy, unbounded

CACHED_CELLS = 60_000  # totals worked on at once, so that they stay in the processor's cache
HELD_CELLS = 1_000_000  # totals held at once


class PlainScanner:
    def __init__(self, rough: RoughCopy, rows: Rough) -> None:
        self._rough = rough
        self._columns = np.ascontiguousarray(rows.T)

    def scan(self, queries: Queries, depth: int, room: int) -> tuple[Rough, Hits | None]:
        count = self._columns.shape[1]
        smallest = np.full((len(queries), depth), np.inf, self._columns.dtype)
        found = []
        for part in slices(len(queries), HELD_CELLS // count):
            totals = self._totals(queries.rough[part])
            best = np.partition(totals, depth - 1)[:, :depth] if depth < count else totals
            smallest[part, : best.shape[1]] = np.sort(best)
            if room:
                near = np.flatnonzero(totals <= queries.limits(smallest[part, -1], part)[:, None])
                found.append((near // count + part.start, near % count, totals.ravel()[near]))
                if sum(len(hits[0]) for hits in found) > room:
                    return smallest, None
        return smallest, Hits(*map(np.concatenate, zip(*found, strict=True))) if room else None

    def _totals(self, queries: Rough) -> Rough:
        totals = self._one_side(queries)
        if self._rough.metric.mirrored:
            np.minimum(totals, self._one_side(-queries), out=totals)
        return totals

    def _one_side(self, queries: Rough) -> Rough:
        metric, numeric = self._rough.metric, self._rough.numeric
        factors = self._rough.factors
        totals = np.zeros((len(queries), self._columns.shape[1]), queries.dtype)
        for rows in slices(totals.shape[1], CACHED_CELLS):
            for part in slices(len(queries), CACHED_CELLS // (rows.stop - rows.start)):
                block = totals[part, rows]
                pairs = zip(queries[part].T[:, :, None], self._columns[:, rows], strict=True)
                with unbounded():
                    for at, (x, y) in enumerate(pairs):
                        terms = metric.term(x, y) if at < numeric else differs(x, y)
                        metric.combine(
                            block, terms if factors[at] == 1 else terms * factors[at], out=block
                        )
        return totals
