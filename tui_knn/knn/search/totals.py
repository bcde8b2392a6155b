"""Rough totals in NumPy: term by term, or as one matrix product."""

import math
from functools import cached_property

import numpy as np

from tui_knn.arrays import slices
from tui_knn.knn.metrics.base import Margin, Metric
from tui_knn.knn.metrics.gaps import squared_gap
from tui_knn.knn.points import Points, differs
from tui_knn.knn.search.rough import Rough, RoughCopy, unbounded

CACHED_CELLS = 60_000  # worked on at once, so that they stay in the processor's cache


class Terms:
    def __init__(self, rough: RoughCopy, rows: Rough) -> None:
        self._rough, self._columns = rough, np.ascontiguousarray(rows.T)

    def of(self, queries: Rough, rows: slice = slice(None)) -> Rough:
        """(queries, rows)"""
        totals = self._one_side(queries, self._columns[:, rows])
        if self._rough.metric.mirrored:
            np.minimum(totals, self._one_side(-queries, self._columns[:, rows]), out=totals)
        return totals

    def offsets(self, queries: Rough) -> Rough:
        return np.zeros(len(queries), queries.dtype)

    def of_one(self, query: Rough, margin: Margin) -> tuple[Rough, Margin]:
        """One query's total for each row, and the margin of those totals."""
        metric, train = self._rough.metric, self._rough.train
        if metric.mirrored or train.codes.size or train.weights is not None:
            return self.of(query[None])[0], margin
        with unbounded():
            pieces = [
                metric.combine.reduce(metric.term(piece, query[:, None]), axis=0)
                for piece in self._pieces
            ]
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces), margin

    @cached_property
    def _pieces(self) -> list[Rough]:
        width, count = self._columns.shape
        return [
            self._columns[:, rows].copy() for rows in slices(count, max(CACHED_CELLS // width, 500))
        ]

    def _one_side(self, queries: Rough, columns: Rough) -> Rough:
        metric, numeric, factors = self._rough.metric, self._rough.numeric, self._rough.factors
        totals = np.zeros((len(queries), columns.shape[1]), queries.dtype)
        for rows in slices(totals.shape[1], CACHED_CELLS):
            for part in slices(len(queries), CACHED_CELLS // (rows.stop - rows.start)):
                block = totals[part, rows]
                pairs = zip(queries[part].T[:, :, None], columns[:, rows], strict=True)
                with unbounded():
                    for at, (x, y) in enumerate(pairs):
                        terms = metric.term(x, y) if at < numeric else differs(x, y)
                        metric.combine(
                            block, terms if factors[at] == 1 else terms * factors[at], out=block
                        )
        return totals


class Product:
    """Σ(x − y)² as x² + y² − 2xy, which is far quicker and less precise."""

    def __init__(self, rough: RoughCopy, rows: Rough) -> None:
        self._rough, self._columns, self._squares = rough, rows.T, np.vecdot(rows, rows)

    @staticmethod
    def suits(rough: RoughCopy) -> bool:
        return is_product(rough.train, rough.metric) and rough.largest < _longest(rough)

    def of(self, queries: Rough, rows: slice = slice(None)) -> Rough:
        """(queries, rows), less each query's offset, which is quicker to add to the few."""
        with unbounded():
            totals = (2 * queries) @ self._columns[:, rows]
            if self._rough.metric.mirrored:
                np.abs(totals, out=totals)
            np.subtract(self._squares[rows], totals, out=totals)
        return totals

    def offsets(self, queries: Rough) -> Rough:
        return np.vecdot(queries, queries)

    def of_one(self, query: Rough, margin: Margin) -> tuple[Rough, Margin]:
        """One query's total for each row, and the margin of those totals."""
        margin = self.loosened(self._rough, query, margin)
        totals = self.of(query[None])[0]
        totals += self.offsets(query)
        return totals, margin

    @staticmethod
    def loosened(rough: RoughCopy, queries: Rough, margin: Margin) -> Margin:
        """The margin with the product's errors. Queries too long for it become 0.

        A sum of n products is off by at most n roundings of their sizes, so the three sums are
        off by that many of 2x² + 2y². And y² is at most 2x² + 2 × the total.
        """
        with unbounded():
            squares = np.vecdot(queries, queries).astype(float)
        too_long = squares > _longest(rough) ** 2
        queries[too_long] = 0
        roundings = (queries.shape[-1] + 4) * rough.epsilon / 2
        error = np.where(too_long, np.inf, 6 * roundings * squares)
        grow = margin.grow / (1 - 5 * roundings)
        return Margin(grow, (4 * margin.pad + error) * grow, margin.horizon / 2)


def is_product(train: Points, metric: Metric) -> bool:
    """Whether totals can be had from a matrix product."""
    return metric.term is squared_gap and not train.codes.size


def _longest(rough: RoughCopy) -> float:
    """Past this, a sum of squares might overflow."""
    return math.sqrt(np.finfo(rough.dtype).max) / 1e4
