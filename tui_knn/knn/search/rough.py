"""Rough copies of the objects, which scans work on, and how far their totals can be trusted."""

from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tui_knn.arrays import Bools, Floats, Ints, largest_size, spaced
from tui_knn.cores import in_pieces
from tui_knn.knn.metrics.base import Margin, Metric
from tui_knn.knn.points import Points
from tui_knn.knn.ties import ROUNDING, Bounds

Rough = NDArray[np.floating[Any]]  # float32 where that will do
LARGEST_SINGLE = 1e30  # leaves float32 room to add two values


class Way(IntEnum):
    """How to scan. A search moves on to a later way when its shortlists are long."""

    QUICK = auto()  # in float32, if the values allow
    PRECISE = auto()  # in float64
    COUNTING = auto()  # with the arithmetic of an exact measure, so that equal totals are ties


class Hits(NamedTuple):
    """Pairs of a query and a training row that may be near enough to vote."""

    queries: Ints
    rows: Ints
    totals: Rough
    followers: Ints | None = None  # unlisted objects of the same class and total, if counted

    def only(self, keep: Bools) -> Hits:
        kept = np.flatnonzero(keep)
        return Hits._make(each if each is None else each.take(kept) for each in self)

    def within(self, limits: Rough) -> Hits:
        """Those at most as far as their query's limit."""
        return self.only(self.totals <= limits.take(self.queries))


def unbounded() -> np.errstate:
    """Rough totals may reach infinity, which only means that they rule nothing out."""
    return np.errstate(divide="ignore", over="ignore", invalid="ignore")


def above(totals: Any, grow: Any, pad: Any, horizon: Any) -> Any:
    """The most that totals can really be. Past the horizon this divides by 0, to give infinity."""
    return (totals * grow + pad) / (totals <= horizon)


@dataclass(frozen=True, eq=False)
class Queries:
    """Objects whose neighbours are wanted."""

    points: Points
    rough: Rough
    margin: Margin
    lossless: bool  # small whole numbers: rough totals are the exact ones
    own: Ints | None = None  # under leave-one-out, the training row that each one is

    def __len__(self) -> int:
        return len(self.rough)

    def __getitem__(self, which: Ints | slice) -> Queries:
        if not isinstance(which, slice) and len(which) and (np.diff(which) == 1).all():
            which = slice(which[0], which[-1] + 1)  # this copies nothing
        margin = self.margin._replace(pad=self.margin.pad[which])
        own = None if self.own is None else self.own[which]
        return Queries(self.points[which], self.rough[which], margin, self.lossless, own)

    @cached_property
    def reach(self) -> Margin:
        """From the k-th rough total to the largest that a voter's can be: the margin, twice."""
        grow, pad, horizon = self.margin
        return Margin(grow * grow, pad * (1 + grow), horizon / (2 * grow))

    def limits(self, kth: Rough, which: Ints | slice = slice(None)) -> Floats:
        """The largest rough total that can still vote, given the k-th of the queries `which`."""
        grow, pad, horizon = self.reach
        with unbounded():
            return above(kth.astype(float), grow, pad[which], horizon)


class RoughCopy:
    """The rough copy of the training objects under one metric."""

    rows: Rough

    def __init__(
        self, train: Points, metric: Metric, way: Way = Way.QUICK, *, centred: bool = True
    ) -> None:
        """In float64, numbers that need not be `centred` serve as they are."""
        self.train, self.metric = train, metric
        self.numeric = train.numeric
        self.way, self.dtype = way, metric.rough_type if way is Way.QUICK else np.float64
        self._as_given = self.dtype is np.float64 and not centred and not train.codes.size
        if self._as_given:
            self.origin, self.rows = np.zeros(self.numeric), np.ascontiguousarray(train.numbers)
            return
        sample = train[spaced(len(train), 100)]
        # Where only differences matter, an offset need not use up the few digits there are.
        middle = np.sort(sample.numbers, axis=0)[len(sample) // 2]
        self.origin = middle * (metric.ignores_origin and centred)
        self.rows, self.largest = self._copy(train)
        if self.dtype is np.float32 and (self.largest == np.inf or not self._tells_apart(sample)):
            self.dtype = np.float64
            self.rows, self.largest = self._copy(train)
        self.way = way if self.dtype is np.float32 else max(way, Way.PRECISE)

    @cached_property
    def largest(self) -> float:
        return max(in_pieces(lambda part: largest_size(self.rows[part]), self.rows))

    @property
    def epsilon(self) -> float:
        return float(np.finfo(self.dtype).eps)

    @cached_property
    def factors(self) -> Rough:
        """What each column's term is multiplied by, where weights are not in the values."""
        weights = np.ones(self.train.width) if self.train.weights is None else self.train.weights
        return np.minimum(self.metric.factors(weights), np.finfo(self.dtype).max).astype(self.dtype)

    def queries(self, points: Points, own: Ints | None = None) -> Queries:
        rough, largest = self._copy(points)
        if self._is_lossless(points, largest):
            return Queries(points, rough, Margin(1.0, np.zeros(len(points))), True, own)
        limits = np.finfo(self.dtype)

        def margin_of(part: slice) -> Margin:
            with unbounded():
                return self.metric.margin(points[part], self.train, self.origin, self.epsilon)

        margins = in_pieces(margin_of, rough)
        underflow = points.width * float(limits.tiny)
        pad = np.concatenate([margin.pad for margin in margins]) + underflow
        grow = max(margin.grow for margin in margins)
        if largest == np.inf or grow > 1e3:  # beyond the copy's precision: rule nothing out
            rough, pad[:], grow = np.zeros_like(rough), np.inf, 1.0
        horizon = min(float(limits.max) / 4, *(margin.horizon for margin in margins))
        return Queries(points, rough, Margin(grow, pad, horizon), False, own)

    def one(self, point: Points) -> tuple[Rough, Margin]:
        """One query's rough row and margin."""
        numbers = point.numbers[0] - self.origin
        if self._usual and not point.codes.size:
            worst, margin = self._usual
            sizes = np.concatenate([np.abs(numbers), point.floor, point.ratio])
            if (sizes <= worst).all():
                return numbers.astype(self.dtype), margin
        queries = self.queries(point)
        return queries.rough[0], queries.margin._replace(pad=queries.margin.pad[0])

    @cached_property
    def _usual(self) -> tuple[Floats, Margin] | None:
        """Bounds on a query's distance from the origin and on its errors, and their one margin."""
        train = self.train
        if not self.metric.ignores_origin or train.object_error is not None:
            return None
        reach = 2 * np.abs(self.rows[:, : self.numeric]).max(axis=0).astype(float)
        corner = self.origin + np.copysign(reach, self.origin)
        floor, ratio = 4 * train.floor + 1e-12 * reach, 2 * train.ratio + 16 * ROUNDING
        grow, pad, horizon = self.queries(
            replace(train[:1], numbers=corner[None], floor=floor, ratio=ratio)
        ).margin
        usable = np.isfinite(pad[0])
        return (
            (np.concatenate([reach, floor, ratio]), Margin(grow, pad[0], horizon))
            if usable
            else None
        )

    def distances(self, queries: Queries, totals: Rough, which: Any) -> Bounds:
        """What rough totals say of the distances. `which` lines the queries up with the totals."""
        wide = totals.astype(float)
        if queries.lossless:
            exact = self.metric.finish(wide)
            return self.metric.rounded(Bounds(exact, exact), self.train.width)
        grow, pad, horizon = queries.margin
        low = np.maximum(np.minimum(wide, horizon) - pad[which], 0) / grow
        with unbounded():
            high = above(wide, grow, pad[which], horizon)
        return Bounds(self.metric.finish(low), self.metric.finish(high))

    def _copy(self, points: Points) -> tuple[Rough, float]:
        """The rough rows and their largest number, which is infinite if they do not fit."""
        if self._as_given:
            return np.ascontiguousarray(points.numbers), largest_size(points.numbers)
        rough: Rough = np.empty((len(points), points.width), self.dtype)
        rough[:, self.numeric :] = points.codes

        def convert(part: slice) -> float:
            numbers = rough[part, : self.numeric]
            try:
                with np.errstate(under="raise", over="raise"):
                    np.subtract(points.numbers[part], self.origin, out=numbers, casting="same_kind")
            except FloatingPointError:
                return np.inf
            return largest_size(numbers)

        largest = max(in_pieces(convert, rough))
        return rough, largest if self.dtype is np.float64 or largest < LARGEST_SINGLE else np.inf

    def _is_lossless(self, points: Points, largest: float) -> bool:
        if not self.numeric:
            return self.train.weights is None
        if not (points.exact and self.train.exact and self.metric.keeps_whole):
            return False
        total = points.width * self.metric.term(min(largest + self.largest + 1, 2**53), 0)
        return bool(total < 2 / self.epsilon)

    def _tells_apart(self, sample: Points) -> bool:
        """Whether this precision can rule most objects out. Only speed is at stake."""
        queries = self.queries(sample)
        with unbounded():
            terms = self.metric.term(queries.rough, np.roll(queries.rough, 1, axis=0))
            totals = self.metric.combine.reduce(terms, axis=1).astype(float)
        differ = (sample.numbers != np.roll(sample.numbers, 1, axis=0)).any(axis=1)
        blurred = differ & ~(queries.limits(totals) < 1.05 * totals)
        return bool(blurred.sum() <= differ.sum() / 2)
