"""Loading a million rows of 20 numbers, against a bare np.loadtxt of the plain file."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROWS, COLUMNS = 1_000_000, 20
DISTINCT_ROWS = 20_000

# Each load has a process of its own, so that the peak of its memory is its own.
MEASURE = """
import sys, time
import numpy as np
from tests.bench.timing import peak_memory as peak
from tui_knn.data.load import load
from tui_knn.progress import watched_by

before, ticks = peak(), [time.perf_counter()]
if sys.argv[2] == "bare":
    np.loadtxt(sys.argv[1], delimiter=",")
else:
    with watched_by(lambda *_: ticks.append(time.perf_counter())):
        load(sys.argv[1])
ticks.append(time.perf_counter())
print(ticks[-1] - ticks[0], peak() - before, np.diff(ticks).max())
"""


def _texts():
    """A run of rows in each form: name, text."""
    random = np.random.default_rng(0)
    cells = np.char.mod("%.4f", random.normal(50, 20, (DISTINCT_ROWS, COLUMNS)))
    cells[:, -1] = random.integers(0, 5, DISTINCT_ROWS)
    gaps = random.random(cells.shape) < 0.02
    gaps[:, -1] = False
    worded = cells.copy()
    worded[:, 3] = random.choice(["red", "green", "blue"], DISTINCT_ROWS)

    def text(table):
        return "".join(",".join(row) + "\n" for row in table.tolist())

    yield "plain", text(cells)
    yield "empty cells", text(np.where(gaps, "", cells))
    yield "? for gaps", text(np.where(gaps, "?", cells))
    yield "decimal commas", text(cells).replace(",", ";").replace(".", ",")
    yield "a nominal column", text(worded)


def _measure(path: Path, how: str) -> list[float]:
    command = [sys.executable, "-c", MEASURE, str(path), how]
    return [float(figure) for figure in subprocess.check_output(command).split()]


def run() -> None:
    print(f"Loading {ROWS:,} rows of {COLUMNS} numbers")
    print(f"{'':18}{'seconds':>8}{'× loadtxt':>11}{'× array':>9}{'longest pause':>15}")
    bare = None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, text in _texts():
            with path.open("w") as file:
                file.writelines([text] * (ROWS // DISTINCT_ROWS))
            bare = bare or _measure(path, "bare")[0]
            seconds, memory, pause = _measure(path, "load")
            size = memory / (ROWS * COLUMNS * 8)
            print(f"{name:18}{seconds:8.2f}{seconds / bare:11.2f}{size:9.2f}{pause:13.2f} s")
