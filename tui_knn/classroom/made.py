"""Systems that are made in memory, to be tried before they are written."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tui_knn.arrays import Ints
from tui_knn.classroom.recipes import Recipe, as_text, in_turn, pair_in
from tui_knn.data.dataset import Attribute, Dataset, DecisionSystem
from tui_knn.knn.metrics import DEFAULT_METRICS
from tui_knn.study.plan import Plan, make_plan
from tui_knn.study.request import Request


def drawn(recipe: Recipe, count: int, random: np.random.RandomState) -> Ints:
    """Rows of random values, class after class."""
    values = random.randint(recipe.low, recipe.high + 1, (count, recipe.attributes), np.int64)
    return np.c_[values, in_turn(count, recipe.classes)]


class Systems(NamedTuple):
    """Rows of whole numbers with the class last. Training has every class."""

    train: Ints
    test: Ints

    def plan(self) -> Plan:
        """The lab's method on them."""
        classes = np.unique(self.train[:, -1])

        def system(rows: Ints) -> DecisionSystem:
            labels, lines = np.searchsorted(classes, rows[:, -1]), np.arange(len(rows)) + 1
            return DecisionSystem("", "", rows[:, :-1].astype(float), labels, lines)

        attributes = tuple(Attribute(f"a{at}") for at in range(1, self.train.shape[1]))
        names = tuple(map(str, classes))
        dataset = Dataset("", system(self.train), system(self.test), attributes, names, (), ())
        return make_plan(dataset, Request(metrics=DEFAULT_METRICS))

    def files(self, folder: Path) -> dict[Path, list[str]]:
        return {path: [as_text(rows)] for path, rows in zip(pair_in(folder), self, strict=True)}

    @property
    def has_flat_object(self) -> bool:
        """Pearson's r is 0/0 for one whose values are all equal."""
        return any((np.ptp(rows[:, :-1], axis=1) == 0).any() for rows in self)
