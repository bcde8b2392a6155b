"""Leave-one-out, with the answers of a fit without each object, but with no such fit being made.

Without one object, a median, a mean, a range, a rank or a profile follows from the whole table's
in a few steps. So `Refits` can place any training row as any object's own fit would.

An object's own fit is close to the whole one. So an ordinary search, with its ranges widened by
that much, finds the few candidates to measure in it. Where those are not few, the object is
scanned against every row in its own fit. That costs the same on any data, so there is no cliff.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.knn.metrics import Metric
from tui_knn.knn.metrics.angles import Cosine
from tui_knn.knn.metrics.base import Margin
from tui_knn.knn.metrics.canberra import Canberra
from tui_knn.knn.metrics.norms import Hamming, Norm
from tui_knn.knn.points import Points, storage_error
from tui_knn.knn.scales import Linear, Rank, Scaling, profile_columns, rescaled
from tui_knn.knn.search import Search
from tui_knn.knn.search.index import LEFT_OUT, Index, Queries, representatives_of
from tui_knn.knn.search.rough import Rough, RoughCopy, ScanMode, unbounded
from tui_knn.knn.space import Space, median
from tui_knn.knn.ties import ROUNDING, Bounds
from tui_knn.knn.vote import Neighbours

PLACED_AT_ONCE = 100_000  # numbers
ROWS_PER_CANDIDATE = 25  # scanning that many in an object's own fit costs as much as measuring one
FLATTEST = 30  # rows whose direction is so easily turned that they are always measured


class Refits:
    """Every training object's own fit. Tables here are (columns, objects).

    In an object's fit, a value v of the whole fit becomes (v + e) × s. Its `stretch` bounds s and
    1/s, and its `moves` bound e for each column, in all but the `restless` rows.
    """

    def __init__(self, space: Space) -> None:
        self.space, values = space, space.training.values.compress(~space.nominal, axis=1)
        self._values, self._gaps = values.T.copy(), np.isnan(values).T.copy()
        self._fills = _medians_of_others(self._values, space.medians)
        self.moves = np.abs(self._fills - space.medians[:, None])
        self.refills = self.moves.any(axis=0)  # whether a gap is filled differently
        self.stretch, self.restless = np.ones(len(values)), np.zeros(len(values), dtype=bool)
        filled = np.where(self._gaps.any(axis=1), self._fills.T, 0)
        stored = np.maximum(storage_error(np.nan_to_num(values)), storage_error(filled))[:, None]
        self._floor, self._ratio = np.zeros_like(self._fills), stored + 0 * self._fills
        if isinstance(space.scaling, Linear):
            self._fit_linear(space.scaling, stored)
        elif isinstance(space.scaling, Rank):
            self._fit_ranks(values)
        self.changes = self.moves.any(axis=0) | (self.stretch > 1)  # the numbers
        # The ranges that are measured in an object's fit have a width too.
        self.moves += 4 * (self._floor * self.stretch + self._ratio * np.abs(space.train.numbers.T))
        self.stretch *= 1 + 1e-9 + 4 * self._ratio.max(axis=0, initial=0)
        self.nbytes = 8 * self._values.nbytes

    @staticmethod
    def can_follow(scaling: Scaling) -> bool:
        return type(scaling) in (Scaling, Linear, Rank)

    def place(self, metric: Metric, objects: Ints, rows: Ints) -> Points:
        """Each row in the fit of the object beside it, without its codes. The two broadcast."""
        space, shape = self.space, np.broadcast_shapes(objects.shape, rows.shape)

        def own(table: Floats) -> Floats:
            return table.take(objects, axis=1)

        def as_rows(table: Floats) -> Floats:
            return (
                np.broadcast_to(table, (len(table), *shape)).reshape(len(table), math.prod(shape)).T
            )

        numbers, floor, ratio = self._values.take(rows, axis=1), own(self._floor), own(self._ratio)
        if self._gaps.any():
            numbers = np.where(self._gaps.take(rows, axis=1), own(self._fills), numbers)
        if isinstance(space.scaling, Linear):
            fit = self._linear
            numbers = rescaled(numbers, own(fit.origin), own(fit.centre), own(fit.spread), floor)
        elif isinstance(space.scaling, Rank):
            itself = np.where(own(self._gaps), own(self._fills), own(self._values))
            counts = numbers - np.clip(numbers - itself, -1, 1)
            if self._gaps.any():
                gaps = self._gaps.sum(axis=1).reshape(-1, *[1] * len(shape))
                counts += gaps * (1 + np.clip(numbers - own(self._fills), -1, 1))
            numbers = (counts - 1) / (2 * len(space.training) - 2)
        points = replace(
            space.train, numbers=as_rows(numbers), codes=np.empty((math.prod(shape), 0)),
            floor=as_rows(floor), ratio=as_rows(ratio), profiles=None,
        )  # fmt: skip
        if space.profiles and metric.uses_profiles:
            return replace(points, profiles=self.profiles(objects, rows).T)
        return points

    def profiles(self, objects: Ints, rows: Ints) -> Floats:
        """The profiles of each row in the fit of the object beside it, (columns, pairs)."""
        codes, counts, classes = self._words
        is_its_class = classes.take(objects, axis=1)
        is_its_word = codes.take(rows, axis=1) == codes.take(objects, axis=1)
        counts = counts.take(rows, axis=2) - is_its_word[:, None] * is_its_class
        sizes = classes.sum(axis=1).reshape(-1, *[1] * objects.ndim) - is_its_class
        return profile_columns(counts, sizes)

    def profile_moves(self) -> Floats:
        """The most that any row's profiles can move in each object's fit, (objects, columns)."""
        train, everyone = self.space.train, np.arange(len(self.space.train))
        _, counts, classes = self._words
        # Rows with another word than the object's feel only the change in the classes' sizes.
        rarest = counts.sum(axis=1).min(axis=1).repeat(len(classes))
        others = 1 / (len(train) - 1) / (rarest + 1)
        assert train.profiles is not None
        return np.abs(self.profiles(everyone, everyone).T - train.profiles) + others

    @cached_property
    def _words(self) -> tuple[Floats, Ints, Bools]:
        """Each row's codes, with NaN for a gap; n(v, c) of its words; and its class, as flags."""
        training, profiles = self.space.training, self.space.profiles
        assert profiles is not None
        codes = training.values.T[training.nominal]
        classes = profiles.classes[:, None] == training.labels
        return codes, profiles.counts(self.space.train.codes), classes

    def _fit_linear(self, whole: Linear, stored: Floats) -> None:
        values, fills, others = self._values, self._fills, self._values.shape[1] - 1
        gaps = self._gaps.sum(axis=1, keepdims=True) - self._gaps
        filled = np.where(gaps > 0, fills, np.nan)
        low = np.fmin(_of_others(np.fmin, values, np.nan), filled)
        high = np.fmax(_of_others(np.fmax, values, np.nan), filled)
        moments = None
        if whole.is_standard:
            # Taken about the median, which is within a deviation of the mean, no sum cancels.
            middle = self.space.medians[:, None]
            apart, step, known = np.nan_to_num(values - middle), fills - middle, others - gaps
            sums, squares = _of_others(np.add, apart, 0), _of_others(np.add, apart**2, 0)
            mean = (sums - known * step) / others
            variance = (squares - 2 * step * sums + known * step**2) / others - mean**2
            moments = np.clip(fills - low + mean, 0, high - low), np.sqrt(np.maximum(variance, 0))
        self._linear = fit = Linear(low, high, stored, moments)
        self._floor, self._ratio = fit.errors(stored)
        self._floor[low.min(axis=1) == high.max(axis=1)] = 0
        origin, centre, spread = whole.origin[:, None], whole.centre[:, None], whole.spread[:, None]
        self.moves = (self.moves + np.abs(fit.origin - origin + (fit.centre - centre))) / spread
        self.stretch = np.maximum(fit.spread / spread, spread / fit.spread).max(axis=0, initial=1)

    def _fit_ranks(self, values: Floats) -> None:
        """From here on a value stands as its count among the known ones, in the same order."""
        known, count = Rank(values), len(values)
        self._values, self._fills = (
            known.counts(each.T).T.copy() for each in (self._values, self._fills)
        )
        shifts = np.abs(self._fills - known.counts(self.space.medians[None]).T)
        self.moves, self._ratio = (1 + shifts / 2) / (count - 1), np.full_like(shifts, ROUNDING)
        # The gaps' common value can pass the values next to the median, whose ranks then jump.
        low, high = self._fills.min(axis=1, keepdims=True), self._fills.max(axis=1, keepdims=True)
        self.restless = ((low < high) & (low <= self._values) & (self._values <= high)).any(axis=0)


def _medians_of_others(values: Floats, medians: Floats) -> Floats:
    """What fills each column's gaps once each object is left out."""
    fills = medians[:, None].repeat(values.shape[1], axis=1)
    for column, fill in zip(values, fills, strict=True):
        known = np.sort(column[~np.isnan(column)])
        if 0 < len(known) < len(column):
            middle = len(known) // 2
            fill[column < known[middle]] = median(known[1:])
            fill[column == known[middle]] = median(np.delete(known, middle))
            fill[column > known[middle]] = median(known[:-1])
    return fills


def _of_others(combine: np.ufunc, table: Floats, nothing: float) -> Floats:
    """For each cell, the others in its row combined. Sums go by pairs, and nothing is taken off."""
    sides = []
    for ordered in table, table[:, ::-1]:
        before, step = np.c_[np.full(len(table), nothing), ordered[:, :-1]], 1
        while step < table.shape[1]:
            before[:, step:] = combine(before[:, step:], before[:, :-step])
            step *= 2
        sides.append(before)
    return combine(sides[0], sides[1][:, ::-1])


class DistanceBound(NamedTuple):
    """How far a total can be from the whole fit's in an object's own fit, or the other way."""

    widen: Callable[[Bounds, Ints], Bounds]  # totals, and the object that each belongs to
    restless: Bools  # the rows that it does not hold for


def distance_bound(metric: Metric, refits: Refits) -> DistanceBound | None:
    """None for a metric of which nothing is known."""
    train, stretch, restless = refits.space.train, refits.stretch, refits.restless
    moves = replace(train, numbers=refits.moves.T, offsets=None)
    if train.profiles is not None and metric.uses_profiles:
        moves = replace(moves, profiles=refits.profile_moves())
    match metric:
        case Hamming():
            return None
        case Cosine():  # a vector that moves by r times its length turns by at most r(1 + r)
            numbers, move = (
                train.stretched().numbers,
                np.linalg.norm(moves.stretched().numbers, axis=1),
            )
            length = np.linalg.norm(metric.centred(numbers), axis=1)
            by_stretch, by_move = np.linalg.norm(numbers, axis=1) / length, 1 / length
            frailty = np.fmin(
                by_stretch * np.median(stretch - 1) + by_move * np.median(move), np.inf
            )
            frail = max(np.sort(frailty)[-FLATTEST:][0], 10 * np.median(frailty))
            restless = restless | (frailty > frail)
            worst = (each.max(initial=0, where=~restless) for each in (by_stretch, by_move))
            turns = [
                (stretch - 1) * a + stretch * move * b for a, b in ((by_stretch, by_move), worst)
            ]
            return DistanceBound(
                _of_norm(2, np.ones_like(move), sum(r * (1 + r) for r in turns)), restless
            )
        case Norm():  # by the triangle inequality
            added = 2 * metric.prepare(moves).numbers.sum(axis=1)
            return DistanceBound(_of_norm(metric.power, stretch, added), restless)
        case Canberra():
            return DistanceBound(
                _of_canberra(metric.prepare(train), metric.prepare(moves)), restless
            )
    return None


def _of_norm(power: float, stretch: Floats, added: Any) -> Callable[[Bounds, Ints], Bounds]:
    added = np.fmin(added, 1e300)  # NaN means that anything can happen

    def widen(totals: Bounds, objects: Ints) -> Bounds:
        low, high = (side ** (1 / power) for side in totals)
        low = np.maximum(low - added[objects], 0) / stretch[objects]
        return Bounds(low**power, ((high + added[objects]) * stretch[objects]) ** power)

    return widen


def _of_canberra(train: Points, moves: Points) -> Callable[[Bounds, Ints], Bounds]:
    """A stretch cancels. As in `Canberra`, a term t becomes at most (t + r + rt) / (1 − r − rt).
    No weighted term is above the total."""
    weights = np.ones(train.numeric) if train.weights is None else train.weights[: train.numeric]
    shares = np.fmin(moves.numbers / np.maximum(np.abs(train.numbers) - moves.numbers, 1e-300), 1)
    added, most = shares @ weights, shares.max(axis=1, initial=0) + 1e-9
    steepest = (shares / np.where(weights > 0, weights, 1)).max(axis=1, initial=0) + 1e-300

    def widen(totals: Bounds, objects: Ints) -> Bounds:
        (low, high), r, slope = totals, most[objects], steepest[objects]
        low = np.maximum(low * (1 - r) - added[objects], 0) / (1 + r + slope * low)
        return Bounds(low, (high * (1 + r) + added[objects]) / np.maximum(1 - r - slope * high, 0))

    return widen


class RefitIndex(Index):
    """An index that meets each query with the rows as its own fit places them."""

    def __init__(
        self, refits: Refits, rough: RoughCopy, representatives: Ints | None, *, per_class: bool
    ) -> None:
        super().__init__(rough, refits.space.training, representatives, per_class=per_class)
        self._refits, self._rows = refits, np.concatenate(self.pools)

    def prepared(
        self, own: Ints, rows: Ints, *, training: bool = True, words: bool = True
    ) -> Points:
        """Each row, ready to be measured in the fit of the object beside it."""
        metric, points = self.rough.metric, self._refits.place(self.rough.metric, own, rows)
        if words or points.profiles is not None:
            codes = self._refits.space.train.codes
            codes = codes.take(rows, axis=0) if words else codes[:1]
            points = replace(points, codes=codes if training else np.where(codes < 0, -2, codes))
        return metric.prepare(replace(points, training=training))

    def queries(self, objects: Ints, points: Points, own: Ints | None) -> Queries:
        # The rows have the errors of the queries' fits. The epsilon leaves room for their turning.
        train = replace(self.rough.train, floor=points.floor, ratio=points.ratio)
        with unbounded():
            factor, addend, valid_below = self.rough.metric.margin(
                points, train, self.rough.origin, 1e-13
            )
        margin = Margin(min(factor, 1e100), addend + 1e-300, min(valid_below, 1e300))
        return Queries(
            self,
            objects,
            points,
            own,
            np.hstack([points.numbers, points.codes]),
            margin,
            lossless=False,
        )

    def measure(self, points: Points, own: Ints | None, rows: Ints) -> Bounds:
        assert own is not None
        return self.rough.metric.measure(points, self.prepared(own, rows))

    def totals(self, queries: Queries, span: slice) -> Iterator[tuple[slice, Rough]]:
        assert queries.own is not None
        rough, rows = self.rough, self._rows[span]
        moving = rough.train.width - min(
            rough.train.codes.shape[1], self._refits.space.train.codes.shape[1]
        )
        at_once = PLACED_AT_ONCE // (len(rows) * max(moving, 1))
        for part, totals in rough.totals(queries.rough, self.columns[:, span], at_once, moving):
            theirs = self.prepared(queries.own[part, None], rows[None], words=False)
            columns = (theirs.numbers if theirs.numeric else theirs.codes).T.reshape(
                moving, *totals.shape
            )
            terms = rough.fold(queries.rough[part], columns, np.arange(moving))
            yield part, rough.metric.combine(totals, terms, out=totals)


class LeaveOneOut(Search):
    """A search for the training objects in `rows`, each in its own fit.

    `index_in` gives the whole fit's index for a mode, with the given representatives.
    """

    def __init__(
        self,
        index_in: Callable[[Ints, ScanMode], Index],
        refits: Refits,
        metric: Metric,
        rows: Ints,
        depth: int,
        *,
        per_class: bool,
    ) -> None:
        space, training = refits.space, refits.space.training
        with unbounded():
            self._bound = distance_bound(metric, refits)
        # Rows stay identical in every fit only if they have the same gaps.
        as_given = np.nan_to_num(training.values, nan=-1e101)
        twins = replace(space.train, numbers=as_given, codes=as_given[:, :0], profiles=None)
        representatives = representatives_of(twins, training.labels, depth + 1, per_class=per_class)
        if representatives is None:
            representatives = np.arange(len(training))
        steady = (
            representatives
            if self._bound is None
            else np.where(self._bound.restless, LEFT_OUT, representatives)
        )
        points = space.place(training.values[rows])
        super().__init__(lambda mode: index_in(steady, mode), points, rows, depth, remembers=True)

        assert self._own is not None
        rough = RoughCopy(self.index.rough.train, metric, ScanMode.COUNTING, centred=False)
        self._refit = refit = RefitIndex(refits, rough, representatives, per_class=per_class)
        own_points = refit.prepared(self._own, self._own, training=False)
        self._exactly = Search(lambda _: refit, own_points, self._own, depth, is_prepared=True)
        self._restless = [pool[steady[pool] == LEFT_OUT] for pool in refit.pools]
        self.nbytes += self._exactly.nbytes + 2 * refit.nbytes

    def queries(self, which: slice | Ints) -> Queries:
        return replace(super().queries(which), lossless=False)

    def class_distances(self, queries: Queries, k: int) -> Bounds | None:
        if self._bound is None or self._bound.restless.any():
            return None
        return super().class_distances(queries, k)

    def distances(self, queries: Queries, totals: Any, which: Any) -> Bounds:
        assert self._bound is not None and queries.own is not None
        with unbounded():
            widened = self._bound.widen(queries.exact_totals(totals, which), queries.own[which])
        return Bounds(*map(self.index.rough.metric.finish, widened))

    def measure(self, objects: Ints, rows: Ints) -> Bounds:
        return self._exactly.measure(objects, rows)

    def candidates(self, pool: int, queries: Queries, k: int) -> Iterator[Neighbours]:
        index, is_far = queries.index, np.ones(len(queries), dtype=bool)
        few = len(index.pools[pool]) // ROWS_PER_CANDIDATE
        if (
            self._bound is not None
            and len(self._restless[pool]) < few
            and k < len(index.pools[pool])
        ):
            reaching = self._reaching(pool, queries, k)
            near = np.flatnonzero(np.isfinite(reaching.margin.addend))
            room = len(near) * (few + 4 * k) + 64 * len(index.pools[pool])
            found = index.shortlist(pool, reaching[near], k, room) if len(near) else None
            if found is not None:
                is_far[near] = False
                for each in found._replace(queries=queries[near]).neighbours(self.distances):
                    yield self._with_restless(each, self._restless[pool])
        if is_far.any():
            yield from self._exactly.candidates(
                pool, self._exactly.queries(queries.objects[is_far]), k
            )

    def _reaching(self, pool: int, queries: Queries, k: int) -> Queries:
        """The queries with a margin that takes in all who may vote in their own fits."""
        assert self._bound is not None and queries.own is not None
        smallest, _ = queries.index.scan(pool, queries, k + 1, 0)
        kth = queries.exact_totals(smallest[:, -1], slice(None))
        with unbounded():
            widest = self._bound.widen(self._bound.widen(kth, queries.own), queries.own).high
            beyond = np.fmin(queries.limits(widest) * (1 + 1e-6) - kth.low, np.inf)
        return replace(queries, margin=Margin(1.0, np.where(beyond < 1e30, beyond / 2, np.inf)))

    def _with_restless(self, near: Neighbours, rows: Ints) -> Neighbours:
        """With those rows added, at distances that are still to be measured."""
        assert self._own is not None
        if not len(rows):
            return near
        copies = self._refit.copies[rows] - (
            rows == self._refit.representative_of(self._own[near.objects, None])
        )
        low, rows = np.where(copies > 0, 0, np.nan), np.broadcast_to(rows, copies.shape)
        lists: Any = near.rows, near.labels, near.copies, *near.distances
        added = rows, self._refit.labels[rows], copies, low, low + np.inf
        rows, labels, copies, low, high = map(np.hstack, zip(lists, added, strict=True))
        return Neighbours(near.objects, rows, labels, copies, Bounds(low, high))
