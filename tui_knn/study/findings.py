"""Things in the data itself that explain a surprising score."""

from dataclasses import dataclass

import numpy as np

from tui_knn.arrays import Floats, Ints, present, spaced
from tui_knn.data.dataset import Dataset
from tui_knn.progress import Progress, silent
from tui_knn.study.experiment import Experiment

SWAMPING_SHARE = 0.8
SWAMPING_FACTOR = 25  # of variance: five times the spread of a typical attribute


@dataclass(frozen=True)
class Conflict:
    """Identical objects with different classes."""

    train_rows: list[int]
    test_objects: list[int]


def swamping(dataset: Dataset, progress: Progress = silent) -> tuple[str, float] | None:
    """The attribute that makes up most of an unscaled squared distance, and its share."""
    sample = dataset.train.values[spaced(len(dataset.train), 5000)]
    known = np.maximum(np.count_nonzero(~np.isnan(sample), axis=0), 1)
    squares = np.nansum((sample - np.nansum(sample, axis=0) / known) ** 2, axis=0)
    nominal = [attribute.levels is not None for attribute in dataset.attributes]
    variances = np.where(nominal, 0.25, squares / known)
    widest = int(variances.argmax())
    others = np.delete(variances, widest)
    if nominal[widest] or not others.any():
        return None
    share = variances[widest] / variances.sum()
    stands_out = variances[widest] >= SWAMPING_FACTOR * np.median(others[others > 0])
    name = dataset.attributes[widest].name
    return (name, share) if share >= SWAMPING_SHARE and stands_out else None


def seen_in_training(experiment: Experiment, progress: Progress = silent) -> Ints:
    """The test objects whose values are also a training object's."""
    train, test = _kinds(experiment, progress)
    if test is not None:
        return np.flatnonzero(np.isin(test, train))
    alike = np.bincount(train)[train]
    _, group, sizes = np.unique(
        train * experiment.folds + experiment.fold_of, return_inverse=True, return_counts=True
    )
    return np.flatnonzero(alike > sizes[group])


def conflicts(
    experiment: Experiment, most: int, progress: Progress = silent
) -> tuple[int, list[Conflict]]:
    """How many sets of identical objects have different classes, and the first few of them."""
    train, test = _kinds(experiment, progress)
    kinds, labels = train, experiment.dataset.train.labels[experiment.train_rows]
    if test is None:
        test = train[:0]
    else:
        scored = experiment.truth >= 0
        kinds, labels = np.r_[train, test[scored]], np.r_[labels, experiment.truth[scored]]
    one_label = np.empty(kinds.max() + 1, np.intp)
    one_label[kinds] = labels
    mixed = present(kinds[labels != one_label[kinds]])
    return len(mixed), [
        Conflict(experiment.train_rows[train == kind].tolist(), np.where(test == kind)[0].tolist())
        for kind in mixed[:most]
    ]


def _kinds(experiment: Experiment, progress: Progress) -> tuple[Ints, Ints | None]:
    """A number that identical objects share, for the training objects and any other test ones."""
    train = experiment.dataset.train.values[experiment.train_rows]
    if experiment.train_rows is experiment.test_rows:
        return _number_rows(train, progress), None
    kinds = _number_rows(
        np.vstack([train, experiment.tested.values[experiment.test_rows]]), progress
    )
    return kinds[: len(train)], kinds[len(train) :]


def _number_rows(values: Floats, progress: Progress) -> Ints:
    """Column by column, looking only at the rows that still have a twin."""
    kinds = np.zeros(len(values), np.intp)
    rows, unused = np.arange(len(values)), 1
    for done, column in enumerate(values.T):
        progress("Comparing objects", done / values.shape[1])
        _, codes = np.unique(column[rows], return_inverse=True)
        keys = kinds[rows] * len(rows) + codes
        _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        kinds[rows], unused = unused + groups, unused + len(sizes)
        rows = rows[sizes[groups] > 1]
    return np.unique(kinds, return_inverse=True)[1]
