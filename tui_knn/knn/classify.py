"""The method in one call, for Python programs."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from tui_knn.arrays import Bools, Floats, Ints, slices
from tui_knn.data.limits import LARGEST, SMALLEST
from tui_knn.errors import InputError
from tui_knn.knn.limits import limit_of_k, unfit
from tui_knn.knn.metrics import metric_named
from tui_knn.knn.points import Preparation, Scale
from tui_knn.knn.rules import Vote, rule_named
from tui_knn.knn.search import engine
from tui_knn.knn.search.cores import in_parallel
from tui_knn.knn.search.decide import Search
from tui_knn.knn.search.index import Index
from tui_knn.knn.ties import Ties

Choice = TypeVar("Choice", bound=StrEnum)


@dataclass(frozen=True)
class Classification:
    predictions: list[Any]  # one label per test object, None where it is not covered
    classes: list[Any]  # in listing order
    k: int


def classify(
    train_values: ArrayLike,
    train_labels: Iterable[Any],
    test_values: ArrayLike,
    k: int | None = None,
    metric: str = "euclidean",
    rule: str = "concept",
    *,
    ties: str = "abstain",
    scale: str = "none",
) -> Classification:
    """Classify the test objects. Values are rows of numbers, with NaN or None where missing.

    Raises `InputError`, a `ValueError`, for input that has no answer.
    """
    train, test = _table(train_values, "train_values"), _table(test_values, "test_values")
    if not train.size:
        raise InputError("train_values is empty. Give at least one object with one attribute.")
    if len(test) and test.shape[1] != train.shape[1]:
        raise InputError(
            f"Training objects have {train.shape[1]} attributes but test objects have "
            f"{test.shape[1]}. Give both the same attributes."
        )
    classes, labels = _encode(train_labels, len(train))
    measure, voting = metric_named(metric), rule_named(rule)
    if cause := unfit(measure, train.shape[1]):
        raise InputError(f"{cause}. Choose another metric.")
    limit = limit_of_k(voting, np.bincount(labels)[None], classes)
    if k is None:
        k = min(voting.default_k, limit.k)
    elif not isinstance(k, Integral):
        raise InputError(f"k is {k!r}, but it counts neighbours. Give a whole number.")
    limit.check(k)
    vote = Vote(voting, int(k), _one_of(Ties, ties))
    prepared = Preparation(train, np.zeros(train.shape[1], dtype=bool), _one_of(Scale, scale))
    if not len(test):
        return Classification([], classes, k)
    work = train.size * len(test)
    if engine.would_gain_from_numba(work):
        warnings.warn(engine.NUMBA_ADVICE, stacklevel=1)

    index = Index(
        prepared.train,
        labels,
        measure,
        per_class=voting.per_class,
        depth=k,
        queries=len(test),
        work=work,
    )
    (decisions,) = Search(index, index.queries(prepared.apply(test))).decide([vote])
    outcomes = [*classes, None]  # NOT_COVERED is −1
    return Classification([outcomes[decision] for decision in decisions.tolist()], classes, k)


def _table(values: ArrayLike, name: str) -> Floats:
    try:
        with warnings.catch_warnings(action="error", category=np.exceptions.ComplexWarning):
            table = np.asarray(values, dtype=float, order="C")
    except (ValueError, TypeError, OverflowError, np.exceptions.ComplexWarning) as error:
        raise InputError(f"{name} must be rows of numbers, all of one length: {error}") from None
    if table.ndim != 2 and table.shape != (0,):
        raise InputError(f"{name} must have one row per object, but its shape is {table.shape}.")
    cells = table.ravel()
    if any(in_parallel(lambda part: _out_of_range(cells[part]).any(), slices(cells.size, 250_000))):
        row, column = np.argwhere(_out_of_range(table))[0]
        raise InputError(
            f"{name}[{row}][{column}] is {table[row, column]}, but a number must be 0 or from "
            f"{SMALLEST} to {LARGEST} in size. Rescale it, or use NaN for a missing value."
        )
    return table


def _out_of_range(values: Floats) -> Bools:
    sizes = np.abs(values)
    return (sizes > LARGEST) | ((sizes < SMALLEST) & (sizes > 0))


def _encode(labels: Iterable[Any], count: int) -> tuple[list[Any], Ints]:
    """The classes in listing order, and each label's position among them."""
    plain = isinstance(labels, np.ndarray) and labels.dtype.kind in "biufU"
    given = np.asarray(labels) if plain else np.fromiter(labels, dtype=object)
    if given.shape != (count,):
        raise InputError(
            f"train_labels needs one label for each of the {count} training objects, "
            f"but its shape is {given.shape}."
        )
    try:
        distinct = np.unique(given).tolist() if plain else list(dict.fromkeys(given))
    except TypeError:
        raise InputError("train_labels must be a flat list, such as of words or numbers.") from None
    if any(label is None or str(label) in ("nan", "<NA>") for label in distinct):
        raise InputError("train_labels has a missing label. Leave that object out.")
    try:
        classes = sorted(distinct, key=float)
    except (ValueError, TypeError):
        classes = sorted(distinct, key=lambda label: (str(label).casefold(), str(label)))
    position = {label: at for at, label in enumerate(classes)}
    if plain:
        positions = np.array([position[label] for label in distinct])
        return classes, positions[np.searchsorted(distinct, given)]
    return classes, np.fromiter(map(position.get, given), np.intp, count)


def _one_of(choices: type[Choice], name: str) -> Choice:
    if name not in list(choices):
        raise InputError(f"{choices.__name__.lower()} is {name!r}. Use {' or '.join(choices)}.")
    return choices(name)
