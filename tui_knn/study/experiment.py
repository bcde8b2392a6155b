"""Which objects are tested, and against which."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints, take_rows
from tui_knn.data.dataset import Dataset, DecisionSystem
from tui_knn.data.folds import DEFAULT_FRACTION, fold_numbers, held_out, twin_numbers
from tui_knn.errors import Advice, InputError
from tui_knn.knn.space import Training
from tui_knn.knn.vote import RULES, Limit
from tui_knn.memory import Memory
from tui_knn.phrases import listed, quoted, shown
from tui_knn.study.request import Evaluation, spelled_lines

MOST_FOLDS = 1000
DEFAULT = Evaluation()
FOLDS = 5  # where nobody has said how many
INNER_FOLDS = 20  # in the place of leave-one-out, where objects must stay together


@dataclass(frozen=True, eq=False)
class Fold:
    """One round of training and testing."""

    rows: Ints  # of its training objects, in the training system
    training: Training
    objects: Ints  # its test objects
    values: Floats
    blocks: Ints | None  # training objects of one block may not judge a setting for each other

    @property
    def nbytes(self) -> int:
        return self.training.nbytes + self.values.nbytes


@dataclass(frozen=True)
class Experiment:
    """Test objects are numbered from 0 in file order. Each belongs to one fold.

    Its arrays follow from its other fields, so they are not compared.
    """

    dataset: Dataset
    evaluation: Evaluation
    title: str  # "5-fold cross-validation"
    tested: DecisionSystem = field(compare=False)
    test_rows: Ints = field(compare=False)  # (objects,), in `tested`
    train_rows: Ints = field(compare=False)  # in the training system
    fold_of: Ints = field(compare=False)  # (objects,)
    memory: Memory = field(compare=False)  # for all that is worked out on the data set
    as_read: Dataset = field(compare=False)  # before any object was given another class
    lookahead: int = 1  # searches go this deep, so that k can change up to there for nothing
    folds: int = 1
    leave_one_out: bool = False
    refits: bool = True  # under leave-one-out, for each object; else it only ranks
    silent: frozenset[int] = frozenset()  # training rows that may not vote, beside the dropped

    @classmethod
    def of(
        cls, dataset: Dataset, evaluation: Evaluation, memory: Memory, lookahead: int = 1
    ) -> Experiment:
        """The experiment that an evaluation describes. Raises InputError if there is none."""

        def design() -> Experiment:
            whole = replace(cls.untested(dataset, memory, evaluation), lookahead=lookahead)
            experiment = _divided(whole)
            if experiment.sizes.sum(axis=1).min() <= experiment.leave_one_out:
                raise InputError(
                    "Without those lines, too few training objects are left. Drop fewer."
                )
            return experiment

        return memory.recall((dataset, evaluation, lookahead), design)

    @classmethod
    def untested(
        cls, dataset: Dataset, memory: Memory, evaluation: Evaluation = DEFAULT
    ) -> Experiment:
        """Every object is for training, and none is tested."""
        rows, mended = np.arange(len(dataset.train)), _relabelled(dataset, evaluation)
        none = rows[:0]
        return cls(mended, evaluation, "", mended.train, none, rows, none, memory, dataset)

    def under(self, evaluation: Evaluation) -> Experiment:
        """Another experiment on the same data set, with the same memory."""
        return Experiment.of(self.as_read, evaluation, self.memory, self.lookahead)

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

    @property
    def way(self) -> str:
        """How the training objects are divided, whether to test or to choose."""
        if self.dataset.train.groups is not None:
            return "by group"
        return "in runs" if self.evaluation.in_order else "shuffled"

    @property
    def how_divided(self) -> str:
        """The end of a title."""
        order = "in order" if self.evaluation.in_order else f"seed {self.evaluation.seed}"
        return f", by group, {order}" if self.way == "by group" else f", {order}"

    @cached_property
    def groups(self) -> Ints | None:
        """A number for each of the `train_rows`. Those with one number stay together."""
        train = self.dataset.train
        if train.groups is not None:
            return train.groups[self.train_rows]
        if self.evaluation.twins_together:
            return twin_numbers(take_rows(train.values, self.train_rows))
        return None

    @cached_property
    def dropped(self) -> frozenset[int]:
        """The training rows that may not vote. They are still tested."""
        stretches = self.evaluation.drop_lines
        return frozenset(row for lines in stretches for row in _rows_on(lines, self.dataset.train))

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
        return ~np.isin(self.train_rows, [*self.dropped, *self.silent])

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
    def baseline(self) -> tuple[int, float]:
        """Training's commonest class, and the score of always answering it."""
        label = int(self.class_sizes.argmax())
        return label, float((self.truth == label).sum() / max((self.truth >= 0).sum(), 1))

    @cached_property
    def within_training(self) -> Experiment:
        """The training objects tested against each other, under the names that they have here."""
        within = replace(self.left_out_in_turn(), refits=False)
        return within if self.way == "shuffled" else within.in_folds(INNER_FOLDS)

    @cached_property
    def on_training(self) -> Experiment:
        """The training objects are tested too, and each may vote on itself."""
        return self._tested_in(self.train_rows * 0, "the training objects")

    def in_folds(self, folds: int) -> Experiment:
        """Its training objects in at most this many folds, each of which is tested in turn."""
        labels, asked = self.as_read.train.labels[self.train_rows], self.evaluation
        fold_of = fold_numbers(labels, folds, asked.seed, self.groups, in_order=asked.in_order)
        if not fold_of.any():
            raise InputError(f"{self.dataset.train.source} has one group, so none can be tested.")
        title = f"{fold_of.max() + 1}-fold cross-validation{self.how_divided}"
        return self._tested_in(fold_of, title)

    def left_out_in_turn(self) -> Experiment:
        """Each of its training objects against the rest."""
        count, source = len(self.train_rows), self.dataset.train.source
        if count < 2:
            raise InputError(f"Leave-one-out needs two training objects, and {source} has one.")
        return replace(self._tested_in(np.arange(count), "leave-one-out"), leave_one_out=True)

    def _tested_in(self, fold_of: Ints, title: str) -> Experiment:
        """Its training objects, tested in these folds."""
        tested = replace(self, tested=self.dataset.train, test_rows=self.train_rows, title=title)
        return replace(tested, fold_of=fold_of, folds=int(fold_of.max()) + 1, leave_one_out=False)

    def limit(self, rule: str) -> Limit:
        """The largest k that this rule allows in every fold."""
        return RULES[rule].limit(self.sizes, self.dataset.classes, less_one=self.leave_one_out)

    def fold(self, number: int | None = None) -> Fold:
        """One fold. With no number, it has every training object and every test object."""
        if self.folds == 1:
            number = None
        return self.memory.recall((self, number), lambda: self._fold(number))

    def _fold(self, number: int | None) -> Fold:
        votes, objects = self.votes, np.arange(len(self))
        if number is not None:
            votes = votes & (self.fold_of != number)
            objects = objects[self.fold_of == number]
        rows, train = self.train_rows[votes], self.dataset.train
        known, classes = take_rows(train.values, rows), len(self.dataset.classes)
        training = Training(known, train.labels[rows], self.nominal, classes)
        values = take_rows(self.tested.values, self.test_rows[objects])
        blocks = None
        if self.way != "shuffled":
            groups = None if self.groups is None else self.groups[votes]
            seed, in_order = self.evaluation.seed, self.evaluation.in_order
            blocks = fold_numbers(training.labels, FOLDS, seed, groups, in_order=in_order)
        return Fold(rows, training, objects, values, blocks)

    def object_called(self, text: str) -> int:
        """The test object with this number from 1 or, failing that, with this name."""
        text = text.strip()
        is_number = re.fullmatch(r"-?[0-9]{1,12}", text)
        if is_number and 1 <= int(text) <= len(self):
            return int(text) - 1
        names = [self.test_name(number) for number in range(len(self))]
        # A name that is a number is shown behind a #.
        wanted = {text.casefold(), text.removeprefix("#").casefold()}
        found = [at for at, name in enumerate(names) if name == text]
        found = found or [at for at, name in enumerate(names) if name.casefold() in wanted]
        if len(found) > 1:
            numbers = listed([at + 1 for at in found])
            raise InputError(f"Test objects {numbers} are all {quoted(text)}. Give a number.")
        if not found and text in (self.dataset.train.names or ()):
            advice = Advice("To test every training object", "loo")
            raise InputError(f"{quoted(text)} is a training object, and is not tested.", advice)
        if not found:
            raise InputError(f"There is no object {shown(text)}. They go from 1 to {len(self)}.")
        return found[0]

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
    return Memory(7e7 + 12 * size)


def _divided(whole: Experiment) -> Experiment:
    """The objects divided as the evaluation says. Dropping and relabelling move none."""
    evaluation, train, test = whole.evaluation, whole.dataset.train, whole.dataset.test
    most = min(len(train), MOST_FOLDS)
    if evaluation.cv and evaluation.cv > most:
        raise InputError(
            f"{evaluation.cv} folds are too many for the {len(train)} objects of "
            f"{train.source}. Use at most {most}.",
            Advice("To test each object against the rest", "loo"),
        )
    if evaluation.cv:
        return whole.in_folds(evaluation.cv)
    if evaluation.loo and whole.groups is not None:
        return whole.in_folds(MOST_FOLDS)  # one for each group, up to that many
    if evaluation.loo:
        return whole.left_out_in_turn()
    if test is None or evaluation.split:
        return _split(whole, evaluation.split or DEFAULT_FRACTION)
    rows = np.arange(len(test))
    return replace(whole, title="the test file", tested=test, test_rows=rows, fold_of=rows * 0)


def _split(whole: Experiment, fraction: float) -> Experiment:
    train, asked = whole.as_read.train, whole.evaluation
    held = held_out(train.labels, fraction, asked.seed, whole.groups, in_order=asked.in_order)
    tests, share = np.flatnonzero(held), f"{fraction * 100:g}%"
    if not len(tests):
        things = "objects" if whole.groups is None else "groups"
        raise InputError(
            f"{train.source} has too few {things} in each class to keep {share} for testing. "
            "Give a test file, or a larger share.",
            Advice(f"To test each of the {things} against the rest", "loo"),
        )
    title = f"{share} of each class{whole.how_divided}"
    rows = np.flatnonzero(~held)
    return replace(whole, title=title, test_rows=tests, train_rows=rows, fold_of=tests * 0)


def _relabelled(dataset: Dataset, evaluation: Evaluation) -> Dataset:
    if not evaluation.relabel:
        return dataset
    train, labels = dataset.train, dataset.train.labels.copy()
    for line, name in evaluation.relabel:
        if name not in dataset.classes:
            classes = listed([quoted(each) for each in dataset.classes], last="or")
            raise InputError(f"There is no class {quoted(name)}. Give {classes}.")
        labels[_rows_on(range(line, line + 1), train)] = dataset.classes.index(name)
    return replace(dataset, train=replace(train, labels=labels))


def _rows_on(lines: range, system: DecisionSystem) -> range:
    rows = range(*system.lines.searchsorted([lines.start, lines.stop]))
    if not rows:
        raise InputError(f"{system.source} has no object on line {spelled_lines((lines,))}.")
    return rows
