"""What the app may ask the user."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from tui_knn.errors import Advice, InputError, Note
from tui_knn.knn.method import Method
from tui_knn.options import options_of
from tui_knn.phrases import listed
from tui_knn.views.text import Part

WAYS = {  # to the options that are no setting of the method and no way to read
    "auto": "press A",
    "metric": "tick it in Setup (2)",
    "loo": "choose leave-one-out in Setup (2)",
    "drop_lines": "press space on it among the suspects (4, then y)",
}
COLUMN_KEYS = {"label": "Enter", "keep": "space", "ignore": "space", "nominal": "n", "numeric": "n"}


@dataclass
class Question:
    """One line to type. The callbacks raise InputError to refuse what was typed."""

    label: str
    accept: Callable[[str], None]
    value: str = ""
    hint: str = "enter accept  esc cancel"
    typed: Callable[[str], None] = lambda text: None
    other: Callable[[int], Question] | None = None  # the next or previous of several
    then: Callable[[], Question | None] = lambda: None  # asked at once after an answer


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


def in_keys(note: Note, *, has_columns: bool = True) -> str:
    """A note whose advice names the app's keys, and not the command's flags.

    A file that failed to open has no columns in the Data pane to press a key on.
    """
    ways = (f"{each.purpose}, {_way_to(each, has_columns)}." for each in note.advice)
    return " ".join([note.text, *ways])


def _way_to(advice: Advice, has_columns: bool) -> str:
    option, value = advice.option, advice.value
    if advice.along:
        first, second = replace(advice, along=None), advice.along
        return f"{_way_to(first, has_columns)}, then {_way_to(second, has_columns)}"
    if option in WAYS:
        return WAYS[option]
    if option in COLUMN_KEYS and has_columns:
        numbers = str(value).split(",") if value else []
        which = f"column{'s' * (len(numbers) > 1)} {listed(numbers)}" if numbers else "the column"
        return f"press {COLUMN_KEYS[option]} on {which} in Data (1)"
    name = option.replace("_", " ")
    for each in options_of(Method):
        if option == each.name:
            return f"press {each.key}" if each.key else f"choose {value} {name} in Setup (2)"
    value = {True: "yes", False: "no"}[value] if isinstance(value, bool) else value
    is_blank = value is None or str(value).isupper()  # NAME stands for any
    return f"press h and fill in {name}" if is_blank else f"press h and set {name} to {value}"
