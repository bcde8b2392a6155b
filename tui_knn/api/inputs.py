"""Arrays, lists and data frames as the method takes them."""

import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tui_knn.arrays import Bools, Floats, Ints, slices
from tui_knn.data.limits import LARGEST, SMALLEST
from tui_knn.errors import InputError
from tui_knn.knn.search.cores import in_parallel
from tui_knn.knn.space import Training


def read_training(
    values: Any, labels: Iterable[Any]
) -> tuple[Training, list[Any], Callable[[Any], Floats]]:
    train = _table(values, "train_values")
    if not train.size:
        raise InputError("train_values is empty. Give at least one object with one attribute.")
    classes, codes = _encode(labels, len(train))

    def read(values: Any) -> Floats:
        test = _table(values, "test_values")
        if len(test) and test.shape[1] != train.shape[1]:
            raise InputError(
                f"Training objects have {train.shape[1]} attributes but test objects have "
                f"{test.shape[1]}. Give both the same attributes."
            )
        return test

    return Training(train, codes, np.zeros(train.shape[1], bool), len(classes)), classes, read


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
