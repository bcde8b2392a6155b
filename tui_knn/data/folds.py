"""Dividing one table, class by class, into training and test objects."""

import numpy as np

from tui_knn.arrays import Bools, Ints

DEFAULT_FRACTION = 0.3


def held_out(labels: Ints, fraction: float, seed: int) -> Bools:
    """Which objects are for testing: `fraction` of each class, leaving at least one to train."""
    sizes = np.bincount(labels)
    # Rounding first keeps 0.35 × 10 a half, which goes up.
    quotas = np.minimum(np.floor(np.round(sizes * fraction, 9) + 0.5), sizes - 1)
    return _draw(labels, seed) < quotas[labels]


def fold_numbers(labels: Ints, folds: int, seed: int) -> Ints:
    """Each object's fold. Every class is dealt round the folds from where the last one ended."""
    _, first_rows, codes, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    order = np.argsort(first_rows)  # by appearance, so that class names change nothing
    starts = np.empty_like(sizes)
    starts[order] = np.cumsum(sizes[order]) - sizes[order]
    return (starts[codes] + _draw(labels, seed)) % folds


def _draw(labels: Ints, seed: int) -> Ints:
    """Each object's place in a shuffle of its own class."""
    # NumPy keeps RandomState's stream fixed, so a seed means the same split in every release.
    shuffled = np.random.RandomState(seed).permutation(len(labels))
    order = shuffled[np.argsort(labels[shuffled], kind="stable")]
    sizes = np.bincount(labels)
    places = np.empty_like(order)
    places[order] = np.arange(len(labels)) - (np.cumsum(sizes) - sizes)[labels[order]]
    return places
