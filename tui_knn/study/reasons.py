"""Why decisions went as they did: for one object, and for the whole test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tui_knn.arrays import Floats
from tui_knn.study.case import Case, examine
from tui_knn.study.run import Run


@dataclass(frozen=True, eq=False)
class Reasons:
    leader: int
    rival: int | None  # the true class if that lost; else the runner-up
    k: int  # how many of each class's nearest the pulls are taken over
    pulls: Floats  # per attribute: how much nearer it puts the leader than the rival
    others: list[tuple[Run, int]]  # each metric's decision


def reasons_for(case: Case, runs: Sequence[Run]) -> Reasons:
    which = tuple(case.values) if case.number is None else case.number
    others = [(run, examine(run, which).working.decision) for run in runs]
    # The rival may have no voter, so both classes are judged by their own nearest.
    by_class = replace(case.model.method.before_voting, rule="concept")
    k = min(case.model.method.k, case.run.experiment.limit("concept").k)
    nearest = case.under(replace(by_class, k=k))
    leader, present = case.working.standing[0], nearest.working.standing
    candidates = [case.truth, *case.working.standing, *present]
    rival = next((label for label in candidates if label != leader and label in present), None)
    pulls = np.zeros(len(case.values))
    if rival is not None:
        with np.errstate(invalid="ignore"):  # ∞ − ∞ pulls neither way
            pulls = _shares(nearest, rival) - _shares(nearest, leader)
    return Reasons(leader, rival, k, np.where(np.isnan(pulls), 0, pulls), others)


def _shares(case: Case, label: int) -> Floats:
    """The mean distance to a class's voters, shared among the attributes by their terms."""
    voters = case.working.voters(label)
    terms = case.terms(voters)
    with np.errstate(invalid="ignore"):
        largest = terms.max(axis=1, keepdims=True)
        only_largest = (case.metric.combine is np.maximum) | np.isinf(largest)
        terms = np.where(only_largest, np.isclose(terms, largest, rtol=1e-9, atol=0), terms)
        shares = terms / terms.sum(axis=1, keepdims=True)
        shares *= case.working.distances.middle[voters, None]
    return np.where(np.isnan(shares), 0, shares).mean(axis=0)
