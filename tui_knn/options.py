"""An option is declared once, as a field of a dataclass. Flags, forms and command lines follow."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, Protocol

from tui_knn.errors import InputError
from tui_knn.phrases import listed


class OptionValue(Protocol):
    """One value of an option, with its own words."""

    @property
    def title(self) -> str:
        """For the title bar; empty if it goes without saying."""

    @property
    def summary(self) -> str: ...


@dataclass(frozen=True)
class Option:
    default: Any  # a tuple if it takes several values
    help: str
    metavar: str = ""
    kind: type = str  # of one value
    choices: Mapping[str, OptionValue] = field(default_factory=dict)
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


def options_of(group: Any) -> list[Option]:
    """The options that a dataclass declares, in order."""
    return _options_of(group if isinstance(group, type) else type(group))


@cache
def _options_of(group: Any) -> list[Option]:
    declared = (each for each in fields(group) if Option in each.metadata)
    return [replace(each.metadata[Option], name=each.name) for each in declared]


def values_of(group: Any) -> dict[str, Any]:
    return {each.name: getattr(group, each.name) for each in options_of(group)}


def check_choices(group: Any) -> None:
    for each in options_of(group):
        each.check(getattr(group, each.name))


def changed(group: Any) -> dict[str, Any]:
    """The values of the options that differ from their defaults."""
    values = values_of(group)
    return {
        each.name: values[each.name]
        for each in options_of(group)
        if values[each.name] != each.default
    }
