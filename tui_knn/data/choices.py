"""The columns that the reading options name."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from tui_knn.data.names import name_key
from tui_knn.data.options import ReadOptions
from tui_knn.errors import InputError
from tui_knn.phrases import listed, quoted, shown

_EXCLUSIVE = (("label", "ignore"), ("keep", "ignore"), ("nominal", "numeric"))


@dataclass(frozen=True)
class Choices:
    """Column numbers, from 1."""

    label: frozenset[int]
    ignore: frozenset[int]
    keep: frozenset[int]
    nominal: frozenset[int]
    numeric: frozenset[int]

    @property
    def wanted(self) -> frozenset[int]:
        """Giving a column a type is asking for it."""
        return self.keep | self.nominal | self.numeric


def references(options: ReadOptions) -> dict[str, Sequence[str]]:
    return {
        "label": () if options.label is None else (options.label,),
        "ignore": options.ignore,
        "keep": options.keep,
        "nominal": options.nominal,
        "numeric": options.numeric,
    }


def unlisted(asked: Mapping[str, Sequence[str]], names: Sequence[str]) -> dict[str, list[str]]:
    """Each option's columns one by one. A comma parts them, unless the whole is a name."""
    known = set(map(name_key, names))

    def columns(option: str, entry: str) -> list[str]:
        if option == "label" or name_key(entry) in known:
            return [entry]
        return [part.strip() for part in entry.split(",") if part.strip()]

    return {
        option: [column for entry in entries for column in columns(option, entry)]
        for option, entries in asked.items()
    }


def resolve(asked: Mapping[str, Sequence[str]], names: Sequence[str], source: str) -> Choices:
    def numbers(option: str, columns: Iterable[str]) -> frozenset[int]:
        return frozenset(_number(column, option, names, source) for column in columns)

    chosen = {option: numbers(option, columns) for option, columns in asked.items()}
    for one, other in _EXCLUSIVE:
        if both := chosen[one] & chosen[other]:
            raise InputError(
                f"{source}: column {min(both)} is given to both --{one} and --{other}. Choose one."
            )
    return Choices(**chosen)


def _number(column: str, option: str, names: Sequence[str], source: str) -> int:
    """A number in range is a position, even where columns are named by numbers."""
    column = column.strip()
    if column.isdecimal() and len(column) < 10 and 1 <= int(column) <= len(names):
        return int(column)
    found = [n for n, name in enumerate(names, 1) if name and name == column] or [
        n for n, name in enumerate(names, 1) if name and name_key(name) == name_key(column)
    ]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f"--{option} {quoted(column)}: columns {listed(found)} of {source} share that name. "
            "Give a number."
        )
    known = listed([shown(name) for name in names if name])
    raise InputError(
        f"--{option} {quoted(column)}: {source} has no such column. "
        f"Give a number from 1 to {len(names)}{f', or a name: {known}' if known else ''}."
    )
