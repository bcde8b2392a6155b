"""One line of typing at the foot of the screen, which leaves the pane in view."""

from collections.abc import Callable
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.message import Message
from textual.widgets import Input, Label

from tui_knn.app.questions import Question
from tui_knn.app.widgets.canvas import key
from tui_knn.errors import InputError
from tui_knn.views.text import line


def text_input(value: str = "", placeholder: str = "", id: str | None = None) -> Input:
    field = Input(value, placeholder, id=id, compact=True)
    field.cursor_blink = False  # blinking would send bytes for as long as it is on screen
    return field


class Prompt(Horizontal):
    BINDINGS = [
        key("escape", "close"),
        # These wait their turn behind the characters typed before them.
        ("down,tab", "other(1)"),
        ("up,shift+tab", "other(-1)"),
    ]
    question: Question

    @dataclass
    class Acted(Message):
        error: InputError | None = None

    def compose(self) -> ComposeResult:
        yield Label(id="label")
        yield text_input()
        yield Label(id="hint")

    def ask(self, question: Question) -> None:
        self.question, self.display = question, True
        self.query_one("#label", Label).update(line(f" {question.label} ", style="bold"))
        self.query_one("#hint", Label).update(line(f" {question.hint} ", style="dim"))
        field = self.query_one(Input)
        with field.prevent(Input.Changed):
            field.value = question.value
        field.select_all()
        self.screen.set_focus(field)

    def action_close(self) -> None:
        self.display = False
        self.post_message(self.Acted())

    def action_other(self, by: int) -> None:
        if self.question.other and self._try(self.question.typed, self.query_one(Input).value):
            self.ask(self.question.other(by))

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.value == event.input.value:
            self._try(self.question.typed, event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if self._try(self.question.accept, event.value):
            if following := self.question.then():
                self.ask(following)
            else:
                self.action_close()

    def _try(self, callback: Callable[[str], None], text: str) -> bool:
        try:
            callback(text)
        except InputError as error:
            self.post_message(self.Acted(error))
            return False
        self.post_message(self.Acted())
        return True
