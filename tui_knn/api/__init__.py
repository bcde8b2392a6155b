"""The method for Python programs, and the readers of their arrays, lists, frames and files."""

import math
import os
import reprlib
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from tui_knn import compiling
from tui_knn.arrays import Floats, Ints
from tui_knn.cores import in_pieces
from tui_knn.data.dataset import (
    NO_CLASS,
    Attribute,
    Column,
    Dataset,
    DecisionSystem,
    NamedArray,
    Role,
    attributes_of,
    is_frame,
)
from tui_knn.data.float32 import widened
from tui_knn.data.limits import LARGEST, SMALLEST, out_of_range
from tui_knn.data.load import load
from tui_knn.data.options import ReadOptions
from tui_knn.errors import InputError
from tui_knn.knn.method import Method
from tui_knn.knn.model import Model
from tui_knn.knn.space import Training
from tui_knn.options import options_of
from tui_knn.phrases import counted
from tui_knn.study.experiment import Experiment, memory_for
from tui_knn.study.plan import attribute_columns, resolve
from tui_knn.study.request import Request, Weights, parse_weight, parse_weights
from tui_knn.study.run import Run
lazy from tui_knn.data.formats.stored import Schema, numbers_in, read_training

GAPS = "nan", "<NA>", "NaT"  # as the missing labels of NumPy and pandas print
type FileName = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Classification:
    predictions: list[Any]  # one label per test object, None where it is not covered
    classes: list[Any]  # in listing order
    k: int

    def __repr__(self) -> str:
        few = reprlib.Repr(maxlist=8).repr
        predictions, classes = few(self.predictions), few(self.classes)
        return f"Classification(predictions={predictions}, classes={classes}, k={self.k})"


def classify(
    train_values: Any,
    train_labels: Iterable[Any],
    test_values: Any,
    k: int | None = None,
    metric: str | None = None,
    rule: str | None = None,
    **settings: Any,
) -> Classification:
    """Classify the test objects. Values are arrays, nested lists or data frames.

    `settings` are the method's other options, such as `ties`, `scale`, `weights` and `auto`.
    Raises `InputError`, a `ValueError`, for input that has no answer.
    """
    reader = ArrayReader(train_values, train_labels)
    test = reader.read(test_values)
    model = Model(*reader.resolved(k=k, metric=metric, rule=rule, **settings))
    outcomes = np.fromiter([*reader.classes, None], object)  # NOT_COVERED is −1
    predictions = outcomes[model.decide(test)].tolist()
    if advice := compiling.advice(model.training.values.size * len(test)):
        _warn([advice])
    return Classification(predictions, reader.classes, model.method.k)


def read(path: FileName, test: FileName | None = None, **options: Any) -> tuple[Any, ...]:
    """A file's values and labels, as the commands read it. With a `test` file, its two follow.

    `options` are the reading options, such as `label="kind"` or `ignore=["id", 3]`. Notes on what
    was left out come as warnings.
    """
    for each in options_of(ReadOptions):
        if (value := options.get(each.name)) is None:
            options.pop(each.name, None)
        elif isinstance(each.default, tuple):
            options[each.name] = tuple(map(str, [value] if isinstance(value, str | int) else value))
        elif each.kind is str:
            options[each.name] = str(value)
    try:
        dataset = load(os.fspath(path), os.fspath(test) if test else None, ReadOptions(**options))
    except InputError as error:
        raise InputError(error.note.in_python()) from None
    _warn(note.in_python() for note in dataset.notes)
    if dataset.test is not None and test is None:
        _warn([f"{dataset.test.source} is not returned. For both parts, give the path twice."])
    arrays: list[Any] = []
    for system in filter(None, [dataset.train, dataset.test if test else None]):
        classes = dataset.classes if system.labels.min() >= 0 else (*dataset.classes, None)
        arrays += [NamedArray.of(system, dataset.attributes), np.array(classes)[system.labels]]
    return tuple(arrays)


class ArrayReader:
    """Makes a data set of the training objects, and then reads new objects like them.

    Plain numbers are taken as they are. A frame, or a table with words, is read as a file is.
    """

    def __init__(self, values: Any, labels: Iterable[Any], *, copy: bool = False) -> None:
        self.classes, codes = encoded(labels)  # the caller's own objects
        for label in self.classes:
            if isinstance(label, Real) and math.isfinite(label) and label % 1:
                raise InputError(
                    f"A label is {label}, which looks like a continuous measurement and not a "
                    "class. This program does not estimate amounts. If they are classes, give them "
                    "as text."
                )
        rows = np.flatnonzero(codes != NO_CLASS)
        if len(rows) < len(codes) and not is_frame(values):
            raise InputError("train_labels has a missing label. Leave that object out.")
        self.schema: Schema | None = None
        self.names: tuple[Any, ...] | None = None  # of the columns, if they came with any
        numbers = None if is_frame(values) else _numbers(values, "train_values")
        # The reader of frames also says what is wrong with a table's size.
        if numbers is None or not numbers.size or len(numbers) != len(codes):
            with _without_advice():
                self.schema, numbers = read_training(_unmasked(values), codes)
            _warn(note.text for note in self.schema.notes)
            self.names = self.schema.names
            attributes, columns = self.schema.attributes, _columns_of(self.schema)
        else:
            _check_range(numbers, "train_values")
            attributes, columns = _unnamed(numbers.shape[1])
        numbers = numbers.copy() if copy else numbers
        train = DecisionSystem("The table", "", numbers, codes[rows], rows + 1)
        names = tuple(map(str, self.classes))
        self.dataset = Dataset("", train, None, attributes, names, columns, ())

    def resolved(
        self, auto: bool = False, metric: str | None = None, **settings: Any
    ) -> tuple[Training, Method]:
        """What to make a model of, for keyword arguments. A setting that is None is not given."""
        if settings.get("weights") is not None:
            settings["weights"] = _weights(settings["weights"], self.dataset)
        given = frozendict({name: value for name, value in settings.items() if value is not None})
        request = Request(given, () if metric is None else (metric,), auto)
        experiment = Experiment.untested(self.dataset, memory_for(self.dataset))
        train = self.dataset.train  # not by way of a fold, which the memory would keep alive
        training = Training(train.values, train.labels, experiment.nominal, len(self.classes))
        return training, Run(experiment, resolve(request, experiment)).definite

    def read(self, values: Any) -> Floats:
        if self.schema and not self._is_plain(values):
            with _without_advice():
                numbers, notes = self.schema.read(_unmasked(values))
            _warn(note.text for note in notes)
            return numbers
        if is_frame(values) and not isinstance(values, np.ndarray):
            values = numbers_in(values)
        if (table := _numbers(values, "test_values")) is None:
            raise InputError("test_values must be rows of numbers, as the training objects are.")
        _check_range(table, "test_values")
        width = len(self.dataset.attributes)
        if len(table) and table.shape[1] != width:
            raise InputError(
                f"Training objects have {width} attributes but test objects have "
                f"{table.shape[1]}. Give both the same attributes."
            )
        return table.reshape(-1, width)

    def _is_plain(self, values: Any) -> bool:
        """Whether they are just the numbers that the attributes need, in their order."""
        attributes = self.dataset.attributes
        return (
            isinstance(values, np.ndarray)
            and values.dtype.kind == "f"
            and values.shape[1:] == (len(attributes),)
            and all(each.levels is None for each in attributes)
            and attributes_of(values) in (None, attributes)
        )


@cache
def _unnamed(count: int) -> tuple[tuple[Attribute, ...], tuple[Column, ...]]:
    columns = tuple(Column(at, f"a{at}", Role.ATTRIBUTE) for at in range(1, count + 1))
    return tuple(Attribute(each.name) for each in columns), columns


def _columns_of(schema: Schema) -> tuple[Column, ...]:
    names, used = schema.names or [f"a{at + 1}" for at in range(schema.width)], schema.used
    return tuple(
        Column(at + 1, str(name), Role.ATTRIBUTE if at in used else Role.IGNORED)
        for at, name in enumerate(names)
    )


def _weights(given: Any, dataset: Dataset) -> Weights:
    """From text as the commands take it, a mapping from names, or a weight for each attribute."""
    if isinstance(given, str):
        if rule := {"uniform": "majority", "distance": "weighted"}.get(given):  # scikit-learn's
            remedy = f"For {given!r} votes, pass rule={rule!r}."
            raise InputError(f"weights are for attributes. {remedy}")
        return parse_weights(given)
    if not hasattr(given, "items"):
        numbers = [column.number for column in attribute_columns(dataset)]
        if not hasattr(given, "__len__") or len(given) != len(numbers):
            raise InputError(f"Give a weight for each of the {counted(len(numbers), 'attribute')}.")
        given = dict(zip(numbers, given, strict=True))
    return frozendict({str(name): parse_weight(str(weight)) for name, weight in given.items()})


def _warn(texts: Iterable[str]) -> None:
    """In the name of the line that called this package."""
    for text in texts:
        warnings.warn(text, skip_file_prefixes=(f"{Path(__file__).parents[1]}{os.sep}",))


@contextmanager
def _without_advice() -> Iterator[None]:
    """Advice names reading options, and a frame takes none."""
    try:
        yield
    except InputError as error:
        raise InputError(error.note.text) from None


def _unmasked(values: Any) -> Any:
    """With None for what a masked array hides."""
    return values.tolist() if isinstance(values, np.ndarray) and hasattr(values, "mask") else values


def _numbers(values: Any, name: str) -> Floats | None:
    """The table in float64, or None if it holds more than numbers and gaps."""
    try:
        given = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name} must be rows, all of one length: {error}") from None
    if given.ndim != 2 and given.shape != (0,):
        raise InputError(f"{name} must have one row per object, but its shape is {given.shape}.")
    if given.dtype.kind == "c":
        raise InputError(f"{name} holds complex numbers. Give their two parts as two attributes.")
    if given.dtype.kind in "mM":
        return None
    if given.dtype.kind == "f" and given.dtype.itemsize < 8:
        given = widened(given)
    elif given.dtype.kind == "O":  # a narrow float means the decimal that it prints as
        given = np.frompyfunc(lambda v: str(v) if isinstance(v, np.floating) else v, 1, 1)(given)
    try:
        table = np.asarray(given, dtype=float, order="C")
    except ValueError, TypeError, OverflowError:
        return None
    if isinstance(values, np.ndarray) and hasattr(values, "mask"):
        table = np.where(values.mask, np.nan, table)
    return table


def _check_range(table: Floats, name: str) -> None:
    """Refuse a number that is out of range."""

    def has_any(part: slice) -> bool:
        try:  # all that fit float32 are in range, and this is the quickest way to see it
            with np.errstate(under="raise", over="raise"):
                return bool(np.isinf(table[part].astype(np.float32)).any())
        except FloatingPointError:
            return bool(out_of_range(table[part]).any())

    if any(in_pieces(has_any, table)):
        row, column = np.argwhere(out_of_range(table))[0]
        raise InputError(
            f"{name}[{row}][{column}] is {table[row, column]}, but a number must be 0 or from "
            f"{SMALLEST} to {LARGEST} in size. Rescale it, or use NaN for a missing value."
        )


def _distinct(labels: Any) -> tuple[list[Any], Ints]:
    """The different labels, and each label's position among them."""
    if is_frame(labels):
        raise TypeError
    if isinstance(labels, np.ndarray) and labels.dtype.kind in "biufU" and labels.ndim == 1:
        if labels.dtype.kind == "i" and 0 <= labels.min(initial=0) <= labels.max(initial=0) < 1e5:
            seen = np.bincount(labels) > 0
            return np.flatnonzero(seen).tolist(), (np.cumsum(seen) - 1).take(labels)
        labels = labels.tolist()
    labels = list(labels)
    places = {label: at for at, label in enumerate(dict.fromkeys(labels))}
    return list(places), np.fromiter(map(places.__getitem__, labels), np.intp, len(labels))


def encoded(labels: Iterable[Any]) -> tuple[list[Any], Ints]:
    """The classes in listing order, and each label's position among them or NO_CLASS."""
    labels = _unmasked(labels)
    try:
        distinct, codes = _distinct(labels)
    except TypeError:
        raise InputError("train_labels must be a flat list, such as of words or numbers.") from None
    known = [each for each in distinct if each is not None and str(each) not in GAPS]
    try:
        classes = sorted(known, key=float)
    except ValueError, TypeError:
        classes = sorted(known, key=lambda label: (str(label).casefold(), str(label)))
    position = {id(label): at for at, label in enumerate(classes)}
    places = np.array([position.get(id(each), NO_CLASS) for each in distinct], np.intp)
    return classes, places[codes]
