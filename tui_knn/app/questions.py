"""What the app may ask the user."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from tui_knn.errors import Advice, InputError, Note
from tui_knn.knn.method import Method
from tui_knn.options import options_of
from tui_knn.study.settings import Evaluation, Settings
from tui_knn.views.text import Part


@dataclass
class Question:
    """One line to type. The callbacks raise InputError to refuse what was typed."""

    label: str
    accept: Callable[[str], None]
    value: str = ""
    hint: str = "enter accept  esc cancel"
    typed: Callable[[str], None] = lambda text: None
    other: Callable[[int], "Question"] | None = None  # the next or previous of several
    then: Callable[[], "Question | None"] = lambda: None  # asked at once after an answer


@dataclass
class Offer:
    """A list to choose from."""

    title: str
    choices: Sequence[tuple[Part, Callable[[], object]]]
    intro: str = ""


def whole_number(text: str) -> int:
    if not text.strip().isdecimal() or len(text) > 12:
        raise InputError(f"{text[:20]!r} is not a whole number.")
    return int(text)


def in_keys(note: Note) -> str:
    """A note whose advice names the app's keys, and not the command's flags."""
    return " ".join([note.text, *(f"{each.purpose}, {_way_to(each)}." for each in note.advice)])


def _way_to(advice: Advice) -> str:
    if advice.along:
        return f"{_way_to(replace(advice, along=None))}, then {_way_to(advice.along)}"
    if advice.option == "auto":
        return "press A"
    for group in Method, Settings, Evaluation:
        for each in options_of(group):
            if advice.option in (each.name, each.spelled):
                wanted = f"choose {advice.value} {each.name}" if advice.value else "look"
                return (
                    f"press {each.key}" if each.key else f"{wanted.replace('_', ' ')} in Setup (2)"
                )
    value = (
        {True: "yes", False: "no"}[advice.value] if isinstance(advice.value, bool) else advice.value
    )
    name = advice.option.replace("_", " ")
    return f"press h and fill in {name}" if value is None else f"press h and set {name} to {value}"
