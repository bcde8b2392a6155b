"""A request made definite for one data set, with a note wherever the data had a say."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from tui_knn import compiling
from tui_knn.arrays import present
from tui_knn.data.dataset import Column, Dataset, Role
from tui_knn.data.options import columns_named
from tui_knn.errors import Advice, InputError, Note
from tui_knn.knn.auto import Choice
from tui_knn.knn.method import LEARN, Auto, Method
from tui_knn.knn.metrics import DEFAULT_METRICS, listing_order, metric_named
from tui_knn.knn.vote import RULES, Limit
from tui_knn.memory import Memory
from tui_knn.phrases import counted, listed, quoted
from tui_knn.study.expected import lie_farther
from tui_knn.study.experiment import Experiment, memory_for
from tui_knn.study.request import Evaluation, Request
from tui_knn.study.run import Run

LOOKAHEAD = 25
LONG_WAIT = 10  # seconds
UNITS = ("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1)


@dataclass(frozen=True, eq=False)
class Plan:
    """The runs that a request comes to."""

    request: Request
    runs: tuple[Run, ...]  # one for each metric
    notes: tuple[Note, ...]
    choice: Choice | None = None  # if one automatic choice serves all the test objects
    long_wait: Note | None = None  # to be said before the work starts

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
        return self.runs[0].method.settings["k"] or Method.k

    @property
    def limit(self) -> Limit:
        return self.runs[0].limit

    @property
    def speed_advice(self) -> str | None:
        terms = self.dataset.train.values.size * len(self.experiment) * len(self.runs)
        return compiling.advice(terms)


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
    settings.setdefault("k", min(RULES[settings.get("rule", Method.rule)].default_k, limit.k))
    return Method(**settings, metric=next(iter(metrics), Method.metric))


def limit_of_k(request: Request, experiment: Experiment) -> Limit:
    """The largest k that may be asked for. An automatic choice keeps to rules that allow it."""
    roomiest = "majority" if request.auto else Method.rule
    return experiment.limit(request.given.get("rule", roomiest))


def make_plan(
    dataset: Dataset, request: Request, memory: Memory | None = None, *, predicting: bool = False
) -> Plan:
    """The runs that a request asks for. Raises InputError if the data does not allow it.

    Whoever gives a `memory` means to ask again, so searches then look ahead to larger k.
    """
    lookahead, memory = LOOKAHEAD if memory else 1, memory or memory_for(dataset)
    experiment = Experiment.of(dataset, request.evaluation, memory, lookahead)
    notes = [*_notes_on_testing(experiment)]
    predicting |= request.auto and not experiment.scored
    if predicting and experiment.way == "shuffled" and lie_farther(experiment):
        experiment = experiment.under(request.evaluation.in_runs)
        notes.append(
            "The new objects lie farther from the training objects than those lie from each "
            "other, so settings are judged on runs of rows, with twins kept together."
        )
    run = Run(experiment, resolve(request, experiment))
    runs, choice = [run], None
    if isinstance(run.method, Method):
        k, default = run.method.k, RULES[run.method.rule].default_k
        if k != default and "k" not in request.given:
            notes.append(f"k is {k} instead of {default}, because {run.limit.cause}.")
        names = _named_metrics(request) or _default_metrics(experiment, run.method.scale, notes)
        runs = [replace(run.but(metric=name), runs_in_job=len(names)) for name in names]
    elif experiment.folds == 1:
        choice = run.choice(experiment.fold())
        runs = [Run(experiment, choice.method, chosen_from=run.method)]
    notes += filter(None, (each.caveat for each in runs))
    notes += _idle_settings(request, run)
    all_notes = (*dataset.notes, *map(Note, notes))
    return Plan(request, tuple(runs), all_notes, choice, _long_wait(runs))


def prediction_plan(dataset: Dataset, request: Request, memory: Memory | None = None) -> Plan:
    """The one run that gives each new object a class."""
    if dataset.test is None:
        raise InputError("There are no new objects. Give their file after the training file.")
    request = request.but(ties=request.given.get("ties", "commonest"))
    plan = make_plan(dataset, request, memory, predicting=True)
    if len(plan.runs) > 1:
        raise InputError("Predictions take one metric.", Advice("To choose among these", "auto"))
    return plan


def suspects_plan(dataset: Dataset, request: Request, memory: Memory | None = None) -> Plan:
    """A plan that trains on every object, unless the request asks for a split. It runs nothing."""
    evaluation = request.evaluation
    experiment = Experiment.untested(dataset, memory or memory_for(dataset), evaluation)
    if evaluation.split:
        experiment = experiment.under(evaluation)
    notes = [*dataset.notes, *map(Note, _notes_on_changes(experiment))]
    return Plan(request, (Run(experiment, resolve(request, experiment)),), tuple(notes))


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


def _long_wait(runs: Sequence[Run]) -> Note | None:
    """How long leave-one-out will take where each object needs its own learning, if it is long."""
    run, experiment = runs[0], runs[0].experiment
    if not (experiment.leave_one_out and (run.chooses or run.definite.weights == LEARN)):
        return None
    started = time.monotonic()
    run.model(experiment.fold(0))
    seconds = (time.monotonic() - started) * len(experiment) * len(runs)
    if seconds < LONG_WAIT:
        return None
    count, unit = next((round(seconds / size), unit) for unit, size in UNITS if seconds >= 2 * size)
    text = f"Each of the {len(experiment):,} objects needs its own learning: about {count} {unit}."
    return Note(text, (Advice("To learn only ten times", "cv", 10),))


def _named_metrics(request: Request) -> tuple[str, ...]:
    return tuple(sorted({metric_named(name).name for name in request.metrics}, key=listing_order))


def _default_metrics(experiment: Experiment, scale: str, notes: list[str]) -> list[str]:
    """Those that suit the data. It adds to the `notes` wherever they differ from the usual."""
    names, make = [], partial(_has_both_signs, experiment, scale)
    if experiment.memory.recall((_has_both_signs, experiment, scale), make):
        names.append("canberra-abs")
        when = "" if scale == Method.scale else " once scaled"
        notes.append(f"An attribute holds both signs{when}, so both Canberras are shown.")
    for name in DEFAULT_METRICS:
        if cause := metric_named(name).unfit(experiment.numeric):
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


def _notes_on_changes(experiment: Experiment) -> Iterator[str]:
    """What dropping and relabelling did to the training objects."""
    are_tested, relabel = experiment.folds > 1, experiment.evaluation.relabel
    dropped = int(np.count_nonzero(~experiment.votes))
    if dropped:
        still = " They are still tested." if are_tested else ""
        yield f"Left out of training: {counted(dropped, 'object')}.{still}"
    if idle := len(experiment.dropped) - dropped:
        yield f"Dropping changes nothing for the test objects on those lines: {idle} here."
    if relabel:
        yield f"Given another class: {counted(len(relabel), 'object')}."
    if relabel and len(experiment) and experiment.tested is experiment.dataset.train:
        yield "An object that is given another class is scored by it too, which flatters."


def _notes_on_testing(experiment: Experiment) -> Iterator[str]:
    dataset, truth, sizes = experiment.dataset, experiment.truth, experiment.sizes
    evaluation = experiment.evaluation
    yield from _notes_on_changes(experiment)
    if evaluation.cv and experiment.folds < evaluation.cv:
        yield f"There are only {experiment.folds} groups, so there are as many folds."
    if evaluation.in_order and experiment.leave_one_out:
        yield "Leave-one-out has no runs: the rows next to an object still vote on it."
    if dataset.test is not None and evaluation.chosen:
        yield f"{dataset.test.source} is not used: the test objects come from the training file."
    unshuffled = evaluation.loo or evaluation.in_order or experiment.tested is dataset.test
    if evaluation.seed and unshuffled:
        yield f"The seed changes nothing: testing on {experiment.title} shuffles no objects."
    trained = np.flatnonzero(sizes.any(axis=0))
    if len(trained) == 1:
        yield f"Training has one class only, {dataset.classes[trained[0]]}, so all objects get it."
    folds, own = (0, experiment.votes) if experiment.leave_one_out else (experiment.fold_of, 0)
    untrained = truth[(sizes[folds, truth] == own) & (truth >= 0)]  # in the object's own fold
    if lacking := [dataset.classes[label] for label in present(untrained)]:
        yield f"No training object has class {listed(lacking)}, so it is never given."
    if 0 < (unscored := int(np.count_nonzero(truth < 0))) < len(truth):
        yield f"Test objects with no class are classified but not scored: {unscored} here."


def _has_both_signs(experiment: Experiment, scale: str) -> np.bool_:
    """Whether some attribute does, once it is scaled."""
    whole = experiment.fold()
    space = Run(experiment, Method(scale=scale)).model(whole).space
    parts = space.train.numbers, space.place(whole.values).numbers
    lowest = np.min([part.min(axis=0) for part in parts], axis=0)
    highest = np.max([part.max(axis=0) for part in parts], axis=0)
    if experiment.folds > 1 and scale != Method.scale:
        lowest[lowest == 0] = -1  # what is scaled to 0 falls below it when it is left out
    return ((lowest < 0) & (highest > 0)).any()
