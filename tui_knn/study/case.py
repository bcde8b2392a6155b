"""One object under one method: its working, its shares, and what would change its decision."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tui_knn.arrays import Floats, Ints, slices, spaced
from tui_knn.data.dataset import NO_CLASS, Dataset
from tui_knn.knn.auto import as_learnt
from tui_knn.knn.metrics import Metric
from tui_knn.knn.model import Model, Working, Workload
from tui_knn.knn.points import Points
from tui_knn.knn.scores import outcomes, shares_of
from tui_knn.study.experiment import Fold
from tui_knn.study.request import Values
from tui_knn.study.run import Run

MOST_AT_ONCE = 256  # objects
PAIRS_AT_ONCE = 4_000_000  # since every training object may be listed
MOST_VALUES, FEWEST_VALUES = 32, 3  # that are tried for one attribute
MOST_TERMS = 2e10  # past that, a wide table gets fewer values
CELLS_AT_ONCE = 2_000_000


class Estimate(NamedTuple):
    """One class's part in a vote that is read as Bayes' rule."""

    label: int
    ki: int  # its votes
    Ni: int  # its training objects
    prior: float
    log_likelihood: float | None  # None where the volume is unknown or 0
    posterior: float


@dataclass(frozen=True, eq=False)
class Case:
    """Its neighbours are numbered as its `working` lists them."""

    run: Run
    number: int | None  # of the test object; None for a what-if
    values: Floats  # as read
    point: Points  # filled in and scaled
    fold: Fold
    model: Model
    own: int | None  # its own row in the fold, which may not vote
    working: Working

    @property
    def dataset(self) -> Dataset:
        return self.run.dataset

    @property
    def metric(self) -> Metric:
        return self.model.metric

    @property
    def name(self) -> str:
        return "x?" if self.number is None else self.run.experiment.test_name(self.number)

    @property
    def truth(self) -> int:
        return NO_CLASS if self.number is None else int(self.run.experiment.truth[self.number])

    @property
    def line(self) -> int | None:
        return None if self.number is None else int(self.run.experiment.lines[self.number])

    def name_of(self, neighbour: int) -> str:
        return self.run.experiment.train_name(self.fold.rows[self.working.rows[neighbour]])

    def line_of(self, neighbour: int) -> int:
        return int(self.dataset.train.lines[self.fold.rows[self.working.rows[neighbour]]])

    def values_of(self, neighbours: int | Ints) -> Floats:
        return self.fold.training.values[self.working.rows[neighbours]]

    def points_of(self, neighbours: Ints) -> Points:
        return self.model.space.train[self.working.rows[neighbours]]

    def shares(self) -> Floats:
        """Each class's share. Under the concept rule, the first call fits the exponent."""
        working = self.working
        scores = working.scores.middle
        scores = np.where(working.best, scores[working.standing[0]], scores)
        return shares_of(scores, self.model.method.vote().rule, self.run.calibration(self.fold))

    def ball(self) -> tuple[float, float | None, list[Estimate]]:
        """A count of heads as Bayes' rule: the radius of the ball that holds the voters, the log
        of its volume if that has a closed form, and each class's estimate, likeliest first."""
        working, point, sizes = self.working, self.point, self.working.sizes
        radius, log_volume = float(working.distances.middle[working.votes > 0].max()), None
        if not point.codes.size and point.weights is None:
            log_volume = self.metric.log_ball_volume(point.width, radius)
        votes = np.bincount(working.labels, working.votes, len(sizes)).astype(int)
        priors, posteriors = sizes, votes
        if self.model.method.by_size:
            priors, posteriors = np.sign(sizes), votes / np.maximum(sizes, 1)
        priors, posteriors = (each / each.sum() for each in (priors, posteriors))
        estimates = []
        for label in np.flatnonzero(sizes).tolist():
            ki, ni, likelihood = int(votes[label]), int(sizes[label]), None
            if log_volume is not None and radius > 0:
                likelihood = math.log(ki / ni) - log_volume if ki else -math.inf
            estimates.append(Estimate(label, ki, ni, priors[label], likelihood, posteriors[label]))
        return radius, log_volume, sorted(estimates, key=lambda each: -each.posterior)


def examine(run: Run, which: int | Values) -> Case:
    """Work out a test object, or a what-if, on which every training object may vote."""
    if isinstance(which, tuple):
        return next(_cases(run, None, [None], np.array([which])))
    return next(examine_each(run, [which]))


def examine_each(run: Run, numbers: Sequence[int]) -> Iterator[Case]:
    """Test objects, in their order. Those that one model judges are searched for together."""
    experiment = run.experiment
    at_once = min(MOST_AT_ONCE, PAIRS_AT_ONCE // len(experiment.train_rows))
    for part in slices(len(numbers), at_once):
        fold_of = {number: _fold_that_judges(run, number) for number in numbers[part]}
        folds, cases = defaultdict(list), {}
        for number, fold in fold_of.items():
            folds[fold].append(number)
        for fold, some in folds.items():
            cases[fold] = _cases(run, fold, some, np.array([*map(experiment.values, some)]))
        for number, fold in fold_of.items():
            yield next(cases[fold])
            if number == folds[fold][-1]:
                del cases[fold]  # and with it the fold's model


def _cases(run: Run, fold_number: int | None, numbers: list[Any], values: Floats) -> Iterator[Case]:
    fold, own = run.experiment.fold(fold_number), None
    if fold_number is None and numbers != [None]:  # they are among its training objects
        own = fold.rows.searchsorted(run.experiment.test_rows[numbers])
    model = run.model(fold)
    points = model.space.place(values, own)
    for at, working in enumerate(model.explain(points, own)):
        row = None if own is None else int(own[at])
        yield Case(run, numbers[at], values[at], points[at : at + 1], fold, model, row, working)


def _fold_that_judges(run: Run, number: int) -> int | None:
    """An object's fold. Under leave-one-out it is None if the fit on all objects may judge it."""
    experiment, fold = run.experiment, int(run.experiment.fold_of[number])
    if not (experiment.leave_one_out and experiment.votes[number]):
        return fold
    if not experiment.refits:
        return None
    row = int(np.count_nonzero(experiment.votes[:number]))
    return fold if run.chooses or run.model(experiment.fold()).depends_on(row) else None


class Effect(NamedTuple):
    attribute: int
    effect: float  # the mean fall in the winner's share under other objects' values
    flip: tuple[float, int] | None  # a value that changes the decision, and the class it gives


class Reasons(NamedTuple):
    winner: int
    shares: Floats  # (classes,)
    effects: list[Effect]  # the strongest first


def reasons_for(case: Case) -> Reasons:
    """What other objects' values would do in each attribute's place."""
    decision, shares = case.working.decision, case.shares()
    winner = decision if decision >= 0 else case.working.standing[0]

    training, method = case.model.training, case.model.method
    width = len(case.values)
    count = int(np.clip(MOST_TERMS / width / training.values.size, FEWEST_VALUES, MOST_VALUES))
    if case.own is not None:
        training = training[np.arange(len(training)) != case.own]
        method = as_learnt(case.model)
    workload = Workload(count * training.values.size)
    model = Model(training, method, workload, case.run.experiment.memory)

    effects = []
    for part in slices(width, CELLS_AT_ONCE // (count * width)):
        attributes = range(width)[part]
        tried = [_typical_values(training.values[:, at], count) for at in attributes]
        lengths = [len(values) for values, _ in tried]
        rows = np.tile(case.values, (sum(lengths) + 1, 1))  # the last stays as it is
        cells = np.arange(sum(lengths)), np.repeat(attributes, lengths)
        rows[cells] = np.concatenate([values for values, _ in tried])
        moved, decisions = outcomes(model, rows, case.run.calibration(case.fold))
        falls = moved[-1, winner] - moved[:, winner]
        for at, (values, worth), end in zip(attributes, tried, np.cumsum(lengths), strict=True):
            own = slice(end - len(values), end)
            flips = (decisions[own] >= 0) & (decisions[own] != decision)
            flips &= decisions[-1] == decision  # which a fit without the object may not give
            # Of words the commonest, and of numbers the nearest.
            cost = -worth if training.nominal[at] else np.abs(values - case.values[at])
            flip = None
            if flips.any():
                best = np.flatnonzero(flips)[np.argsort(cost[flips], kind="stable")[0]]
                flip = float(values[best]), int(decisions[own][best])
            effects.append(Effect(at, round(float(falls[own] @ worth), 4) + 0.0, flip))
    effects.sort(key=lambda each: (-abs(each.effect), not each.flip))
    return Reasons(winner, shares, effects)


def _typical_values(column: Floats, count: int) -> tuple[Floats, Floats]:
    """Some of a column's values, spread as it is, and the part of it that each stands for."""
    known = column[spaced(len(column), 20_000)]
    known = np.sort(known[~np.isnan(known)])
    values, sizes = np.unique(known, return_counts=True)
    if len(values) > count:
        places = (2 * np.arange(count) + 1) * len(known) // (2 * count)
        values, sizes = np.unique(known[places], return_counts=True)
    return values, sizes / max(int(sizes.sum()), 1)
