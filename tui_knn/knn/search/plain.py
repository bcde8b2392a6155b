"""The scan in NumPy, for small jobs and for installs without Numba."""

from functools import cached_property

import numpy as np

from tui_knn.arrays import slices
from tui_knn.knn.metrics.base import Margin
from tui_knn.knn.metrics.norms import squared_gap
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

    def totals_of_one(self, query: Rough, margin: Margin) -> tuple[Rough, Margin]:
        """One query's total for each row, and the margin of those totals."""
        rough = self._rough
        if self._squares is not None and margin.pad < 1e9 and margin.grow < 2:
            return self._by_product(query, self._squares, margin)
        if rough.metric.mirrored or rough.train.codes.size or rough.train.weights is not None:
            return self._totals(query[None])[0], margin
        with unbounded():
            pieces = [
                rough.metric.combine.reduce(rough.metric.term(piece, query[:, None]), axis=0)
                for piece in self._pieces
            ]
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces), margin

    def _by_product(self, query: Rough, squares: Rough, margin: Margin) -> tuple[Rough, Margin]:
        """Σ(x − y)² as x² + y² − 2xy. Each sum of n terms is off by n roundings of its size, and
        |y| is at most |x| + √total, so the error is within 6x² + 3 × total of those."""
        square, roundings = float(query @ query), (len(query) + 4) * self._rough.epsilon
        totals = (-2 * query) @ self._columns
        if self._rough.metric.mirrored:
            totals = -np.abs(totals)
        totals += squares
        totals += square
        grow, pad, horizon = margin
        return totals, Margin(
            grow * (1 + 3 * roundings), (pad + 6 * roundings * square) * grow * 2, horizon
        )

    @cached_property
    def _squares(self) -> Rough | None:
        """Each row's, where a matrix product can stand in for the terms."""
        rough = self._rough
        if (
            rough.metric.term is not squared_gap
            or rough.train.codes.size
            or not rough.largest < 1e9
        ):
            return None
        return np.einsum("ij,ij->j", self._columns, self._columns)

    @cached_property
    def _pieces(self) -> list[Rough]:
        width, count = self._columns.shape
        return [
            self._columns[:, rows].copy() for rows in slices(count, max(CACHED_CELLS // width, 500))
        ]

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
