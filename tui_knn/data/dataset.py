"""Decision systems: what reading hands on to the method."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from tui_knn.arrays import Floats, Ints
from tui_knn.errors import Note
lazy from tui_knn.data.source_rows import SourceRows

NO_CLASS = -1


class Role(StrEnum):
    ATTRIBUTE = "attribute"
    CLASS = "class"
    IGNORED = "left out"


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
