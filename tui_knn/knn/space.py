"""The space that distances are taken in: all that the training objects fix for every object."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.cores import in_pieces
from tui_knn.knn.learning import MOST_OBJECTS, learn_weights
from tui_knn.knn.method import LEARN, Method
from tui_knn.knn.points import Points
from tui_knn.knn.sampling import Shuffle, shuffle
from tui_knn.knn.scales import NOMINAL_METRICS, SCALES

HUGE = 1e9  # below this, a column's offset costs too few digits to matter


@dataclass(frozen=True, eq=False)
class Training:
    """The objects that a model is fitted on."""

    values: Floats  # (objects, attributes); NaN is missing, and a word is a code from 0 up
    labels: Ints
    nominal: Bools  # (attributes,)
    classes: int

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Ints | Bools) -> Training:
        return replace(self, values=self.values[rows], labels=self.labels[rows])

    @property
    def nbytes(self) -> int:
        return self.values.nbytes

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.labels, minlength=self.classes)

    @cached_property
    def shuffle(self) -> Shuffle:
        return shuffle(self.values, self.labels, self.nominal)

    @property
    def shuffled(self) -> Ints:
        """The rows in an order to sample from. The same objects give the same sample."""
        return self.shuffle.rows


class Space:
    """The medians, scale, profiles and weights that make training objects the `train` points."""

    def __init__(self, training: Training, method: Method) -> None:
        self.training, self.nominal = training, training.nominal
        self._order = self.nominal.argsort(kind="stable")  # of the attributes in `Points`
        numbers, codes = self._split(training.values, missing_word=-1)
        self.scaling = SCALES[method.scale].fit(numbers)
        self.profiles = None
        if codes.size:
            self.profiles = NOMINAL_METRICS[method.nominal_metric].fit(codes, training.labels)
        scaled, floor, ratio = self.scaling.apply(numbers)
        profiles = self.profiles.of(codes) if self.profiles else None
        train = Points(scaled, codes, floor, ratio, self._order, training=True, profiles=profiles)
        self.train = replace(train, offsets=_offsets(train))
        self.weights = self._weights(method)  # in the attributes' order
        if self.weights is not None:
            self.train = replace(self.train, weights=self.weights[self._order])
        self.nbytes = self.train.nbytes

    def place(self, values: Floats, own: Ints | None = None) -> Points:
        """Objects to be classified. Training rows that are `own` get no say in their profiles."""
        # A missing word differs from everything, even from another that is missing.
        numbers, codes = self._split(values, missing_word=-2)
        scaled, floor, ratio = self.scaling.apply(numbers)
        profiles = self.profiles.of(codes, own) if self.profiles else None
        points = Points(scaled, codes, floor, ratio, self._order, training=False, profiles=profiles)
        return replace(points, weights=self.train.weights, offsets=self.train.offsets)

    @cached_property
    def medians(self) -> Floats:
        """What fills the gaps of each numeric attribute."""
        numeric = np.flatnonzero(~self.nominal)
        return np.array([median(self.training.values[:, at]) for at in numeric])

    def _split(self, values: Floats, missing_word: int) -> tuple[Floats, Floats]:
        """The numbers and the words' codes, with their gaps filled."""
        numbers, codes = values, values[:, :0]
        if self.nominal.any():
            numbers = values.compress(~self.nominal, axis=1)
            codes = values.compress(self.nominal, axis=1)
            codes[np.isnan(codes)] = missing_word
        if any(in_pieces(lambda part: math.isnan(numbers[part].min(initial=0)), numbers)):
            return np.where(np.isnan(numbers), self.medians, numbers), codes
        return numbers, codes

    def _weights(self, method: Method) -> Floats | None:
        if method.weights != LEARN:
            return np.array(method.weights, float) if method.weights else None
        training = self.training
        rows = training.shuffled[:MOST_OBJECTS]
        judged = self.place(training.values[rows], own=rows)
        return learn_weights(self.train[rows], judged, training.labels[rows], training.shuffle)


def median(column: Floats) -> float:
    """Of the known decimals as typed: 0.15 for 0.1 and 0.2, which floats would miss. Or else 0."""
    known = np.sort(column[~np.isnan(column)])
    if not len(known):
        return 0.0
    middles = known[(len(known) - 1) // 2], known[len(known) // 2]
    return float(sum(Fraction(str(each)) for each in middles) / 2)


def _offsets(train: Points) -> Floats | None:
    """What can be taken off each column with no rounding, if any column is far from 0."""
    if not (np.abs(train.numbers[0]) > HUGE).any():
        return None
    least, most = train.numbers.min(axis=0), train.numbers.max(axis=0)
    return np.clip(0, least, most) * (train.whole | (least == most))
