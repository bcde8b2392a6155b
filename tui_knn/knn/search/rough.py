"""The rough copy of the objects that scans work on, how far it can be trusted, and its totals."""

import math
from collections.abc import Iterator
from enum import IntEnum, auto
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_knn.arrays import Ints, largest_size, slices, spaced
from tui_knn.cores import in_pieces
from tui_knn.knn.metrics.base import Margin, Metric
from tui_knn.knn.metrics.norms import gap, squared_gap
from tui_knn.knn.points import Points, differs

Rough = NDArray[np.floating[Any]]  # float32 where that will do

CACHED_CELLS = 60_000  # worked on at once, so that they stay in the processor's cache
PAIRS_WORTH_GROUPING = 500_000
QUERIES_PER_KIND, MOST_KINDS = 16, 64  # in a group of columns


class ScanMode(IntEnum):
    """A search moves on to a later mode when its shortlists are long."""

    QUICK = auto()  # in float32, if the values allow
    PRECISE = auto()  # in float64
    COUNTING = auto()  # with the arithmetic of an exact measure, so that equal totals are ties


def unbounded() -> np.errstate:
    """Rough totals may reach infinity, which only means that they rule nothing out."""
    return np.errstate(divide="ignore", over="ignore", invalid="ignore")


def above(totals: Any, factor: Any, addend: Any, valid_below: Any) -> Any:
    """The most that totals can really be. Past `valid_below` it divides by 0, to give infinity."""
    return (totals * factor + addend) / (totals <= valid_below)


def doubled(margin: Margin) -> Margin:
    """From the k-th rough total to the largest that a voter's can be."""
    factor, addend, valid_below = margin
    return Margin(factor * factor, addend * (1 + factor), valid_below / (2 * factor))


class RoughCopy:
    """The prepared training objects, as `rows` of numbers and then codes in one precision."""

    def __init__(self, train: Points, metric: Metric, mode: ScanMode, *, centred: bool) -> None:
        self.train, self.metric, self.mode = train, metric, mode
        self.dtype = metric.rough_type if mode is ScanMode.QUICK else np.float64
        self.origin = np.zeros(train.numeric)
        if centred and metric.ignores_origin:  # so that an offset does not use up the digits
            self.origin = middle_of(train.numbers)
        self.rows, fits = self._copy(train)
        if self.dtype is np.float32 and not fits:
            self.dtype = np.float64
            self.rows, _ = self._copy(train)
        if self.dtype is np.float64:
            self.mode = max(mode, ScanMode.PRECISE)
        self.nbytes = self.rows.nbytes
        weights = np.ones(train.width) if train.weights is None else train.weights
        # What each column's term is multiplied by, where weights are not in the values.
        factors = np.minimum(metric.factors(weights), np.finfo(self.dtype).max)
        self.factors: Rough = factors.astype(self.dtype)

    def of(self, points: Points) -> tuple[Rough, Margin | None]:
        """Some queries' rough copy, and the margin of their totals, unless those are exact."""
        rough, fits = self._copy(points)
        if fits and self._is_lossless(points, rough):
            return rough, None
        limits = np.finfo(self.dtype)
        with unbounded():
            margin = self.metric.margin(points, self.train, self.origin, float(limits.eps))
        if not fits or margin.factor > 1e3:  # beyond the copy's precision: rule nothing out
            rough, margin = np.zeros_like(rough), Margin(1.0, np.full(len(points), np.inf))
        underflow = points.width * float(limits.tiny)
        valid_below = min(margin.valid_below, float(limits.max) / 4)
        return rough, Margin(margin.factor, margin.addend + underflow, valid_below)

    def totals(
        self, queries: Rough, columns: Rough, at_once: int, first: int = 0
    ) -> Iterator[tuple[slice, Rough]]:
        """A few queries at a time, with their totals to each of some rows, from column `first` on.

        Words and coarse numbers repeat. Where a group of columns has few kinds among the queries,
        each kind's terms are worked out once.
        """
        tables, others = [], np.arange(first, len(columns))
        if len(queries) * columns.shape[1] >= PAIRS_WORTH_GROUPING and not self.metric.mirrored:
            for group, examples, kinds in _groups(queries, others):
                tables.append((self.fold(queries[examples], columns[group], group), kinds))
                others = np.setdiff1d(others, group, assume_unique=True)
        if len(others) < len(columns):
            columns = columns[others]
        for part in slices(len(queries), at_once):
            totals = self.fold(queries[part], columns, others)
            for table, kinds in tables:
                self.metric.combine(totals, table.take(kinds[part], axis=0), out=totals)
            yield part, totals

    def fold(self, queries: Rough, columns: Rough, which: Ints) -> Rough:
        """The totals of the terms in `which` columns, (queries, rows).

        `columns` holds just those, as (columns, rows) or as (columns, queries, rows).
        """
        count = columns.shape[-1]
        totals = np.zeros((len(queries), count), queries.dtype)
        if columns.ndim == 2:
            columns = np.broadcast_to(columns[:, None], (len(which), *totals.shape))
        with unbounded():
            for part in slices(len(queries), CACHED_CELLS // count):
                ours, theirs = queries[part].T[which, :, None], columns[:, part]
                self._add_terms(totals[part], ours, theirs, which)
                if self.metric.mirrored:
                    turned = np.zeros_like(totals[part])
                    self._add_terms(turned, -ours, theirs, which)
                    np.minimum(totals[part], turned, out=totals[part])
        return totals

    def _add_terms(self, totals: Rough, ours: Rough, theirs: Rough, which: Ints) -> None:
        combine, numeric = self.metric.combine, int(which.searchsorted(self.train.numeric))
        step = max(CACHED_CELLS // totals.size, 1)
        for term, start, stop in (self.metric.term, 0, numeric), (differs, numeric, len(which)):
            for at in range(start, stop, step):
                some = slice(at, min(at + step, stop))
                terms = term(ours[some], theirs[some])
                if self.train.weights is not None:
                    terms = terms * self.factors[which[some], None, None]
                folded = combine.reduce(terms, dtype=self.dtype) if step > 1 else terms[0]
                combine(totals, folded, out=totals)

    def _copy(self, points: Points) -> tuple[Rough, bool]:
        """The rough rows, and whether they fit: none is lost, and no sum of squares overflows."""
        longest = math.sqrt(np.finfo(self.dtype).max) / 1e4
        if self.dtype is np.float64 and not (points.codes.size or self.origin.any()):
            fits = points.training or largest_size(points.numbers) < longest
            return np.ascontiguousarray(points.numbers), fits
        rough: Rough = np.empty((len(points), points.width), self.dtype)
        rough[:, points.numeric :] = points.codes

        def convert(part: slice) -> bool:
            numbers = rough[part, : points.numeric]
            try:
                with np.errstate(under="raise", over="raise"):
                    np.subtract(points.numbers[part], self.origin, out=numbers, casting="same_kind")
            except FloatingPointError:
                return False
            return largest_size(numbers) < longest

        return rough, all(in_pieces(convert, rough))

    @cached_property
    def _largest(self) -> float:
        return max(in_pieces(lambda part: largest_size(self.rows[part]), self.rows))

    def _is_lossless(self, points: Points, rough: Rough) -> bool:
        """Whether every total is a whole number that this precision holds."""
        if not points.numeric:
            return points.weights is None
        if not (self.metric.term in (gap, squared_gap) and points.exact and self.train.exact):
            return False
        widest = min(largest_size(rough) + self._largest + 1, 2**53)
        most = points.width * self.metric.term(widest, 0)
        return bool(most < 2 / float(np.finfo(self.dtype).eps))


def middle_of(table: Any) -> Any:
    """A point among the rows: each column's median, in a sample."""
    sample = table[spaced(len(table), 100)]
    return np.sort(sample, axis=0)[len(sample) // 2]


def _groups(queries: Rough, columns: Ints) -> list[tuple[Ints, Ints, Ints]]:
    """Groups of columns, each with a query of every kind that it has, and every query's kind."""
    most = min(len(queries) // QUERIES_PER_KIND, MOST_KINDS)
    groups: list[Any] = []
    for at in columns.tolist():
        values, examples, kinds = np.unique(queries[:, at], return_index=True, return_inverse=True)
        if len(values) > most:
            continue
        if groups:
            joint = groups[-1][2] * most + kinds
            values, *together = np.unique(joint, return_index=True, return_inverse=True)
            if len(values) <= most:
                groups[-1] = np.append(groups[-1][0], at), *together
                continue
        groups.append((np.array([at]), examples, kinds))
    return groups
