"""Score against k, the choice of k, and the bracket on the Bayes error."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_knn.knn.method import Auto
from tui_knn.knn.scores import Figures, balanced, level_scores, shares_of
from tui_knn.knn.vote import Precision
from tui_knn.study.run import Run

DEFAULT_MAX_K, MOST_K = 25, 1000


@dataclass(frozen=True)
class Curve:
    """The figures for each k."""

    run: Run
    totals: list[Figures]  # for k = 1, 2, …
    seen: bool = False  # whether it is the training score

    @cached_property
    def scores(self) -> list[float]:
        return [figures.merit(self.run.balanced) for figures in self.totals]

    @property
    def best_k(self) -> int:
        """The smallest k with the best score."""
        return self.scores.index(max(self.scores)) + 1


class Bracket(NamedTuple):
    run: Run
    objects: int
    error: float  # of 1-NN
    bayes_error: tuple[float, float] | None  # None if no better than chance, or too sparse
    too_sparse: bool = False


def curve(run: Run, max_k: int) -> Curve:
    """The figures for each k up to `max_k`, or as far as the data allows, from one search."""
    truth, ks = run.experiment.truth, range(1, min(max_k, run.limit.k) + 1)
    sizes = np.bincount(truth[truth >= 0])
    covered, correct = np.zeros(len(ks), np.intp), np.zeros((len(ks), len(sizes)), np.intp)
    for tally in run.tallies(ks):
        labels = truth[tally.objects]
        counts = (tally.decisions >= 0) & (labels >= 0)
        covered += counts.sum(axis=1)
        at_k, right = np.nonzero(counts & (tally.decisions == labels))
        np.add.at(correct, (at_k, labels[right]), 1)
    totals = [
        Figures(int(sizes.sum()), given, int(right.sum()), given, balanced(right, sizes))
        for given, right in zip(covered.tolist(), correct, strict=True)
    ]
    return Curve(run, totals)


def training_curve(run: Run, max_k: int) -> Curve:
    """Leave-one-out on the training objects alone, which is what may choose k."""
    inner = replace(run, experiment=run.experiment.within_training)
    return replace(curve(inner, min(max_k, run.limit.k)), run=run)


def seen_curve(run: Run, max_k: int) -> Curve:
    """The training score: on the very objects that were learnt, so it shows overfitting."""
    seen = replace(run, experiment=run.experiment.on_training)
    return replace(curve(seen, min(max_k, run.limit.k)), run=run, seen=True)


def bracket(run: Run) -> Bracket | None:
    truth = run.experiment.truth
    classes, objects = int(run.experiment.sizes.any(axis=0).sum()), int((truth >= 0).sum())
    method = run.method
    if isinstance(method, Auto) or not method.distance.closes_in or classes < 2 or not objects:
        return None
    nearest, right = method.before_voting.but(rule="majority", k=1), 0.0
    for tally in replace(run, method=nearest).tallies(precision=Precision.SCORES):
        (shares,) = shares_of(level_scores(tally), nearest.vote().rule)  # of a fair draw
        right += float(shares[truth[tally.objects, None] == np.arange(shares.shape[1])].sum())
    error = max(0, 1 - right / objects)
    return Bracket(run, objects, error, cover_hart(error, classes))


def believable(brackets: Sequence[Bracket], curves: Sequence[Curve]) -> list[Bracket]:
    """The brackets, less any bound that an error shown beside them has already broken."""
    errors = [1 - (each.score or 0) for curve in curves for each in curve.totals]
    least = min([*errors, *(each.error for each in brackets)], default=1)
    return [
        each._replace(bayes_error=None, too_sparse=True)
        if each.bayes_error and each.bayes_error[0] > least + 1e-12
        else each
        for each in brackets
    ]


def cover_hart(error: float, classes: int) -> tuple[float, float] | None:
    """Where the Bayes error lies, given the 1-NN error. None if that is no better than chance."""
    if classes < 2 or error > (classes - 1) / classes + 1e-12:
        return None
    return error / (1 + math.sqrt(max(0, 1 - classes * error / (classes - 1)))), error
