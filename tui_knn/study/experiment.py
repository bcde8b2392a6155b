"""Which objects are tested, and against which."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.data.dataset import Dataset, DecisionSystem
from tui_knn.data.folds import DEFAULT_FRACTION, fold_numbers, held_out
from tui_knn.errors import Advice, InputError
from tui_knn.knn.method import Method
from tui_knn.knn.rules import Limit
from tui_knn.study.settings import Evaluation

MOST_FOLDS = 1000


@dataclass(frozen=True, eq=False)
class Experiment:
    """Test objects are numbered from 0 in file order. Each belongs to one fold."""

    dataset: Dataset
    title: str  # "5-fold cross-validation"
    tested: DecisionSystem
    test_rows: Ints  # (objects,), in `tested`
    train_rows: Ints  # in the training system
    fold_of: Ints  # (objects,)
    folds: int = 1
    leave_one_out: bool = False
    refits: bool = True  # under leave-one-out, for each object; choosing k needs only one fit

    def __len__(self) -> int:
        return len(self.test_rows)

    @cached_property
    def truth(self) -> Ints:
        return self.tested.labels[self.test_rows]

    @cached_property
    def lines(self) -> Ints:
        return self.tested.lines[self.test_rows]

    @cached_property
    def scored(self) -> bool:
        return bool((self.truth >= 0).any())

    @cached_property
    def sizes(self) -> Ints:
        """Each class's training objects in each fold, (folds, classes).

        Leave-one-out has one row, from which each object's own class is one short.
        """
        classes = len(self.dataset.classes)
        sizes = np.bincount(self.dataset.train.labels[self.train_rows], minlength=classes)[None]
        if self.folds == 1 or self.leave_one_out:
            return sizes
        held = np.bincount(self.fold_of * classes + self.truth, minlength=self.folds * classes)
        return sizes - held.reshape(self.folds, classes)

    @cached_property
    def untrained(self) -> Bools:
        """The test objects whose class no training object in their fold has."""
        folds = 0 if self.leave_one_out else self.fold_of
        return (self.sizes[folds, self.truth] == self.leave_one_out) & (self.truth >= 0)

    @cached_property
    def within_training(self) -> "Experiment":
        return replace(_leave_one_out(self.dataset, self.train_rows), refits=False)

    def limit(self, method: Method) -> Limit:
        return method.vote().rule.limit(
            self.sizes, self.dataset.classes, less_one=self.leave_one_out
        )

    def parts(self, fold: int | None) -> tuple[Ints, Ints]:
        """A fold's training rows and its test objects. With no fold, all of both."""
        if fold is None:
            return self.train_rows, np.arange(len(self))
        return self.train_rows[self.fold_of != fold], np.flatnonzero(self.fold_of == fold)

    def object_number(self, counted_from_1: int) -> int:
        if not 1 <= counted_from_1 <= len(self):
            raise InputError(
                f"There is no test object {counted_from_1}. They go from 1 to {len(self)}."
            )
        return counted_from_1 - 1

    def values(self, number: int) -> Floats:
        return self.tested.values[self.test_rows[number]]

    def test_name(self, number: int) -> str:
        names = self.tested.names
        return (names[self.test_rows[number]] if names else "") or f"x{number + 1}"

    def train_name(self, row: int) -> str:
        names = self.dataset.train.names
        return (names[row] if names else "") or f"y{np.searchsorted(self.train_rows, row) + 1}"


def design(dataset: Dataset, evaluation: Evaluation) -> Experiment:
    train, seed = dataset.train, evaluation.seed
    rows = np.arange(len(train))
    if evaluation.cv:
        most = min(len(train), MOST_FOLDS)
        if evaluation.cv > most:
            raise InputError(
                f"{evaluation.cv} folds are too many for the {len(train)} objects of "
                f"{train.source}. Use at most {most}.",
                Advice("To test each object against the rest", "loo"),
            )
        fold_of = fold_numbers(train.labels, evaluation.cv, seed)
        title = f"{evaluation.cv}-fold cross-validation, seed {seed}"
        return Experiment(dataset, title, train, rows, rows, fold_of, evaluation.cv)
    if evaluation.loo:
        return _leave_one_out(dataset, rows)
    if dataset.test is not None and not evaluation.chosen:
        tests = np.arange(len(dataset.test))
        return Experiment(dataset, "the test file", dataset.test, tests, rows, tests * 0)
    return _split(dataset, evaluation.split or DEFAULT_FRACTION, seed)


def _split(dataset: Dataset, fraction: float, seed: int) -> Experiment:
    train = dataset.train
    held = held_out(train.labels, fraction, seed)
    tests, share = np.flatnonzero(held), f"{fraction * 100:g}%"
    if not len(tests):
        raise InputError(
            f"{train.source} has too few objects in each class to keep {share} for testing. "
            "Give a test file, or a larger share.",
            Advice("To test each object against the rest", "loo"),
        )
    title = f"{share} of each class, seed {seed}"
    return Experiment(dataset, title, train, tests, np.flatnonzero(~held), tests * 0)


def _leave_one_out(dataset: Dataset, rows: Ints) -> Experiment:
    train = dataset.train
    if len(rows) < 2:
        raise InputError(f"Leave-one-out needs two training objects, and {train.source} has one.")
    folds = np.arange(len(rows))
    return Experiment(dataset, "leave-one-out", train, rows, rows, folds, len(rows), True)
