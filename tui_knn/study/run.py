"""One method put to one experiment."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.knn.auto import Choice, choose
from tui_knn.knn.method import Method
from tui_knn.knn.model import Model
from tui_knn.knn.rules import Limit
from tui_knn.knn.scores import Scores, places, score
from tui_knn.knn.search.engine import Workload
from tui_knn.knn.vote import Precision, Tally
from tui_knn.study.experiment import Experiment
from tui_knn.study.study import Fold, Study


@dataclass(frozen=True)
class Run:
    """Equal runs give equal results, so a run is the key to whatever is made from it."""

    study: Study
    experiment: Experiment
    method: Method
    company: int = field(default=1, compare=False)  # how many runs are wanted together

    @property
    def name(self) -> str:
        return "auto" if "metric" in self.method.free else self.method.metric

    @property
    def title(self) -> str:
        return "Automatic" if "metric" in self.method.free else self.method.distance.title

    @property
    def heading(self) -> str:
        chosen = "metric" in self.method.free
        return f"{self.title}: {'chosen in each fold' if chosen else self.method.distance.formula}"

    @property
    def caveat(self) -> str | None:
        return self.method.distance.caveat(self.study.numeric)

    @property
    def limit(self) -> Limit:
        return self.experiment.limit(self.method)

    @property
    def balanced(self) -> bool:
        """Whether the balanced score is what ranks and chooses."""
        voted = replace(self.method, rule="weighted") if "rule" in self.method.free else self.method
        return voted.vote().by_size

    @property
    def work(self) -> float:
        """The terms that it and its company have to measure."""
        pairs = len(self.experiment.train_rows) * len(self.experiment)
        return pairs * len(self.study.nominal) * self.company

    def but(self, **changes: Any) -> Run:
        return replace(self, method=replace(self.method, **changes))

    def choice(self, fold: Fold) -> Choice:
        job = fold.training, self.method
        return self.study.memory.recall((choose, *job), lambda: choose(*job))

    def definite(self, fold: Fold) -> Method:
        """The method, with whatever is free chosen from this fold's training objects."""
        return self.choice(fold).method if self.method.free else self.method

    def model(self, fold: Fold) -> Model:
        workload = Workload(len(fold.objects), self.study.lookahead, self.work)
        return Model(fold.training, self.definite(fold), workload, self.study.memory)

    def weights(self, fold: int | None = None) -> Floats | None:
        return self.model(self.study.fold(self.experiment, fold)).space.weights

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
                choices += [self.choice(fold)] if self.method.free else []
            classes = len(self.study.dataset.classes)
            return Result(
                self, decisions, score(self.experiment.truth, decisions, classes), choices
            )

        return self.study.memory.recall(self, make)

    def _rounds(self) -> Iterator[Fold]:
        """Leave-one-out is one round, unless each object needs a choice of its own."""
        experiment = self.experiment
        together = experiment.leave_one_out and not (self.method.free and experiment.refits)
        numbers: Sequence[int | None] = [None] if together else range(experiment.folds)
        for number in progress.steps(numbers, self.title):
            yield self.study.fold(experiment, number)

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
    choices: Sequence[Choice] = ()  # of each fold, if the run has free settings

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
