"""A shuffle of the training objects that depends on what they are, and not on their order."""

import numpy as np
from numpy.typing import NDArray

from tui_knn.arrays import Bools, Floats, Ints

Hashes = NDArray[np.uint64]


def shuffled(values: Floats, labels: Ints, nominal: Bools) -> Ints:
    hashes = _mixed(_ranks(labels).astype(np.uint64))
    for column, is_nominal in zip(values.T, nominal, strict=True):
        numbers = np.where(np.isnan(column), -np.inf, column + 0.0)
        if is_nominal:  # by rank, since the test file's words shift the codes
            numbers = _ranks(np.maximum(numbers + 1, 0).astype(np.intp)).astype(float)
        hashes = _mixed(hashes ^ numbers.view(np.uint64))
    # Copies are numbered, so that they spread through the shuffle.
    order = np.argsort(hashes)
    copies = np.arange(len(order)) - np.searchsorted(hashes[order], hashes[order])
    return order[np.argsort(_mixed(hashes[order] + copies.astype(np.uint64)))]


def _ranks(codes: Ints) -> Ints:
    return np.cumsum(np.bincount(codes) > 0, dtype=np.intp)[codes]


def _mixed(hashes: Hashes) -> Hashes:
    """Every bit comes to depend on every other."""
    for _ in range(2):
        hashes = (hashes ^ (hashes >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return hashes ^ (hashes >> np.uint64(29))
