"""One object under one method: everything that its trace can show."""

from dataclasses import dataclass, replace
from functools import cached_property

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

    @cached_property
    def point(self) -> Points:
        """The object filled in and scaled."""
        return self.model.space.place(self.values[None])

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
        if not self.model.method.vote().rule.counts_heads:
            return None
        dimensions = None if self.point.codes.size else self.point.width
        return bayes_reading(self.working, self.metric, dimensions)

    def under(self, method: Method, progress: Progress) -> "Case":
        """The same object among the same training objects, with other votes."""
        model = replace(self.run, method=method).model(self.fold, progress)
        return replace(self, model=model, working=model.explain(self.values, self.own))


def examine(run: Run, which: int | Values, progress: Progress = silent) -> Case:
    """Work out a test object, or a what-if, on which every training object may vote."""
    study, experiment = run.study, run.experiment
    number, own, fold = None, None, study.fold(experiment)
    if isinstance(which, tuple):
        values = np.array(which)
    else:
        number, values = which, experiment.values(which)
        if experiment.leave_one_out and not run.model(fold, progress).depends_on(number):
            own = number  # all such objects share one fit
        else:
            fold = study.fold(experiment, int(experiment.fold_of[number]))
    model = run.model(fold, progress)
    return Case(run, number, values, fold, model, own, model.explain(values, own))
