"""Dividing one table, class by class, into training and test objects.

Objects with one number in `groups` stay together. `in_order` takes each class's rows as they stand
in the file, and not shuffled.
"""

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Bools, Floats, Ints

DEFAULT_FRACTION = 0.3


def held_out(
    labels: Ints, fraction: float, seed: int, groups: Ints | None = None, *, in_order: bool = False
) -> Bools:
    """Which objects are for testing: `fraction` of each class, leaving at least one to train."""
    if groups is not None:
        classes, group_of = _as_objects(groups, labels)
        return held_out(classes, fraction, seed, in_order=in_order)[group_of]
    sizes = np.bincount(labels)
    # Rounding first keeps 0.35 × 10 a half, which goes up.
    quotas = np.minimum(np.floor(np.round(sizes * fraction, 9) + 0.5), sizes - 1)
    if in_order:
        return _places(labels, np.arange(len(labels))[::-1]) < quotas[labels]
    return _places(labels, _shuffle(len(labels), seed)) < quotas[labels]


def fold_numbers(
    labels: Ints, folds: int, seed: int, groups: Ints | None = None, *, in_order: bool = False
) -> Ints:
    """Each object's fold. With too few objects or groups, the last folds are empty."""
    if groups is not None:
        classes, group_of = _as_objects(groups, labels)
        return fold_numbers(classes, folds, seed, in_order=in_order)[group_of]
    # Every class goes round the folds from where the last one ended.
    _, first_rows, codes, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    order = np.argsort(first_rows)  # by appearance, so that class names change nothing
    starts = np.empty_like(sizes)
    starts[order] = np.cumsum(sizes[order]) - sizes[order]
    if not in_order:
        return (starts[codes] + _places(labels, _shuffle(len(labels), seed))) % folds
    places = _places(labels, np.arange(len(labels)))
    dealt = (starts[codes] + places) % folds
    # Each class has the same folds as if it were dealt, but in runs.
    runs = np.empty_like(dealt)
    runs[np.lexsort((places, codes))] = dealt[np.lexsort((dealt, codes))]
    return runs


def twin_numbers(values: Floats) -> Ints:
    """A number for each object, from 0 up, that identical objects share."""
    numbers = np.zeros(len(values), np.intp)
    rows, unused = np.arange(len(values)), 1
    # Column by column, looking only at the rows that still have a twin.
    for column in progress.steps([*values.T], "Comparing objects"):
        if not len(rows):
            break
        _, codes = np.unique(column[rows], return_inverse=True)
        keys = numbers[rows] * len(rows) + codes
        _, sets, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        numbers[rows] = unused + sets
        unused += len(sizes)
        rows = rows[sizes[sets] > 1]
    return np.unique(numbers, return_inverse=True)[1]


def _as_objects(groups: Ints, labels: Ints) -> tuple[Ints, Ints]:
    """Each group's class, in order of appearance, and each object's group among them.

    The groups that hold several classes count as one more class.
    """
    _, first_rows, codes = np.unique(groups, return_index=True, return_inverse=True)
    group_of = np.argsort(np.argsort(first_rows))[codes]
    classes = labels[np.sort(first_rows)]
    classes[group_of[labels != classes[group_of]]] = labels.max() + 1
    return classes, group_of


def _shuffle(count: int, seed: int) -> Ints:
    # NumPy keeps RandomState's stream fixed, so a seed means the same split in every release.
    return np.random.RandomState(seed).permutation(count)


def _places(labels: Ints, rows: Ints) -> Ints:
    """Each object's place in its own class, when the objects stand in the order of `rows`."""
    order = rows[np.argsort(labels[rows], kind="stable")]
    sizes = np.bincount(labels)
    places = np.empty_like(order)
    places[order] = np.arange(len(labels)) - (np.cumsum(sizes) - sizes)[labels[order]]
    return places
