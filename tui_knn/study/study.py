"""One data set, and every search made on it that there is room to remember."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tui_knn.arrays import Ints, present, take_rows
from tui_knn.data.dataset import Dataset
from tui_knn.knn.metrics import Metric
from tui_knn.knn.points import Points, Preparation, Scale
from tui_knn.knn.rules import Neighbours, Vote
from tui_knn.knn.scores import Scores, places, score
from tui_knn.knn.search import engine
from tui_knn.knn.search.decide import Search
from tui_knn.knn.search.index import Index
from tui_knn.progress import Progress, silent
from tui_knn.study.experiment import Experiment, design
from tui_knn.study.memory import Memory
from tui_knn.study.plan import Plan, make_plan
from tui_knn.study.settings import Evaluation, Settings

REMEMBERED_BYTES = 1e9


@dataclass(frozen=True, eq=False)
class Fold:
    """One round of training and testing, prepared."""

    rows: Ints  # of its training objects, in the training system
    objects: Ints  # its test objects
    preparation: Preparation
    test: Points


@dataclass(frozen=True, eq=False)
class Result:
    metric: Metric
    decisions: Ints
    scores: Scores


def ranked(results: Sequence[Result]) -> list[tuple[int | None, Result]]:
    """The results with their places, best first. With no test classes there are no places."""
    if not any(result.scores.total.objects for result in results):
        return [(None, result) for result in results]
    found = places([result.scores.total for result in results])
    return [(found[at], results[at]) for at in np.argsort(found, kind="stable").tolist()]


class Study:
    def __init__(self, dataset: Dataset, lookahead: int = 1) -> None:
        """Searches go `lookahead` deep at least, so that k can change up to there for nothing."""
        self.dataset = dataset
        self.nominal = np.array([each.levels is not None for each in dataset.attributes])
        self._lookahead = lookahead
        self._memory = Memory(REMEMBERED_BYTES)
        self._experiments: dict[Evaluation, Experiment] = {}
        self._both_signs: dict[tuple[Experiment, Scale], bool] = {}

    def experiment(self, evaluation: Evaluation) -> Experiment:
        if evaluation not in self._experiments:
            self._experiments.setdefault(evaluation, design(self.dataset, evaluation))
        return self._experiments[evaluation]

    def plan(self, settings: Settings, progress: Progress = silent) -> Plan:
        """Raises InputError if the data does not allow these settings."""
        experiment = self.experiment(settings.evaluation)
        key = experiment, settings.scale
        if not settings.metrics and key not in self._both_signs:
            self._both_signs[key] = self._holds_both_signs(*key, progress)
        return make_plan(settings, experiment, self._both_signs.get(key, False))

    def result(self, plan: Plan, metric: Metric, progress: Progress = silent) -> Result:
        def make() -> Result:
            (decisions,) = self.decisions(plan, metric, [plan.vote], progress)
            scores = score(plan.experiment.truth, decisions, len(self.dataset.classes))
            return Result(metric, decisions, scores)

        key = plan.experiment, plan.settings.scale, metric, plan.vote
        return self._memory.recall(key, make, lambda r: r.decisions.nbytes + r.scores.matrix.nbytes)

    def decisions(
        self, plan: Plan, metric: Metric, votes: Sequence[Vote], progress: Progress = silent
    ) -> Ints:
        """What each vote decides for each test object, from one search of each fold."""
        folds = plan.experiment.folds
        decisions = np.empty((len(votes), len(plan.experiment)), np.intp)
        for number in range(folds):

            def report(activity: str, done: float, number: int = number) -> None:
                progress(f"{metric.title}: {activity}", (number + done) / folds)

            search = self.search(plan, metric, number, max(votes, key=lambda v: v.k), report)
            decisions[:, plan.experiment.objects_in(number)] = search.decide(votes, report)
        return decisions

    def neighbours(
        self, plan: Plan, metric: Metric, objects: Ints, vote: Vote, pool: int, progress: Progress
    ) -> Iterator[tuple[Fold, Neighbours]]:
        """The candidates of some test objects in one pool, numbered as in their folds."""
        experiment, seen = plan.experiment, 0
        for number in present(experiment.fold_of[objects]):
            fold = self.fold(experiment, plan.settings.scale, number)
            search = self.search(plan, metric, number, vote, progress)
            wanted = np.flatnonzero(np.isin(fold.objects, objects))
            if pool < len(search.index.pools):
                for near in search.neighbours(pool, wanted, vote.k):
                    seen += len(near.objects)
                    progress(f"{metric.title}: Measuring", seen / len(objects))
                    yield fold, near

    def fold(self, experiment: Experiment, scale: Scale, number: int) -> Fold:
        def make() -> Fold:
            rows, objects = experiment.training_in(number), experiment.objects_in(number)
            preparation = Preparation(
                take_rows(self.dataset.train.values, rows), self.nominal, scale
            )
            test = take_rows(experiment.tested.values, experiment.test_rows[objects])
            return Fold(rows, objects, preparation, preparation.apply(test))

        size = 2 * self.dataset.train.values.nbytes
        return self._memory.recall((experiment, scale, number), make, lambda _: size)

    def search(
        self, plan: Plan, metric: Metric, number: int, vote: Vote, progress: Progress = silent
    ) -> Search:
        experiment, scale = plan.experiment, plan.settings.scale
        depth = -(-vote.k // self._lookahead) * self._lookahead

        def make() -> Search:
            fold = self.fold(experiment, scale, number)
            index = Index(
                fold.preparation.train,
                self.dataset.train.labels[fold.rows],
                metric,
                per_class=vote.rule.per_class,
                depth=depth,
                queries=len(fold.objects),
                work=self._work(plan) * len(plan.metrics),
                progress=progress,
            )
            own = np.arange(len(fold.rows)) if experiment.leave_one_out else None
            return Search(index, index.queries(fold.test, own))

        key = experiment, scale, number, metric, vote.rule.per_class, depth
        return self._memory.recall(key, make, lambda search: search.size)

    def advice(self, plan: Plan) -> str | None:
        """How to make this job faster, if it is slow for want of Numba."""
        slow = engine.would_gain_from_numba(self._work(plan) * len(plan.metrics))
        return engine.NUMBA_ADVICE if slow else None

    def _work(self, plan: Plan) -> float:
        return len(plan.experiment.train_rows) * len(plan.experiment) * len(self.nominal)

    def _holds_both_signs(self, experiment: Experiment, scale: Scale, progress: Progress) -> bool:
        for number in range(experiment.folds):
            progress("Preparing", number / experiment.folds)
            fold = self.fold(experiment, scale, number)
            parts = fold.preparation.train, fold.test
            if any(part.signed for part in parts):
                negative = np.any([(part.numbers < 0).any(axis=0) for part in parts], axis=0)
                positive = np.any([(part.numbers > 0).any(axis=0) for part in parts], axis=0)
                if (negative & positive).any():
                    return True
        return False
