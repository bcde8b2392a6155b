"""The method in one call."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tui_knn.api.inputs import Inputs
from tui_knn.errors import InputError
from tui_knn.knn.method import Method
from tui_knn.knn.model import Model, Workload
from tui_knn.knn.search import engine


@dataclass(frozen=True)
class Classification:
    predictions: list[Any]  # one label per test object, None where it is not covered
    classes: list[Any]  # in listing order
    k: int


def classify(
    train_values: Any,
    train_labels: Iterable[Any],
    test_values: Any,
    k: int | None = None,
    metric: str = Method.metric,
    rule: str = Method.rule,
    **settings: Any,
) -> Classification:
    """Classify the test objects. Values are arrays, nested lists or data frames.

    `settings` are the method's other options, such as `ties` and `scale`. Raises `InputError`, a
    `ValueError`, for input that has no answer.
    """
    method = Method(k, rule, metric=metric, **settings)
    inputs = Inputs(train_values, train_labels)
    training, classes, test = inputs.training, inputs.classes, inputs.read(test_values)
    if cause := method.distance.unfit(int((~training.nominal).sum())):
        raise InputError(f"{cause}. Choose another metric.")
    method = method.within(method.vote().rule.limit(training.sizes[None], classes))
    work = training.values.size * len(test)
    model = Model(training, method, Workload(len(test), terms=work))
    decisions = model.decide(test).tolist() if len(test) else []
    if advice := engine.advice(work):
        warnings.warn(advice, stacklevel=1)
    outcomes = [*classes, None]  # NOT_COVERED is −1
    return Classification([outcomes[each] for each in decisions], classes, method.vote().ks[0])
