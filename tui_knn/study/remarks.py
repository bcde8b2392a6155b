"""What a test shows beside its score: that it is poor, what would help, and what matters."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Floats, present, spaced
from tui_knn.data.dataset import Dataset
from tui_knn.errors import Advice, Note
from tui_knn.knn.method import Method
from tui_knn.knn.model import Model, Workload
from tui_knn.knn.scores import brier_scores, outcomes
from tui_knn.phrases import listed, shown
from tui_knn.study.experiment import FOLDS
from tui_knn.study.run import Result, Run, ranked

FEWEST_OBJECTS = 10  # fewer prove nothing, and are worked by hand for other reasons
FEWEST_IN_CLASS = 3
MUCH_UNCOVERED = 0.1
MOST_SHUFFLED = 1000  # test objects
SWAMPING_SHARE = 0.8
MOST_SWAMPING = 3  # attributes
SWAMPING_FACTOR = 25  # of variance: five times the spread of a typical attribute


def remarks(results: Sequence[Result], *, automatic: bool = False) -> Iterator[Note]:
    """On the best of them, the gravest first. `automatic` says that the setting already is."""
    _, result = ranked(results)[0]
    run, total = result.run, result.scores.total
    if total.objects < FEWEST_OBJECTS:
        return
    experiment, classes, by_size = run.experiment, run.dataset.classes, run.balanced
    tested = sum(each.objects > 0 for each in result.scores.per_class)
    label, baseline = experiment.baseline
    choose = () if automatic else (Advice("To find a better setting", "auto"),)
    # Concept sums ignore the priors, and a choice that has been made must be made again.
    again = isinstance(run.method, Method) and (run.method.vote().rule.per_class or automatic)
    then = Advice("", "auto") if again else None
    favour = () if by_size else (Advice("To favour rare classes", "priors", "equal", then),)
    if tested > 1 and total.merit(by_size) <= (1 / tested if by_size else baseline):
        who = "No metric beats" if len(results) > 1 else f"{run.title} does not beat"
        why = "" if choose or favour else " The attributes may say little about the class."
        yield Note(f"{who} always answering {shown(classes[label], 20)}.{why}", choose or favour)

    counts = np.array([(each.objects, each.correct) for each in result.scores.per_class])
    lost = np.flatnonzero(
        (counts[:, 0] >= FEWEST_IN_CLASS) & (counts[:, 1] == 0) & experiment.sizes.any(axis=0)
    )
    if len(lost):
        names = listed([shown(classes[at], 20) for at in lost], 3)
        who = f"Class {names} is" if len(lost) == 1 else f"Classes {names} are"
        yield Note(f"{who} never found: 0 of {counts[lost, 0].sum():,}.", favour or choose)

    if (uncovered := 1 - (total.coverage or 0)) > MUCH_UNCOVERED:
        advice = Advice("To settle ties", "ties", "commonest")
        yield Note(f"{uncovered:.0%} of the objects are not covered.", (advice,))
    swamped = (swamping_note(each.run) for each in results)
    if not automatic and (note := next(filter(None, swamped), None)):
        yield note


def swamping_note(run: Run) -> Note | None:
    """On the few attributes that make up most of an unscaled squared distance, if some do."""
    method = run.method
    if not isinstance(method, Method) or method.scale != Method.scale or method.weights:
        return None
    return _swamping(run.dataset) if method.distance.feels_size else None


@lru_cache(1)
def _swamping(dataset: Dataset) -> Note | None:
    sample = dataset.train.values[spaced(len(dataset.train), 5000)]
    known = np.maximum(np.count_nonzero(~np.isnan(sample), axis=0), 1)
    squares = np.nansum((sample - np.nansum(sample, axis=0) / known) ** 2, axis=0)
    nominal = [attribute.levels is not None for attribute in dataset.attributes]
    variances = np.where(nominal, 0.25, squares / known)
    order = np.argsort(-variances, kind="stable")
    for count in range(1, min(MOST_SWAMPING, len(order) // 2) + 1):
        widest, others = order[:count], variances[order[count:]]
        if nominal[widest[-1]] or not others.any():
            break
        share = variances[widest].sum() / variances.sum()
        stands_out = variances[widest[-1]] >= SWAMPING_FACTOR * np.median(others[others > 0])
        if share >= SWAMPING_SHARE and stands_out:
            who = listed([shown(dataset.attributes[at].name, 20) for at in widest])
            verb = "makes" if count == 1 else "make"
            text = f"{who} {verb} up {share:.0%} of the squared distance."
            return Note(text, (Advice("To scale", "scale", "standard"),))
    return None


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
