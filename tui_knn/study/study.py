"""One data set, its experiments, and a memory for all that is worked out on it."""

from dataclasses import dataclass

import numpy as np

from tui_knn.arrays import Floats, Ints, take_rows
from tui_knn.data.dataset import Dataset
from tui_knn.knn.space import Training
from tui_knn.memory import Memory
from tui_knn.study.experiment import Experiment, design
from tui_knn.study.settings import Evaluation


@dataclass(frozen=True, eq=False)
class Fold:
    """One round of training and testing."""

    rows: Ints  # of its training objects, in the training system
    training: Training
    objects: Ints  # its test objects
    values: Floats

    @property
    def nbytes(self) -> int:
        return self.training.nbytes + self.values.nbytes


class Study:
    def __init__(self, dataset: Dataset, lookahead: int = 1) -> None:
        """Searches go `lookahead` deep at least, so that k can change up to there for nothing."""
        self.dataset, self.lookahead = dataset, lookahead
        self.nominal = np.array([each.levels is not None for each in dataset.attributes])
        self.numeric = int(np.count_nonzero(~self.nominal))
        size = sum(each.values.nbytes for each in (dataset.train, dataset.test) if each)
        # Room for one whole search, and for many where that is cheap.
        self.memory = Memory(6 * size + min(5e7 + 100 * size, 1e9))
        self._experiments: dict[Evaluation, Experiment] = {}

    def experiment(self, evaluation: Evaluation) -> Experiment:
        if evaluation not in self._experiments:
            self._experiments.setdefault(evaluation, design(self.dataset, evaluation))
        return self._experiments[evaluation]

    def fold(self, experiment: Experiment, number: int | None = None) -> Fold:
        """With no number, the one in which every training object takes part."""
        if experiment.folds == 1:
            number = None

        def make() -> Fold:
            (rows, objects), train = experiment.parts(number), self.dataset.train
            values, classes = take_rows(train.values, rows), len(self.dataset.classes)
            tested = take_rows(experiment.tested.values, experiment.test_rows[objects])
            return Fold(
                rows, Training(values, train.labels[rows], self.nominal, classes), objects, tested
            )

        return self.memory.recall((experiment, number), make)
