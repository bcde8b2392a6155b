"""The Textual app: a shell around the one screen, which it paints whenever something changed."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, override

from rich.terminal_theme import TerminalTheme
from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.color import Color
from textual.filter import LineFilter
from textual.screen import Screen
from textual.widget import AwaitMount

from tui_knn.app import THEMES
from tui_knn.app.background import Changed
from tui_knn.app.keys import EVERYWHERE
from tui_knn.app.reproduce import Opening
from tui_knn.app.screen import MainScreen
from tui_knn.app.session import Session
from tui_knn.app.widgets import Palette, SafeCells
from tui_knn.errors import InputError
lazy from tui_knn.app.tour import Tour

# The dark theme's eight colours. In Textual's own set, red and magenta are the same.
NIGHT = TerminalTheme(
    (18, 18, 18),
    (224, 224, 224),
    [Color.parse(code).rgb for code in "#111 #f76 #8c7 #ec6 #6af #d8f #5dd #eee".split()],  # noqa: SIM905
)
SAFE_CELLS = SafeCells()


class KnnApp(App[None], inherit_bindings=False):
    TITLE = "tui-knn"
    CSS_PATH = "app.tcss"
    BINDINGS = [
        Binding("ctrl+c,ctrl+q", "quit", show=False, priority=True),
        Binding("ctrl+p", "command_palette", show=False, priority=True),
        Binding("D", "tour", show=False),
        Binding("ctrl+z", "suspend_process", show=False, priority=True),
    ]

    def __init__(self, opening: Opening | None = None) -> None:
        opening = self._opening = opening or Opening()
        if os.environ.get("NO_COLOR") == "":
            del os.environ["NO_COLOR"]  # that asks for nothing, but Textual would obey it
        # Only the terminal's own colours can be turned off whole; a theme would leave greys.
        super().__init__(ansi_color="NO_COLOR" in os.environ or None)
        self.animation_level = "none"  # an animation resends the screen many times over
        self.theme = THEMES["terminal" if self.no_color else opening.theme]
        self.ansi_theme_dark = NIGHT
        names_object = opening.select or opening.number or opening.what_if
        pane = opening.pane or ("trace" if names_object else "")
        self.session = Session(self, pane, opening.show or "")
        self._tour: Tour | None = None
        self._first_view: str | None = None

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen(self.session)
        return self.main

    async def on_mount(self) -> None:
        await AwaitMount(self.main, [self.main])  # no key or paint may come before the panes
        # After Ctrl+Z the terminal is blank, though no line has changed.
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh())
        if self._opening.tour:
            self.action_tour()
        else:
            self.session.open(self._opening.source, self._opening.request, self._opening.cursor)
        self.post_message(Changed())

    async def on_changed(self) -> None:
        """Painting here makes keys wait their turn, so none acts on a half-drawn screen."""
        if self.is_running:  # or the widgets may be gone
            await self.main.paint()

    @override
    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown) and not event.is_forwarded:
            self._first_view = self._first_view or self.main.command()
            if self.session.message:
                self.session.say("")
                self.post_message(Changed())
            if self._tour and self._tour.takes(event):
                return
        await super().on_event(event)

    @override
    async def run_action(self, *args: Any, **kwargs: Any) -> bool:
        """Actions only change the state, or raise InputError. What follows is arranged here."""
        try:
            handled = await super().run_action(*args, **kwargs)
        except InputError as error:
            self.session.complain(error)
            handled = True
        # The next key may have come already, and must find this one's result and pane.
        while await self.session.background.wait_briefly():
            pass
        self.main.show_pane()
        self.post_message(Changed())
        return handled

    def way_back(self) -> str | None:
        """The command that brings the view back, if anything was changed."""
        command = self.main.command()
        return command if self.session.dataset and self._first_view not in (None, command) else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The tour replaces the open data, so only those who began with it have its key."""
        return action != "tour" or (self._opening.tour and self.screen is self.main)

    def action_tour(self) -> None:
        self._tour = self._tour or Tour(self.main)
        self._tour.play()

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), SAFE_CELLS]

    @override
    async def action_command_palette(self) -> None:  # type: ignore[override]
        if self.screen is self.main:
            await self.push_screen(Palette())

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """The palette has every key that works in this pane."""
        pane = self.main.pane
        for each in (*pane.keys, *EVERYWHERE):
            if each.tooltip and not each.action.startswith("move("):  # nobody looks those up
                action = partial(pane.run_action, each.action)
                yield SystemCommand(each.tooltip, f"key {each.key_display}", action)
