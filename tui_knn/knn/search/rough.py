"""The rough copy of the objects that scans work on, how far it can be trusted, and its totals."""

import math
from enum import IntEnum, auto
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tui_knn.arrays import largest_size, slices, spaced
from tui_knn.cores import in_pieces
from tui_knn.knn.metrics.base import Margin, Metric
from tui_knn.knn.metrics.families import gap, squared_gap
from tui_knn.knn.points import Points, differs

Rough = NDArray[np.floating[Any]]  # float32 where that will do

CACHED_CELLS = 130_000  # worked on at once, so that they stay in the processor's cache
WORDS_AT_ONCE = 32  # few enough to count in a byte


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

    def fold(self, queries: Rough, columns: Rough, first: int = 0) -> Rough:
        """The totals of the terms in some columns, from the `first` on, as (queries, rows).

        `columns` holds just those, as (columns, rows) or as (columns, queries, rows).
        """
        count = columns.shape[-1]
        totals = np.zeros((len(queries), count), queries.dtype)
        if columns.ndim == 2:
            columns = np.broadcast_to(columns[:, None], (len(columns), *totals.shape))
        with unbounded():
            for part in slices(len(queries), CACHED_CELLS // count):
                ours, theirs = queries[part].T[first:, :, None], columns[:, part]
                self._add_terms(totals[part], ours, theirs, first)
                if self.metric.mirrored:
                    turned = np.zeros_like(totals[part])
                    self._add_terms(turned, -ours, theirs, first)
                    np.minimum(totals[part], turned, out=totals[part])
        return totals

    def _add_terms(self, totals: Rough, ours: Rough, theirs: Rough, first: int) -> None:
        combine, numeric = self.metric.combine, max(self.train.numeric - first, 0)
        is_weighted, step = self.train.weights is not None, max(CACHED_CELLS // totals.size, 1)
        for term, start, stop in (self.metric.term, 0, numeric), (differs, numeric, len(theirs)):
            dtype = self.dtype
            if term is differs and not is_weighted:  # bytes add up several times as fast
                dtype, step = np.uint8, WORDS_AT_ONCE
            for at in range(start, stop, step):
                some = slice(at, min(at + step, stop))
                terms = term(ours[some], theirs[some])
                if is_weighted:
                    terms = terms * self.factors[first:][some, None, None]
                if dtype is np.uint8:
                    terms = terms.view(dtype)
                folded = combine.reduce(terms, dtype=dtype) if step > 1 else terms[0]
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
        are_whole = points.weights is None and points.whole.all() and self.train.whole.all()
        if not (are_whole and self.metric.term in (gap, squared_gap)):
            return False
        widest = min(largest_size(rough) + self._largest + 1, 2**53)
        most = points.width * self.metric.term(widest, 0)
        return bool(most < 2 / float(np.finfo(self.dtype).eps))


def middle_of(table: Any) -> Any:
    """A point among the rows: each column's median, in a sample."""
    sample = table[spaced(len(table), 100)]
    return np.sort(sample, axis=0)[len(sample) // 2]
