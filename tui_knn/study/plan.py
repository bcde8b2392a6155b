"""Settings made definite for one data set, with a note wherever the data had a say."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tui_knn.arrays import present
from tui_knn.data.dataset import Dataset
from tui_knn.errors import InputError
from tui_knn.knn.limits import Limit, limit_of_k, unfit
from tui_knn.knn.metrics import DEFAULT_METRICS, METRICS, Metric, listing_order, metric_named
from tui_knn.knn.points import Scale
from tui_knn.knn.rules import Vote, rule_named
from tui_knn.phrases import listed
from tui_knn.study.experiment import Experiment
from tui_knn.study.settings import Settings


@dataclass(frozen=True, eq=False)
class Plan:
    settings: Settings
    experiment: Experiment
    vote: Vote
    limit: Limit
    metrics: tuple[Metric, ...]
    notes: tuple[str, ...]

    @property
    def dataset(self) -> Dataset:
        return self.experiment.dataset


def limit_for(experiment: Experiment, rule: str) -> Limit:
    classes, leaving = experiment.dataset.classes, experiment.leave_one_out
    return limit_of_k(rule_named(rule), experiment.sizes, classes, leave_one_out=leaving)


def numeric_count(dataset: Dataset) -> int:
    return sum(attribute.levels is None for attribute in dataset.attributes)


def caveat(metric: Metric, dataset: Dataset) -> str | None:
    """Why a metric does so badly on this data, where that is built in."""
    if metric.name == "pearson" and numeric_count(dataset) == 2:
        return (
            "Any two points lie on a line, so with two numeric attributes |r| is 1 for nearly "
            "every pair: Pearson ties, and covers little or nothing."
        )
    return None


def make_plan(settings: Settings, experiment: Experiment, both_signs: bool) -> Plan:
    dataset, rule = experiment.dataset, rule_named(settings.rule)
    notes = [*map(str, dataset.notes), *_notes_on_testing(settings, experiment)]

    limit = limit_for(experiment, rule.name)
    k = min(rule.default_k, limit.k) if settings.k is None else settings.k
    limit.check(k)
    if settings.k is None and k < rule.default_k:
        notes.append(f"k is {k} instead of {rule.default_k}, because {limit.cause}.")

    chosen = {metric_named(name) for name in settings.metrics or DEFAULT_METRICS}
    if both_signs and not settings.metrics:
        chosen.add(METRICS["canberra-abs"])
        when = "" if settings.scale == Scale.NONE else " once scaled"
        notes.append(f"An attribute holds both signs{when}, so both Canberras are shown.")
    metrics = []
    for metric in sorted(chosen, key=listing_order):
        if not (cause := unfit(metric, numeric_count(dataset))):
            metrics.append(metric)
            notes += filter(None, [caveat(metric, dataset)])
        elif settings.metrics:
            raise InputError(f"{cause}. Choose another metric.")
        else:
            notes.append(f"{cause}, so it is left out.")
    vote = Vote(rule, k, settings.ties)
    return Plan(settings, experiment, vote, limit, tuple(metrics), tuple(notes))


def _notes_on_testing(settings: Settings, experiment: Experiment) -> Iterator[str]:
    dataset, truth, sizes = experiment.dataset, experiment.truth, experiment.sizes
    if dataset.test is not None and settings.evaluation.chosen:
        yield f"{dataset.test.source} is not used: the test objects come from the training file."
    trained = np.flatnonzero(sizes.any(axis=0))
    if len(trained) == 1:
        yield f"Training has one class only, {dataset.classes[trained[0]]}, so all objects get it."
    scored = truth >= 0
    unseen = sizes[experiment.fold_of[scored], truth[scored]] == experiment.leave_one_out
    if lacking := [dataset.classes[label] for label in present(truth[scored][unseen])]:
        yield f"No training object has class {listed(lacking)}, so it is never given."
    if 0 < (unscored := len(truth) - int(scored.sum())) < len(truth):
        yield f"Test objects with no class are classified but not scored: {unscored} here."
