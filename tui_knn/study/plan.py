"""A request made definite for one data set, with a note wherever the data had a say."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tui_knn import progress
from tui_knn.arrays import present
from tui_knn.compiling import loading
from tui_knn.data.dataset import Column, Dataset, Role
from tui_knn.data.infer.choices import columns_named
from tui_knn.errors import InputError, Note
from tui_knn.knn.auto import Auto, Choice
from tui_knn.knn.method import Method
from tui_knn.knn.metrics import DEFAULT_METRICS, listing_order, metric_named
from tui_knn.knn.rules import RULES, Limit
from tui_knn.knn.space import Space, Training
from tui_knn.memory import Memory
from tui_knn.phrases import counted, listed, quoted
from tui_knn.study.experiment import Experiment, memory_for
from tui_knn.study.request import Evaluation, Request
from tui_knn.study.run import Run

LOOKAHEAD = 25


@dataclass(frozen=True, eq=False)
class Plan:
    request: Request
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
        return self.runs[0].definite

    @property
    def k(self) -> int:
        """The default stands in where each fold chooses its own."""
        if self.runs[0].chooses:
            return self.request.given.get("k", Method.k)
        return self.method.k

    @property
    def limit(self) -> Limit:
        return self.runs[0].limit

    @property
    def speed_advice(self) -> str | None:
        return loading.advice(self.runs[0].work)


def resolve(request: Request, experiment: Experiment) -> Method | Auto:
    """The method that a request comes to on this data, under its first metric.

    Under `auto` it is what to choose from. This is the one check of settings against data: it
    raises InputError if the data does not allow them.
    """
    settings = dict(request.given)
    if isinstance(settings.get("weights"), Mapping):
        settings["weights"] = _each_weight(settings["weights"], experiment.dataset)
    metrics = _named_metrics(request)
    for name in metrics:
        if cause := metric_named(name).unfit(experiment.numeric):
            raise InputError(f"{cause}. Choose another metric.")
    limit = limit_of_k(request, experiment)
    if "k" in settings:
        settings["k"] = int(settings["k"])
        limit.check(settings["k"])
    if request.auto:
        return Auto(frozendict(settings), metrics)
    # A default gives way to the limit.
    settings.setdefault("k", min(_default_k(request), limit.k))
    return Method(**settings, metric=next(iter(metrics), Method.metric))


def limit_of_k(request: Request, experiment: Experiment) -> Limit:
    """The largest k that may be asked for. An automatic choice keeps to rules that allow it."""
    roomiest = "majority" if request.auto else Method.rule
    return experiment.limit(request.given.get("rule", roomiest))


def make_plan(dataset: Dataset, request: Request, memory: Memory | None = None) -> Plan:
    """The runs that a request asks for. Raises InputError if the data does not allow it.

    Whoever gives a `memory` means to ask again, so searches then look ahead to larger k.
    """
    lookahead = LOOKAHEAD if memory else 1
    experiment = Experiment.of(
        dataset, request.evaluation, memory or memory_for(dataset), lookahead
    )
    run = Run(experiment, resolve(request, experiment))
    notes, runs, choice = [*_notes_on_testing(experiment)], [run], None
    if isinstance(run.method, Method):
        k, default = run.method.k, _default_k(request)
        if k != default and "k" not in request.given:
            notes.append(f"k is {k} instead of {default}, because {run.limit.cause}.")
        names = _named_metrics(request) or _default_metrics(run, request, notes)
        runs = [replace(run.but(metric=name), runs_in_job=len(names)) for name in names]
    elif experiment.folds == 1:
        choice = run.choice(experiment.fold())
        runs = [replace(run, method=choice.method)]
    notes += filter(None, (each.caveat for each in runs))
    notes += _idle_settings(request, run)
    return Plan(request, tuple(runs), (*dataset.notes, *map(Note, notes)), choice)


def carried_over(request: Request, dataset: Dataset) -> Request:
    """The request, less each part of it that this data does not allow."""
    try:
        experiment = Experiment.of(dataset, request.evaluation, Memory())
    except InputError:  # too few objects to divide
        return Request(auto=request.auto, evaluation=Evaluation(loo=True))
    kept = Request(auto=request.auto, evaluation=request.evaluation)

    def keep_if_allowed(**changes: Any) -> None:
        nonlocal kept
        with suppress(InputError):
            resolve(kept.but(**changes), experiment)
            kept = kept.but(**changes)

    for metric in request.metrics:
        keep_if_allowed(metrics=(*kept.metrics, metric))
    for name in sorted(request.given, key="k".__eq__):  # k last, since the rule sets its limit
        value = request.given[name]
        if not isinstance(value, Mapping):
            keep_if_allowed(**{name: value})
            continue
        for column, weight in value.items():
            keep_if_allowed(weights=kept.given.get(name, frozendict()) | {column: weight})
    return kept


def attribute_columns(dataset: Dataset) -> list[Column]:
    return [column for column in dataset.columns if column.role is Role.ATTRIBUTE]


def weights_by_name(weights: Sequence[float], dataset: Dataset) -> frozendict[str, float]:
    """Each attribute's weight as a request takes it: by name where that is plain, or by number."""
    names = [column.name.casefold() for column in dataset.columns]
    named = {}
    for column, weight in zip(attribute_columns(dataset), weights, strict=True):
        is_plain = column.name.isidentifier() and names.count(column.name.casefold()) == 1
        if weight != 1:
            named[column.name if is_plain else str(column.number)] = weight
    return frozendict(named)


def _each_weight(named: Mapping[str, float], dataset: Dataset) -> tuple[float, ...]:
    """A weight for each attribute, or none at all if no column is named."""
    if not named:
        return ()
    given: dict[int, float] = {}
    names = [column.name for column in dataset.columns]
    for name, weight in named.items():
        for number in columns_named(name, names, dataset.train.source):
            title = quoted(names[number - 1])
            if dataset.columns[number - 1].role is not Role.ATTRIBUTE:
                raise InputError(f"{title} is not in the distance, so it has no weight.")
            if given.setdefault(number, weight) != weight:
                raise InputError(f"{title} is given two weights. Give one.")
    weights = tuple(given.get(column.number, 1.0) for column in attribute_columns(dataset))
    if not any(weights):
        raise InputError("Every weight is 0, which leaves no distance. Raise one.")
    return weights


def _default_k(request: Request) -> int:
    return RULES[request.given.get("rule", Method.rule)].default_k


def _named_metrics(request: Request) -> tuple[str, ...]:
    return tuple(sorted({metric_named(name).name for name in request.metrics}, key=listing_order))


def _default_metrics(run: Run, request: Request, notes: list[str]) -> list[str]:
    names, scale = [], request.given.get("scale", Method.scale)
    if _has_both_signs(run.experiment, scale):
        names.append("canberra-abs")
        when = "" if scale == Method.scale else " once scaled"
        notes.append(f"An attribute holds both signs{when}, so both Canberras are shown.")
    for name in DEFAULT_METRICS:
        if cause := metric_named(name).unfit(run.experiment.numeric):
            notes.append(f"{cause}, so it is left out.")
        else:
            names.append(name)
    return sorted(names, key=listing_order)


def _idle_settings(request: Request, run: Run) -> Iterator[str]:
    changed = {name for name, value in request.given.items() if value != getattr(Method, name)}
    if "scale" in changed and not run.experiment.numeric:
        yield "No attribute is numeric, so scaling changes nothing."
    if "nominal_metric" in changed and not run.experiment.nominal.any():
        yield "No attribute is nominal, so value differences change nothing."
    if "priors" in changed and not run.balanced:
        yield "Concept sums take as many voters from each class, so the priors change nothing."


def _notes_on_testing(experiment: Experiment) -> Iterator[str]:
    dataset, truth, sizes = experiment.dataset, experiment.truth, experiment.sizes
    evaluation = experiment.evaluation
    if dropped := int(np.count_nonzero(~experiment.votes)):
        still = " They are still tested." if experiment.folds > 1 else ""
        yield f"Left out of training: {counted(dropped, 'object')}.{still}"
    if idle := len(experiment.dropped) - dropped:
        yield f"Dropping changes nothing for the test objects on those lines: {idle} here."
    if dataset.test is not None and evaluation.chosen:
        yield f"{dataset.test.source} is not used: the test objects come from the training file."
    if evaluation.seed and (experiment.leave_one_out or experiment.tested is dataset.test):
        yield f"The seed changes nothing: testing on {experiment.title} shuffles no objects."
    trained = np.flatnonzero(sizes.any(axis=0))
    if len(trained) == 1:
        yield f"Training has one class only, {dataset.classes[trained[0]]}, so all objects get it."
    if lacking := [dataset.classes[label] for label in present(truth[experiment.untrained])]:
        yield f"No training object has class {listed(lacking)}, so it is never given."
    if 0 < (unscored := int(np.count_nonzero(truth < 0))) < len(truth):
        yield f"Test objects with no class are classified but not scored: {unscored} here."


def _has_both_signs(experiment: Experiment, scale: str) -> bool:
    """Whether some attribute does, once it is scaled, in some fold."""
    whole, scaling, numeric = experiment.fold(), Method(scale=scale), ~experiment.nominal

    def make() -> np.bool_:
        if _signs_mix(Run(experiment, scaling).model(whole).space, whole.values):
            return np.True_
        if experiment.folds == 1 or scaling == Method():
            return np.False_
        # Only a fold that tests an attribute's smallest value can add a sign to the whole's.
        values, labels = whole.training.values, whole.training.labels
        fold_of = experiment.fold_of[experiment.votes]
        holders = fold_of[np.nan_to_num(values, nan=np.inf).argmin(axis=0)]
        for number in progress.steps(present(holders[numeric]), "Preparing"):
            columns, tested = values[:, (holders == number) & numeric], fold_of == number
            nominal = np.zeros(columns.shape[1], dtype=bool)
            part = Training(columns, labels, nominal, whole.training.classes)[~tested]
            if _signs_mix(Space(part, scaling), columns[tested]):
                return np.True_
        return np.False_

    return bool(experiment.memory.recall((_has_both_signs, experiment, scale), make))


def _signs_mix(space: Space, tested: np.ndarray) -> bool:
    parts = space.train, space.place(tested)
    if not any(part.signed for part in parts):
        return False
    negative = np.any([(part.numbers < 0).any(axis=0) for part in parts], axis=0)
    positive = np.any([(part.numbers > 0).any(axis=0) for part in parts], axis=0)
    return bool((negative & positive).any())
