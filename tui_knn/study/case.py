"""One object under one method: everything that its trace can show."""

from dataclasses import dataclass, replace

import numpy as np

from tui_knn.arrays import Floats, Ints
from tui_knn.data.dataset import NO_CLASS, Dataset
from tui_knn.knn.bayes import Reading, bayes_reading
from tui_knn.knn.method import Method
from tui_knn.knn.metrics import Metric
from tui_knn.knn.model import Model
from tui_knn.knn.points import Points
from tui_knn.knn.working import Working
from tui_knn.progress import Progress, silent
from tui_knn.study.run import Run
from tui_knn.study.study import Fold
from tui_knn.study.what_if import Values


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
        return self.run.study.dataset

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

    def bayes(self) -> Reading | None:
        vote, point = self.model.method.vote(), self.point
        if not vote.rule.counts_heads:
            return None
        dimensions = None if point.codes.size or point.weights is not None else point.width
        return bayes_reading(self.working, self.metric, dimensions, vote.by_size)

    def under(self, method: Method, progress: Progress) -> "Case":
        """The same object among the same training objects, with other votes."""
        model = replace(self.run, method=method).model(self.fold, progress)
        return replace(self, model=model, working=model.explain(self.point, self.own))


def examine(run: Run, which: int | Values, progress: Progress = silent) -> Case:
    """Work out a test object, or a what-if, on which every training object may vote."""
    study, experiment = run.study, run.experiment
    number, own, fold = None, None, study.fold(experiment)
    if isinstance(which, tuple):
        values = np.array(which)
    else:
        number, values = which, experiment.values(which)
        if (own := _shared_row(run, number, progress)) is None:
            fold = study.fold(experiment, int(experiment.fold_of[number]))
    model = run.model(fold, progress)
    point = model.space.place(values[None], None if own is None else np.array([own]))
    return Case(run, number, values, point, fold, model, own, model.explain(point, own))


def _shared_row(run: Run, number: int, progress: Progress) -> int | None:
    """Under leave-one-out, the object's row in the fit on all, if that fit may judge it."""
    experiment = run.experiment
    if not (experiment.leave_one_out and experiment.votes[number]):
        return None
    row = int(np.count_nonzero(experiment.votes[:number]))
    if not experiment.refits:
        return row
    fitted_on_it = run.method.free or run.model(run.study.fold(experiment), progress).depends_on(
        row
    )
    return None if fitted_on_it else row
