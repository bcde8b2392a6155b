"""An option is declared once, as a field of a dataclass. Flags, forms and command lines follow."""

from collections.abc import Mapping
from dataclasses import field, fields
from functools import cache
from typing import Any, NamedTuple

from tui_knn.errors import InputError
from tui_knn.phrases import listed


class Option(NamedTuple):
    default: Any  # a tuple if it takes several values
    help: str
    metavar: str = ""
    kind: type = str  # of one value
    # Each has a `summary`, and a `title` for the title bar that is empty if it goes without saying.
    choices: Mapping[str, Any] = frozendict()
    key: str = ""  # in the app
    name: str = ""  # of its field

    def check(self, value: object) -> None:
        if self.choices and not (isinstance(value, str) and value in self.choices):
            choices = listed([*self.choices], last="or")
            raise InputError(f"{self.name} is {value!r}. Use {choices}.")


def option(default: Any, help: str, metavar: str = "", **more: Any) -> Any:
    """A dataclass field that is also an option."""
    plain = default is not None and not isinstance(default, tuple)
    more.setdefault("kind", type(default) if plain else str)
    return field(default=default, metadata={Option: Option(default, help, metavar, **more)})


@cache
def options_of(group: Any) -> list[Option]:
    """The options that a dataclass declares, in order."""
    declared = (each for each in fields(group) if Option in each.metadata)
    return [each.metadata[Option]._replace(name=each.name) for each in declared]


def check_choices(group: Any) -> None:
    for each in options_of(group.__class__):
        each.check(getattr(group, each.name))


def changed(group: Any) -> dict[str, Any]:
    """The values of the options that differ from their defaults."""
    values = ((each, getattr(group, each.name)) for each in options_of(group.__class__))
    return {each.name: value for each, value in values if value != each.default}
