"""Which objects are tested, and against which."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.data.dataset import Dataset, DecisionSystem
from tui_knn.data.folds import DEFAULT_FRACTION, fold_numbers, held_out
from tui_knn.errors import Advice, InputError
from tui_knn.knn.method import Method
from tui_knn.knn.rules import Limit
from tui_knn.phrases import quoted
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
    dropped: frozenset[int] = frozenset()  # training rows that may not vote, but are still tested
    refits: bool = True  # under leave-one-out, for each object; else it only ranks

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
    def votes(self) -> Bools:
        """Which of the `train_rows` may."""
        return ~np.isin(self.train_rows, [*self.dropped])

    @cached_property
    def class_sizes(self) -> Ints:
        labels = self.dataset.train.labels[self.train_rows[self.votes]]
        return np.bincount(labels, minlength=len(self.dataset.classes))

    @cached_property
    def sizes(self) -> Ints:
        """Each class's training objects in each fold, (folds, classes).

        Leave-one-out has one row, from which each object's own class is one short.
        """
        if self.folds == 1 or self.leave_one_out:
            return self.class_sizes[None]
        classes = len(self.class_sizes)
        cells = (self.fold_of * classes + self.truth)[self.votes]
        return self.class_sizes - np.bincount(cells, minlength=self.folds * classes).reshape(
            -1, classes
        )

    @cached_property
    def untrained(self) -> Bools:
        """The test objects whose class no training object in their fold has."""
        folds, own = (0, self.votes) if self.leave_one_out else (self.fold_of, 0)
        return (self.sizes[folds, self.truth] == own) & (self.truth >= 0)

    @cached_property
    def baseline(self) -> tuple[int, float]:
        """Training's commonest class, and the score of always answering it."""
        label = int(self.class_sizes.argmax())
        return label, float((self.truth == label).sum() / max((self.truth >= 0).sum(), 1))

    @cached_property
    def within_training(self) -> Experiment:
        """The training objects tested against each other, under the names that they have here."""
        return replace(
            _leave_one_out(self.dataset, self.train_rows), dropped=self.dropped, refits=False
        )

    @cached_property
    def on_training(self) -> Experiment:
        """The training objects are tested too, and each may vote on itself."""
        rows = self.train_rows
        return Experiment(
            self.dataset,
            "the training objects",
            self.dataset.train,
            rows,
            rows,
            rows * 0,
            dropped=self.dropped,
        )

    def limit(self, method: Method) -> Limit:
        return method.limit(self.sizes, self.dataset.classes, less_one=self.leave_one_out)

    def parts(self, fold: int | None) -> tuple[Ints, Ints]:
        """A fold's training rows and its test objects. With no fold, all of both."""
        if fold is None:
            return self.train_rows[self.votes], np.arange(len(self))
        return self.train_rows[self.votes & (self.fold_of != fold)], np.flatnonzero(
            self.fold_of == fold
        )

    def object_number(self, counted_from_1: int) -> int:
        if not 1 <= counted_from_1 <= len(self):
            raise InputError(
                f"There is no test object {counted_from_1}. They go from 1 to {len(self)}."
            )
        return counted_from_1 - 1

    def values(self, number: int) -> Floats:
        return self.tested.values[self.test_rows[number]]

    def test_name(self, number: int) -> str:
        if not self.refits:
            return self.train_name(self.test_rows[number])
        names = self.tested.names
        return (names[self.test_rows[number]] if names else "") or f"x{number + 1}"

    def train_name(self, row: int) -> str:
        names = self.dataset.train.names
        return (names[row] if names else "") or f"y{self.train_rows.searchsorted(row) + 1}"


def design(dataset: Dataset, evaluation: Evaluation) -> Experiment:
    # Dropping comes second, so that the same objects are tested with and without it.
    dropped = _rows_on(evaluation.drop_lines, dataset.train)
    experiment = replace(_divided(dataset, evaluation), dropped=dropped)
    if experiment.sizes.sum(axis=1).min() <= experiment.leave_one_out:
        raise InputError("Without those lines, too few training objects are left. Drop fewer.")
    return experiment


def _rows_on(lines: str, system: DecisionSystem) -> frozenset[int]:
    rows: set[int] = set()
    for entry in filter(None, re.split(r"[,;\s]+", re.sub(r"\s*[-–]\s*", "-", lines))):
        if not (span := re.fullmatch(r"(\d{1,12})(?:-(\d{1,12}))?", entry, re.ASCII)):
            raise InputError(f"{quoted(entry)} is no line number. Give such as 12,40-42.")
        found = range(*system.lines.searchsorted([int(span[1]), int(span[2] or span[1]) + 1]))
        if not found:
            raise InputError(f"{system.source} has no object on line {entry}.")
        rows.update(found)
    return frozenset(rows)


def _divided(dataset: Dataset, evaluation: Evaluation) -> Experiment:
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
