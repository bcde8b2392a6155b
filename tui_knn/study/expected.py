"""What to expect on new objects: the score, and how much of a rare class would be found."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Floats, Ints, spaced
from tui_knn.data.dataset import NO_CLASS
from tui_knn.errors import Advice, InputError, Note
from tui_knn.knn.auto import Choice
from tui_knn.knn.scores import Figures, score
from tui_knn.knn.shares import Calibration, Threshold, outcomes
from tui_knn.study.experiment import FOLDS, MOST_FOLDS, Experiment
from tui_knn.study.likeness import come_in_runs, have_copies, lie_beyond, straddle_a_cut
from tui_knn.study.plan import Plan
from tui_knn.study.run import Result, Run

ENOUGH = 2000  # test objects
STUDENT_95 = 2.78  # for the mean of five folds
RARE = 0.3  # of the training objects
FEWEST_RARE = 5  # test objects; fewer say nothing about a cut-off
CUT_OFFS = 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001


class CutOff(NamedTuple):
    """What a threshold on a rare class's share does."""

    threshold: Threshold
    found: int
    rare: int  # objects of that class
    wrongly_flagged: int
    others: int


class Expected(NamedTuple):
    result: Result  # in which an object that was not tested has no class
    interval: tuple[float, float]
    cut_offs: list[CutOff]

    @property
    def figures(self) -> Figures:
        return self.result.scores.total


def expected_score(plan: Plan, threshold: Threshold | None = None) -> Expected | Note:
    """The score to expect on a plan's new objects, or the reason why none can be given."""
    new = plan.experiment
    count = len(new.train_rows)
    # Shuffled folds are all alike, so a large table is tested on a few small ones.
    folds = min(max(FOLDS, count // ENOUGH), MOST_FOLDS) if new.way == "shuffled" else FOLDS
    try:
        experiment = new.under(new.evaluation.with_folds(min(folds, count)))
        if not plan.choice:
            experiment.limit(plan.method.rule).check(plan.method.k)
    except InputError:
        return Note("There are too few training objects or groups to say what score to expect.")
    if new.way != "shuffled" and lie_beyond(new, experiment):
        text = (
            "The score cannot be estimated: the new objects lie much farther from the training "
            "objects than any part of those lies from the rest."
        )
        advice = Advice("If rows belong together, as one person's do", "group", "COLUMN")
        return Note(text, (advice,) if new.way == "in runs" else ())
    calibration = plan.runs[0].calibration(new.fold())
    return _cross_validated(Run(experiment, plan.method), plan.choice, calibration, threshold)


def score_in_runs(result: Result) -> Expected | None:
    """The score with folds in runs and twins together, where a shuffled result is misleading.

    That is where the rows show such signs, and the score then falls outside the result's interval.
    """
    run, shuffled = result.run, result.run.experiment
    if shuffled.tested is not shuffled.dataset.train or shuffled.way != "shuffled":
        return None
    everyone = Experiment.untested(run.dataset, shuffled.memory).fold().training
    if not (come_in_runs(everyone) or have_copies(everyone)):
        return None
    try:
        experiment = shuffled.under(shuffled.evaluation.in_runs.with_folds(FOLDS))
    except InputError:  # nearly all are twins
        return None
    # A setting that was chosen among twins suits them, so it is chosen again.
    run = Run(experiment, run.chosen_from or run.method)
    choice = run.choice(experiment.fold()) if run.chooses else None
    found = _cross_validated(Run(experiment, run.definite), choice, Calibration())
    low, high = result.scores.total.interval
    return None if low <= (found.figures.score or 0) <= high else found


def cut_offs(result: Result) -> list[CutOff]:
    """What a few thresholds would do, if there are two classes and one is rare."""
    return _cut_offs(result.run.experiment, result.run.experiment.truth, result.shares)


def _cut_offs(
    experiment: Experiment, truth: Ints, get_shares: Callable[[], Floats]
) -> list[CutOff]:
    """From a half down to about the class's part of the objects. Each finds more than the last."""
    sizes, label = experiment.class_sizes, int(experiment.class_sizes.argmin())
    is_rare = len(sizes) == 2 and 0 < sizes[label] < RARE * sizes.sum()
    if not is_rare or np.bincount(truth[truth >= 0], minlength=2).min() < FEWEST_RARE:
        return []
    rare, others = truth == label, truth == 1 - label
    shares, lowest = get_shares(), min(0.1, sizes[label] / sizes.sum())
    found: dict[int, CutOff] = {}
    for threshold in (Threshold(label, share) for share in CUT_OFFS if share >= lowest):
        flagged = threshold.reached(shares)
        counts = [int(each.sum()) for each in (flagged & rare, rare, flagged & others, others)]
        found.setdefault(counts[0], CutOff(threshold, *counts))
    return [*found.values()] if len(found) > 1 else []


def _cross_validated(
    run: Run, choice: Choice | None, calibration: Calibration, threshold: Threshold | None = None
) -> Expected:
    """The score on about `ENOUGH` objects. In a `choice`, a fold's own objects have no say."""
    experiment, voters = run.experiment, run.experiment.fold().rows
    truth, decisions = np.full((2, len(experiment)), NO_CLASS)
    per_fold = ENOUGH if experiment.way == "shuffled" else ENOUGH // experiment.folds
    tested, all_shares = [], []
    for number in progress.steps(range(experiment.folds), "Testing"):
        fold, method = experiment.fold(number), run.definite
        if choice:
            trial = choice.ignoring(np.flatnonzero(experiment.fold_of[voters] == number))
            method, calibration = trial.method, trial.calibration
        method = method.but(k=min(method.k, experiment.limit(method.rule).k))
        some = np.arange(len(fold.objects))[spaced(len(fold.objects), per_fold)]
        if experiment.way == "in runs":
            flattered = straddle_a_cut(fold, fold.values[some], fold.objects[some])
            some = some if flattered.all() else some[~flattered]
        model, objects = Run(experiment, method).model(fold), fold.objects[some]
        shares, given = outcomes(model, fold.values[some], calibration)
        if threshold:
            given = threshold.applied(shares, given, fold.training.sizes)
        truth[objects], decisions[objects] = experiment.truth[objects], given
        tested.append(objects)
        all_shares.append(shares)
        if experiment.way == "shuffled" and sum(map(len, tested)) >= ENOUGH:
            break
    scores = score(truth, decisions, len(run.dataset.classes))
    low, high = scores.total.interval
    if experiment.way != "shuffled":
        # Objects that are alike count for less than their number, which shows between the folds.
        fold_scores = [np.mean(decisions[objects] == truth[objects]) for objects in tested]
        half = STUDENT_95 * float(np.std(fold_scores, ddof=1)) / len(fold_scores) ** 0.5
        middle = scores.total.score or 0
        low, high = max(0, min(low, middle - half)), min(1, max(high, middle + half))
    found = _cut_offs(experiment, truth[np.concatenate(tested)], lambda: np.vstack(all_shares))
    return Expected(Result(run, decisions, scores), (low, high), found)
