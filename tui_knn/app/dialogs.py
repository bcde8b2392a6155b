"""The dialogs: a page to read, a list to choose from, a form and the palette."""

import asyncio
import os
from collections.abc import Callable, Iterable, Sequence
from glob import escape, glob
from itertools import takewhile
from typing import NamedTuple, override

from rich.text import Text
from textual.app import ComposeResult
from textual.command import CommandInput, CommandList, CommandPalette
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, Label, OptionList, Static

from tui_knn.app.background import Changed
from tui_knn.app.keys import in_keys, key
from tui_knn.app.session import Offer
from tui_knn.app.widgets import text_input
from tui_knn.errors import InputError
from tui_knn.phrases import listed
from tui_knn.views.document import Block, as_lines
from tui_knn.views.text import line, safe

type Then = Callable[[], object]
type Submit = Callable[..., Then]  # takes a form's texts. It raises InputError to keep it open

CLOSING = "enter accept  esc cancel"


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
    def __init__(self, offer: Offer) -> None:
        super().__init__()
        self._offer = offer

    def compose(self) -> ComposeResult:
        with _titled(Vertical(classes="dialog"), self._offer.title, f"↑↓ choose  {CLOSING}"):
            if self._offer.intro:
                yield Label(line(self._offer.intro), classes="intro")
            yield OptionList(*(line(text) for text, _ in self._offer.choices), compact=True)

    def on_mount(self) -> None:
        self.set_focus(self.query_one(OptionList))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.close_and(self._offer.choices[event.option_index][1])


class Field(NamedTuple):
    name: str
    value: str = ""
    hint: str = ""


class Form(Dialog):
    BINDINGS = [("down", "app.focus_next"), ("up", "app.focus_previous")]

    def __init__(self, title: str, fields: Sequence[Field], submit: Submit) -> None:
        super().__init__()
        self._title, self._fields, self._submit = title, fields, submit
        self._inputs = [text_input(field.value, safe(field.hint)) for field in fields]

    def compose(self) -> ComposeResult:
        with _titled(Vertical(classes="dialog"), self._title, f"↑↓ field  {CLOSING}"):
            for field, typed in zip(self._fields, self._inputs, strict=True):
                yield Horizontal(Label(field.name), typed, classes="field")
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
