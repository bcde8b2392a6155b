"""The dialogs: a page to read, a list to choose from, a form, the file browser and the palette."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from glob import escape, glob
from itertools import takewhile
from pathlib import Path
from typing import override

from rich.text import Text
from textual.app import ComposeResult
from textual.command import CommandInput, CommandList, CommandPalette
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.geometry import Size
from textual.screen import ModalScreen
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widgets import Button, Input, Label, OptionList
from textual_fspicker import FileOpen, Icons
from textual_fspicker.parts import CurrentDirectory

from tui_knn.app.background import Changed
from tui_knn.app.keys import in_keys, key
from tui_knn.app.session import Offer
from tui_knn.app.widgets import strip_of, text_input
from tui_knn.errors import InputError
from tui_knn.views.document import Block, as_lines
from tui_knn.views.text import line, safe

type Reading = tuple[str, Iterable[Block]]  # a title and what stands under it

# The browser's own icons are emoji, which many terminals draw at the wrong width.
Icons.set_picker(lambda path: Text("/" if os.path.isdir(path) else " "))


class Sheet(ScrollView, can_focus=True):
    """Blocks, laid out to the width."""

    _blocks: Sequence[Block] = ()
    _lines: Sequence[Text] = ()

    def show(self, title: str, blocks: Iterable[Block]) -> None:
        self.border_title, self._blocks = Content(safe(title)), list(blocks)
        self.on_resize()
        self.scroll_home(animate=False)

    def on_resize(self) -> None:
        if self.size:
            self._lines = as_lines(self._blocks, max(self.size.width - 2, 1))
            self.virtual_size = Size(1, len(self._lines))
            self.refresh()

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        return strip_of(self._lines[y] if y < len(self._lines) else Text(), self)


class Reader(ModalScreen[None]):
    BINDINGS = [
        key("escape,enter,q,question_mark,backspace", "dismiss"),
        key("space", "focused.page_down"),
        key("left,shift+tab", "turn(-1)"),
        key("right,tab", "turn(1)"),
    ]

    def __init__(self, page: Reading, turn: Callable[[int], Reading] | None = None) -> None:
        """`turn` gives the next or the previous page, where there are several."""
        super().__init__()
        self._page, self._turn = page, turn

    def compose(self) -> ComposeResult:
        sheet, hint = Sheet(), "↑↓ scroll  enter close"
        sheet.border_subtitle = safe(f"←→ other neighbours  {hint}" if self._turn else hint)
        yield sheet

    def on_mount(self) -> None:
        self.query_one(Sheet).show(*self._page)

    def action_turn(self, by: int) -> None:
        if self._turn:
            self.query_one(Sheet).show(*self._turn(by))


class Dialog(ModalScreen[None]):
    BINDINGS = [key("escape", "dismiss")]

    def box(self, title: str, hint: str) -> Vertical:
        box = Vertical(classes="dialog")
        box.border_title, box.border_subtitle = Content(safe(title)), Content(safe(hint))
        return box

    def close_and(self, then: Callable[[], object]) -> None:
        if self.is_current:
            self.dismiss()
            self.app.call_later(then)
            self.app.post_message(Changed())


class Menu(Dialog):
    BINDINGS = [key("q", "dismiss")]

    def __init__(self, offer: Offer) -> None:
        super().__init__()
        self._offer = offer

    def compose(self) -> ComposeResult:
        with self.box(self._offer.title, "↑↓ choose  enter accept  esc cancel"):
            if self._offer.intro:
                yield Label(line(self._offer.intro), classes="intro")
            yield OptionList(*(line(text) for text, _ in self._offer.choices), compact=True)

    def on_mount(self) -> None:
        self.set_focus(self.query_one(OptionList))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.close_and(self._offer.choices[event.option_index][1])


@dataclass(frozen=True)
class Field:
    name: str
    value: str = ""
    hint: str = ""
    is_file: bool = False


class Form(Dialog):
    BINDINGS = [
        ("down", "app.focus_next"),
        ("up", "app.focus_previous"),
        ("tab", "complete"),
        key("ctrl+o", "browse"),
    ]

    def __init__(
        self, title: str, fields: Sequence[Field], submit: Callable[..., Callable[[], object]]
    ) -> None:
        """`submit` takes the texts. It returns what to do next, or raises InputError."""
        super().__init__()
        self._title, self._fields, self._submit = title, fields, submit
        self._inputs = [text_input(field.value, safe(field.hint)) for field in fields]

    def compose(self) -> ComposeResult:
        browse = "ctrl+o browse  " if self._fields[0].is_file else ""
        with self.box(self._title, f"↑↓ field  {browse}enter accept  esc cancel"):
            for at, field in enumerate(self._fields):
                with Horizontal(classes="field"):
                    yield Label(field.name)
                    yield self._inputs[at]
                    if field.is_file:
                        button = Button("Browse", compact=True, action=f"screen.browse({at})")
                        button.can_focus = False
                        yield button
            yield Label(id="complaint")

    def on_mount(self) -> None:
        self.set_focus(self._inputs[0])

    def on_input_submitted(self) -> None:
        texts = [each.value.strip() for each in self._inputs]
        if self._fields[0].is_file and not texts[0]:
            self.action_browse(0)
            return
        try:
            self.close_and(self._submit(*texts))
        except InputError as error:
            self.query_one("#complaint", Label).update(line(in_keys(error.note)))

    def action_complete(self) -> None:
        """Carry a path on as far as it is certain. With nothing to add, go to the next field."""
        at = self._focused_field()
        typed, more = self._inputs[at], ""
        if self._fields[at].is_file and typed.value and "\0" not in typed.value:
            start = os.path.expanduser(typed.value)
            paths = glob(f"{escape(start)}*")
            paths = [path + os.sep if os.path.isdir(path) else path for path in paths]
            shared = takewhile(lambda letters: len({*letters}) == 1, zip(*paths, strict=False))
            more = "".join(letters[0] for letters in shared)[len(start) :]
        if more:
            typed.value += more
            typed.action_end()
        else:
            self.focus_next()

    def action_browse(self, at: int | None = None) -> None:
        if at is None:
            at = self._focused_field()
        field = self._inputs[at]

        def chosen(path: Path | None) -> None:
            if path:
                here = Path.cwd()
                field.value = str(path.relative_to(here) if path.is_relative_to(here) else path)

        if self._fields[at].is_file:
            self.app.push_screen(Browser(field.value or self._inputs[0].value), chosen)

    def _focused_field(self) -> int:
        return next((at for at, each in enumerate(self._inputs) if each is self.focused), 0)


class Browser(FileOpen):
    def __init__(self, near: str) -> None:
        """Opens in the folder that `near` names or lies in, or else in the current one."""
        start = os.path.expanduser(near)
        folders = (each for each in (start, Path(start).parent) if os.path.isdir(each))
        super().__init__(next(folders, "."), title="Choose a file")

    @override
    def _header_area(self) -> ComposeResult:
        yield CurrentDirectory(markup=False)  # a folder's name may hold brackets

    def on_mount(self) -> None:
        self.query_one(Input).cursor_blink = False


class Palette(CommandPalette):
    """Made quiet, and safe for keys that come before its list does."""

    def on_mount(self) -> None:
        self.query_one(CommandInput).cursor_blink = False

    @override
    def _action_command_list(self, action: str) -> None:
        if self.query_one(CommandList).size.height:
            super()._action_command_list(action)
