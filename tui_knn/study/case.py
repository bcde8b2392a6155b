"""One object under one method: everything that its trace can show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tui_knn.arrays import Floats, Ints, slices
from tui_knn.data.dataset import NO_CLASS, Dataset
from tui_knn.knn.bayes import Reading, bayes_reading
from tui_knn.knn.metrics import Metric
from tui_knn.knn.model import Model, Working
from tui_knn.knn.points import Points
from tui_knn.knn.shares import Calibration, shares_of
from tui_knn.study.experiment import Fold
from tui_knn.study.run import Run
from tui_knn.study.what_if import Values

MOST_AT_ONCE = 256  # objects
PAIRS_AT_ONCE = 4_000_000  # since every training object may be listed


@dataclass(frozen=True, eq=False)
class Case:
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

    def terms(self, neighbours: Ints) -> Floats:
        """Each attribute's term, (neighbours, attributes)."""
        return self.metric.terms(self.point, self.points_of(neighbours))

    @property
    def calibration(self) -> Calibration:
        return self.run.calibration(self.fold)

    def shares(self) -> Floats:
        """Each class's share. Under the concept rule, the first call fits the exponent."""
        working = self.working
        scores = working.scores.middle
        scores = np.where(working.best, scores[working.standing[0]], scores)
        return shares_of(scores, self.model.method.vote().rule, self.calibration)

    def bayes(self) -> Reading | Calibration | None:
        """What reads the vote as Bayes' rule, with one ball or one for each class, if anything."""
        vote, point = self.model.method.vote(), self.point
        if vote.rule.per_class:
            return self.calibration
        if not vote.rule.counts_heads:
            return None
        dimensions = None if point.codes.size or point.weights is not None else point.width
        return bayes_reading(self.working, self.metric, dimensions, vote.by_size)


def examine(run: Run, which: int | Values) -> Case:
    """Work out a test object, or a what-if, on which every training object may vote."""
    if isinstance(which, tuple):
        return next(_cases(run, None, [None], np.array([which]), None))
    return next(examine_each(run, [which]))


def examine_each(run: Run, numbers: Sequence[int]) -> Iterator[Case]:
    """Test objects, in their order. Those that one model judges are searched for together."""
    experiment = run.experiment
    at_once = min(MOST_AT_ONCE, PAIRS_AT_ONCE // len(experiment.train_rows))
    for part in slices(len(numbers), at_once):
        own = {number: _shared_row(run, number) for number in numbers[part]}
        fold_of = {n: int(experiment.fold_of[n]) if own[n] is None else None for n in own}
        folds = defaultdict(list)
        for number, fold in fold_of.items():
            folds[fold].append(number)
        cases = {}
        for fold, some in folds.items():
            values = np.array([*map(experiment.values, some)])
            rows = np.array([own[number] for number in some]) if fold is None else None
            cases[fold] = _cases(run, fold, some, values, rows)
        for number, fold in fold_of.items():
            yield next(cases[fold])
            if number == folds[fold][-1]:
                del cases[fold]  # and with it the fold's model


def _cases(
    run: Run,
    fold_number: int | None,
    numbers: Sequence[int | None],
    values: Floats,
    own: Ints | None,
) -> Iterator[Case]:
    fold = run.experiment.fold(fold_number)
    model = run.model(fold)
    points = model.space.place(values, own)
    for at, working in enumerate(model.explain(points, own)):
        row = None if own is None else int(own[at])
        yield Case(run, numbers[at], values[at], points[at : at + 1], fold, model, row, working)


def _shared_row(run: Run, number: int) -> int | None:
    """Under leave-one-out, the object's row in the fit on all, if that fit may judge it."""
    experiment = run.experiment
    if not (experiment.leave_one_out and experiment.votes[number]):
        return None
    row = int(np.count_nonzero(experiment.votes[:number]))
    if not experiment.refits:
        return row
    fitted_on_it = run.chooses or run.model(experiment.fold()).depends_on(row)
    return None if fitted_on_it else row
