"""The one screen: the panes, and the keys that work in all of them."""

import asyncio
import time
from collections.abc import Callable

from textual.app import ComposeResult
from textual.message import Message
from textual.screen import Screen

from tui_knn.app import controls
from tui_knn.app.files import Files
from tui_knn.app.keys import COMMON_HINTS, PANE_KEYS, SHORTCUTS, help_blocks
from tui_knn.app.panes import PANE_KINDS
from tui_knn.app.panes.pane import Pane
from tui_knn.app.player import Player
from tui_knn.app.reproduce import command_blocks, view_command
from tui_knn.app.session import Session
from tui_knn.app.widgets.bars import Footer, Header
from tui_knn.app.widgets.dialogs import Reader
from tui_knn.app.widgets.prompt import Prompt, Question

PROGRESS_INTERVAL = 0.15
BAR_LINES = 3


class Lab(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""
    BINDINGS = [*PANE_KEYS, *SHORTCUTS]

    class Woken(Message):
        """Background work has something to deliver."""

    def __init__(self, pane: str) -> None:
        super().__init__()
        self.session = Session(lambda: self.post_message(self.Woken()))
        self.files = Files(self)
        self.player = Player(self.session, self, self.changed)
        self.panes = {name: kind(self.session, name) for name, kind in PANE_KINDS.items()}
        self.pane_name = pane
        self.caption = ""
        self._header, self._footer, self._prompt = Header(self.session), Footer(), Prompt()
        self._paint_due: asyncio.TimerHandle | None = None
        self._painting = False
        self._rested = 0.0

    @property
    def pane(self) -> Pane:
        return self.panes[self.pane_name]

    @property
    def at_rest(self) -> bool:
        """Whether the screen is up to date, with no work to come."""
        return not (self._painting or self.session.background.busy)

    def compose(self) -> ComposeResult:
        yield from (self._header, *self.panes.values(), self._footer, self._prompt)

    def on_mount(self) -> None:
        self.action_pane(self.pane_name)

    def on_screen_resume(self) -> None:
        self.changed()

    def on_lab_woken(self) -> None:
        self.session.background.deliver()
        self.changed()

    def on_prompt_acted(self, event: Prompt.Acted) -> None:
        if event.complaint:
            self.session.say(event.complaint)
        if not self._prompt.display:
            self.set_focus(self.pane)
        self.changed()

    def changed(self) -> None:
        """Paint soon. Keys that come faster than that share one paint, so none pile up."""
        if not self._painting:
            self._painting = True
            self._after(self._rested - time.monotonic(), self._paint)

    def _after(self, seconds: float, callback: Callable[[], None]) -> asyncio.TimerHandle:
        """Textual's own timer never fires if it starts late."""
        return asyncio.get_running_loop().call_later(seconds, self.call_later, callback)

    def _paint(self) -> None:
        self._painting, started = False, time.monotonic()
        self._header.pane = self.pane_name
        self.pane.redraw(self.size.width, max(1, self.size.height - BAR_LINES))
        own = self.pane.hints()
        self._footer.hints = [*own[:4], *COMMON_HINTS[:2], *own[4:], *COMMON_HINTS[2:]]
        self._header.redraw()
        self._footer.redraw()
        self._rested = 2 * time.monotonic() - started
        if self._paint_due:
            self._paint_due.cancel()
        if self.session.background.busy:
            self._paint_due = self._after(PROGRESS_INTERVAL, self.changed)

    def ask(self, question: Question) -> None:
        self._prompt.ask(question)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While something is being typed, Esc belongs to that."""
        return not (self._prompt.display and action == "cancel")

    async def action_press(self, action: str) -> None:
        await self.pane.run_action(action)

    def action_pane(self, name: str) -> None:
        self.pane_name, self._prompt.display = name, False
        for each in self.panes.values():
            each.display = each is self.pane
        self.set_focus(self.pane, scroll_visible=False)
        self.changed()

    def action_nudge_k(self, by: int) -> None:
        controls.nudge_k(self.session, by)

    def action_type_k(self) -> None:
        def accept(text: str) -> None:
            k = controls.whole_number(text)
            if plan := self.session.plan:
                plan.limit.check(k)
            self.session.change(k=k)

        self.ask(Question("k =", accept, str(controls.current_k(self.session))))

    def action_next_metric(self, by: int) -> None:
        controls.next_metric(self.session, by)

    def action_metric(self, name: str) -> None:
        self.session.show(name)

    def action_cycle(self, setting: str) -> None:
        controls.cycle(self.session, setting, 1)

    def action_flipped(self) -> None:
        if len(self.session.flipped):
            self.session.select(self.session.flipped, "flipped by the change")
            self.action_pane("trace")
        else:
            self.session.say("The last change flipped no decision.")

    def action_play(self) -> None:
        if self.player.playing:
            self.player.pause()
        else:
            self.player.play()

    def action_speed(self, by: int) -> None:
        self.player.change_speed(by)

    def action_cancel(self) -> None:
        if self.session.background.busy:
            self.session.stop()
        elif self.player.playing:
            self.player.pause()
        else:
            self.session.select_all()

    def action_resume(self) -> None:
        self.session.search()

    async def action_open(self) -> None:
        await self.app.push_screen(self.files.open_form())

    async def action_samples(self) -> None:
        await self.app.push_screen(self.files.samples_menu())

    async def action_generate(self) -> None:
        await self.app.push_screen(self.files.generator_form())

    async def action_reading(self) -> None:
        await self.app.push_screen(self.files.reading_form())

    async def action_export(self) -> None:
        from tui_knn.app.exports import Exports

        await self.app.push_screen(Exports(self).menu())

    async def action_command(self) -> None:
        self.app.copy_to_clipboard(view_command(self.session, self.pane_name))
        await self.app.push_screen(
            Reader(("Command line", command_blocks(self.session, self.pane_name)))
        )

    async def action_help(self) -> None:
        await self.app.push_screen(
            Reader((f"Help: {self.pane_name.title()}", help_blocks(self.pane)))
        )
