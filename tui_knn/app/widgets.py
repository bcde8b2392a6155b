"""What the app is built from beside Textual's own widgets: a panel, a prompt and dialogs."""

import asyncio
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from glob import escape, glob
from itertools import takewhile
from typing import NamedTuple, override

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.color import Color
from textual.command import CommandInput, CommandList, CommandPalette
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.filter import LineFilter
from textual.geometry import Region
from textual.screen import ModalScreen
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input, Label, OptionList, Static

from tui_knn.app.background import Changed
from tui_knn.app.keys import in_keys, key
from tui_knn.errors import InputError
from tui_knn.phrases import listed
from tui_knn.views.document import Block, as_lines
from tui_knn.views.text import Part, glyphs, line, safe

type Then = Callable[[], object]
type Submit = Callable[..., Then]  # takes a form's texts. It raises InputError to keep it open

CLOSING = "enter accept  esc cancel"


class Framed(NamedTuple):
    """What a panel shows."""

    lines: Sequence[Text]
    title: Part = ""
    footing: Part = ""


def clickable(text: Part, action: str) -> Text:
    """Text that runs one of the pane's actions when it is clicked."""
    text = line(text)
    text.stylize_before(Style(meta={"@click": f"focused.{action}"}))  # its parts keep their own
    return text


class Panel(Widget):
    """Lines in a border, of which only those that change are sent.

    Textual resends a whole widget when it is updated, or when its border's title is set. That
    makes a step of the trace 6.0 kB at 80 by 24, against a limit of 5; this sends 3.5 at most.
    """

    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.auto_links = False  # or all that can be clicked would be underlined
        self._shown = Framed([])

    def show(self, framed: Framed) -> None:
        before, self._shown = self._shown, framed
        length = max(len(before.lines), len(framed.lines))
        changed = [y for y in range(length) if before.lines[y : y + 1] != framed.lines[y : y + 1]]
        if framed.title != before.title:
            self._border_title = Content.from_rich_text(line(framed.title))
            changed.append(-1)
        if framed.footing != before.footing:
            self._border_subtitle = Content.from_rich_text(line(framed.footing))
            changed.append(self.size.height)
        if changed:
            self.refresh(*(Region(-1, y, self.size.width + 2, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        lines, style = self._shown.lines, self.rich_style
        text = lines[y] if y < len(lines) else Text()
        segments = Segment.apply_style(text.render(self.app.console), style)
        return Strip(segments).simplify().adjust_cell_length(self.size.width, style)


@dataclass
class Window:
    """The part of a list that is in view. Textual's `DataTable` makes every row, which takes
    4.3 s for 50,000, and sends up to 11 kB for a key."""

    top: int = 0
    room: int = 1

    def over(self, count: int, room: int, keep: int | None = None) -> range:
        """The items in view, moved as little as it takes to include `keep`."""
        self.room = room = max(room, 1)
        if keep is not None:
            self.top = min(max(self.top, keep - room + 1), keep)
        self.top = max(0, min(self.top, count - room))
        return range(self.top, min(count, self.top + room))

    def lines(self, lines: Sequence[Text], room: int, keep: int | None = None) -> list[Text]:
        """The lines in view. If some are not, the last row says how to reach them."""
        if len(lines) <= room:
            self.top = 0
            return list(lines)
        shown = self.over(len(lines), room - 1, keep)
        hidden = {"↑": shown.start, "↓": len(lines) - shown.stop}
        more = "".join(f"{arrow} {count} more  " for arrow, count in hidden.items() if count)
        return [*lines[shown.start : shown.stop], line(more, "PgUp PgDn", style="dim")]


@dataclass
class Question:
    """One line to type. The callbacks raise InputError to refuse what was typed."""

    label: str
    accept: Callable[[str], Question | None]  # returns the next question, if there is one
    value: str = ""
    hint: str = CLOSING
    typed: Callable[[str], None] = lambda text: None
    other: Callable[[int], Question] | None = None  # the next or previous of several
    closed: Callable[[], None] = lambda: None


def text_input(value: str = "", placeholder: str = "") -> Input:
    field = Input(value, safe(placeholder), compact=True)
    field.cursor_blink = False  # blinking would send bytes for as long as it is on screen
    return field


class Prompt(Horizontal):
    """A question at the foot of the screen, which leaves the pane in view."""

    BINDINGS = [
        key("escape", "close"),
        # These wait their turn behind the characters typed before them.
        ("down,tab", "other(1)"),
        ("up,shift+tab", "other(-1)"),
    ]
    _question: Question

    def compose(self) -> ComposeResult:
        yield Label(id="label")
        yield text_input()
        yield Label(id="hint")

    def ask(self, question: Question) -> None:
        self._question, self.display = question, True
        self.query_one("#label", Label).update(line(f" {question.label} ", style="bold"))
        self.query_one("#hint", Label).update(line(f" {question.hint} ", style="dim"))
        field = self.query_one(Input)
        with field.prevent(Input.Changed):
            field.value = question.value
        field.select_all()
        self.screen.set_focus(field)

    async def on_input_changed(self, event: Input.Changed) -> None:
        if self.display and event.value == event.input.value:
            await self.run_action("other(0)")

    async def on_input_submitted(self, event: Input.Submitted) -> None:
        await self.run_action(f"accept({event.value!r})")

    def action_accept(self, text: str) -> None:
        following = self._question.accept(text)
        if following:
            self.ask(following)
        else:
            self.action_close()

    def action_other(self, by: int) -> None:
        """Take what has been typed so far, and go that many questions on."""
        self._question.typed(self.query_one(Input).value)
        if by and self._question.other:
            self.ask(self._question.other(by))

    def action_close(self) -> None:
        if self.display:
            self.display = False
            self._question.closed()


class SafeCells(LineFilter):
    """The last guard, for text that `views.text` did not build: borders, typing, file names."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [each._replace(text=_safe_cells(each.text)) for each in segments]


def _safe_cells(text: str) -> str:
    """The text at the same width, less what the terminal would obey or cannot show."""

    def cell(character: str) -> str:
        if character.isprintable() and glyphs.shows(character):
            return character
        similar = character.isprintable() and glyphs.lookalike(character)
        return (similar or "?") * cell_len(character)

    return text if safe(text) == text else "".join(map(cell, text))


def _titled(box: Widget, title: str, hint: str) -> Widget:
    box.border_title, box.border_subtitle = Content(safe(title)), Content(safe(hint))
    return box


class Reader(ModalScreen[None]):
    BINDINGS = [key("escape,enter,q,question_mark,backspace", "dismiss")]

    def __init__(self, title: str, blocks: Iterable[Block]) -> None:
        super().__init__()
        self._title, self._blocks = title, blocks

    def compose(self) -> ComposeResult:
        lines = as_lines(self._blocks, max(self.app.size.width - 4, 1))
        with _titled(VerticalScroll(), self._title, "↑↓ scroll  enter close"):
            yield Static(Text("\n").join(lines))


class Dialog(ModalScreen[None]):
    BINDINGS = [key("escape", "dismiss")]

    def close_and(self, then: Then) -> None:
        if self.is_current:
            self.dismiss()
            self.app.call_later(then)
            self.app.post_message(Changed())


class Menu(Dialog):
    def __init__(self, title: str, choices: Sequence[tuple[Part, Then]], intro: str = "") -> None:
        super().__init__()
        self._title, self._choices, self._intro = title, choices, intro

    def compose(self) -> ComposeResult:
        with _titled(Vertical(classes="dialog"), self._title, f"↑↓ choose  {CLOSING}"):
            if self._intro:
                yield Label(line(self._intro), classes="intro")
            yield OptionList(*(line(text) for text, _ in self._choices), compact=True)

    def on_mount(self) -> None:
        self.set_focus(self.query_one(OptionList))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.close_and(self._choices[event.option_index][1])


class Form(Dialog):
    BINDINGS = [("down", "app.focus_next"), ("up", "app.focus_previous")]

    def __init__(self, title: str, fields: Mapping[str, Input], submit: Submit) -> None:
        super().__init__()
        self._title, self._fields, self._submit = title, fields, submit
        self._inputs = [*fields.values()]

    def compose(self) -> ComposeResult:
        with _titled(Vertical(classes="dialog"), self._title, f"↑↓ field  {CLOSING}"):
            for name, typed in self._fields.items():
                yield Horizontal(Label(name), typed, classes="field")
            yield Label(id="reply")

    def on_mount(self) -> None:
        self.set_focus(self._inputs[0])

    def on_input_submitted(self) -> None:
        try:
            self.close_and(self._submit(*(each.value.strip() for each in self._inputs)))
        except InputError as error:
            self.query_one("#reply", Label).update(line(in_keys(error.note), style="bold red"))


class PathForm(Form):
    BINDINGS = [key("tab", "complete")]

    async def action_complete(self) -> None:
        """Carry a path on as far as it is certain, and list what may follow. Or go on from it."""
        typed = self.focused if isinstance(self.focused, Input) else self._inputs[0]
        caught_up = asyncio.Event()  # with the letters that came just before this key
        typed.call_later(caught_up.set)
        await caught_up.wait()
        start = os.path.expanduser(typed.value.replace("\0", ""))
        paths = sorted(glob(f"{escape(start)}*"))
        paths = [path + os.sep if os.path.isdir(path) else path for path in paths]
        shared = takewhile(lambda letters: len({*letters}) == 1, zip(*paths, strict=False))
        typed.value += "".join(letters[0] for letters in shared)[len(start) :]
        typed.action_end()
        names = [path[len(os.path.dirname(start)) :].lstrip(os.sep) for path in paths]
        self.query_one("#reply", Label).update(line(listed(names, 20) if names[1:] else ""))
        if os.path.isfile(start):
            self.set_focus(self._inputs[-1])


class Palette(CommandPalette):
    """Made quiet, and safe for keys that come before its list does."""

    def on_mount(self) -> None:
        self.query_one(CommandInput).cursor_blink = False

    @override
    def _action_command_list(self, action: str) -> None:
        if self.query_one(CommandList).size.height:
            super()._action_command_list(action)
