"""Driving the app by keys, with no terminal."""

import asyncio
from contextlib import asynccontextmanager

from tui_knn.app.app import KnnApp, Opening
from tui_knn.study.request import Request, Source


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.session = pilot, pilot.app, pilot.app.main.session

    async def until(self, holds):
        """Wait for a state. A test never waits for a time."""
        for _ in range(6000):
            await self.pilot.pause(0)
            if holds():
                return
            await asyncio.sleep(0.01)
        raise AssertionError(f"the app never got there:\n{self.screen}")

    async def settle(self):
        """Wait until all work is done and painted."""
        await self.until(lambda: self.app.main.at_rest)

    async def sees(self, words):
        await self.until(lambda: words in self.words)

    async def press(self, keys):
        for key in keys.split():
            await self.pilot.press(key)
            await self.settle()
        return self.screen

    async def type(self, text):
        await self.pilot.press(*text)
        await self.settle()
        return self.screen

    async def click(self, text):
        y, row = next((y, row) for y, row in enumerate(self.screen.split("\n")) if text in row)
        await self.pilot.click(offset=(row.index(text), y))
        await self.settle()
        return self.screen

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def words(self):
        """The screen with its frames and line breaks taken out."""
        return " ".join(self.screen.replace("│", " ").split())


@asynccontextmanager
async def opened(*files, sample="worked", size=(80, 24), settings=None, **opening):
    source = Source(*map(str, files)) if files else Source(sample=sample)
    async with KnnApp(Opening(source, Request().but(**settings or {}), **opening)).run_test(
        size=size
    ) as pilot:
        user = User(pilot)
        await user.settle()
        yield user
