"""Makes the pictures in this folder from the real program: python -m docs.screenshots"""

import asyncio
import io
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

os.environ.pop("NO_COLOR", None)
os.environ.update(TERM="xterm-256color", COLORTERM="truecolor", FORCE_COLOR="1")

import numpy as np
from rich.console import Console
from rich.text import Text

from tests.app.driving import started
from tui_knn.app.app import NIGHT, Opening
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


def without_the_root(train, test):
    """A student's concept sums for k = 2, of squared distances."""
    classes = np.unique(train[:, -1])
    for row in test:
        squares = ((train - row)[:, :-1] ** 2).sum(axis=1)
        sums = np.array([np.sort(squares[train[:, -1] == each])[:2].sum() for each in classes])
        yield f"{classes[sums.argmin()]:g}" if (sums == sums.min()).sum() == 1 else "-"


def check():
    command = "check lab --metric euclidean --answers student.txt"
    with tempfile.TemporaryDirectory() as folder:

        def run(words):
            program = [sys.executable, "-m", "tui_knn", *shlex.split(words)]
            return subprocess.run(program, cwd=folder, capture_output=True, encoding="utf-8").stdout

        run("generate lab --kind revealing")
        systems = (np.loadtxt(Path(folder, "lab", f"{name}.txt")) for name in ("train", "test"))
        Path(folder, "student.txt").write_text("\n".join(without_the_root(*systems)))
        page = run(command).rpartition("$ tui-knn")[0].rstrip()
    console = Console(file=io.StringIO(), record=True, width=100)
    console.print(Text(f"$ tui-knn {command}", "bold"), Text.from_ansi(page), sep="\n")
    return console.export_svg(title="tui-knn check", theme=NIGHT)


pictures = {name: asyncio.run(screen(*how)) for name, how in SCREENS.items()}
for name, svg in (pictures | {"check.svg": check()}).items():
    (FOLDER / name).write_text(svg, "utf-8")
