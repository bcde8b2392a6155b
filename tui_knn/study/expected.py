"""What to expect on new objects: the score, and how much of a rare class would be found.

A shuffled test flatters where objects are more alike than independent ones would be, because each
test object has a twin or a near twin in training. The signs of that are here too.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Bools, Floats, Ints, spaced
from tui_knn.data.dataset import NO_CLASS
from tui_knn.data.folds import twin_numbers
from tui_knn.errors import Advice, InputError, Note
from tui_knn.knn.auto import Choice
from tui_knn.knn.method import Method
from tui_knn.knn.model import Model, Workload
from tui_knn.knn.scores import Calibration, Figures, Threshold, outcomes, score
from tui_knn.knn.space import Training
from tui_knn.study.experiment import FOLDS, MOST_FOLDS, Experiment
from tui_knn.study.run import Result, Run

ENOUGH = 2000  # test objects
STUDENT_95 = 2.78  # for the mean of five folds
RARE = 0.3  # of the training objects
FEWEST_RARE = 5  # test objects; fewer say nothing about a cut-off
CUT_OFFS = 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001

SAMPLE = 400  # objects, for each sign
STRANGERS = 19  # against as many, an object's next in its class is nearest one time in 20
OFTEN_NEAREST = 0.25
BY_CHANCE = 0.05  # a row that would have fewer twins than this by chance has been copied
MANY_COPIES = 0.05  # of the rows
FEW_ROWS = 5
FEWEST_OBJECTS = 20  # fewer show no sign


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


def expected_score(
    run: Run, choice: Choice | None = None, threshold: Threshold | None = None
) -> Expected | Note:
    """The score to expect on a run's new objects, or the reason why none can be given."""
    new = run.experiment
    count = len(new.train_rows)
    # Shuffled folds are all alike, so a large table is tested on a few small ones.
    folds = min(max(FOLDS, count // ENOUGH), MOST_FOLDS) if new.way == "shuffled" else FOLDS
    try:
        experiment = new.under(new.evaluation.with_folds(min(folds, count)))
        if not choice:
            experiment.limit(run.definite.rule).check(run.definite.k)
    except InputError:
        return Note("There are too few training objects or groups to say what score to expect.")
    if new.way != "shuffled" and _are_longer(_gaps(new), _gaps(experiment), by=1.5, least=0.25):
        text = (
            "The score cannot be estimated: the new objects lie much farther from the training "
            "objects than any part of those lies from the rest."
        )
        advice = Advice("If rows belong together, as one person's do", "group", "COLUMN")
        return Note(text, (advice,) if new.way == "in runs" else ())
    calibration = run.calibration(new.fold())
    return _cross_validated(Run(experiment, run.method), choice, calibration, threshold)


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
            # A cut between two folds may part near twins, such as one person's rows.
            _, nearest = _nearest(fold.training, fold.values[some])
            flattered = np.abs(fold.rows[nearest[:, 0]] - fold.objects[some]) <= FEW_ROWS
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


def have_copies(training: Training) -> bool:
    """Whether many objects have a twin that chance does not explain."""
    return bool(copied(training.values, twin_numbers(training.values)).mean() >= MANY_COPIES)


def copied(values: Floats, twins: Ints) -> Bools:
    """The objects whose twins chance does not explain, as it does where values are few."""
    _, firsts, counts = np.unique(twins, return_index=True, return_counts=True)
    repeated = counts > 1
    if repeated.any():
        log_chance = np.log(np.full(len(firsts), len(firsts)))
        for column in values[firsts].T:
            _, codes, sizes = np.unique(column, return_inverse=True, return_counts=True)
            log_chance += np.log(sizes[codes] / len(firsts))
        repeated &= log_chance < np.log(BY_CHANCE)
    return repeated[twins]


def come_in_runs(training: Training) -> bool:
    """Whether an object is often nearer to the next of its class than to any of some others.

    A table that is sorted by a measurement looks the same.
    """
    by_class = np.argsort(training.labels, kind="stable")
    labels = training.labels[by_class]
    places = np.flatnonzero(labels[:-1] == labels[1:])
    if len(places) < FEWEST_OBJECTS:
        return False
    places = places[spaced(len(places), min(SAMPLE, 20_000 // len(training.nominal) + 50))]
    sizes = training.sizes[labels[places], None]
    starts = labels.searchsorted(labels[places])[:, None]
    # The next in its class, and then some that are spread evenly round the class.
    steps = 1 + np.arange(STRANGERS + 1) * (sizes - 1) // (STRANGERS + 1)
    others = starts + (places[:, None] - starts + steps) % sizes
    gaps = np.abs(training.values[by_class[others]] - training.values[by_class[places], None])
    gaps = np.nan_to_num(np.where(training.nominal, gaps != 0, gaps))
    typical = gaps.mean(axis=(0, 1))
    distances = gaps @ np.divide(1, typical, out=np.zeros_like(typical), where=typical > 0)
    return bool((distances[:, 0] < distances[:, 1:].min(axis=1)).mean() > OFTEN_NEAREST)


def lie_farther(experiment: Experiment) -> bool:
    """Whether test objects lie farther from the training objects than those do from each other."""
    fold = experiment.fold()
    if len(fold.training) < FEWEST_OBJECTS:
        return False
    sample = fold.training.values[spaced(len(fold.training), SAMPLE)]
    gaps, _ = _nearest(fold.training, sample, 2)  # the first is the object itself
    return _are_longer(_gaps(experiment), gaps[:, 1], by=1.1, least=0.1)


def _gaps(experiment: Experiment) -> Floats:
    """For a sample of the test objects, the distance to the nearest object that may vote."""
    gaps = []
    for fold in map(experiment.fold, range(experiment.folds)):
        values = fold.values[spaced(len(fold.values), SAMPLE // experiment.folds)]
        gaps.append(_nearest(fold.training, values)[0][:, 0])
    return np.concatenate(gaps)


def _are_longer(these: Floats, those: Floats, by: float, least: float) -> bool:
    """Whether fewer of these gaps are short, by `least` and beyond doubt, even allowing `by`."""
    for length in np.quantile(those, [0.1, 0.25, 0.5, 0.75]):
        ours, theirs = these <= by * length, those <= length
        pooled = np.r_[ours, theirs].mean()
        error = np.sqrt(pooled * (1 - pooled) * (1 / len(ours) + 1 / len(theirs)))
        if theirs.mean() - ours.mean() > max(least, 3 * error):
            return True
    return False


def _nearest(training: Training, values: Floats, count: int = 1) -> tuple[Floats, Ints]:
    """The distances and places of each object's nearest, with no attribute swamping the rest."""
    method = Method(scale="standard", metric="manhattan")
    return Model(training, method, Workload(len(values) * len(training))).nearest(values, count)


def seen_in_training(experiment: Experiment) -> Ints:
    """The test objects that have a twin among those that vote on them."""
    whole = experiment.fold()
    twins = twin_numbers(np.vstack([whole.training.values, whole.values]))
    voters, tested = twins[: len(whole.rows)], twins[len(whole.rows) :]
    others = np.bincount(voters, minlength=len(twins))[tested]
    if experiment.folds > 1:  # less the voters in its own fold
        _, cells = np.unique(tested * experiment.folds + experiment.fold_of, return_inverse=True)
        others -= np.bincount(cells, experiment.votes).astype(np.intp)[cells]
    return np.flatnonzero(others)
