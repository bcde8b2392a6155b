"""The three kinds of dialog: a page to read, a list to choose from, and a form."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from glob import escape, glob
from itertools import takewhile
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label, OptionList

from tui_knn.app.questions import Offer, in_keys
from tui_knn.app.widgets.canvas import Canvas, Changed, Scroll, framed, key
from tui_knn.app.widgets.prompt import text_input
from tui_knn.errors import InputError
from tui_knn.views.document import Block, as_lines
from tui_knn.views.text import Part, line, safe
lazy from tui_knn.app.widgets.browser import Browser

Page = tuple[Part, Iterable[Block]]  # a title and what stands under it


class Reader(ModalScreen[None]):
    BINDINGS = [
        key("escape,enter,q,question_mark,backspace", "dismiss"),
        key("up", "scroll(-1)"),
        key("down", "scroll(1)"),
        key("pageup", "page(-1)"),
        key("pagedown,space", "page(1)"),
        key("left,shift+tab", "turn(-1)"),
        key("right,tab", "turn(1)"),
    ]

    def __init__(self, page: Page, turn: Callable[[int], Page] | None = None) -> None:
        """`turn` gives the next or the previous page, where there are several."""
        super().__init__()
        self._turn = turn
        hint = "↑↓ scroll  enter close"
        self._sheet = _Sheet(page, f"←→ other neighbours  {hint}" if turn else hint)

    def compose(self) -> ComposeResult:
        yield self._sheet

    def action_scroll(self, lines: int) -> None:
        self._sheet.wheel(lines)

    def action_page(self, by: int) -> None:
        self._sheet.wheel(by * self._sheet.scroll.room)

    def action_turn(self, by: int) -> None:
        if self._turn:
            self._sheet.show(self._turn(by))
            self._sheet.redraw()


class _Sheet(Canvas):
    def __init__(self, page: Page, hint: str) -> None:
        super().__init__()
        self._hint = hint
        self.show(page)

    def show(self, page: Page) -> None:
        self._title, self._blocks = page[0], list(page[1])
        self.scroll = Scroll()
        self._laid_out: dict[int, list[Text]] = {}

    def draw(self, width: int, height: int) -> list[Text]:
        if width not in self._laid_out:
            self._laid_out[width] = as_lines(self._blocks, max(width - 4, 1))
        lines = self.scroll.lines(self._laid_out[width], height - 2)
        return framed(lines, max(width, 6), height, line(self._title, style="bold"), self._hint)

    def wheel(self, lines: int) -> None:
        self.scroll.top += lines
        self.redraw()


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
            self.app.call_later(self.app.post_message, Changed())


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
        self,
        title: str,
        fields: Sequence[Field],
        submit: Callable[[dict[str, str]], Callable[[], object]],
    ) -> None:
        """`submit` raises InputError to keep the form open, or returns what to do next."""
        super().__init__()
        self._title, self._fields, self._submit = title, fields, submit
        self._inputs = [text_input(field.value, safe(field.hint)) for field in fields]

    def compose(self) -> ComposeResult:
        browse = "ctrl+o browse  " if any(field.is_file for field in self._fields) else ""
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
        values = {
            f.name: each.value.strip() for f, each in zip(self._fields, self._inputs, strict=True)
        }
        if self._fields[0].is_file and not self._inputs[0].value.strip():
            self.action_browse(0)
            return
        try:
            self.close_and(self._submit(values))
        except InputError as error:
            self.query_one("#complaint", Label).update(line(in_keys(error.note)))

    def action_complete(self) -> None:
        """Carry a path on as far as it is certain. With nothing to add, go to the next field."""
        for field, typed in zip(self._fields, self._inputs, strict=True):
            if field.is_file and typed.has_focus and typed.value and "\0" not in typed.value:
                start = os.path.expanduser(typed.value)
                paths = [
                    path + os.sep if os.path.isdir(path) else path
                    for path in glob(f"{escape(start)}*")
                ]
                columns = takewhile(
                    lambda letters: len(set(letters)) == 1, zip(*paths, strict=False)
                )
                shared = "".join(letters[0] for letters in columns)
                if more := shared[len(start) :]:
                    typed.value += more
                    typed.action_end()
                    return
        self.focus_next()

    def action_browse(self, at: int | None = None) -> None:
        if at is None:
            at = self._inputs.index(self.focused) if isinstance(self.focused, Input) else 0
        field = self._inputs[at]

        def chosen(path: Path | None) -> None:
            if path:
                here = Path.cwd()
                field.value = str(path.relative_to(here) if path.is_relative_to(here) else path)

        if self._fields[at].is_file:
            self.app.push_screen(Browser(field.value or self._inputs[0].value), chosen)
