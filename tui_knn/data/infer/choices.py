"""The columns that the reading options name."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tui_knn.data.infer.names import name_key
from tui_knn.data.options import ReadOptions
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import listed, quoted, shown

_ASKS = {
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


class Choices(NamedTuple):
    """Column numbers, from 1."""

    label: frozenset[int]
    group: frozenset[int]
    ignore: frozenset[int]
    keep: frozenset[int]
    nominal: frozenset[int]
    numeric: frozenset[int]


def resolve(options: ReadOptions, names: Sequence[str], place: str, strict: bool = True) -> Choices:
    """Unless `strict`, names that no column has are passed over."""
    chosen = {}
    for option in _ASKS:
        given = getattr(options, option)
        entries = [given] if isinstance(given, str) else given or ()
        found = (_numbers(entry, option, names, place, strict) for entry in entries)
        chosen[option] = frozenset(number for numbers in found for number in numbers)
    for one, other in _EXCLUSIVE:
        if both := chosen[one] & chosen[other]:
            raise InputError(
                f"{place}: column {min(both)} is asked both to {_ASKS[one]} and to {_ASKS[other]}.",
                Advice(f"For it to {_ASKS[one]}, and only that", one, min(both)),
                Advice("Otherwise", other, min(both)),
            )
    return Choices(**chosen)


def columns_named(entry: str, names: Sequence[str], place: str) -> list[int]:
    """The numbers of the columns that a name, a number or a range stands for."""
    try:
        return list(_numbers(entry, "keep", names, place, strict=True))
    except InputError as error:
        raise InputError(error.note.text) from None


def _numbers(
    entry: str, option: str, names: Sequence[str], place: str, strict: bool
) -> Iterator[int]:
    """A number in range is a position, even where columns are named by numbers."""
    entry, several = entry.strip(), option not in ("label", "group")
    if re.fullmatch(r"\d{1,9}", entry) and 1 <= int(entry) <= len(names):
        yield int(entry)
        return
    found = [n for n, name in enumerate(names, 1) if name and name == entry] or [
        n for n, name in enumerate(names, 1) if name and name_key(name) == name_key(entry)
    ]
    span = re.fullmatch(r"(\d{1,9}) ?[-–] ?(\d{1,9})", entry)
    if len(found) > 1:
        cause = f"{place}: columns {listed(found)} share the name {quoted(entry)}."
        raise InputError(cause, Advice("For the first", option, found[0]))
    if found:
        yield found[0]
    elif several and ("," in entry or not entry):
        for part in filter(str.strip, entry.split(",")):
            yield from _numbers(part, option, names, place, strict)
    elif several and span and 1 <= int(span[1]) <= int(span[2]) <= len(names):
        yield from range(int(span[1]), int(span[2]) + 1)
    elif strict:
        known = listed([shown(name) for name in names if name])
        raise InputError(
            f"{place} has no column {quoted(entry)}. Its columns are 1 to {len(names)}: {known}.",
            Advice(f"To choose what is to {_ASKS[option]}", option, "COLUMN"),
        )
