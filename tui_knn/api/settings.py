"""Keyword arguments as a definite method."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from tui_knn.api.inputs import Inputs
from tui_knn.errors import InputError
from tui_knn.knn.auto import CHOSEN, Choice, choose
from tui_knn.knn.method import Method
from tui_knn.options import options_of
from tui_knn.phrases import counted, listed
lazy from tui_knn.study.weights import weights_for, weights_of


def method_for(inputs: Inputs, auto: bool = False, **settings: Any) -> tuple[Method, Choice | None]:
    """A setting that is None takes its default or, under `auto`, is chosen."""
    known = ["metric", *(each.name for each in options_of(Method))]
    if unknown := sorted(settings.keys() - set(known)):
        raise TypeError(f"There is no setting {listed(unknown)}. Choose from {listed(known, 20)}.")
    given = {name: value for name, value in settings.items() if value is not None}
    if "weights" in given:
        given["weights"] = _weights(given["weights"], inputs)
    method, training = (
        Method(**given, free=CHOSEN.difference(given) if auto else frozenset()),
        inputs.training,
    )
    if cause := method.distance.unfit(int((~training.nominal).sum())):
        raise InputError(f"{cause}. Choose another metric.")
    definite = method.within(method.limit(training.sizes[None], inputs.classes))
    choice = choose(training, method) if auto else None
    return choice.method if choice else replace(definite, metric=method.distance.name), choice


def _weights(given: Any, inputs: Inputs) -> Any:
    """Text as the commands take it, a mapping from names, or a weight for each attribute."""
    if isinstance(given, str):
        if rule := {"uniform": "majority", "distance": "weighted"}.get(given):  # scikit-learn's
            raise InputError(
                f"weights are for attributes. For {given!r} votes, pass rule={rule!r}."
            )
        return weights_for(given, inputs.columns, "The table")
    if isinstance(given, Mapping) or hasattr(given, "items"):
        return weights_of(
            [(str(name), str(weight)) for name, weight in given.items()],
            inputs.columns,
            "The table",
        )
    numbers = [str(column.number) for column in inputs.columns if column.role == "attribute"]
    if not hasattr(given, "__len__") or len(given) != len(numbers):
        raise InputError(f"Give a weight for each of the {counted(len(numbers), 'attribute')}.")
    return weights_of([*zip(numbers, map(str, given), strict=True)], inputs.columns, "The table")
