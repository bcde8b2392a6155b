"""Training objects whose neighbours say that they are of another class."""

from dataclasses import dataclass, replace

import numpy as np

from tui_knn.knn.vote import Precision
from tui_knn.progress import Progress, silent
from tui_knn.study.run import Run

NEIGHBOURS = 15


@dataclass(frozen=True)
class Suspect:
    number: int  # among the training objects
    suggested: int
    share: float  # of the vote, that its own class gets


def jury(run: Run, progress: Progress = silent) -> Run:
    """The training objects' vote on each other, at the run's distances."""
    experiment = run.experiment.within_training
    run = replace(run, experiment=experiment)
    given = run.method
    chosen = run.definite(run.study.fold(experiment), progress).before_voting
    rule = "weighted" if "rule" in given.free or given.rule == "concept" else given.rule
    method = replace(chosen, rule=rule, ties="commonest", priors=given.priors)
    k = NEIGHBOURS if given.k is None or "k" in given.free else given.k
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
