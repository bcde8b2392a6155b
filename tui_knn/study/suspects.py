"""Training objects whose neighbours say that they are of another class."""

from dataclasses import dataclass

import numpy as np

from tui_knn.knn.auto import Auto
from tui_knn.knn.method import Method
from tui_knn.knn.rules import RULES
from tui_knn.knn.vote import Precision
from tui_knn.options import values_of
from tui_knn.study.experiment import Experiment
from tui_knn.study.plan import resolve
from tui_knn.study.request import Request
from tui_knn.study.run import Run

FEWEST_VOTERS = 15  # when all classes vote together, since few voters give coarse shares


@dataclass(frozen=True)
class Suspect:
    number: int  # among the training objects
    suggested: int
    share: float  # its own class's: of the vote or, under concept sums, against the winner alone


def judging_run(experiment: Experiment, request: Request) -> Run:
    """The training objects' vote on each other, with the k that suits them if none is given."""
    method = resolve(request, experiment)
    experiment, k = experiment.within_training, request.given.get("k")
    if isinstance(method, Method) and (k is None or len(request.metrics) > 1):
        method = Auto(metrics=request.metrics).but(**values_of(method) | {"k": k})
    method = Run(experiment, method).definite
    rule = RULES[method.rule]
    k = k or max(method.k, rule.default_k if rule.per_class else FEWEST_VOTERS)
    return Run(experiment, method.but(k=min(k, experiment.limit(method.rule).k), ties="commonest"))


def suspects(jury: Run) -> list[Suspect]:
    """The worst first."""
    truth, vote, found = jury.experiment.truth, jury.definite.vote(), []
    for tally in jury.tallies(precision=Precision.SCORES):
        labels, places = truth[tally.objects], np.arange(len(tally.objects))
        shares = vote.shares(tally)[0]
        own = shares[places, labels]
        if vote.rule.per_class:  # even the farthest class has a sum, and would blur the contest
            own /= own + shares.max(axis=1)
        for at in np.flatnonzero(~tally.best[0, places, labels]):
            found.append(
                Suspect(int(tally.objects[at]), int(tally.decisions[0, at]), float(own[at]))
            )
    return sorted(found, key=lambda suspect: (round(suspect.share, 12), suspect.number))
