"""Training objects whose neighbours say that they are of another class."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_knn.arrays import Ints
from tui_knn.data.folds import twin_numbers
from tui_knn.knn.auto import as_learnt
from tui_knn.knn.method import Auto, Method
from tui_knn.knn.scores import level_scores, shares_of
from tui_knn.knn.vote import RULES, Precision
from tui_knn.study.expected import copied
from tui_knn.study.experiment import Experiment
from tui_knn.study.plan import resolve
from tui_knn.study.request import Request
from tui_knn.study.run import Run

FEWEST_VOTERS = 15  # when all classes vote together, since few voters give coarse shares
FEW_TWINS = 3  # so few are no evidence of each other's class, even where chance explains them


class Suspect(NamedTuple):
    number: int  # among the training objects
    suggested: int
    share: float  # its own class's
    judged_as: int  # the object whose trace shows why: itself, or the first of its twins


class SuspectList(NamedTuple):
    run: Run  # the training objects' vote on each other
    found: list[Suspect]  # the worst first


def find_suspects(experiment: Experiment, request: Request) -> SuspectList:
    """The suspects among an experiment's training objects, under the k that suits them."""
    method = resolve(request, experiment)
    experiment, judged_as = _among_themselves(experiment)
    k = request.given.get("k")
    if isinstance(method, Method) and (k is None or len(request.metrics) > 1):
        method = Auto(metrics=request.metrics).but(**method.settings | {"k": k})
    run = Run(experiment, Run(experiment, method).definite)
    rule = RULES[run.definite.rule]
    k = k or max(run.definite.k, rule.default_k if rule.per_class else FEWEST_VOTERS)
    run = run.but(k=min(k, run.limit.k), ties="commonest")
    if not experiment.leave_one_out:
        run = Run(experiment, as_learnt(run.model(experiment.fold())))

    truth, calibration = experiment.truth, run.calibration(experiment.fold())
    own_shares, suggested = np.ones(len(truth)), truth.copy()
    for tally in run.tallies(precision=Precision.SCORES):
        cells = np.arange(len(tally.objects)), truth[tally.objects]
        outvoted = ~tally.best[0][cells]
        own_shares[tally.objects] = shares_of(level_scores(tally)[0], rule, calibration)[cells]
        suggested[tally.objects[outvoted]] = tally.decisions[0, outvoted]
    found = [
        Suspect(number, int(suggested[twin]), float(own_shares[twin]), twin)
        for number, twin in enumerate(judged_as.tolist())
        if suggested[twin] != truth[twin]
    ]
    return SuspectList(run, sorted(found, key=lambda each: float(f"{each.share:.9g}")))


def _among_themselves(experiment: Experiment) -> tuple[Experiment, Ints]:
    """The test of the training objects against each other, and whose verdict each one takes.

    A twin would vouch for a wrong label, so only the first of the twins with one class votes.
    """
    within, train = experiment.within_training, experiment.dataset.train
    values, numbers = train.values[within.train_rows], np.arange(len(within))
    twins = twin_numbers(values)
    are_copies = (np.bincount(twins)[twins] <= FEW_TWINS) | copied(values, twins)
    keys = twins * len(experiment.dataset.classes) + within.truth
    keys = np.where(are_copies & within.votes, keys, -1 - numbers)
    _, firsts, sets = np.unique(keys, return_index=True, return_inverse=True)
    judged_as = firsts[sets]
    if len(firsts) < 2:
        return within, numbers
    silent = frozenset(within.train_rows[judged_as != numbers].tolist())
    return replace(within, silent=silent), judged_as
