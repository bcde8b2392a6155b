"""The keys that work in every pane, and advice put in terms of keys.

A letter means one thing everywhere, so a pane takes no letter that another uses otherwise.
"""

from dataclasses import replace

from textual.binding import Binding

from tui_knn.app import PANES
from tui_knn.errors import Advice, Note
from tui_knn.knn.method import Method
from tui_knn.options import options_of


def key(keys: str, action: str, does: str = "", shown: str = "", hint: str = "") -> Binding:
    """One binding, which feeds the help and the palette (`does`) and the footer (`hint`).

    Priority makes keys act in the order typed, even when a slow link delivers several at once.
    """
    return Binding(keys, action, hint, bool(hint), shown or keys, priority=True, tooltip=does)


def arrows(does: str, hint: str, shown: str = "↑↓") -> list[Binding]:
    """The keys that move about a pane, listed as one."""
    return [
        key("up", "move(-1, 0)"),
        key("down", "move(1, 0)", does, shown, hint),
        key("left", "move(0, -1)"),
        key("right", "move(0, 1)"),
        key("pageup", "page(-1)"),
        key("pagedown", "page(1)"),
        key("home", "move(-1_000_000_000, 0)"),
        key("end", "move(1_000_000_000, 0)"),
    ]


EVERYWHERE = [  # in the footer's order
    key("plus,equals_sign", "screen.nudge_k(1)", "One more neighbour, or one fewer", "+-", "k"),
    key("minus", "screen.nudge_k(-1)"),
    key("m", "screen.next_metric", "Next metric", hint="metric"),
    key("A", "screen.auto", "Choose the whole setting automatically, or go back", hint="auto"),
    key("k", "screen.type('k')", "Type a value of k"),
    *(
        key(each.key, f"screen.cycle({each.name!r})", f"Next choice of {each.name}")
        for each in options_of(Method)
        if each.key
    ),
    key("f", "screen.flipped", "Trace the decisions that the last change flipped"),
    key("u", "screen.pane('suspects')", "List the suspects: objects whose class looks wrong"),
    key("o", "screen.dialog('open_form')", "Open files", hint="open"),
    key("a", "screen.dialog('samples_menu')", "Open a sample"),
    key("h", "screen.dialog('reading_form')", "Change how the files are read"),
    key("e", "screen.dialog('export_menu')", "Export a report, a trace or a table", hint="export"),
    key("c", "screen.command", "Show and copy the command line for this view"),
    key("escape", "screen.back", "Cancel what is running, or go back", "esc"),
    key("ctrl+r", "screen.resume", "Finish a search that was cancelled"),
    *(key(str(at), f"screen.pane({name!r})") for at, name in enumerate(PANES, 1)),
    key("colon", "app.command_palette"),
    key("question_mark", "screen.help", "Help", "?", "help"),
    key("q", "app.quit", "Quit", hint="quit"),
]

WAYS = {  # to the options that are no setting of the method and no way to read
    "auto": "press A",
    "metric": "tick it in Setup (2)",
    "loo": "choose leave-one-out in Setup (2)",
    "cv": "choose cross-validation in Setup (2)",
    "in_order": "choose in order in Setup (2)",
    "threshold": "run tui-knn predict with a threshold",
    "drop_lines": "press space on it among the suspects (u)",
}
COLUMN_KEYS = {"label": "Enter", "keep": "space", "ignore": "space"}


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
        which = f"column {str(value).replace(',', ', ')}" if value else "the column"
        return f"press {COLUMN_KEYS[option]} on {which} in Data (1)"
    name = option.replace("_", " ")
    for each in options_of(Method):
        if option == each.name:
            return f"press {each.key}" if each.key else f"choose {value} {name} in Setup (2)"
    if isinstance(value, bool):
        value = "yes" if value else "no"
    if value is None or str(value).isupper():  # NAME stands for any
        return f"press h and fill in {name}"
    return f"press h and set {name} to {value}"
