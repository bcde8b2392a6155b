"""Decision systems: what reading hands on to the method, or to a Python program."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_knn.arrays import Floats, Ints
from tui_knn.data.options import Role as Role
from tui_knn.errors import Note

if TYPE_CHECKING:  # a dataclass would load a lazy import
    from tui_knn.data.source_rows import SourceRows

NO_CLASS = -1


@dataclass(frozen=True)
class Column:
    """One column of the training file, and how it was read."""

    number: int  # from 1, as the reading options count
    name: str
    role: Role
    reason: str = ""  # a few words on why it has that role; empty for a plain attribute
    nominal: bool = False
    span: str = ""  # "4.3 to 7.9", "3 values"
    missing: int = 0


@dataclass(frozen=True)
class Attribute:
    """A column that enters the distance."""

    name: str
    levels: tuple[str, ...] | None = None  # a nominal attribute's values, from both files


@dataclass(frozen=True, eq=False)
class DecisionSystem:
    """The objects of one file."""

    source: str  # the file's name, as messages give it
    layout: str  # how it was read: "UTF-8, semicolons, decimal commas, header on line 2"
    values: Floats  # (objects, attributes); NaN is missing; a nominal value indexes its levels
    labels: Ints  # indexes Dataset.classes, or NO_CLASS
    lines: Ints  # where each object stands in its file, from 1
    names: Sequence[str] | None = None  # from an id column; "" where the cell is empty
    groups: Ints | None = None  # from 0, by the column asked for; only in training
    original: SourceRows | None = None  # if it was asked for

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True, eq=False)
class Dataset:
    """A training system, and perhaps a test system with the same attributes and classes."""

    title: str
    train: DecisionSystem  # every object has a class
    test: DecisionSystem | None
    attributes: tuple[Attribute, ...]
    classes: tuple[str, ...]  # of both systems, in listing order
    columns: tuple[Column, ...]
    notes: tuple[Note, ...]

    @property
    def label(self) -> str:
        """The class column's name."""
        return next((each.name for each in self.columns if each.role is Role.CLASS), "class")


class NamedArray(np.ndarray[Any, Any]):
    """Numbers, or else numbers and words as objects. Rows that are taken from it keep the names."""

    attributes: tuple[Attribute, ...] | None = None

    @classmethod
    def of(cls, system: DecisionSystem, attributes: tuple[Attribute, ...]) -> NamedArray:
        worded = {at: each.levels for at, each in enumerate(attributes) if each.levels is not None}
        cells = system.values.astype(object) if worded else system.values
        for at, levels in worded.items():
            codes = np.nan_to_num(system.values[:, at], nan=-1).astype(np.intp)
            cells[:, at] = np.array([*levels, None], object)[codes]
        return _named(cells, attributes)

    def __getitem__(self, key: Any) -> Any:
        taken = np.asarray(self)[key]
        rows, *rest = key if isinstance(key, tuple) and key else (key,)
        whole_rows = all(at is ... or (isinstance(at, slice) and at == slice(None)) for at in rest)
        if whole_rows and rows is not None and np.ndim(taken) == self.ndim == 2:
            return _named(taken, self.attributes)
        return taken

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()]

    def __reduce__(self) -> Any:
        return _named, (np.asarray(self), self.attributes)

    def __repr__(self) -> str:
        names = ", ".join(each.name for each in (self.attributes or ())[:50])
        return f"{np.asarray(self)!r}\ncolumns: {names}" if names else repr(np.asarray(self))


def _named(cells: Any, attributes: tuple[Attribute, ...] | None) -> NamedArray:
    array: NamedArray = cells.view(NamedArray)
    array.attributes = attributes
    return array


def attributes_of(values: object) -> tuple[Attribute, ...] | None:
    return values.attributes if isinstance(values, NamedArray) else None


def is_frame(values: object) -> bool:
    """Whether its columns have names."""
    return hasattr(type(values), "columns") or attributes_of(values) is not None
