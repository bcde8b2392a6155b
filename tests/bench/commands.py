"""Whole commands on everyday tables, against their peers and against another checkout."""

import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.bench.timing import best_of
from tests.shared import EVERYDAY

HERE = Path(__file__).parent
PATIENCE = 30  # seconds


def seconds(*words, checkout=HERE.parents[1]):
    """The time that Python takes with these arguments, or infinity if that is past all patience."""
    command = [sys.executable, *map(str, words)]
    how = {"cwd": checkout, "env": os.environ | {"PYTHONPATH": str(checkout)}, "timeout": PATIENCE}
    try:
        return best_of(
            lambda: subprocess.run(command, check=True, capture_output=True, **how), enough=2.5
        )[0]
    except subprocess.TimeoutExpired:
        return math.inf


def write_tables(folder, seed):
    """6,000 training rows with 3% gaps, of numbers alone and of numbers and words; and new rows."""
    random, count = np.random.default_rng(seed), 7500
    labels = random.integers(3, size=count)
    numbers = random.normal(size=(count, 10)) + random.normal(size=(3, 10))[labels] / 2
    words = np.array([*"uvwxyz"])[numbers[:, 6:].astype(int) % 6]
    mixed = np.c_[np.exp(numbers[:, :3]).round(2), (50 + 10 * numbers[:, 3:6]).round()].astype(str)
    header = ",".join([*(f"f{at}" for at in range(10)), "class"])
    for name, cells in ("numbers", numbers.round(4).astype(str)), ("mixed", np.c_[mixed, words]):
        cells[random.random(cells.shape) < 0.03] = ""
        rows = np.c_[cells, np.array([*"ABC"])[labels]]
        np.savetxt(folder / f"{name}.csv", rows[:6000], "%s", ",", header=header, comments="")
    np.savetxt(folder / "new.csv", cells[6000:], "%s", ",", header=header[:-6], comments="")


def run(seed, against):
    def ours(*words, against=against):
        taken = seconds("-m", "tui_knn", *words)
        line = f"{taken:6.2f} s"
        if against:
            theirs = seconds("-m", "tui_knn", *words, checkout=Path(against).resolve())
            line += f", {taken / theirs:4.2f} of the other's {theirs:5.2f} s"
        print(line, *(getattr(word, "name", word) for word in words), flush=True)
        return taken

    def predicting(name, train, new, *columns):
        ratio = seconds(HERE / "grid_search.py", train, new, *columns) / ours("predict", train, new)
        return f"`predict`, {name}", "`GridSearchCV`", f"{ratio:.1f}×"

    def leaving_out(name, table, *scales):
        # Its peer is our own cross-validation, so the other checkout is spared the wait.
        ratios = [
            ours("report", table, "--loo", "--scale", scale, against=None)
            / ours("report", table, "--cv", 10, "--scale", scale, against=None)
            for scale in scales
        ]
        return f"`--loo`, {name}", "`--cv 10`", f"{max(ratios):.1f} times as long"

    def alone(name, *words):
        return name, "", f"{ours(*words):.2f} s"

    with tempfile.TemporaryDirectory() as name:
        write_tables(folder := Path(name), seed)
        rows = [
            predicting("6,000 mixed rows", folder / "mixed.csv", folder / "new.csv", "class"),
            leaving_out("6,000 rows with gaps", folder / "numbers.csv", "none", "standard", "rank"),
        ]
    if EVERYDAY.is_dir():
        telco, titanic = (
            EVERYDAY / "telco.csv",
            [EVERYDAY / f"titanic-{n}.csv" for n in ("train", "new")],
        )
        rows += [
            predicting("Titanic", *titanic, "Survived", "PassengerId", "Name", "Ticket", "Cabin"),
            leaving_out("Telco", telco, "standard"),
            alone("`report --auto`, Telco", "report", telco, "--auto"),
            alone("With `--cv 5`", "report", telco, "--auto", "--cv", 5),
        ]
    worked = alone("`report --sample worked`", "report", "--sample", "worked")
    return [
        *sorted(rows, key=lambda row: row[1], reverse=True),
        worked,
        alone("`--help`", "--help"),
    ]
