"""Things in the data itself that explain a surprising score."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Floats, Ints, present, spaced
from tui_knn.data.dataset import Dataset
from tui_knn.study.experiment import Experiment

SWAMPING_SHARE = 0.8
MOST_SWAMPING = 3  # attributes
SWAMPING_FACTOR = 25  # of variance: five times the spread of a typical attribute


@dataclass(frozen=True)
class Conflict:
    """Identical objects with different classes."""

    train_rows: list[int]
    test_objects: list[int]


@lru_cache(1)
def swamping(dataset: Dataset) -> tuple[list[str], float] | None:
    """The few attributes that make up most of an unscaled squared distance, and their share."""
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
            return [dataset.attributes[at].name for at in widest], share
    return None


def seen_in_training(experiment: Experiment) -> Ints:
    """The test objects whose values are also a training object's."""
    train, test = _kinds(experiment)
    if test is not None:
        return np.flatnonzero(np.isin(test, train))
    alike = np.bincount(train)[train]
    _, group, sizes = np.unique(
        train * experiment.folds + experiment.fold_of, return_inverse=True, return_counts=True
    )
    return np.flatnonzero(alike > sizes[group])


def conflicts(experiment: Experiment, most: int) -> tuple[int, list[Conflict]]:
    """How many sets of identical objects have different classes, and the first few of them."""
    train, test = _kinds(experiment)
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


def _kinds(experiment: Experiment) -> tuple[Ints, Ints | None]:
    """A number that identical objects share, for the training objects and any other test ones."""
    train = experiment.dataset.train.values[experiment.train_rows]
    if experiment.train_rows is experiment.test_rows:
        return _number_rows(train), None
    kinds = _number_rows(np.vstack([train, experiment.tested.values[experiment.test_rows]]))
    return kinds[: len(train)], kinds[len(train) :]


def _number_rows(values: Floats) -> Ints:
    """Column by column, looking only at the rows that still have a twin."""
    kinds = np.zeros(len(values), np.intp)
    rows, unused = np.arange(len(values)), 1
    for done, column in enumerate(values.T):
        progress.report("Comparing objects", done / values.shape[1])
        _, codes = np.unique(column[rows], return_inverse=True)
        keys = kinds[rows] * len(rows) + codes
        _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        kinds[rows], unused = unused + groups, unused + len(sizes)
        rows = rows[sizes[groups] > 1]
    return np.unique(kinds, return_inverse=True)[1]
