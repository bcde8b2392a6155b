"""The one screen: the panes, and the keys that work in all of them."""

import asyncio
import time
from collections.abc import Callable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen

from tui_knn.app import controls, opening
from tui_knn.app.keys import COMMON_HINTS, PANE_KEYS, SHORTCUTS, help_blocks
from tui_knn.app.panes import PANE_KINDS
from tui_knn.app.panes.pane import Pane
from tui_knn.app.player import Player
from tui_knn.app.questions import Question
from tui_knn.app.reproduce import command_blocks, view_command
from tui_knn.app.session import Session
from tui_knn.app.widgets.bars import Footer, Header
from tui_knn.app.widgets.canvas import Changed
from tui_knn.app.widgets.dialogs import Menu, Reader
from tui_knn.app.widgets.prompt import Prompt
lazy from tui_knn.app.exports import exports

PROGRESS_INTERVAL = 0.15
BAR_LINES = 3


class MainScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""
    BINDINGS = [*PANE_KEYS, *SHORTCUTS]

    def __init__(self, pane: str) -> None:
        super().__init__()
        self.session = Session(lambda: self.post_message(Changed()), pane)
        self.panes = {name: kind(self.session, name) for name, kind in PANE_KINDS.items()}
        self._player = Player(self.session, self, self.changed)
        self._header, self._footer, self._prompt = Header(self.session), Footer(), Prompt()
        self.tour_hints: list[Binding] = []
        self._shown: Pane | None = None
        self._recipe: dict[str, str] = {}
        self._paint_due: asyncio.TimerHandle | None = None
        self._painting = False
        self._rested = 0.0

    @property
    def pane(self) -> Pane:
        return self.panes[self.session.pane]

    @property
    def at_rest(self) -> bool:
        """Whether the screen is up to date, with no work to come."""
        return not (self._painting or self.session.background.busy)

    def compose(self) -> ComposeResult:
        yield from (self._header, *self.panes.values(), self._footer, self._prompt)

    def on_mount(self) -> None:
        self.changed()

    def on_screen_resume(self) -> None:
        self.changed()

    def on_resize(self) -> None:
        self.changed()

    def on_prompt_acted(self, event: Prompt.Acted) -> None:
        if event.error:
            self.session.complain(event.error)
        if not self._prompt.display:
            self.set_focus(self.pane)
        self.changed()

    def changed(self) -> None:
        """Follow the session. The next key must find its widget at once, but can share a paint."""
        session = self.session
        session.background.deliver()
        if self._shown is not self.pane:
            self._shown, self._prompt.display = self.pane, False
            for each in self.panes.values():
                each.display = each is self.pane
            self.set_focus(self.pane, scroll_visible=False)
        asking, session.asking = session.asking, None
        if isinstance(asking, Question):
            self._prompt.ask(asking)
        elif asking:
            self.app.push_screen(Menu(asking))
        if session.practice and not self._prompt.display:
            session.practice.end()
        if not self._painting:
            self._painting = True
            self._after(self._rested - time.monotonic(), self._paint)

    def _after(self, seconds: float, callback: Callable[[], None]) -> asyncio.TimerHandle:
        """Textual's own timer never fires if it starts late."""
        return asyncio.get_running_loop().call_later(seconds, self.call_later, callback)

    def _paint(self) -> None:
        self._painting, started = False, time.monotonic()
        size = self.size.width, max(1, self.size.height - BAR_LINES)
        self.pane.prepare(*size)
        self.session.background.tidy()
        self.pane.redraw(*size)
        own = self.pane.hints()
        self._footer.hints = self.tour_hints or [
            *own[:4],
            *COMMON_HINTS[:2],
            *own[4:],
            *COMMON_HINTS[2:],
        ]
        self._header.redraw()
        self._footer.redraw()
        self._rested = 2 * time.monotonic() - started
        if self._paint_due:
            self._paint_due.cancel()
        if self.session.background.busy:
            self._paint_due = self._after(PROGRESS_INTERVAL, self.changed)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While something is being typed, all keys belong to that, even + and -."""
        return not self._prompt.display or action == "pane"

    async def action_press(self, action: str) -> None:
        await self.pane.run_action(action)

    def action_pane(self, name: str) -> None:
        self.session.pane = name

    def action_nudge_k(self, by: int) -> None:
        controls.nudge_k(self.session, by)

    def action_type(self, setting: str) -> None:
        controls.ask_for(self.session, setting)

    def action_next_metric(self, by: int) -> None:
        controls.next_metric(self.session, by)

    def action_metric(self, name: str) -> None:
        self.session.show(name)

    def action_cycle(self, setting: str) -> None:
        controls.cycle(self.session, setting, 1)

    def action_auto(self) -> None:
        self.session.choose_or_go_back()

    def action_flipped(self) -> None:
        if len(self.session.flipped):
            self.session.select(self.session.flipped, "flipped by the change")
        else:
            self.session.say("The last change flipped no decision.")

    def action_play(self) -> None:
        if self.session.playing:
            self._player.pause()
        else:
            self._player.play()

    def action_speed(self, by: int) -> None:
        self._player.change_speed(by)

    def action_cancel(self) -> None:
        if self.session.background.busy:
            self.session.stop()
        elif self.session.playing:
            self._player.pause()
        else:
            self.session.select_all()

    def action_resume(self) -> None:
        self.session.search()

    async def action_open(self) -> None:
        await self.app.push_screen(opening.open_form(self.session))

    async def action_samples(self) -> None:
        await self.app.push_screen(Menu(opening.samples(self.session)))

    async def action_generate(self) -> None:
        await self.app.push_screen(opening.generator_form(self.session, self._recipe))

    async def action_reading(self) -> None:
        await self.app.push_screen(opening.reading_form(self.session))

    async def action_export(self) -> None:
        await self.app.push_screen(Menu(exports(self.app, self.session)))

    async def action_command(self) -> None:
        self.app.copy_to_clipboard(view_command(self.session))
        await self.app.push_screen(Reader(("Command line", command_blocks(self.session))))

    async def action_help(self) -> None:
        title = f"Help: {self.session.pane.title()}"
        await self.app.push_screen(Reader((title, help_blocks(self.pane))))
