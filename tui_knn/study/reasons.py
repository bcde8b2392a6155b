"""Why decisions went as they did: for one object, and for the whole test."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tui_knn.arrays import Floats, Ints, present
from tui_knn.knn.metrics import Metric
from tui_knn.knn.rules import RULES, Vote
from tui_knn.progress import Progress
from tui_knn.study.case import Case, examine
from tui_knn.study.plan import Plan, limit_for
from tui_knn.study.study import Result, Study


@dataclass(frozen=True, eq=False)
class Reasons:
    leader: int
    rival: int | None  # the true class if that lost; else the runner-up
    k: int  # how many of each class's nearest the pulls are taken over
    pulls: Floats  # per attribute: how much nearer it puts the leader than the rival
    others: list[tuple[Metric, int]]  # each metric's decision


class Culprit(NamedTuple):
    row: int  # in the training system
    wrong_answers: int


def reasons_for(study: Study, case: Case, progress: Progress) -> Reasons:
    plan, what_if = case.plan, tuple(case.values) if case.is_what_if else None
    others = [
        (metric, examine(study, plan, metric, case.number, what_if, progress).working.decision)
        for metric in plan.metrics
    ]
    # The rival may have no voter, so both classes are judged by their own nearest.
    k = min(plan.vote.k, limit_for(plan.experiment, "concept").k)
    by_class = replace(plan, vote=Vote(RULES["concept"], k, plan.vote.ties))
    nearest = examine(study, by_class, case.metric, case.number, what_if, progress)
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


def culprits(study: Study, plan: Plan, result: Result, progress: Progress) -> list[Culprit]:
    """The training objects that vote for a wrong answer, the most frequent first."""
    truth, decisions, vote = plan.experiment.truth, result.decisions, plan.vote
    wrong = np.flatnonzero((truth >= 0) & (decisions >= 0) & (decisions != truth))
    pools = decisions[wrong] * vote.rule.per_class
    counts = np.zeros(len(study.dataset.train), np.intp)
    for pool in present(pools):
        objects = wrong[pools == pool]
        for fold, near in study.neighbours(plan, result.metric, objects, vote, pool, progress):
            answers = decisions[fold.objects[near.objects], None]
            guilty = (vote.ballots(near)[0] > 0) & (near.labels == answers)
            np.add.at(counts, fold.rows[near.rows[guilty]], 1)
    worst: Ints = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return list(map(Culprit, worst.tolist(), counts[worst].tolist()))
