"""One method put to one experiment."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tui_knn.arrays import Bools, Ints
from tui_knn.knn.method import Method
from tui_knn.knn.model import Model, Workload, decisions_of
from tui_knn.knn.rules import Limit
from tui_knn.knn.scores import Scores, places, score
from tui_knn.knn.vote import Tally
from tui_knn.progress import Progress, silent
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
        return self.method.metric

    @property
    def title(self) -> str:
        return self.method.distance.title

    @property
    def heading(self) -> str:
        return f"{self.title}: {self.method.distance.formula}"

    @property
    def caveat(self) -> str | None:
        return self.method.distance.caveat(self.study.numeric)

    @property
    def limit(self) -> Limit:
        return self.experiment.limit(self.method)

    @property
    def work(self) -> float:
        """The terms that it and its company have to measure."""
        pairs = len(self.experiment.train_rows) * len(self.experiment)
        return pairs * len(self.study.nominal) * self.company

    def but(self, **changes: Any) -> "Run":
        return replace(self, method=replace(self.method, **changes))

    def model(self, fold: Fold, progress: Progress = silent) -> Model:
        workload = Workload(len(fold.objects), self.study.lookahead, self.work)
        return Model(fold.training, self.method, workload, self.study.memory, progress)

    def tallies(
        self, progress: Progress, ks: Iterable[int] = (), *, exact: bool = False
    ) -> Iterator[Tally]:
        """The votes on every test object, in pieces."""
        experiment = self.experiment
        rounds = [None] if experiment.leave_one_out else range(experiment.folds)
        for done, number in enumerate(rounds):

            def report(activity: str, part: float, done: int = done) -> None:
                progress(f"{self.title}: {activity}", (done + part) / len(rounds))

            fold = self.study.fold(experiment, number)
            model = self.model(fold, report)
            if experiment.leave_one_out:
                found = model.tallies_of_own(ks, exact=exact, refit=experiment.refits)
            else:
                found = model.tallies(fold.values, ks, exact=exact, name=fold)
            yield from (tally.renumbered(fold.objects) for tally in found)

    def result(self, progress: Progress = silent) -> "Result":
        def make() -> Result:
            (decisions,) = decisions_of(self.tallies(progress), 1, len(self.experiment))
            classes = len(self.study.dataset.classes)
            return Result(self, decisions, score(self.experiment.truth, decisions, classes))

        return self.study.memory.recall(self, make)


@dataclass(frozen=True, eq=False)
class Result:
    run: Run
    decisions: Ints
    scores: Scores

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
    found = places([result.scores.total for result in results])
    return [(found[at], results[at]) for at in np.argsort(found, kind="stable").tolist()]
