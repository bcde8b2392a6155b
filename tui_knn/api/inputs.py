"""Arrays, lists and data frames as the method takes them."""

import inspect
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.cores import in_pieces
from tui_knn.data.dataset import NO_CLASS, Attribute, Column, Role
from tui_knn.data.limits import LARGEST, SMALLEST
from tui_knn.data.named import attributes_of
from tui_knn.data.named import is_frame as is_frame
from tui_knn.data.widening import widened
from tui_knn.errors import InputError, Note
from tui_knn.knn.space import Training
from tui_knn.phrases import counted
lazy from tui_knn.data.frames import Schema, numbers_in, read_training


class Inputs:
    """Training objects, and the way to read new objects like them.

    Plain numbers are taken as they are. A frame, or a table with words, is read as a file is.
    """

    def __init__(self, values: Any, labels: Iterable[Any], *, copy: bool = False) -> None:
        self.classes, codes = encoded(labels)
        self.schema: Schema | None = None
        self.rows = np.flatnonzero(codes != NO_CLASS)  # of those given
        if len(self.rows) < len(codes) and not is_frame(values):
            raise InputError("train_labels has a missing label. Leave that object out.")
        numbers = None if is_frame(values) else _numbers(values, "train_values")
        is_complete = numbers is not None and _check_range(numbers, "train_values")
        if numbers is None:
            numbers = self._read_as_file(values, codes)
        elif not numbers.size:
            raise InputError("train_values is empty. Give at least one object with one attribute.")
        elif len(numbers) != len(codes):
            raise _label_count(len(numbers), len(codes))
        self.attributes = self.schema.attributes if self.schema else _unnamed(numbers.shape[1])
        nominal = np.array([each.levels is not None for each in self.attributes])
        self.names = self.schema and self.schema.names
        self.training = Training(
            numbers.copy() if copy else numbers,
            codes[self.rows],
            nominal,
            len(self.classes),
            is_complete,
        )

    @cached_property
    def columns(self) -> Sequence[Column]:
        """As the options name them."""
        names = self.names
        used = self.schema.used if self.schema else range(len(self.attributes))
        return [
            Column(
                at + 1,
                str(names[at]) if names else f"a{at + 1}",
                Role.ATTRIBUTE if at in used else Role.IGNORED,
            )
            for at in range(self.schema.width if self.schema else len(self.attributes))
        ]

    def read(self, values: Any) -> Floats:
        if self.schema and not self._is_plain(values):
            with _without_advice():
                numbers, notes = self.schema.read(_unmasked(values))
            warn(notes)
            return numbers
        if is_frame(values) and not isinstance(values, np.ndarray):
            values = numbers_in(values)
        if (table := _numbers(values, "test_values")) is None:
            raise InputError("test_values must be rows of numbers, as the training objects are.")
        _check_range(table, "test_values")
        if len(table) and table.shape[1] != len(self.attributes):
            raise InputError(
                f"Training objects have {len(self.attributes)} attributes but test objects have "
                f"{table.shape[1]}. Give both the same attributes."
            )
        return table

    def _is_plain(self, values: Any) -> bool:
        """Whether they are just the numbers that the attributes need, in their order."""
        numbers = isinstance(values, np.ndarray) and values.dtype.kind == "f"
        if (
            not numbers
            or self.training.nominal.any()
            or values.shape[1:] != (len(self.attributes),)
        ):
            return False
        return attributes_of(values) in (None, self.attributes)

    def _read_as_file(self, values: Any, codes: Ints) -> Floats:
        with _without_advice():
            self.schema, numbers = read_training(_unmasked(values), codes)
        warn(self.schema.notes)
        return numbers


@cache
def _unnamed(count: int) -> tuple[Attribute, ...]:
    return tuple(Attribute(f"a{at + 1}") for at in range(count))


def warn(notes: Iterable[Note], *, with_advice: bool = False) -> None:
    """In the name of the line that called this package."""
    for note in notes:
        frame, level = inspect.currentframe(), 1
        while frame and frame.f_globals.get("__name__", "").startswith("tui_knn."):
            frame, level = frame.f_back, level + 1
        warnings.warn(note.in_python() if with_advice else note.text, stacklevel=level)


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


def _check_range(table: Floats, name: str) -> bool:
    """Refuse a number that is out of range. Returns whether the table has no gaps either."""
    if all(in_pieces(lambda part: _is_ordinary(table[part]), table)):
        return True
    if any(in_pieces(lambda part: _out_of_range(table[part]).any(), table)):
        row, column = np.argwhere(_out_of_range(table))[0]
        raise InputError(
            f"{name}[{row}][{column}] is {table[row, column]}, but a number must be 0 or from "
            f"{SMALLEST} to {LARGEST} in size. Rescale it, or use NaN for a missing value."
        )
    return not np.isnan(table).any()


def _is_ordinary(values: Floats) -> bool:
    """Whether all fit float32, which is the quickest way to see that none is out of range."""
    try:
        with np.errstate(under="raise", over="ignore"):
            return bool(np.isfinite(values.astype(np.float32)).all())
    except FloatingPointError:
        return False


def _out_of_range(values: Floats) -> Bools:
    sizes = np.abs(values)
    return (sizes > LARGEST) | ((sizes < SMALLEST) & (sizes > 0))


def _label_count(objects: int, labels: int) -> InputError:
    return InputError(
        f"train_labels needs one label for each of the {objects} training objects, "
        f"but has {counted(labels, 'label')}."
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
    known = [
        each for each in distinct if each is not None and str(each) not in ("nan", "<NA>", "NaT")
    ]
    try:
        classes = sorted(known, key=float)
    except ValueError, TypeError:
        classes = sorted(known, key=lambda label: (str(label).casefold(), str(label)))
    position = {id(label): at for at, label in enumerate(classes)}
    return classes, np.array([position.get(id(each), NO_CLASS) for each in distinct], np.intp)[
        codes
    ]
