"""The Textual app: a shell around the one screen."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from rich.terminal_theme import TerminalTheme
from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.color import Color
from textual.filter import LineFilter
from textual.screen import Screen

from tui_knn.app.controls import after
from tui_knn.app.cursor import DECISION
from tui_knn.app.keys import PANE_KEYS, SHORTCUTS, qualified
from tui_knn.app.reproduce import view_command
from tui_knn.app.screen import MainScreen
from tui_knn.app.terminal import SAFE_CELLS
from tui_knn.app.widgets.canvas import Changed
from tui_knn.errors import InputError
from tui_knn.study.request import Request, Source
from tui_knn.study.what_if import typed_values
from tui_knn.views.command import THEMES
lazy from tui_knn.app.tour import Tour
lazy from tui_knn.app.widgets.palette import Palette

# The dark theme's eight colours. In Textual's own set, red and magenta are the same.
NIGHT = TerminalTheme(
    (18, 18, 18),
    (224, 224, 224),
    [Color.parse(code).rgb for code in "#111 #f76 #8c7 #ec6 #6af #d8f #5dd #eee".split()],  # noqa: SIM905
)


@dataclass(frozen=True)
class Opening:
    """Where the app starts."""

    source: Source = field(default_factory=lambda: Source(sample="worked"))
    request: Request = field(default_factory=Request)
    pane: str = "trace"
    show: str | None = None  # a metric
    number: int | None = None  # a test object, from 1
    what_if: str | None = None
    theme: str = "terminal"
    tour: bool = False


class KnnApp(App[None], inherit_bindings=False):
    TITLE = "tui-knn"
    CSS_PATH = "app.tcss"
    BINDINGS = [
        Binding("ctrl+c,ctrl+q", "quit", priority=True),
        Binding("ctrl+p", "command_palette", priority=True),
        Binding("D", "tour"),
        Binding("ctrl+z", "suspend_process", priority=True),
    ]

    def __init__(self, opening: Opening | None = None) -> None:
        opening = self._opening = opening or Opening()
        # Only the terminal's own colours can be turned off whole; a theme would leave greys.
        super().__init__(ansi_color="NO_COLOR" in os.environ or None)
        self.animation_level = "none"  # an animation resends the screen many times over
        self.theme = THEMES["terminal" if self.no_color else opening.theme]
        self.ansi_theme_dark = NIGHT
        self._tour: Tour | None = None
        self._first_view = ""

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen(self._opening.pane)
        return self.main

    def on_mount(self) -> None:
        # After Ctrl+Z the terminal is blank, though no line has changed.
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh())
        opening = self._opening
        self.main.session.wanted_metric = opening.show or ""
        self.main.session.open(opening.source, opening.request, self._go_to_opening)
        self.main.changed()
        if opening.tour:
            self.action_tour()

    def action_tour(self) -> None:
        self._tour = self._tour or Tour(self.main)
        self._tour.play()

    def _go_to_opening(self) -> None:
        opening, session = self._opening, self.main.session
        plan, cursor = session.plan, session.cursor
        assert plan
        try:
            if opening.show and opening.show != session.wanted_metric:
                session.say(f"{opening.show} is not among the metrics. To add it, press 2.")
            if opening.number is not None:
                cursor.move_to(plan.experiment.object_number(opening.number))
                cursor.step = DECISION
            if opening.what_if is not None:
                cursor.what_if = typed_values(plan.dataset.attributes, opening.what_if)
                cursor.step = DECISION
        except InputError as error:
            session.complain(error)
        if self.no_color and opening.theme != Opening.theme:
            session.say("NO_COLOR is set, so the theme changes nothing.")
        self._first_view = view_command(session)

    def way_back(self) -> str | None:
        """The command that brings the view back, if anything was changed."""
        session = self.main.session
        theme = next(name for name, each in THEMES.items() if each == self.theme)
        if not session.dataset or (view_command(session), theme) == (
            self._first_view,
            self._opening.theme,
        ):
            return None
        return view_command(session, theme=None if theme == Opening.theme else theme)

    def on_changed(self, event: Changed) -> None:
        self.main.changed()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded:
            if self.main.session.message:
                self.main.session.say("")
                self.main.changed()
            if self._tour and self._tour.takes(event.key if isinstance(event, events.Key) else ""):
                return
        await super().on_event(event)

    async def run_action(self, *args: Any, **kwargs: Any) -> bool:
        """Actions only change the session; the painting that follows is arranged here."""
        handled = await super().run_action(*args, **kwargs)
        self.main.changed()
        return handled

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The tour replaces the open data, so only those who began with it have its key."""
        return action != "tour" or (self._opening.tour and self.screen is self.main)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), SAFE_CELLS]

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        async def run(pane: str | None, action: str) -> None:
            self.main.session.pane = pane or self.main.session.pane
            await self.main.pane.run_action(action)

        if screen is not self.main:
            return
        for each in (*PANE_KEYS, *SHORTCUTS):
            yield SystemCommand(
                each.tooltip, f"key {each.key_display}", partial(run, None, qualified(each.action))
            )
        for name, pane in self.main.panes.items():
            for each in pane.keys:
                if each.tooltip and not each.action.startswith("move("):  # nobody looks those up
                    title = f"{name.title()}: {each.tooltip}"
                    yield SystemCommand(
                        title, f"key {each.key_display}", partial(run, name, each.action)
                    )

    async def action_command_palette(self) -> None:  # type: ignore[override]
        if self.screen is self.main:
            await self.push_screen(Palette())

    def action_next_theme(self) -> None:
        if not self.no_color:
            self.theme = after(list(THEMES.values()), self.theme, 1)
