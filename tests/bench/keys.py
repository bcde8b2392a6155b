"""The app on a pseudo-terminal: from a key to its paint, and the bytes that takes."""

import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.shared import DATA
from tests.terminal import APP, Terminal
from tui_knn.classroom.recipes import Recipe, write_drawn

BARE_APP = """
import numpy
from textual.app import App
from textual.widgets import Label
class Bare(App):
    def compose(self):
        yield Label("DISTANCES")
Bare().run()
"""
STEPS = [(" ", step) for step in ["NEAREST", "VOTES", "DECISION", "DISTANCES"] * 4]
PANES = [
    ("4", "Total acc"),
    ("5", "95% int"),
    ("2", "test on"),
    ("1", "open files"),
    ("3", "so far"),
]
EVERYDAY = [
    ("titanic-train.csv", "titanic-new.csv"),
    ("occupancy-train.csv", "occupancy-new.csv"),
    ("telco.csv",),
    ("default.csv",),
    ("parkinsons.csv",),
]
EVERYDAY_KEYS = "5+-ms4n\r  yb671i3A4u\r"
# Not Setup, where space would open a prompt.
ANY_KEYS = [*"134567u  +-mmrtsnybzfA", "\x1b[A", "\x1b[B", "\x1b[B", "\t"]


def first_paint(program):
    started = time.perf_counter()
    with Terminal(program=program) as terminal:
        return terminal.wait_for("DISTANCES") - started


def settle(terminal):
    terminal.drain(0.4)
    while "esc cancels" in terminal.screen:
        terminal.drain(0.4)


def presses(terminal, name, keys):
    times = []
    for key, sign in keys:
        settle(terminal)
        times.append(1000 * terminal.press(key, sign))
    print(f"  {name}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


def small():
    turns = [(first_paint(APP), first_paint([sys.executable, "-c", BARE_APP])) for _ in range(9)]
    ours, bare = map(min, zip(*turns, strict=True))
    print(f"first paint: {ours:.2f} s, {ours / bare:.2f} times a bare app's")
    with Terminal() as terminal:
        terminal.wait_for("DISTANCES")
        terminal.drain()
        print(f"idle for 2 s: {len(terminal.drain(2))} bytes")
        sizes = []
        for key, _ in STEPS[:15]:
            terminal.child.send(key)
            sizes.append(len(terminal.drain(0.15)))
        print(f"a step of the worked example: at most {max(sizes)} bytes")


def held_key(terminal, bytes_a_second=20_000, repeats=90):
    """Hold the down key at 30 a second while the link carries only so much."""
    terminal.press("g1\r", "x1 = ")
    for _ in range(repeats):
        terminal.child.send("\x1b[B")
        terminal.read(0, bytes_a_second // 30)
        time.sleep(1 / 30)
    released = time.perf_counter()
    while f"x{repeats + 1} = " not in terminal.screen:
        terminal.read(0, bytes_a_second // 30)
        time.sleep(1 / 30)
    print(f"  a key held for 3 s at 20 kB/s runs on for {time.perf_counter() - released:.2f} s")


def exploring(name, *arguments):
    print(name)
    with Terminal(*arguments, "--pane", "trace") as terminal:
        terminal.wait_for("DISTANCES", patience=600)
        presses(terminal, "a step", STEPS)
        presses(terminal, "a change of pane", PANES * 2)
        presses(terminal, "k, concept", [("+", f"k {k} ") for k in range(3, 13)])
        for key in "rrr":  # so that every rule has been seen
            terminal.child.send(key)
            settle(terminal)
        presses(terminal, "a metric already seen", [("m", "Canberra"), ("m", "Chebyshev")])
        presses(terminal, "a rule already seen", [("r", "majority")])
        presses(terminal, "k, majority", [("+", f"k {k} ") for k in range(13, 26)])
        presses(
            terminal, "the map", [("6", "↑ "), *((("\x1b[B", f"x{n} = ")) for n in range(6, 9))]
        )
        terminal.press("3", "so far")
        held_key(terminal)
        terminal.child.send("s")
        time.sleep(0.1)
        cancelling = terminal.press("\x1b", "Stopped")
        terminal.child.send("s")
        time.sleep(0.1)
        started = time.perf_counter()
        terminal.child.send("q")
        terminal.child.expect_exact("\x1b[?1049l")
        while terminal.child.isalive():
            time.sleep(0.005)
        print(
            f"  during a search: cancel {cancelling:.2f} s, quit "
            f"{time.perf_counter() - started:.2f} s"
        )


def everyday(*files):
    """From each key to the first bytes in answer, and to the end of the work that it starts."""
    with Terminal(*(DATA / "everyday" / name for name in files)) as terminal:
        started = time.perf_counter()
        opening = terminal.wait_for("Total acc") - started
        answers, ends = {}, {}
        for key in EVERYDAY_KEYS:
            started, before = time.perf_counter(), len(terminal.sent)
            terminal.child.send(key)
            while len(terminal.sent) == before and time.perf_counter() - started < 1:
                terminal.read(0.01)
            if len(terminal.sent) > before:
                answers[key] = max(answers.get(key, 0), time.perf_counter() - started)
            ends[key] = max(ends.get(key, 0), work_ends(terminal) - started)
    slowest = sorted(ends, key=ends.get, reverse=True)[:4]
    print(
        f"{files[0]}: score in {opening:.1f} s; a key is answered in "
        f"{1000 * statistics.median(answers.values()):.0f} ms, at most "
        f"{1000 * max(answers.values()):.0f} ms ({max(answers, key=answers.get)!r}); longest work: "
        + ", ".join(f"{key!r} {ends[key]:.1f} s" for key in slowest)
    )


def work_ends(terminal, quiet=0.25):
    """Read until no progress is shown. Returns the moment at which the last bytes came."""
    while True:
        last, before = time.perf_counter(), len(terminal.sent)
        terminal.read(quiet)
        if len(terminal.sent) == before and "esc cancels" not in terminal.screen:
            return last


def memory(keys=3000):
    """The memory in use after each sixth of many random keys on 5,000 rows. It needs Linux."""
    draw, sizes = random.Random(0), []
    with tempfile.TemporaryDirectory() as folder:
        recipe = Recipe(5000, 1, attributes=20, classes=3, high=1000, kind="clusters")
        with Terminal(write_drawn(recipe, Path(folder))[0]) as terminal:
            terminal.wait_for("Total acc")
            for done, key in enumerate(draw.choices(ANY_KEYS, k=keys), 1):
                terminal.child.send(key)
                while b"esc cancels" in terminal.drain(0.03):
                    terminal.read(0.2)
                terminal.sent = b""
                if done % (keys // 6) == 0:
                    status = Path(f"/proc/{terminal.child.pid}/status").read_text()
                    sizes.append(int(re.search(r"VmRSS:\s*(\d+)", status)[1]) // 1000)
    print(f"memory over {keys:,} keys on 5,000 rows, in MB: {sizes}")


def run():
    small()
    memory()
    if DATA.is_dir():
        for files in EVERYDAY:
            everyday(*files)
        exploring("letter", DATA / "uci/letter-recognition.data", "--label", "1", "--split", "0.2")


def run_million():
    with tempfile.TemporaryDirectory() as folder:
        recipe = Recipe(1_000_000, 10_000, attributes=3, classes=3, high=100_000, kind="clusters")
        exploring("a million training objects", *write_drawn(recipe, Path(folder)))
