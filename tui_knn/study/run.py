"""One method put to one experiment."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import itemgetter
from typing import Any

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.data.dataset import Dataset
from tui_knn.knn.auto import Choice, calibrate, choose
from tui_knn.knn.method import Auto, Method
from tui_knn.knn.metrics import Metric, metric_named
from tui_knn.knn.model import Model, Workload
from tui_knn.knn.scores import Calibration, Scores, area_under_curve, level_scores, score, shares_of
from tui_knn.knn.vote import Limit, Precision, Tally
from tui_knn.study.experiment import Experiment, Fold


@dataclass(frozen=True)
class Run:
    """Equal runs give equal results, so a run is the key to whatever is made from it."""

    experiment: Experiment
    method: Method | Auto  # `Auto` chooses afresh in each fold
    runs_in_job: int = field(default=1, compare=False)  # how many are wanted together
    chosen_from: Auto | None = field(default=None, compare=False)  # if `method` was chosen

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
        return self.experiment.limit(self.method.settings["rule"] or Method.rule)

    @property
    def balanced(self) -> bool:
        """Whether the balanced score is what ranks and chooses."""
        return self.method.by_size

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
        return replace(self, method=self.method.but(**changes), chosen_from=None)

    def choice(self, fold: Fold) -> Choice:
        """What a run that chooses makes of this fold's training objects."""
        assert isinstance(self.method, Auto)
        memory, folds = self.experiment.memory, self.experiment.folds
        if not self.experiment.refits:  # one choice serves them all
            folds = 1
        make = partial(choose, fold.training, self.method, fold.blocks, memory, folds)
        return memory.recall((choose, fold.training, self.method), make)

    def method_in(self, fold: Fold) -> Method:
        return self.choice(fold).method if self.chooses else self.definite

    def model(self, fold: Fold) -> Model:
        pairs = len(self.experiment.train_rows) * len(self.experiment)
        workload = Workload(pairs, self.runs_in_job, self.experiment.lookahead)
        return Model(fold.training, self.method_in(fold), workload, self.experiment.memory)

    def calibration(self, fold: Fold) -> Calibration:
        """What turns a fold's scores into shares. Its own training objects settle that."""
        key = calibrate, fold.training, self.method_in(fold)
        return self.experiment.memory.recall(key, lambda: calibrate(self.model(fold), fold.blocks))

    def tallies(
        self, ks: Iterable[int] = (), precision: Precision = Precision.DECISIONS
    ) -> Iterator[Tally]:
        """The votes on every test object, in pieces."""
        for fold in self.rounds():
            yield from self._tallies(fold, ks, precision)

    def result(self) -> Result:
        return self.experiment.memory.recall(self, self._result)

    def _result(self) -> Result:
        experiment, classes = self.experiment, len(self.dataset.classes)
        decisions, choices = np.empty(len(experiment), np.intp), []
        has_auc = classes == 2 and experiment.scored
        scores = np.empty((len(experiment) if has_auc else 0, 2))
        precision = Precision.SHARES if has_auc else Precision.DECISIONS
        for fold in self.rounds():
            for tally in self._tallies(fold, (), precision):
                decisions[tally.objects] = tally.decisions[0]
                if has_auc:
                    scores[tally.objects] = level_scores(tally)[0]
            if self.chooses:
                choices.append(self.choice(fold))
        return Result(self, decisions, score(experiment.truth, decisions, classes), choices, scores)

    def rounds(self) -> Iterator[Fold]:
        """The folds. Leave-one-out is one round, unless each object needs a choice of its own."""
        experiment = self.experiment
        together = experiment.leave_one_out and not (self.chooses and experiment.refits)
        numbers: Sequence[int | None] = [None] if together else range(experiment.folds)
        return map(experiment.fold, progress.steps(numbers, self.title))

    def _tallies(self, fold: Fold, ks: Iterable[int], precision: Precision) -> Iterator[Tally]:
        experiment, model = self.experiment, self.model(fold)
        objects, values = fold.objects, fold.values
        if experiment.leave_one_out and len(objects) > 1:
            if experiment.refits:
                own = model.tallies_of_own(ks, precision=precision)
            else:
                own = model.trial_tallies(np.arange(len(fold.rows)), ks, precision=precision)
            voters = objects[experiment.votes]
            yield from (tally.renumbered(voters) for tally in own)
            objects, values = objects[~experiment.votes], values[~experiment.votes]
        if len(objects):
            found = model.tallies(values, ks, precision=precision, name=fold)
            yield from (tally.renumbered(objects) for tally in found)


@dataclass(frozen=True, eq=False)
class Result:
    """What a run decided, and how that scores."""

    run: Run
    decisions: Ints
    scores: Scores
    choices: Sequence[Choice] = ()  # of each fold, if the run chooses
    class_scores: Floats = field(default_factory=lambda: np.empty((0, 2)))  # if there are two

    @property
    def nbytes(self) -> int:
        return self.decisions.nbytes + self.scores.matrix.nbytes + self.class_scores.nbytes

    @property
    def right(self) -> Bools:
        return (self.decisions == self.run.experiment.truth) & (self.decisions >= 0)

    @cached_property
    def auc(self) -> float | None:
        """The area under the ROC curve, if there are two classes and both are tested."""
        if not len(self.class_scores):
            return None
        if self.run.chooses:
            shares = self.shares()
        else:  # only the order counts, so the search that fits the exponent is saved
            rule = self.run.definite.vote().rule
            shares = shares_of(self.class_scores, rule, Calibration.unfitted(self.class_scores))
            shares = shares.round(6)  # so that rounding parts no equals
        return area_under_curve(self.run.experiment.truth, shares[:, 1])

    def shares(self) -> Floats:
        """With two classes, each test object's shares, (objects, 2)."""
        run, shares = self.run, np.empty_like(self.class_scores)
        fits = [(each.method, each.chosen.calibration) for each in self.choices]  # at hand
        fits = fits or [(run.definite, run.calibration(fold)) for fold in run.rounds()]
        for number, (method, calibration) in enumerate(fits):
            own = run.experiment.fold_of == number if len(fits) > 1 else np.s_[:]
            shares[own] = shares_of(self.class_scores[own], method.vote().rule, calibration)
        return shares


def ranked(results: Sequence[Result]) -> list[tuple[int | None, Result]]:
    """The results and their places, by merit and then accuracy: 1, 2, 2, 4. Unscored have none."""
    if not any(result.scores.total.objects for result in results):
        return [(None, result) for result in results]
    totals, by_balance = [result.scores.total for result in results], results[0].run.balanced
    merits = [(total.merit(by_balance), total.accuracy or 0) for total in totals]
    places = [1 + sum(other > merit for other in merits) for merit in merits]
    return sorted(zip(places, results, strict=True), key=itemgetter(0))
