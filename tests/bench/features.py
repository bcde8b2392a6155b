"""Each command as a whole process, at a usual size and at ten times that."""

import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pexpect

from tests.bench.search import clusters
from tests.bench.timing import best_of

SIZES = 2000, 20_000  # training objects; a quarter as many are tested
COLOURED = {"TERM": "xterm-256color", "NO_COLOR": "", "LANG": "C.UTF-8"}
FEATURES = [
    "report train.csv test.csv",
    "report train.csv test.csv --scale rank --nominal-metric vdm --ties commonest",
    "report train.csv test.csv --weights learn --rule weighted --priors equal",
    "report train.csv test.csv --auto",
    "report train.csv --auto --cv 5",
    "report train.csv --cv 100 --metric euclidean",
    "report train.csv --cv 1000 --metric euclidean",
    "report train.csv --loo --scale standard --metric euclidean",
    "report train.csv test.csv --full --format html",
    "tune train.csv test.csv --training",
    "tune train.csv test.csv --rule weighted --metric euclidean --max-k 100",
    "tune train.csv test.csv --rule weighted --metric euclidean --max-k 1000",
    "suspects train.csv",
    "predict train.csv test.csv",
    "check train.csv test.csv --answers answers.txt --metric euclidean",
    "generate sets --kind exercise --sets 30 --force",
]


def seconds(command, folder):
    def process():
        words = [sys.executable, "-m", "tui_knn", *shlex.split(command)]
        done = subprocess.run(words, cwd=folder, capture_output=True)
        assert done.returncode == command.startswith("check"), done.stderr

    return best_of(process, 3, enough=8)[0]


def on_terminal(command, folder):
    def process():
        words = ["-m", "tui_knn", *shlex.split(command)]
        child = pexpect.spawn(sys.executable, words, cwd=folder, env=os.environ | COLOURED)
        with suppress(pexpect.EOF):
            while child.read_nonblocking(1 << 16, 600):
                pass
        assert child.wait() == 0

    return best_of(process, 3, enough=8)[0]


def write_tables(folder, count, tested, labelled=True):
    """Ten numbers, two words and three classes."""
    values, labels, _ = clusters(count + tested, 0, 12, 3)
    words = np.array([*"uvwxyz"])[values[:, 10:].astype(int) % 6]
    rows = np.c_[values[:, :10].round(3).astype(str), words, np.array([*"ABC"])[labels]]
    rows = np.r_[[[*(f"f{at}" for at in range(12)), "class"]], rows]
    test = np.r_[rows[:1], rows[count + 1 :]]
    np.savetxt(Path(folder, "train.csv"), rows[: count + 1], "%s", ",")
    np.savetxt(Path(folder, "test.csv"), test if labelled else test[:, :-1], "%s", ",")
    np.savetxt(Path(folder, "answers.txt"), test[1:, -1], "%s")


def run():
    times = []
    for count in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            write_tables(folder, count, count // 4)
            times.append([seconds(command, folder) for command in FEATURES])
    for command, *pair in zip(FEATURES, *times, strict=True):
        print(*(f"{each:6.1f} s" for each in pair), command)


def run_pages():
    with tempfile.TemporaryDirectory() as folder:
        write_tables(folder, 2000, 100_000, labelled=False)
        for form in "csv", "text", "html", "markdown":
            taken = seconds(f"report train.csv test.csv --format {form}", folder)
            print(f"100,000 predictions as {form}: {taken:.2f} s")
        shown = on_terminal("report train.csv test.csv", folder)
        print(f"and in colour on a terminal: {shown:.2f} s")
        write_tables(folder, 2000, 5000)
        trace = "trace train.csv test.csv --metric euclidean --output trace.txt --force"
        print(f"trace to a file: {5000 / seconds(trace, folder):.0f} objects a second")
