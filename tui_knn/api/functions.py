"""The method in one call, and the readers of files."""

import os
import reprlib
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tui_knn import compiling
from tui_knn.api.inputs import ArrayReader, warn
from tui_knn.data.dataset import NamedArray
from tui_knn.data.load import load
from tui_knn.data.options import ReadOptions
from tui_knn.errors import InputError, Note
from tui_knn.knn.model import Model
from tui_knn.options import options_of

Path = str | os.PathLike[str]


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
    predictions = outcomes[model.decide(test)].tolist() if len(test) else []
    if advice := compiling.advice(model.training.values.size * len(test)):
        warnings.warn(advice, stacklevel=2)
    return Classification(predictions, reader.classes, model.method.k)


def read(path: Path, test: Path | None = None, **options: Any) -> tuple[Any, ...]:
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
    warn(dataset.notes, with_advice=True)
    if dataset.test is not None and test is None:
        warn([Note(f"{dataset.test.source} is not returned. For both parts, give the path twice.")])
    arrays: list[Any] = []
    for system in filter(None, [dataset.train, dataset.test if test else None]):
        classes = dataset.classes if system.labels.min() >= 0 else (*dataset.classes, None)
        arrays += [NamedArray.of(system, dataset.attributes), np.array(classes)[system.labels]]
    return tuple(arrays)
