"""Settings made definite for one data set, with a note wherever the data had a say."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tui_knn import progress
from tui_knn.arrays import present
from tui_knn.compiling import loading
from tui_knn.data.dataset import Dataset
from tui_knn.errors import InputError, Note
from tui_knn.knn.auto import Choice
from tui_knn.knn.method import Method
from tui_knn.knn.metrics import DEFAULT_METRICS, listing_order, metric_named
from tui_knn.knn.rules import Limit
from tui_knn.knn.space import Space, Training
from tui_knn.phrases import counted, listed
from tui_knn.study.experiment import Experiment
from tui_knn.study.run import Run
from tui_knn.study.settings import Settings
from tui_knn.study.study import Study
from tui_knn.study.weights import weights_for


@dataclass(frozen=True, eq=False)
class Plan:
    settings: Settings
    runs: tuple[Run, ...]  # one for each metric
    notes: tuple[Note, ...]
    choice: Choice | None = None  # if one automatic choice serves all the test objects

    @property
    def experiment(self) -> Experiment:
        return self.runs[0].experiment

    @property
    def dataset(self) -> Dataset:
        return self.experiment.dataset

    @property
    def method(self) -> Method:
        return self.runs[0].method

    @property
    def k(self) -> int:
        return self.method.vote().ks[0]

    @property
    def limit(self) -> Limit:
        return self.runs[0].limit

    @property
    def speed_advice(self) -> str | None:
        return loading.advice(self.runs[0].work)


def make_plan(study: Study, settings: Settings) -> Plan:
    """Raises InputError if the data does not allow these settings."""
    experiment, dataset = study.experiment(settings.evaluation), study.dataset
    weights = weights_for(settings.method.weights, dataset.columns, dataset.train.source)
    asked = Run(study, experiment, replace(settings.method, weights=weights))
    names = sorted({metric_named(name).name for name in settings.metrics}, key=listing_order)
    for name in names:
        if cause := metric_named(name).unfit(study.numeric):
            raise InputError(f"{cause}. Choose another metric.")
    notes, choice = [*_notes_on_testing(settings, experiment)], None
    if asked.method.free:
        runs = [_automatic(asked, names)]
        if experiment.folds == 1:
            choice = runs[0].choice(study.fold(experiment))
            runs = [replace(asked, method=choice.method)]
    else:
        run = replace(asked, method=asked.method.within(asked.limit))
        if (k := run.method.k) != (default := asked.method.vote().ks[0]):
            notes.append(f"k is {k} instead of {default}, because {run.limit.cause}.")
        names = names or _default_metrics(run, notes)
        runs = [replace(run.but(metric=name), company=len(names)) for name in names]
    notes += [*filter(None, (run.caveat for run in runs)), *_idle_settings(asked)]
    return Plan(settings, tuple(runs), (*dataset.notes, *map(Note, notes)), choice)


def _automatic(asked: Run, metrics: list[str]) -> Run:
    method = asked.method
    method.within(asked.limit)
    if len(metrics) == 1:
        return asked.but(metric=metrics[0], free=method.free - {"metric"})
    return asked.but(among=tuple(metrics), free=method.free | {"metric"})


def _default_metrics(run: Run, notes: list[str]) -> list[str]:
    names = []
    if _has_both_signs(run):
        names.append("canberra-abs")
        when = "" if run.method.scale == Method.scale else " once scaled"
        notes.append(f"An attribute holds both signs{when}, so both Canberras are shown.")
    for name in DEFAULT_METRICS:
        if cause := metric_named(name).unfit(run.study.numeric):
            notes.append(f"{cause}, so it is left out.")
        else:
            names.append(name)
    return sorted(names, key=listing_order)


def _idle_settings(run: Run) -> Iterator[str]:
    method, study = run.method, run.study
    if method.scale != Method.scale and not study.numeric:
        yield "No attribute is numeric, so scaling changes nothing."
    if method.nominal_metric != Method.nominal_metric and not study.nominal.any():
        yield "No attribute is nominal, so value differences change nothing."
    if method.priors != Method.priors and not run.balanced:
        yield "Concept sums take as many voters from each class, so the priors change nothing."


def _notes_on_testing(settings: Settings, experiment: Experiment) -> Iterator[str]:
    dataset, truth, sizes = experiment.dataset, experiment.truth, experiment.sizes
    if dropped := int(np.count_nonzero(~experiment.votes)):
        still = " They are still tested." if experiment.folds > 1 else ""
        yield f"Left out of training: {counted(dropped, 'object')}.{still}"
    if idle := len(experiment.dropped) - dropped:
        yield f"Dropping changes nothing for the test objects on those lines: {idle} here."
    if dataset.test is not None and settings.evaluation.chosen:
        yield f"{dataset.test.source} is not used: the test objects come from the training file."
    if settings.evaluation.seed and (experiment.leave_one_out or experiment.tested is dataset.test):
        yield f"The seed changes nothing: testing on {experiment.title} shuffles no objects."
    trained = np.flatnonzero(sizes.any(axis=0))
    if len(trained) == 1:
        yield f"Training has one class only, {dataset.classes[trained[0]]}, so all objects get it."
    if lacking := [dataset.classes[label] for label in present(truth[experiment.untrained])]:
        yield f"No training object has class {listed(lacking)}, so it is never given."
    if 0 < (unscored := int(np.count_nonzero(truth < 0))) < len(truth):
        yield f"Test objects with no class are classified but not scored: {unscored} here."


def _has_both_signs(run: Run) -> bool:
    """Whether some attribute does, once it is scaled, in some fold."""
    study, experiment = run.study, run.experiment
    whole = study.fold(experiment)
    scaling = Method(scale=run.method.scale)

    def make() -> np.bool_:
        if _signs_mix(replace(run, method=scaling).model(whole).space, whole.values):
            return np.True_
        if experiment.folds == 1 or scaling == Method():
            return np.False_
        # Only a fold that tests an attribute's smallest value can add a sign to the whole's.
        values, labels = whole.training.values, whole.training.labels
        fold_of = experiment.fold_of[experiment.votes]
        holders = fold_of[np.nan_to_num(values, nan=np.inf).argmin(axis=0)]
        for done, number in enumerate(folds := present(holders[~study.nominal])):
            progress.report("Preparing", done / len(folds))
            columns, tested = (
                values[:, (holders == number) & ~study.nominal],
                fold_of == number,
            )
            nominal = np.zeros(columns.shape[1], dtype=bool)
            part = Training(columns, labels, nominal, whole.training.classes)[~tested]
            if _signs_mix(Space(part, scaling), columns[tested]):
                return np.True_
        return np.False_

    return bool(study.memory.recall((experiment, scaling), make))


def _signs_mix(space: Space, tested: np.ndarray) -> bool:
    parts = space.train, space.place(tested)
    if not any(part.signed for part in parts):
        return False
    negative = np.any([(part.numbers < 0).any(axis=0) for part in parts], axis=0)
    return bool(
        (negative & np.any([(part.numbers > 0).any(axis=0) for part in parts], axis=0)).any()
    )
