"""Makes the pictures in this folder from the real program: python -m docs.screenshots"""

import asyncio
import os
from pathlib import Path

os.environ.pop("NO_COLOR", None)
os.environ.update(TERM="xterm-256color", COLORTERM="truecolor")


from tests.app.driving import started
from tui_knn.app.app import Opening
from tui_knn.study.request import Request, Source

FOLDER = Path(__file__).parent
SCREENS = {  # where the app opens, the keys that are pressed, and the rows of the terminal
    "trace.svg": (Opening(number="1", theme="dark"), "", 22),
    "digits.svg": (
        Opening(
            Source(sample="digits"), Request().but(k=5, rule="majority"), "trace", theme="dark"
        ),
        "n",
        24,
    ),
    "map.svg": (
        Opening(Source(sample="ball"), Request().but(k=3), pane="map", theme="dark"),
        "",
        24,
    ),
}


async def screen(opening, keys, rows):
    async with started(opening, (80, rows)) as user:
        await user.press(keys)
        return user.app.export_screenshot()


for name, how in SCREENS.items():
    (FOLDER / name).write_text(asyncio.run(screen(*how)), "utf-8")
