"""Paths, pipes, long files, limits and cancelling."""

import bz2
import gzip
import io
import lzma
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.data.examples import zipped
from tests.data.tables import lines, refused, rows
from tui_knn.data import limits
from tui_knn.data.load import load
from tui_knn.data.samples import SAMPLES, load_sample
from tui_knn.progress import Cancelled, watched_by

LONG = 40_000  # rows, enough for several blocks


def test_home_folder(write, tmp_path, monkeypatch):
    write("a.txt", "1 a\n")
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert load("~/a.txt").title == "a.txt"


def test_bad_paths(tmp_path):
    with refused("nothing.csv", "does not exist"):
        load(str(tmp_path / "nothing.csv"))
    with refused("is a folder"):
        load(str(tmp_path))
    with refused("only one"):
        load("-", "-")


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"1 +2\n")))
    dataset = load("-")
    assert (dataset.title, rows(dataset)) == ("standard input", [[1, "+2"]])


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/fd")
def test_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, b"1 a\n")
    os.close(writing)
    assert rows(load(f"/dev/fd/{reading}")) == [[1, "a"]]
    os.close(reading)


@pytest.mark.parametrize(
    ("late", "expected"),
    [
        ("2,5;;St. Ann, NA?;b", [2.5, None, "St. Ann, NA?", "b"]),
        ('?;1 234;"x;\n""y""";#b', [None, 1234, 'x;\n"y"', "#b"]),
        ('n/a;−2;5" disk;żółw', [None, -2, '5" disk', "żółw"]),
    ],
)
def test_surprises_late_in_a_long_file(read, late, expected):
    plain = lines(lambda n: f"{n % 9},5;{n % 7};sun;a", LONG)
    dataset = read(f"{plain}{late}\n{plain}")
    assert len(dataset.train) == 2 * LONG + 1
    assert rows(dataset)[LONG] == expected


def test_line_breaks_in_cells_across_blocks(read):
    dataset = read(lines(lambda n: f'{n % 9},"one\ntwo\nthree",{n % 2}', LONG))
    assert dataset.train.lines.tolist() == list(range(1, 3 * LONG, 3))


@pytest.mark.parametrize("late", ["1 a", "1 2 3 a", "1 x a", "1 1e999 a"])
def test_faults_late_in_a_long_file(read, late):
    with refused(f"line {LONG + 2}"):
        read(lines(lambda n: f"{n % 9}.25 {n % 7}.25 a", LONG) + f"\n{late}\n")


@pytest.mark.parametrize(
    ("text", "mention"),
    [
        ("1" * (limits.MAX_LINE + 1), "characters"),
        ("1," * limits.MAX_COLUMNS + "a\n", "columns"),
        ("1 1:1\n2 999999999:1\n", "columns"),
        ("1 40000:1\n" * 10_000, "cells"),
        ("w,class\n" + lines(lambda n: f"1,c{n % 1001}", 4000), "1,000 classes"),
    ],
    ids=["line", "columns", "sparse columns", "sparse cells", "classes"],
)
def test_limits(read, text, mention):
    with refused(mention, "limit"):
        read(text)


def test_progress_rises_and_can_cancel(write):
    path = write("long.txt", lines(lambda n: f"{n}.5 {n}.25 {n % 2}", LONG))
    seen = []
    with watched_by(lambda activity, done: seen.append(done)):
        load(path)
    assert seen == sorted(seen)
    assert seen[0] == 0 < seen[-1] <= 1

    def cancel(activity, done):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled), watched_by(cancel):
        load(path)


@pytest.mark.parametrize(
    ("name", "shape", "classes"),
    [
        ("worked", (6, 4), 2),
        ("iris", (150, 4), 3),
        ("wine", (178, 13), 3),
        ("penguins", (344, 7), 3),
    ],
)
def test_samples(name, shape, classes):
    dataset = load_sample(name)
    assert (dataset.title, dataset.notes) == (SAMPLES[name].title, ())
    assert (dataset.train.values.shape, len(dataset.classes)) == (shape, classes)


def test_an_unknown_sample():
    with refused("iris"):
        load_sample("roses")


def test_a_sample_needs_no_slow_import():
    script = (
        "import sys; from tui_knn.data.samples import load_sample; load_sample('worked');"
        "formats = [f'tui_knn.data.formats.{each}' for each in ('declared', 'sheet', 'stored')];"
        "print({'chardet', 'python_calamine', 'narwhals', *formats} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def in_zip(content):
    return zipped({"data/": "", "data/a.csv": content, "__MACOSX/data/._a.csv": "x"})


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, in_zip])
def test_compressed_files(read, pack):
    assert rows(read(pack(b"1,a\n2,b\n"))) == [[1, "a"], [2, "b"]]
    with refused("cannot be unpacked"):
        read(pack(b"1,a\n2,b\n")[:-9])


def test_limits_apply_to_what_is_unpacked(read):
    with refused("bytes in one line", "limit"):
        read(gzip.compress(b"1" * 5 * limits.MAX_LINE, 1))
    with refused("2 files"):
        read(zipped({"a.csv": "1,a", "b.csv": "2,b"}))


def test_parquet(read, monkeypatch):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame({"w": np.float32([0.1, np.nan]), "sky": ["sun", None], "class": [1, 2]})
    content = frame.set_axis([7, 3]).to_parquet()
    assert rows(read(content)) == [[0.1, "sun", "1"], [None, None, "2"]]
    with refused("cannot be read as Parquet"):
        read(content[:-20])
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with refused('pip install ".[parquet]"'):
        read(content)


def test_a_folder_with_a_pair(write, tmp_path):
    write("train.csv", "1,a\n2,b\n")
    write("test.csv", "3,a\n")
    assert load(str(tmp_path)).title == "train.csv and test.csv"
    assert load(str(tmp_path), write("new.txt", "4\n")).title == "train.csv and new.txt"


def test_no_message_names_a_flag():
    """Remedies are advice, which each interface words for itself."""
    for path in Path(limits.__file__).parent.rglob("*.py"):
        assert not re.search(r"(?<!-)--[a-z]", path.read_text("utf-8")), path
