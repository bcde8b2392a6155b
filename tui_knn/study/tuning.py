"""Score against k, the choice of k, and the bracket on the Bayes error."""

from dataclasses import dataclass, replace

import numpy as np

from tui_knn.errors import InputError
from tui_knn.knn.bayes import cover_hart, tells_objects_apart
from tui_knn.knn.metrics import Metric
from tui_knn.knn.rules import RULES, Vote
from tui_knn.knn.scores import Figures, total
from tui_knn.knn.ties import Ties
from tui_knn.progress import Progress, silent
from tui_knn.study.plan import Plan
from tui_knn.study.study import Study

DEFAULT_MAX_K = 25


@dataclass(frozen=True)
class Curve:
    metric: Metric
    totals: list[Figures]  # for k = 1, 2, …

    @property
    def best_k(self) -> int:
        """The smallest k with the most correct answers."""
        correct = [figures.correct for figures in self.totals]
        return correct.index(max(correct)) + 1


@dataclass(frozen=True)
class Bracket:
    metric: Metric
    objects: int
    error: float  # of 1-NN
    bayes_error: tuple[float, float] | None  # None if no better than chance


def curve(
    study: Study, plan: Plan, metric: Metric, max_k: int, progress: Progress = silent
) -> Curve:
    votes = [replace(plan.vote, k=k) for k in range(1, min(max_k, plan.limit.k) + 1)]
    decisions = study.decisions(plan, metric, votes, progress)
    return Curve(metric, [total(plan.experiment.truth, each) for each in decisions])


def training_curve(
    study: Study, plan: Plan, metric: Metric, max_k: int, progress: Progress = silent
) -> Curve:
    """Leave-one-out on the training objects alone, which is what may choose k."""
    evaluation = replace(plan.settings.evaluation, within_training=True)
    inner = study.plan(replace(plan.settings, k=1, metrics=(metric.name,), evaluation=evaluation))
    return curve(study, inner, metric, min(max_k, plan.limit.k), progress)


def require_classes(plan: Plan) -> None:
    if not plan.experiment.scored:
        raise InputError(
            f"{plan.experiment.tested.source} has no classes, so there is nothing to score. "
            "Test within the training file instead, with --loo or --cv."
        )


def bracket(
    study: Study, plan: Plan, metric: Metric, progress: Progress = silent
) -> Bracket | None:
    truth = plan.experiment.truth
    classes = int(plan.experiment.sizes.any(axis=0).sum())
    scored = np.flatnonzero(truth >= 0)
    if not tells_objects_apart(metric) or classes < 2 or not len(scored):
        return None
    nearest, right = Vote(RULES["majority"], 1, Ties.ABSTAIN), 0.0
    for fold, near in study.neighbours(plan, metric, scored, nearest, 0, progress):
        votes, _ = nearest.ballots(near)
        agree = near.labels == truth[fold.objects[near.objects], None]
        right += float(((votes * agree).sum(axis=1) / votes.sum(axis=1)).sum())  # a fair draw
    error = max(0, 1 - right / len(scored))
    return Bracket(metric, len(scored), error, cover_hart(error, classes))
