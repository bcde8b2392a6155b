"""One method put to one experiment."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.data.dataset import Dataset
from tui_knn.knn.auto import Auto, Choice, choose
from tui_knn.knn.method import Method
from tui_knn.knn.metrics import Metric, metric_named
from tui_knn.knn.model import Model
from tui_knn.knn.rules import Limit
from tui_knn.knn.scores import Scores, places, score
from tui_knn.knn.search.engine import Workload
from tui_knn.knn.vote import Precision, Tally
from tui_knn.study.experiment import Experiment, Fold


@dataclass(frozen=True)
class Run:
    """Equal runs give equal results, so a run is the key to whatever is made from it."""

    experiment: Experiment
    method: Method | Auto  # `Auto` chooses afresh in each fold
    runs_in_job: int = field(default=1, compare=False)  # how many are wanted together

    @property
    def dataset(self) -> Dataset:
        return self.experiment.dataset

    @property
    def chooses(self) -> bool:
        """Whether each fold chooses a method of its own."""
        return isinstance(self.method, Auto)

    @property
    def metric(self) -> Metric | None:
        """The metric, unless each fold chooses its own."""
        if isinstance(self.method, Method):
            return self.method.distance
        return metric_named(self.method.metrics[0]) if len(self.method.metrics) == 1 else None

    @property
    def name(self) -> str:
        return self.metric.name if self.metric else "auto"

    @property
    def title(self) -> str:
        return self.metric.title if self.metric else "Automatic"

    @property
    def heading(self) -> str:
        return f"{self.title}: {self.metric.formula if self.metric else 'chosen in each fold'}"

    @property
    def caveat(self) -> str | None:
        return self.metric.caveat(self.experiment.numeric) if self.metric else None

    @property
    def limit(self) -> Limit:
        """The largest k that every fold's method allows."""
        if isinstance(self.method, Method):
            return self.experiment.limit(self.method.rule)
        return self.experiment.limit(self.method.held.get("rule", Method.rule))

    @property
    def balanced(self) -> bool:
        """Whether the balanced score is what ranks and chooses."""
        return self.method.by_size

    @property
    def work(self) -> float:
        """The terms that the whole job has to measure."""
        pairs = len(self.experiment.train_rows) * len(self.experiment)
        return pairs * len(self.dataset.attributes) * self.runs_in_job

    @property
    def definite(self) -> Method:
        """The method or, if each fold chooses, the one that all the training objects choose."""
        if isinstance(self.method, Method):
            return self.method
        return self.choice(self.experiment.fold()).method

    @property
    def at_any_k(self) -> Run:
        """The run that stands for all those that differ from this one in k alone."""
        return self.but(k=None if self.chooses else 1)

    def but(self, **changes: Any) -> Run:
        return replace(self, method=self.method.but(**changes))

    def choice(self, fold: Fold) -> Choice:
        """What a run that chooses makes of this fold's training objects."""
        assert isinstance(self.method, Auto)
        job = fold.training, self.method
        return self.experiment.memory.recall((choose, *job), lambda: choose(*job))

    def method_in(self, fold: Fold) -> Method:
        return self.choice(fold).method if self.chooses else self.definite

    def model(self, fold: Fold) -> Model:
        workload = Workload(len(fold.objects), self.experiment.lookahead, self.work)
        return Model(fold.training, self.method_in(fold), workload, self.experiment.memory)

    def weights(self, fold: int | None = None) -> Floats | None:
        return self.model(self.experiment.fold(fold)).space.weights

    def tallies(
        self,
        ks: Iterable[int] = (),
        *,
        precision: Precision = Precision.DECISIONS,
    ) -> Iterator[Tally]:
        """The votes on every test object, in pieces."""
        for fold in self._rounds():
            yield from self._tallies(fold, ks, precision)

    def result(self) -> Result:
        def make() -> Result:
            decisions, choices = np.empty(len(self.experiment), np.intp), []
            for fold in self._rounds():
                for tally in self._tallies(fold, (), Precision.DECISIONS):
                    decisions[tally.objects] = tally.decisions[0]
                if self.chooses:
                    choices.append(self.choice(fold))
            classes = len(self.dataset.classes)
            return Result(
                self, decisions, score(self.experiment.truth, decisions, classes), choices
            )

        return self.experiment.memory.recall(self, make)

    def _rounds(self) -> Iterator[Fold]:
        """Leave-one-out is one round, unless each object needs a choice of its own."""
        experiment = self.experiment
        together = experiment.leave_one_out and not (self.chooses and experiment.refits)
        numbers: Sequence[int | None] = [None] if together else range(experiment.folds)
        for number in progress.steps(numbers, self.title):
            yield experiment.fold(number)

    def _tallies(self, fold: Fold, ks: Iterable[int], precision: Precision) -> Iterator[Tally]:
        experiment, model = self.experiment, self.model(fold)
        objects, values = fold.objects, fold.values
        if experiment.leave_one_out and len(objects) > 1:
            if experiment.refits:
                own = model.tallies_of_own(ks, precision=precision)
            else:
                own = model.trial_tallies(np.arange(len(fold.rows)), ks, precision=precision)
            voters, objects, values = (
                objects[experiment.votes],
                objects[~experiment.votes],
                values[~experiment.votes],
            )
            yield from (tally.renumbered(voters) for tally in own)
        if len(objects):
            found = model.tallies(values, ks, precision=precision, name=fold)
            yield from (tally.renumbered(objects) for tally in found)


@dataclass(frozen=True, eq=False)
class Result:
    run: Run
    decisions: Ints
    scores: Scores
    choices: Sequence[Choice] = ()  # of each fold, if the run chooses

    @property
    def nbytes(self) -> int:
        return self.decisions.nbytes + self.scores.matrix.nbytes

    @property
    def right(self) -> Bools:
        return (self.decisions == self.run.experiment.truth) & (self.decisions >= 0)


def ranked(results: Sequence[Result]) -> list[tuple[int | None, Result]]:
    """The results with their places, best first. With no test classes there are no places."""
    if not any(result.scores.total.objects for result in results):
        return [(None, result) for result in results]
    found = places([result.scores.total for result in results], by_balance=results[0].run.balanced)
    return [(found[at], results[at]) for at in np.argsort(found, kind="stable").tolist()]
