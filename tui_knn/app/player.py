"""Playing the trace by itself."""

from collections.abc import Callable

from textual.message_pump import MessagePump
from textual.timer import Timer

from tui_knn.app.cursor import DECISION, STEPS
from tui_knn.app.session import Session

PAUSES = (4, 2, 1, 0.5, 0.25, 0.12)  # seconds a step, slowest first
FASTEST = len(PAUSES) + 2  # past the last pause it takes 1, 10 or 100 objects at a time


class Player:
    def __init__(self, session: Session, clock: MessagePump, changed: Callable[[], None]) -> None:
        self._session, self._clock, self._changed = session, clock, changed
        self._timer: Timer | None = None
        self._speed = PAUSES.index(1)

    def play(self) -> None:
        cursor = self._session.cursor
        if len(cursor.decided) == len(cursor.objects):
            cursor.move_to(0)
            cursor.step = 0
        self._start()

    def pause(self) -> None:
        if self._timer:
            self._timer.stop()
        self._timer, self._session.playing = None, False

    def change_speed(self, by: int) -> None:
        self._speed = min(max(self._speed + by, 0), FASTEST)
        self._session.say(f"Speed {self._speed + 1} of {FASTEST + 1}.")
        if self._session.playing:
            self._start()

    def _start(self) -> None:
        self.pause()
        self._session.playing = True
        self._timer = self._clock.set_interval(
            PAUSES[min(self._speed, len(PAUSES) - 1)], self._tick
        )

    def _tick(self) -> None:
        cursor = self._session.cursor
        if self._speed < len(PAUSES) or cursor.step < DECISION:
            cursor.advance(1 if self._speed < len(PAUSES) else len(STEPS) - 1 - cursor.step)
        else:
            cursor.move_to(cursor.position + 10 ** (self._speed - len(PAUSES)))
        self._session.say("")
        if len(cursor.decided) == len(cursor.objects):
            self.pause()
        self._changed()
