"""Driving the app by keys and the mouse, with no terminal."""

import asyncio
import gc
from contextlib import asynccontextmanager, suppress

from textual import events
from textual.geometry import Size
from textual.keys import key_to_character
from textual.widgets._footer import FooterKey

from tui_knn.app.app import KnnApp, Opening
from tui_knn.study.request import Request, Source

gc.freeze()  # as at launch
gc.set_threshold(20_000)

NAMES = {"+": "plus", "-": "minus", "?": "question_mark", ":": "colon", " ": "space"}
NAMES |= {"#": "number_sign", "*": "asterisk"}


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.session = pilot, pilot.app, pilot.app.session

    async def until(self, holds):
        """Wait for a state. A test never waits for a time."""
        for turn in range(2000):
            await self._let_messages_pass()
            assert self.app.return_code is None, "the app has ended"
            if holds():
                return
            await asyncio.sleep(min(max(turn - 8, 0) / 1000, 0.05))
        raise AssertionError(f"the app never got there:\n{self.screen}")

    async def _let_messages_pass(self):
        """As `Pilot.pause`, which would post to each of 50 widgets and cost most of a test."""
        for pump in self.app, self.app.screen:
            passed = asyncio.Event()
            if pump.call_later(passed.set):
                with suppress(TimeoutError):  # a dialog may close meanwhile
                    await asyncio.wait_for(passed.wait(), 0.2)
        self.app.screen._on_timer_update()

    async def settle(self):
        """Wait until all work is done and painted: nothing has stirred for three turns."""
        calm = []

        def is_at_rest():
            calm.append(not self.session.background._jobs and self._is_painted())
            return calm[-3:] == [True] * 3

        await self.until(is_at_rest)

    def _is_painted(self):
        screen = self.app.screen
        waiting = (node.message_queue_size for node in (self.app, *screen.walk_children()))
        if any(waiting) or screen._layout_required or screen._callbacks:
            return False
        shown = [
            (each.key, each.description)
            for each in screen.query(FooterKey)
            if each.region or not screen.size.width > 60
        ]
        hints = [(key, each.binding.description) for key, each in screen.active_bindings.items()]
        return screen is not self.app.main or shown == hints

    async def sees(self, words):
        await self.until(lambda: words in self.words)

    def send(self, *keys):
        """Press keys, and wait for nothing."""
        for key in keys:
            character = key if len(key) == 1 else key_to_character(key)
            self.app.post_message(events.Key(NAMES.get(key, key), character))

    async def press(self, keys):
        for key in keys.split():
            self.send(key)
            await self.settle()
        return self.screen

    async def type(self, text):
        self.send(*text)
        await self.settle()
        return self.screen

    def place_of(self, text):
        y, row = next((y, row) for y, row in enumerate(self.screen.split("\n")) if text in row)
        return row.index(text), y

    async def click(self, text):
        return await self.click_at(*self.place_of(text))

    async def click_at(self, x, y):
        style = self.app.screen.get_style_at(x, y)
        for kind in events.MouseDown, events.MouseUp:
            self.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, style=style))
        await self.settle()
        return self.screen

    async def resize(self, width, height):
        size = Size(width, height)
        self.app._driver._size = size
        self.app.post_message(events.Resize(size, size))
        await self.until(lambda: self.app.screen.outer_size == size)
        await self.settle()

    async def wheel(self, turns):
        """Turn the mouse wheel in the middle of the screen: down, or up if `turns` is negative."""
        kind = events.MouseScrollDown if turns > 0 else events.MouseScrollUp
        for _ in range(abs(turns)):
            self.app.post_message(kind(None, 40, 12, 0, 0, 0, False, False, False))
            await self.settle()
        return self.screen

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.strips)

    @property
    def words(self):
        """The screen with its frames and line breaks taken out."""
        return " ".join(self.screen.replace("│", " ").split())


@asynccontextmanager
async def started(opening, size=(80, 24), forecast=False):
    app = KnnApp(opening)
    app._print_error_renderables = lambda: None  # pytest has the error, without every local
    if not forecast:  # it would cost every test of a matrix an automatic choice
        app.session.forecast = lambda request: None
    async with app.run_test(size=size) as pilot:
        user = User(pilot)
        await user.settle()
        yield user


def opened(*files, sample="worked", size=(80, 24), settings=None, forecast=False, **opening):
    source = Source(*map(str, files)) if files else Source(sample=sample)
    opening = Opening(source, Request().but(**settings or {}), **{"pane": "trace"} | opening)
    return started(opening, size, forecast)
