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
from functools import cached_property, partial
from typing import Any

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints, slices
from tui_knn.knn.metrics import Metric
from tui_knn.knn.metrics.base import Margin
from tui_knn.knn.metrics.families import Canberra, Cosine, Hamming, Norm, Pearson, gap_over_sizes
from tui_knn.knn.points import Points, storage_error
from tui_knn.knn.scales import Linear, Rank, Scaling, profile_columns, rescaled
from tui_knn.knn.search import Search
from tui_knn.knn.search.choice import ScanJob
from tui_knn.knn.search.index import LEFT_OUT, Index, Queries, Shortlist, representatives_of
from tui_knn.knn.search.rough import Rough, RoughCopy, ScanMode, unbounded
from tui_knn.knn.space import Space, median
from tui_knn.knn.ties import ROUNDING, Bounds
from tui_knn.knn.vote import Neighbours, Precision, Tally, Vote

PLACED_AT_ONCE = 100_000  # numbers
ROWS_PER_CANDIDATE = 6  # scanning that many in an object's own fit costs as much as measuring one
MOST_HITS = 4_000_000  # at once
MOST_RESTLESS = 30  # rows that move so much more than the rest that they are always measured

type DistanceBound = Callable[[Bounds, Ints], Bounds]
"""From totals in the whole fit to those in each object's own fit, or the other way."""


class Refits:
    """Every training object's own fit. Tables here are (columns, objects).

    In an object's fit, a value v of the whole fit becomes (v + e) × s. Its `stretch` bounds s and
    1/s, and its `moves` bound e for each column. A row may move further by its own `jumps`, and a
    `restless` row by any amount.
    """

    SCALINGS = Scaling, Linear, Rank  # that it can follow

    def __init__(self, space: Space) -> None:
        self.space, values = space, space.training.values.compress(~space.nominal, axis=1)
        self._values, self._gaps = values.T.copy(), np.isnan(values).T.copy()
        self._fills = _medians_of_others(self._values, space.medians)
        self.moves = np.abs(self._fills - space.medians[:, None])
        self.jumps = np.zeros_like(self.moves)
        self._refills = self.moves.any(axis=0)
        self.stretch, self.restless = np.ones(len(values)), np.zeros(len(values), dtype=bool)
        filled = np.where(self._gaps.any(axis=1), self._fills.T, 0)
        stored = np.maximum(storage_error(np.nan_to_num(values)), storage_error(filled))[:, None]
        self._floor, self._ratio = np.zeros_like(self._fills), stored + 0 * self._fills
        if isinstance(space.scaling, Linear):
            self._fit_linear(space.scaling, stored)
        elif isinstance(space.scaling, Rank):
            self._fit_ranks(values)
        self.changes = self.moves.any(axis=0) | (self.stretch > 1)
        # The ranges that are measured in an object's fit have a width too.
        self.moves += 4 * (self._floor * self.stretch + self._ratio * np.abs(space.train.numbers.T))
        self.stretch *= 1 + 1e-9 + 4 * self._ratio.max(axis=0, initial=0)
        self.nbytes = 8 * self._values.nbytes

    def matter_to(self, metric: Metric) -> Bools:
        """The objects whose leaving could change a distance."""
        if self.space.profiles and metric.uses_profiles:
            return np.ones_like(self.changes)
        return self._refills if isinstance(metric, Hamming) else self.changes

    def place(self, metric: Metric, objects: Ints, rows: Ints, like: Points | None) -> Points:
        """Each row, prepared in the fit of the object beside it. The two broadcast.

        They take their words from the points that they are `like`, or else have none.
        """
        space, shape = self.space, np.broadcast_shapes(objects.shape, rows.shape)
        pairs = math.prod(shape)

        def own(table: Floats) -> Floats:
            return table.take(objects, axis=1)

        def as_rows(table: Floats) -> Floats:
            return np.broadcast_to(table, (len(table), *shape)).reshape(len(table), pairs).T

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
        profiles = None
        if space.profiles and metric.uses_profiles:
            profiles = self.profiles(objects, rows).T
        points = like or replace(space.train, codes=np.empty((pairs, 0)))
        points = replace(points, numbers=as_rows(numbers), profiles=profiles)
        return metric.prepare(replace(points, floor=as_rows(floor), ratio=as_rows(ratio)))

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
        self._values, self._fills = known.counts(values).T.copy(), known.counts(self._fills.T).T
        medians = known.counts(self.space.medians[None]).T
        shifts = np.abs(self._fills - medians)
        self.moves, self._ratio = (1 + shifts / 2) / (count - 1), np.full_like(shifts, ROUNDING)
        # The gaps' common value can pass the values next to the median, whose ranks then jump.
        fills = self._fills.min(axis=1, keepdims=True), self._fills.max(axis=1, keepdims=True)
        passed = np.sign(self._values - np.array(fills)) - np.sign(self._values - medians)
        jumps = np.abs(passed).max(axis=0) * self._gaps.sum(axis=1, keepdims=True) / (2 * count - 2)
        self.restless = _outliers(np.linalg.norm(jumps, axis=0), 2)
        self.jumps = jumps * ~self.restless


def _outliers(sizes: Floats, times: float) -> Bools:
    """The few that are that many `times` as large as all but the few largest."""
    return sizes > times * np.sort(sizes)[-MOST_RESTLESS:][0]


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


def distance_bound(metric: Metric, refits: Refits) -> tuple[DistanceBound, Bools]:
    """The bound, and the rows that it does not hold for: all, if nothing is known of the metric."""
    train, stretch, restless = refits.space.train, refits.stretch, refits.restless
    moves = replace(train, numbers=refits.moves.T, offsets=None)
    jumps = replace(train, numbers=refits.jumps.T).stretched().numbers
    if isinstance(metric, Cosine):
        move = np.linalg.norm(moves.stretched().numbers, axis=1)
        return _of_angle(metric, refits, move + np.linalg.norm(jumps, axis=1).max())
    if isinstance(metric, Hamming) or not isinstance(metric, Norm | Canberra):
        return _of_norm(1, stretch, stretch * np.inf), np.ones_like(restless)
    if train.profiles is not None:
        moves = replace(moves, profiles=refits.profile_moves())
    moves = metric.prepare(moves)
    if isinstance(metric, Canberra):
        return _of_canberra(metric, refits, moves.numbers), restless
    # By the triangle inequality, and no higher power gives more.
    power = min(metric.power, 2) if metric.combine is np.add else np.inf
    move, jump = (np.linalg.norm(each, power, axis=1) for each in (moves.numbers, jumps))
    return _of_norm(metric.power, stretch, 2 * move + jump + jump.max()), restless


def _of_norm(power: float, stretch: Floats, added: Floats) -> DistanceBound:
    def widen(totals: Bounds, objects: Ints) -> Bounds:
        low, high = (side ** (1 / power) for side in totals)
        low = np.maximum(low - added[objects], 0) / stretch[objects]
        return Bounds(low**power, ((high + added[objects]) * stretch[objects]) ** power)

    return widen


def _of_angle(metric: Cosine, refits: Refits, move: Floats) -> tuple[DistanceBound, Bools]:
    """If a vector moves by r times its length, its direction moves by at most r(1 + r)."""
    numbers, stretch = refits.space.train.stretched().numbers, refits.stretch
    size, length = (np.linalg.norm(each, axis=1) for each in (numbers, metric.centred(numbers)))

    def turn(size_per_length: Any, length: Any) -> Floats:
        r = (stretch - 1) * size_per_length + stretch * move / length
        if _lies_on_a_line(metric, refits.space):
            return np.where(r < 1, 0, np.inf)
        return np.fmin(r * (1 + r), np.inf)

    frailty = np.fmin((np.median(stretch - 1) * size + np.median(move)) / length, np.inf)
    frail = _outliers(frailty, 1) & (frailty > 10 * np.median(frailty))
    restless = refits.restless | frail
    worst = (size / length)[~restless].max(initial=0), length[~restless].min(initial=np.inf)
    return _of_norm(2, np.ones_like(move), turn(size / length, length) + turn(*worst)), restless


def _lies_on_a_line(metric: Metric, space: Space) -> bool:
    """Whether all objects have one direction, which they keep unless they shrink to nothing."""
    return isinstance(metric, Pearson) and space.train.numeric == 2


def _of_canberra(metric: Metric, refits: Refits, moves: Floats) -> DistanceBound:
    """A stretch cancels. As in `Canberra`, a term t becomes at most (t + r + rt) / (1 − r − rt).
    No weighted term is above the total."""
    train = metric.prepare(refits.space.train)
    weights = np.ones(train.numeric) if train.weights is None else train.weights[: train.numeric]
    jumps = np.pad(refits.jumps.T, ((0, 0), (0, train.numeric - len(refits.jumps))))  # for profiles
    sizes = np.maximum(np.abs(train.numbers) - moves - jumps, 1e-300)
    shares = np.fmin(moves / sizes, 1)
    has_signs = train.signed or isinstance(refits.space.scaling, Linear)  # in any of the fits
    if metric.term is gap_over_sizes or not has_signs:
        # Then t ≤ 1. Its slope is at most 2/|x| in both values together, and 1/2|x| in x alone.
        move, jump = np.fmin([2 * shares, jumps / sizes / 2], 1) @ weights
        return _of_norm(1, np.full(len(train), 1 + 1e-9), move + jump + jump.max())
    added, most = shares @ weights, shares.max(axis=1, initial=0) + 1e-9
    steepest = (shares / np.where(weights > 0, weights, 1)).max(axis=1, initial=0) + 1e-300

    def widen(totals: Bounds, objects: Ints) -> Bounds:
        (low, high), r, slope = totals, most[objects], steepest[objects]
        low = np.maximum(low * (1 - r) - added[objects], 0) / (1 + r + slope * low)
        return Bounds(low, (high * (1 + r) + added[objects]) / np.maximum(1 - r - slope * high, 0))

    return widen


class RefitIndex(Index):
    """An index that meets each query with the rows as its own fit places them."""

    def __init__(self, refits: Refits, rough: RoughCopy, pools: int, representatives: Ints) -> None:
        super().__init__(rough, refits.space.training, pools, representatives, None)
        self._rows, self._words = np.concatenate(self.pools), refits.space.train
        self._place = partial(refits.place, rough.metric)

    def queries(self, objects: Ints, points: Points, own: Ints | None) -> Queries:
        # The rows have the errors of the queries' fits. The epsilon leaves room for their turning.
        train = replace(self.rough.train, floor=points.floor, ratio=points.ratio)
        with unbounded():
            margin = self.rough.metric.margin(points, train, self.rough.origin, 1e-13)
        margin = Margin(min(margin[0], 1e100), margin.addend + 1e-300, min(margin[2], 1e300))
        rough = np.hstack([points.numbers, points.codes])
        return Queries(self, objects, points, own, rough, margin, lossless=False)

    def measure(self, points: Points, own: Any, rows: Ints) -> Bounds:
        return self.rough.metric.measure(points, self._place(own, rows, self._words[rows]))

    def totals(self, queries: Queries, span: slice) -> Iterator[tuple[slice, Rough]]:
        assert queries.own is not None
        rough, rows = self.rough, self._rows[span]
        # The words come last, and are the same in every fit.
        moving = rough.train.width - min(rough.train.codes.shape[1], self._words.codes.shape[1])
        at_once = PLACED_AT_ONCE // (len(rows) * max(moving, 1))
        for part in slices(len(queries), at_once):
            totals = rough.fold(queries.rough[part], self.columns[moving:, span], moving)
            placed = self._place(queries.own[part, None], rows[None], None)
            columns = (placed.numbers if placed.numeric else placed.codes).T
            terms = rough.fold(queries.rough[part], columns.reshape(moving, *totals.shape))
            yield part, rough.metric.combine(totals, terms, out=totals)


class LeaveOneOut(Search):
    """A search for the training objects in `rows`, each in its own fit."""

    _own: Ints

    def __init__(self, index_in: Callable[..., Index], job: ScanJob, refits: Refits, rows: Ints):
        space, training, metric = refits.space, refits.space.training, job.metric
        with unbounded():
            self._widen, self._restless = distance_bound(metric, refits)
        # Rows stay identical in every fit only if they have the same gaps.
        as_given = np.nan_to_num(training.values, nan=-1e101)
        twins = replace(space.train, numbers=as_given, codes=as_given[:, :0], profiles=None)
        self._representatives = representatives_of(twins, training.labels, job.depth + 1, job.pools)
        steady = self._representatives
        if _lies_on_a_line(metric, space):  # then all but the restless are as good as identical
            twins = replace(twins, numbers=np.c_[self._restless * 1.0])
            steady = representatives_of(twins, training.labels, job.depth + 1, job.pools)
        steady = np.where(self._restless, LEFT_OUT, steady)
        points = metric.prepare(space.place(training.values[rows]))
        index_in = partial(index_in, representatives=steady)
        # Each class's distances are worth keeping, but a widened shortlist serves only one k.
        super().__init__(index_in, points, rows, job.depth, keeps=job.pools > 1)

        rough = RoughCopy(self.index.rough.train, metric, ScanMode.COUNTING, centred=False)
        refit = RefitIndex(refits, rough, job.pools, self._representatives)
        points = refits.place(metric, self._own, self._own, space.place(training.values[self._own]))
        self._in_own_fits = Search(lambda _: refit, points, self._own, job.depth)
        self.nbytes += self._in_own_fits.nbytes + 2 * refit.nbytes

    def tallies(self, vote: Vote, precision: Precision) -> Iterator[Tally]:
        if precision is not Precision.DECISIONS:  # a widened range is no score
            precision = Precision.SCORES
        return super().tallies(vote, precision)

    def queries(self, which: slice | Ints) -> Queries:
        return replace(super().queries(which), lossless=False, widen=self._widen)

    def class_distances(self, queries: Queries, k: int) -> Bounds | None:
        return None if self._restless.any() else super().class_distances(queries, k)

    def measure(self, objects: Ints, rows: Ints) -> Bounds:
        return self._in_own_fits.measure(objects, rows)

    def candidates(self, pool: int, queries: Queries, k: int) -> Iterator[Neighbours]:
        exactly, far = self._in_own_fits, queries.objects
        rows = exactly.index.pools[pool]
        restless, few = rows[self._restless[rows]], len(rows) // ROWS_PER_CANDIDATE
        if len(restless) < few and k < len(rows) - len(restless):
            for found in self._widened_shortlists(pool, queries, k, few + 4 * k):
                far = np.setdiff1d(far, found.queries.objects)
                for each in found.neighbours():
                    yield self._with_restless(each, restless) if len(restless) else each
        for part in slices(len(far), exactly.batch_size() // 4):
            self.may_be_cancelled()
            yield from exactly.candidates(pool, exactly.queries(far[part]), k)

    def _widened_shortlists(
        self, pool: int, queries: Queries, k: int, few: int
    ) -> Iterator[Shortlist]:
        """All who may vote in the objects' own fits, for those objects that have only a `few`."""
        index = queries.index
        smallest, _ = index.scan(pool, queries, k + 1, 0)
        kth, own = queries.exact_totals(smallest[:, -1], slice(None)), self._own[queries.objects]
        with unbounded():
            widest = self._widen(self._widen(kth, own), own).high
            beyond = queries.limits(widest) * (1 + 1e-6) - kth.low
        bounded = np.flatnonzero((beyond < 1e30) & ~self._restless[own])
        for part in slices(len(bounded), MOST_HITS // few):
            some = bounded[part]
            near = index.queries(queries.objects[some], queries.points[some], own[some])
            reaching = replace(near, margin=Margin(1.0, beyond[some] / 2))
            room = len(some) * few + index.lanes * len(index.labels)
            if found := index.shortlist(pool, reaching, k, room):
                yield found._replace(queries=replace(near, lossless=False, widen=self._widen))

    def _with_restless(self, near: Neighbours, rows: Ints) -> Neighbours:
        """With those rows added, at distances that are still to be measured."""
        index, own = self._in_own_fits.index, self._representatives[self._own[near.objects, None]]
        copies = index.copies[rows] - (rows == own)
        low, rows = np.where(copies > 0, 0, np.nan), np.broadcast_to(rows, copies.shape)
        lists: Any = near.rows, near.labels, near.copies, *near.distances
        added: Any = rows, index.labels[rows], copies, low, low + np.inf
        rows, labels, copies, low, high = map(np.hstack, zip(lists, added, strict=True))
        return Neighbours(near.objects, rows, labels, copies, Bounds(low, high))
