"""The method in one call."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tui_knn import compiling
from tui_knn.api.inputs import ArrayReader
from tui_knn.knn.model import Model


@dataclass(frozen=True, repr=False)
class Classification:
    predictions: list[Any]  # one label per test object, None where it is not covered
    classes: list[Any]  # in listing order
    k: int

    def __repr__(self) -> str:
        def few(items: list[Any]) -> str:
            more = [f"… {len(items) - 8:,} more"] if len(items) > 8 else []
            return f"[{', '.join([*map(repr, items[:8]), *more])}]"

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
