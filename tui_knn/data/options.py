"""What a user can say about reading, and the columns that it names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from tui_knn.data.cells import name_key
from tui_knn.errors import Advice, InputError
from tui_knn.options import option
from tui_knn.phrases import listed, quoted, shown


class Role(StrEnum):
    ATTRIBUTE = "attribute"
    CLASS = "class"
    IGNORED = "left out"


@dataclass(frozen=True)
class ReadOptions:
    """A column is a name, or a number from 1. Lists of them may hold ranges, such as 3-12."""

    label: str | None = option(None, "The class: a name, or a number from 1.", "COLUMN")
    group: str | None = option(None, "Test apart each value of it, such as a person.", "COLUMN")
    ignore: tuple[str, ...] = option((), "Columns to leave out, such as 1,3-5.", "COLUMNS")
    keep: tuple[str, ...] = option((), "Columns to use although they look like ids.", "COLUMNS")
    nominal: tuple[str, ...] = option((), "Columns to compare as words.", "COLUMNS")
    numeric: tuple[str, ...] = option((), "Columns to compare as numbers.", "COLUMNS")
    delimiter: str | None = option(None, "A character, or tab, space, comma, semicolon.", "MARK")
    decimal: str | None = option(None, "A point or a comma.", "MARK")
    header: bool | None = option(None, "Whether a row names the columns.", kind=bool)
    encoding: str | None = option(None, "Such as utf-8 or cp1250.", "NAME")
    sheet: str | None = option(None, "A sheet's name, or its number from 1.", "NAME")
    test_sheet: str | None = option(None, "The sheet that holds the test objects.", "NAME")
    merge: bool | None = option(None, "Whether Yes and yes are one value.", kind=bool)
    word: tuple[str, ...] = option((), "A value that only looks like a gap, such as NA.", "TEXT")


AS_FOUND = ReadOptions()


ASKS = {
    "label": "be the class",
    "group": "group the objects",
    "ignore": "be left out",
    "keep": "enter the distance",
    "nominal": "be nominal",
    "numeric": "be numeric",
}
_EXCLUSIVE = (
    *(("label", "group"), ("label", "ignore"), ("label", "keep")),
    *(("keep", "group"), ("keep", "ignore"), ("nominal", "numeric")),
)


class ChosenColumns(NamedTuple):
    """Column numbers, from 1."""

    label: frozenset[int]
    group: frozenset[int]
    ignore: frozenset[int]
    keep: frozenset[int]
    nominal: frozenset[int]
    numeric: frozenset[int]


def resolve(
    options: ReadOptions, names: Sequence[str], place: str, strict: bool = True
) -> ChosenColumns:
    """Unless `strict`, names that no column has are passed over."""
    chosen = {}
    for asking in ASKS:
        given = getattr(options, asking)
        entries = [given] if isinstance(given, str) else given or ()
        found = (_numbers(entry, asking, names, place, strict) for entry in entries)
        chosen[asking] = frozenset(number for numbers in found for number in numbers)
    for one, other in _EXCLUSIVE:
        if both := chosen[one] & chosen[other]:
            number = min(both)
            cause = f"{place}: column {number} is asked both to {ASKS[one]} and to {ASKS[other]}."
            only = Advice(f"For it to {ASKS[one]}, and only that", one, number)
            raise InputError(cause, only, Advice("Otherwise", other, number))
    return ChosenColumns(**chosen)


def columns_named(entry: str, names: Sequence[str], place: str) -> list[int]:
    """The numbers of the columns that a name, a number or a range stands for."""
    try:
        return list(_numbers(entry, "keep", names, place, strict=True))
    except InputError as error:
        raise InputError(error.note.text) from None


def _numbers(
    entry: str, asking: str, names: Sequence[str], place: str, strict: bool
) -> Iterator[int]:
    """A number in range is a position, even where columns are named by numbers."""
    entry, several = entry.strip(), asking not in ("label", "group")
    if re.fullmatch(r"\d{1,9}", entry) and 1 <= int(entry) <= len(names):
        yield int(entry)
        return
    alike = [n for n, name in enumerate(names, 1) if name and name_key(name) == name_key(entry)]
    found = [number for number in alike if names[number - 1] == entry] or alike
    span = re.fullmatch(r"(\d{1,9}) ?[-–] ?(\d{1,9})", entry)
    if len(found) > 1:
        cause = f"{place}: columns {listed(found)} share the name {quoted(entry)}."
        raise InputError(cause, Advice("For the first", asking, found[0]))
    if found:
        yield found[0]
    elif several and ("," in entry or not entry):
        for part in filter(str.strip, entry.split(",")):
            yield from _numbers(part, asking, names, place, strict)
    elif several and span and 1 <= int(span[1]) <= int(span[2]) <= len(names):
        yield from range(int(span[1]), int(span[2]) + 1)
    elif strict:
        known = f"1 to {len(names)}: {listed([shown(name) for name in names if name])}"
        cause = f"{place} has no column {quoted(entry)}. Its columns are {known}."
        raise InputError(cause, Advice(f"To choose what is to {ASKS[asking]}", asking, "COLUMN"))
