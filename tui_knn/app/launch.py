"""Running the app as a process on a real terminal, whose link may be slow or fail."""

import asyncio
import codecs
import gc
import os
import re
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NoReturn, override

# Textual reads these as it is imported.
os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")  # it breaks dead keys in some terminals
os.environ.setdefault("TEXTUAL_FPS", "200")  # so that a paint need not wait long for its frame

from textual.constants import ESCAPE_DELAY

from tui_knn.app.app import KnnApp
from tui_knn.app.background import GLIBC
from tui_knn.app.reproduce import Opening
from tui_knn.output import end_process
from tui_knn.views.text import safe

__all__ = ["Opening", "launch"]

HUNG_UP = 129  # the exit status of a process that lost its terminal
MOST_THREADS = 32  # cancelled work holds its thread until it next reports
M_ARENA_MAX = -8
ESC = "\x1b"
UNFINISHED = re.compile(r"\x1b(O|\[[0-?]{0,20})\Z")


def launch(opening: Opening) -> NoReturn:
    app = KnnApp(opening)
    gc.freeze()  # the modules are here to stay, so no collection need look at them
    gc.set_threshold(20_000)
    if GLIBC:
        GLIBC.mallopt(M_ARENA_MAX, 1)  # or each thread would have a heap that is never trimmed
    sys.setswitchinterval(0.001)  # a search in the background must not hold up a key

    async def run() -> NoReturn:
        loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(MOST_THREADS))
        if os.name == "posix":
            app.driver_class = _posix_driver()
            for number in signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
                loop.add_signal_handler(number, app.exit, None, 128 + number)
        await app.run_async()
        command = app.return_code == 0 and app.way_back()
        if command:
            print(f"To come back to this view: {safe(command)}", file=sys.stderr, flush=True)
        end_process(app.return_code or 0)

    asyncio.run(run())


class KeyDecoder:
    """Turns the keyboard's bytes into text, and joins a key that the link has split in two.

    The up arrow is Esc [ A. Textual gives up on the rest after a pause, and would take it for A.
    """

    def __init__(self, encoding: str) -> None:
        self._decoder = codecs.getincrementaldecoder(encoding)("replace")
        self._held = ""
        self._escaped_at: float | None = None

    def decode(self, data: bytes, final: bool = False) -> str:
        if not data:
            end_process(HUNG_UP)
        text, now = self._held + self._decoder.decode(data, final), time.monotonic()
        # A last Esc could not be held back, since it is a key too. So it is given again, unless
        # Textual is still waiting and this is all the rest.
        if self._escaped_at and text.startswith(("[", "O")):
            is_late = now - self._escaped_at >= ESCAPE_DELAY
            text = ESC + text if is_late or UNFINISHED.match(ESC + text) else text
        unfinished = UNFINISHED.search(text)
        self._held = unfinished[0] if unfinished else ""
        self._escaped_at = now if text.endswith(ESC) else None
        return text.removesuffix(self._held)


def _posix_driver() -> type:
    from textual.drivers import linux_driver

    encoding, errors = sys.stderr.encoding, sys.stderr.errors or "replace"  # the locale's
    decoder = partial(KeyDecoder, encoding)  # the driver offers no hook for it
    linux_driver.getincrementaldecoder = lambda _: decoder  # type: ignore[attr-defined, assignment]

    class Driver(linux_driver.LinuxDriver):
        @override
        def write(self, data: str) -> None:
            """Wait for the link. Textual would queue frames, and a held key would run on."""
            rest = memoryview(data.encode(encoding, errors))
            try:
                while rest:
                    rest = rest[os.write(2, rest) :]
            except OSError:
                end_process(HUNG_UP)

    return Driver
