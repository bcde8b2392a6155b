"""Running the app as a process, and leaving nothing behind."""

import asyncio
import gc
import os
import signal
import sys
from typing import NoReturn

# Textual reads these as it is imported.
os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")  # it breaks dead keys in some terminals
os.environ.setdefault("TEXTUAL_FPS", "200")  # so that a paint need not wait long for its frame

from tui_knn.app.app import KnnApp, Opening
from tui_knn.app.terminal import driver
from tui_knn.output import end_process
from tui_knn.views.text import safe

__all__ = ["Opening", "launch"]


def launch(opening: Opening) -> NoReturn:
    app = KnnApp(opening)
    app.driver_class = driver() or app.driver_class
    gc.freeze()  # the modules are here to stay, so no collection need look at them
    gc.set_threshold(20_000)
    sys.setswitchinterval(0.001)  # a search in the background must not hold up a key

    async def run() -> None:
        if os.name == "posix":
            for number in signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
                asyncio.get_running_loop().add_signal_handler(number, app.exit, None, 128 + number)
        await app.run_async()

    asyncio.run(run())
    if app.return_code == 0 and (command := app.way_back()):
        print(f"To come back to this view: {safe(command)}", file=sys.stderr, flush=True)
    end_process(app.return_code or 0)
