"""Identical training objects, counted instead of searched."""

import numpy as np

from tui_knn.arrays import Floats, Ints, spaced
from tui_knn.knn.points import Points

SAMPLE = 1024


def stand_ins(train: Points, labels: Ints, keep: int) -> Ints | None:
    """The row that speaks for each row, or None if each speaks for itself.

    Of identical objects with one class the first `keep` stay, which is all that any list of
    neighbours has room for, and the last of those speaks for the rest.
    """
    count = len(train)
    sample = spaced(count, SAMPLE)
    _, repeats = np.unique(_fingerprints(train[sample], labels[sample]), return_counts=True)
    if (repeats * (repeats - 1)).sum() * count < keep * repeats.sum() ** 2:
        return None  # a typical object has fewer than `keep` copies
    order = np.argsort(_fingerprints(train, labels), kind="stable")
    starts_run = np.zeros(count, dtype=bool)
    for column in (labels, *train.numbers.T, *train.codes.T):
        ordered = column[order]
        starts_run[1:] |= ordered[1:] != ordered[:-1]
    places = np.arange(count)
    run_start = np.maximum.accumulate(places * starts_run)
    speakers = np.empty(count, np.intp)
    speakers[order] = order[np.minimum(places, run_start + keep - 1)]
    return speakers


def _fingerprints(points: Points, labels: Ints) -> Floats:
    """Equal for identical objects, and seldom otherwise."""
    weights = np.sin(np.arange(1, points.width + 1) ** 2)
    numeric = points.numeric
    numbers = np.einsum("ij,j->i", points.numbers, weights[:numeric])
    return numbers + np.einsum("ij,j->i", points.codes, weights[numeric:]) + labels
