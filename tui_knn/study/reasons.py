"""What matters: to one object's decision, and to the whole test.

Both put another object's value in an attribute's place, and see what the shares do.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Floats, present, slices, spaced
from tui_knn.knn.auto import as_learnt
from tui_knn.knn.model import Model, Workload
from tui_knn.knn.shares import brier_scores, outcomes
from tui_knn.study.case import Case, examine
from tui_knn.study.experiment import FOLDS
from tui_knn.study.run import Run

MOST_VALUES, FEWEST_VALUES = 32, 3  # that are tried for one attribute
MOST_TERMS = 2e10  # past that, a wide table gets fewer values
MOST_SHUFFLED = 1000  # test objects
CELLS_AT_ONCE = 2_000_000


class Effect(NamedTuple):
    attribute: int
    effect: float  # the mean fall in the winner's share under other objects' values
    flip: tuple[float, int] | None  # a value that changes the decision, and the class it gives


@dataclass(frozen=True, eq=False)
class Reasons:
    winner: int
    shares: Floats  # (classes,)
    effects: list[Effect]  # the strongest first
    others: list[tuple[Run, int]]  # each metric's decision


def reasons_for(case: Case, runs: Sequence[Run] = ()) -> Reasons:
    """What would change a case's decision, and what the other `runs` decide."""
    which = tuple(case.values) if case.number is None else case.number
    others = [(run, examine(run, which).working.decision) for run in runs]
    decision, shares = case.working.decision, case.shares()
    winner = decision if decision >= 0 else case.working.standing[0]

    training, method = case.model.training, case.model.method
    width = len(case.values)
    count = int(np.clip(MOST_TERMS / width / training.values.size, FEWEST_VALUES, MOST_VALUES))
    if case.own is not None:
        training = training[np.arange(len(training)) != case.own]
        method = as_learnt(case.model)
    workload = Workload(count * training.values.size)
    model = Model(training, method, workload, case.run.experiment.memory)

    effects = []
    for part in slices(width, CELLS_AT_ONCE // (count * width)):
        attributes = range(width)[part]
        tried = [_typical_values(training.values[:, at], count) for at in attributes]
        lengths = [len(values) for values, _ in tried]
        rows = np.tile(case.values, (sum(lengths) + 1, 1))  # the last stays as it is
        cells = np.arange(sum(lengths)), np.repeat(attributes, lengths)
        rows[cells] = np.concatenate([values for values, _ in tried])
        moved, decisions = outcomes(model, rows, case.calibration)
        falls = moved[-1, winner] - moved[:, winner]
        for at, (values, worth), end in zip(attributes, tried, np.cumsum(lengths), strict=True):
            own = slice(end - len(values), end)
            flips = (decisions[own] >= 0) & (decisions[own] != decision)
            flips &= decisions[-1] == decision  # which a fit without the object may not give
            # Of words the commonest, and of numbers the nearest.
            cost = -worth if training.nominal[at] else np.abs(values - case.values[at])
            flip = None
            if flips.any():
                best = np.flatnonzero(flips)[np.argsort(cost[flips], kind="stable")[0]]
                flip = float(values[best]), int(decisions[own][best])
            effects.append(Effect(at, round(float(falls[own] @ worth), 4) + 0.0, flip))
    effects.sort(key=lambda each: (-abs(each.effect), not each.flip))
    return Reasons(winner, shares, effects, others)


def importance(run: Run) -> Floats:
    """For each attribute, the rise in the Brier score when its column is shuffled in the test."""
    experiment = run.experiment
    if experiment.leave_one_out or not experiment.scored:
        folds = min(FOLDS, len(experiment.train_rows))
        experiment = experiment.under(experiment.evaluation.with_folds(folds))
        run = Run(experiment, run.chosen_from or run.method)
        if not run.chooses:
            run = run.but(k=min(run.definite.k, run.limit.k))
    random = np.random.default_rng(0)
    scored = np.flatnonzero(experiment.truth >= 0)
    # A small test is taken several times over, so that one shuffle's luck counts for little.
    objects = np.resize(random.permutation(scored), min(MOST_SHUFFLED, 10 * len(scored)))
    values = experiment.tested.values[experiment.test_rows[objects]]
    shuffled = random.permuted(values, axis=0)

    rises = np.zeros(values.shape[1])
    for number in progress.steps(present(experiment.fold_of[objects]), "Shuffling each column"):
        fold, own = experiment.fold(number), experiment.fold_of[objects] == number
        workload = Workload(values.size * len(fold.training))
        model = Model(fold.training, run.method_in(fold), workload, experiment.memory)
        calibration, labels = run.calibration(fold), experiment.truth[objects[own]]
        rises -= brier_scores(outcomes(model, values[own], calibration)[0], labels).sum()
        for at in progress.steps(range(len(rises)), "Shuffling each column"):
            rows = values[own]
            rows[:, at] = shuffled[own, at]
            rises[at] += brier_scores(outcomes(model, rows, calibration)[0], labels).sum()
    return np.round(rises / len(objects), 4) + 0.0


def _typical_values(column: Floats, count: int) -> tuple[Floats, Floats]:
    """Some of a column's values, spread as it is, and the part of it that each stands for."""
    known = column[spaced(len(column), 20_000)]
    known = np.sort(known[~np.isnan(known)])
    values, sizes = np.unique(known, return_counts=True)
    if len(values) > count:
        places = (2 * np.arange(count) + 1) * len(known) // (2 * count)
        values, sizes = np.unique(known[places], return_counts=True)
    return values, sizes / max(int(sizes.sum()), 1)
