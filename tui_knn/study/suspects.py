"""Training objects whose neighbours say that they are of another class."""

from dataclasses import dataclass, replace

import numpy as np

from tui_knn.knn.vote import Precision
from tui_knn.study.run import Run

FEWEST_VOTERS = 15  # when all classes vote together, since few voters give coarse shares


@dataclass(frozen=True)
class Suspect:
    number: int  # among the training objects
    suggested: int
    share: float  # its own class's: of the vote or, under concept sums, against the winner alone


def jury(run: Run) -> Run:
    """The training objects' vote on each other, with the k that suits them if none is given."""
    experiment, method = run.experiment.within_training, run.method
    run, k = replace(run, experiment=experiment), method.k
    if k is None:
        run = run.but(free=method.free | {"k"})
    method = replace(run.definite(run.study.fold(experiment)), ties="commonest")
    rule = method.vote().rule
    k = k or max(method.vote().ks[0], rule.default_k if rule.per_class else FEWEST_VOTERS)
    return replace(run, method=replace(method, k=min(k, experiment.limit(method).k)))


def suspects(jury: Run) -> list[Suspect]:
    """The worst first."""
    truth, vote, found = jury.experiment.truth, jury.method.vote(), []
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
