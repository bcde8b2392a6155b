"""The captioned tour, which a lecturer can pause, step, leave and resume."""

import asyncio

import numpy as np
from textual.binding import Binding
from textual.worker import Worker

from tui_knn.app.cursor import TraceCursor
from tui_knn.app.keys import SHORTCUTS, qualified
from tui_knn.app.scenes import SCENES, Scene
from tui_knn.app.screen import MainScreen
from tui_knn.app.widgets.canvas import key
from tui_knn.study.request import Source

STEPS = {"right": 1, "pagedown": 1, "left": -1, "pageup": -1}  # a clicker sends the page keys
TAKEN_OVER = "You have taken over. D resumes the tour."
ENDED = "That is the tour. Press o to open your own files, or ? for help."


class Tour:
    def __init__(self, screen: MainScreen) -> None:
        self._screen, self._at, self._paused = screen, 0, False
        self._worker: Worker[None] | None = None

    def play(self) -> None:
        """From the scene where it was left."""
        if self._worker:
            self._worker.cancel()
        self._screen.tour_hints = self._hints()
        self._worker = self._screen.app.run_worker(self._run())

    def takes(self, pressed: str) -> bool:
        """Whether a key is the tour's own. Any other takes over."""
        if not self._worker:
            return False
        if pressed == "space":
            self._paused = not self._paused
            self._screen.tour_hints = self._hints()
            self._screen.changed()
        elif pressed in STEPS:
            self._at, self._paused = min(max(self._at + STEPS[pressed], 0), len(SCENES) - 1), True
            self.play()
        else:
            self._worker.cancel()
            self._leave(TAKEN_OVER)
        return bool(self._worker)

    def _hints(self) -> list[Binding]:
        return [
            key("space", "", hint="play" if self._paused else "pause"),
            key("← →", "", hint=f"scene {self._at + 1} of {len(SCENES)}"),
            key("other keys", "", hint="take over"),
            key("q", "app.quit", hint="quit"),
        ]

    async def _run(self) -> None:
        await perform(SCENES[self._at], self._screen)
        waited = 0.0
        while self._paused or waited < SCENES[self._at].seconds:
            await asyncio.sleep(0.1)
            waited += 0 if self._paused else 0.1
        self._at, self._worker = (self._at + 1) % len(SCENES), None
        if self._at:
            self.play()
        else:
            self._leave(ENDED)

    def _leave(self, message: str) -> None:
        self._worker, self._screen.tour_hints, self._screen.session.caption = None, [], ""
        self._screen.session.say(message)
        self._screen.changed()


async def perform(scene: Scene, screen: MainScreen) -> None:
    session, source = screen.session, Source(sample=scene.sample)

    async def work_done() -> None:
        while session.background.busy:
            await asyncio.sleep(0.02)

    if session.playing:
        screen.action_play()
    session.wanted_metric = scene.metric
    if session.source == session.tried == source:
        session.request = scene.request
        session.search()
    else:
        session.open(source, scene.request)
    await work_done()
    assert session.plan
    everything = np.arange(len(session.plan.experiment))
    session.cursor = TraceCursor(everything, position=scene.position, step=scene.step)
    session.pane, session.caption = scene.pane, scene.caption
    session.fresh_starts += 1
    session.say("")
    screen.pane.prepare(*screen.pane.room)  # or the fresh start would undo the key
    screen.changed()
    actions = {each.key: qualified(each.action) for each in SHORTCUTS}
    actions |= {each.key: each.action for each in screen.pane.keys}
    if scene.key in actions:
        await screen.pane.run_action(actions[scene.key])
    await work_done()
    session.say("")
    screen.changed()
