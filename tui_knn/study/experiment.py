"""Which objects are tested, and against which."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints, take_rows
from tui_knn.data.dataset import Dataset, DecisionSystem
from tui_knn.data.folds import DEFAULT_FRACTION, fold_numbers, held_out
from tui_knn.errors import Advice, InputError
from tui_knn.knn.rules import RULES, Limit
from tui_knn.knn.space import Training
from tui_knn.memory import Memory
from tui_knn.study.request import Evaluation, spelled_lines

MOST_FOLDS = 1000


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


@dataclass(frozen=True)
class Experiment:
    """Test objects are numbered from 0 in file order. Each belongs to one fold.

    The first three fields settle all the rest, so they are what is compared.
    """

    dataset: Dataset
    evaluation: Evaluation
    title: str  # "5-fold cross-validation"
    tested: DecisionSystem = field(compare=False)
    test_rows: Ints = field(compare=False)  # (objects,), in `tested`
    train_rows: Ints = field(compare=False)  # in the training system
    fold_of: Ints = field(compare=False)  # (objects,)
    memory: Memory = field(compare=False)  # for all that is worked out on the data set
    lookahead: int = 1  # searches go this deep, so that k can change up to there for nothing
    folds: int = 1
    leave_one_out: bool = False
    refits: bool = True  # under leave-one-out, for each object; else it only ranks

    @classmethod
    def of(
        cls, dataset: Dataset, evaluation: Evaluation, memory: Memory, lookahead: int = 1
    ) -> Experiment:
        """The experiment that an evaluation describes. Raises InputError if there is none."""

        def design() -> Experiment:
            whole = cls.untested(dataset, memory)
            experiment = _divided(replace(whole, evaluation=evaluation, lookahead=lookahead))
            if experiment.sizes.sum(axis=1).min() <= experiment.leave_one_out:
                raise InputError(
                    "Without those lines, too few training objects are left. Drop fewer."
                )
            return experiment

        return memory.recall((dataset, evaluation, lookahead), design)

    @classmethod
    def untested(cls, dataset: Dataset, memory: Memory) -> Experiment:
        """Every object is for training, and none is tested."""
        rows = np.arange(len(dataset.train))
        return cls(dataset, Evaluation(), "", dataset.train, rows[:0], rows, rows[:0], memory)

    def under(self, evaluation: Evaluation) -> Experiment:
        """Another experiment on the same data set, with the same memory."""
        return Experiment.of(self.dataset, evaluation, self.memory, self.lookahead)

    @property
    def nbytes(self) -> int:
        return self.train_rows.nbytes + 4 * self.test_rows.nbytes

    def __len__(self) -> int:
        return len(self.test_rows)

    @cached_property
    def nominal(self) -> Bools:
        """Which attributes hold words."""
        return np.array([each.levels is not None for each in self.dataset.attributes])

    @property
    def numeric(self) -> int:
        """How many attributes hold numbers."""
        return int(np.count_nonzero(~self.nominal))

    @cached_property
    def dropped(self) -> frozenset[int]:
        """The training rows that may not vote. They are still tested."""
        train, rows = self.dataset.train, set[int]()
        for lines in self.evaluation.drop_lines:
            found = range(*train.lines.searchsorted([lines.start, lines.stop]))
            if not found:
                raise InputError(f"{train.source} has no object on line {spelled_lines((lines,))}.")
            rows.update(found)
        return frozenset(rows)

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
        tested = np.bincount(cells, minlength=self.folds * classes)
        return self.class_sizes - tested.reshape(-1, classes)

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
        return replace(_leave_one_out(self), refits=False)

    @cached_property
    def on_training(self) -> Experiment:
        """The training objects are tested too, and each may vote on itself."""
        rows = self.train_rows
        return replace(
            self,
            title="the training objects",
            tested=self.dataset.train,
            test_rows=rows,
            fold_of=rows * 0,
            folds=1,
            leave_one_out=False,
        )

    def limit(self, rule: str) -> Limit:
        """The largest k that this rule allows in every fold."""
        return RULES[rule].limit(self.sizes, self.dataset.classes, less_one=self.leave_one_out)

    def fold(self, number: int | None = None) -> Fold:
        """One fold. With no number, it has every training object and every test object."""
        if self.folds == 1:
            number = None

        def make() -> Fold:
            votes, objects = self.votes, np.arange(len(self))
            if number is not None:
                votes = votes & (self.fold_of != number)
                objects = objects[self.fold_of == number]
            rows, train = self.train_rows[votes], self.dataset.train
            classes = len(self.dataset.classes)
            training = Training(
                take_rows(train.values, rows), train.labels[rows], self.nominal, classes
            )
            values = take_rows(self.tested.values, self.test_rows[objects])
            return Fold(rows, training, objects, values)

        return self.memory.recall((self, number), make)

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


def memory_for(dataset: Dataset) -> Memory:
    """A memory with room for one whole search, and for many where that is cheap."""
    size = sum(each.values.nbytes for each in (dataset.train, dataset.test) if each)
    return Memory(6 * size + min(5e7 + 100 * size, 1e9))


def _divided(whole: Experiment) -> Experiment:
    """The objects divided as the evaluation says. Dropped lines have no say in that."""
    evaluation, test = whole.evaluation, whole.dataset.test
    if evaluation.cv:
        return _cross_validation(whole, evaluation.cv)
    if evaluation.loo:
        return _leave_one_out(whole)
    if test is None or evaluation.split:
        return _split(whole, evaluation.split or DEFAULT_FRACTION)
    rows = np.arange(len(test))
    return replace(whole, title="the test file", tested=test, test_rows=rows, fold_of=rows * 0)


def _cross_validation(whole: Experiment, folds: int) -> Experiment:
    train, seed = whole.dataset.train, whole.evaluation.seed
    most = min(len(train), MOST_FOLDS)
    if folds > most:
        raise InputError(
            f"{folds} folds are too many for the {len(train)} objects of "
            f"{train.source}. Use at most {most}.",
            Advice("To test each object against the rest", "loo"),
        )
    title = f"{folds}-fold cross-validation, seed {seed}"
    fold_of = fold_numbers(train.labels, folds, seed)
    return replace(whole, title=title, test_rows=whole.train_rows, fold_of=fold_of, folds=folds)


def _split(whole: Experiment, fraction: float) -> Experiment:
    train, seed = whole.dataset.train, whole.evaluation.seed
    held = held_out(train.labels, fraction, seed)
    tests, share = np.flatnonzero(held), f"{fraction * 100:g}%"
    if not len(tests):
        raise InputError(
            f"{train.source} has too few objects in each class to keep {share} for testing. "
            "Give a test file, or a larger share.",
            Advice("To test each object against the rest", "loo"),
        )
    title = f"{share} of each class, seed {seed}"
    rows = np.flatnonzero(~held)
    return replace(whole, title=title, test_rows=tests, train_rows=rows, fold_of=tests * 0)


def _leave_one_out(experiment: Experiment) -> Experiment:
    """Each of its training objects against the rest."""
    train, rows = experiment.dataset.train, experiment.train_rows
    if len(rows) < 2:
        raise InputError(f"Leave-one-out needs two training objects, and {train.source} has one.")
    return replace(
        experiment,
        title="leave-one-out",
        tested=train,
        test_rows=rows,
        fold_of=np.arange(len(rows)),
        folds=len(rows),
        leave_one_out=True,
    )
