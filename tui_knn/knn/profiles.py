"""The ways to compare words: as equal or not, or by the classes that go with them."""

from dataclasses import dataclass

import numpy as np

from tui_knn.arrays import Floats, Ints
from tui_knn.errors import Advice, InputError

MOST_COORDINATES = 250_000_000  # objects × nominal attributes × classes


@dataclass(frozen=True)
class NominalMetric:
    title: str
    summary: str
    by_profile: bool


NOMINAL_METRICS = {
    "overlap": NominalMetric("", "Two words are at 0 if they are equal, and else at 1.", False),
    "vdm": NominalMetric(
        "value differences",
        "A word stands for the shares of the classes among the training objects that have it. "
        "Two words are as far apart as those profiles.",
        True,
    ),
}


class Profiles:
    """P(c | v) = (n(v, c) + P(c)) / (n(v) + 1), over the classes that training has."""

    def __init__(self, codes: Floats, labels: Ints) -> None:
        self.classes, self._labels = np.unique(labels, return_inverse=True)
        width = len(self.classes)
        if codes.size * width > MOST_COORDINATES:
            raise InputError(
                f"Value differences would take more than {MOST_COORDINATES:,} numbers here "
                "(objects × nominal attributes × classes), which is the limit.",
                Advice("To compare words as equal or not", "nominal_metric", "overlap"),
            )
        self._sizes = np.bincount(self._labels)
        self._counts = []  # for each attribute, (its values and then a row of zeros, classes)
        for column in codes.T.astype(np.intp):
            cells = (column * width + self._labels)[column >= 0]
            counts = np.bincount(cells, minlength=(column.max() + 2) * width)
            self._counts.append(counts.reshape(-1, width))

    def of(self, codes: Floats, own: Ints | None = None) -> Floats:
        """The profiles, side by side. Training rows that are `own` leave themselves out."""
        objects, profiles = len(self._labels), []
        for column, counts in zip(codes.T, self._counts, strict=True):
            found = self._look_up(counts, column)
            if own is not None:
                found[np.arange(len(own)), self._labels[own]] -= column >= 0
            # One division of whole numbers, so that equal profiles are equal floats.
            totals = found.sum(axis=1, keepdims=True) + 1
            profiles.append((found * objects + self._sizes) / (totals * objects))
        return np.hstack(profiles)

    def slip(self, codes: Floats) -> Floats:
        """How far, summed over the classes, leaving an object out can move its gaps."""
        pairs = zip(self._counts, codes.T, strict=True)
        alike = np.transpose(
            [self._look_up(counts.sum(axis=1), column) for counts, column in pairs]
        )
        return np.where(alike > 0, 2 / (alike + 1), 0) + 4 / (len(self._labels) - 1)

    def _look_up(self, counts: Ints, column: Floats) -> Ints:
        """A missing or unseen value gets the last entry, which counts nothing."""
        return counts[np.clip(column, -1, len(counts) - 1).astype(np.intp)]
