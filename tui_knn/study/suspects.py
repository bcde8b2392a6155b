"""Training objects whose neighbours say that they are of another class."""

from dataclasses import dataclass, replace

import numpy as np

from tui_knn.knn.method import Method
from tui_knn.knn.vote import Precision
from tui_knn.progress import Progress, silent
from tui_knn.study.run import Run

WIDENING = 3  # k is at least this many times its default, since few voters give coarse shares


@dataclass(frozen=True)
class Suspect:
    number: int  # among the training objects
    suggested: int
    share: float  # of the vote, that its own class gets


def jury(run: Run, progress: Progress = silent) -> Run:
    """The training objects' vote on each other, with the rule and k that suit them if not given."""
    experiment, given = run.experiment.within_training, run.method
    if given.k is None and not given.free:
        given = replace(
            given, free=frozenset({"k", "rule"} if given.rule == Method.rule else {"k"})
        )
    run = replace(run, experiment=experiment, method=given)
    method = replace(run.definite(run.study.fold(experiment), progress), ties="commonest")
    k = method.vote().ks[0]
    if given.k is None:
        k = max(k, WIDENING * method.vote().rule.default_k)
    return replace(run, method=replace(method, k=min(k, experiment.limit(method).k)))


def suspects(jury: Run, progress: Progress = silent) -> list[Suspect]:
    """The worst first."""
    truth, vote, found = jury.experiment.truth, jury.method.vote(), []
    for tally in jury.tallies(progress, precision=Precision.SCORES):
        labels, places = truth[tally.objects], np.arange(len(tally.objects))
        shares = vote.shares(tally)[0, places, labels]
        for at in np.flatnonzero(~tally.best[0, places, labels]):
            found.append(
                Suspect(int(tally.objects[at]), int(tally.decisions[0, at]), float(shares[at]))
            )
    return sorted(found, key=lambda suspect: (round(suspect.share, 12), suspect.number))
