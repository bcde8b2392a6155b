"""The keys that work in every pane, and the help that is made from all the keys."""

from collections.abc import Iterator
from dataclasses import replace

from textual.binding import Binding

from tui_knn.app.panes.pane import Pane
from tui_knn.app.widgets.canvas import key
from tui_knn.knn.method import Method
from tui_knn.options import options_of
from tui_knn.views.command import PANES
from tui_knn.views.document import Block
from tui_knn.views.table import Table
from tui_knn.views.text import line


def qualified(action: str) -> str:
    """One of this screen's actions, named so that a pane can run it."""
    return action if action.startswith("app.") else f"screen.{action}"


HINTS = {"r": "rule", "s": "scale"}  # the settings that the footer has room for
SHORTCUTS = [
    key("plus,equals_sign", "nudge_k(1)", "One more neighbour", "+"),
    key("minus", "nudge_k(-1)", "One neighbour fewer", "-"),
    key("k", "type('k')", "Type a value of k"),
    key("m", "next_metric(1)", "Next metric", hint="metric"),
    key("M", "next_metric(-1)", "Previous metric"),
    *(
        key(
            each.key,
            f"cycle({each.name!r})",
            f"Next choice of {each.name}",
            hint=HINTS.get(each.key, ""),
        )
        for each in options_of(Method)
        if each.key and each.choices
    ),
    key("A", "auto", "Choose the whole setting automatically, or go back", hint="auto"),
    key("f", "flipped", "Trace the decisions that the last change flipped"),
    key("o", "open", "Open files", hint="open"),
    key("h", "reading", "Change how the files are read"),
    key("e", "export", "Export a report, a trace, predictions or the screen", hint="export"),
    key("c", "command", "Show and copy the command line for this view"),
    key("T", "app.next_theme", "Next theme: the terminal's colours, dark, light"),
    key("escape", "cancel", "Cancel what is running, or leave a selection", "esc"),
    key("ctrl+r", "resume", "Finish a search that was cancelled"),
    key("colon", "app.command_palette", "Search all actions (also ctrl+p)", ":"),
    key("question_mark", "help", "Help", "?", "help"),
    key("q", "app.quit", "Quit", hint="quit"),
]
COMMON_HINTS = [key("+-", "screen.nudge_k(1)", hint="k")] + [
    replace(each, action=qualified(each.action))
    for each in sorted(SHORTCUTS, key=lambda each: each.key not in ("m", "A"))
    if each.show
]
PANE_KEYS = [
    key(str(at), f"pane({name!r})", f"Show the {name.title()} pane")
    for at, name in enumerate(PANES, 1)
]


def help_blocks(pane: Pane) -> Iterator[Block]:
    def table(title: str, keys: list[Binding]) -> Table:
        explained = (each for each in keys if each.tooltip)
        rows = [(line(each.key_display or "", style="bold"), each.tooltip) for each in explained]
        return Table([title, ""], rows, "<")

    yield table("Here", pane.keys)
    yield from (line((term, "bold"), ": ", meaning) for term, meaning in pane.TERMS.items())
    yield table("Everywhere", [key(f"1–{len(PANES)}", "", "Change pane"), *SHORTCUTS])
