"""Whatever state Numba or the kept kernels are in, the answer is right."""

import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.knn import scans
from tui_knn import classify, compiling

PROGRAM = """
import math, numpy as np, tui_knn
from tui_knn import compiling
random = np.random.default_rng(0)
for width in 5, 30:
    job = random.random((300, width)), random.integers(3, size=300), random.random((200, width))
    compiling.SECONDS_TO_LOAD = math.inf
    expected = tui_knn.classify(*job)
    compiling.SECONDS_TO_LOAD = -math.inf
    assert tui_knn.classify(*job) == expected
print(sum(len(each.stats.cache_misses) for kernel in compiling.loaded.values() for each in kernel))
print(len(compiling.loaded))
"""


def searched(**environment):
    """The functions compiled and the kernels loaded by a new process, and its warnings."""
    command = [sys.executable, "-c", PROGRAM]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split(), done.stderr


@pytest.fixture
def obtained(monkeypatch, tmp_path):
    """How a small kernel is come by, as if in a new process. It fails if the answer is wrong."""
    whole = pytest.importorskip("numba").int64
    monkeypatch.setattr(compiling, "_failures", [])
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "kernels"))

    def obtained(number):
        monkeypatch.setattr(compiling, "loaded", {})
        source = [(lambda x: x + number, whole(whole))]
        (add,) = compiling.load(str(number), lambda: source, math.inf, kernels=1, adds_up=False)
        assert add(10) == 10 + number
        return "compiled" if add.stats.cache_misses else "kept"

    return obtained


def test_a_damaged_file_is_never_believed_and_mends_itself(obtained):
    assert [obtained(1), obtained(2), obtained(1)] == ["compiled", "compiled", "kept"]
    path, other = compiling.kernel_file("1"), compiling.kernel_file("2")
    content = path.read_bytes()
    flipped = content[:500] + bytes([content[500] ^ 1]) + content[501:]
    for damaged in other.read_bytes(), b"", content[:1000], flipped:
        path.write_bytes(damaged)
        assert [obtained(1), obtained(1)] == ["compiled", "kept"]


def test_a_kernel_works_though_it_cannot_be_kept(obtained):
    Path("kernels").touch()  # not even root can write into a file
    assert [obtained(1), obtained(1)] == ["compiled", "compiled"]


def test_machines_that_share_a_folder_keep_a_file_each(obtained, monkeypatch):
    monkeypatch.setattr(compiling, "_origin", compiling._origin.__wrapped__)
    here = compiling.kernel_file("1")
    assert obtained(1) == "compiled"
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(compiling.binding, "get_host_cpu_name", lambda: "another")
        assert compiling.kernel_file("1") != here
    assert obtained(1) == "kept"


@pytest.mark.skipif(sys.platform != "linux", reason="no variable moves the user's cache folder")
def test_kernels_are_kept_in_the_users_cache_folder(obtained, monkeypatch, tmp_path):
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    obtained(1)
    assert len([*Path("tui-knn").glob("*.kernel")]) == 1


def test_kept_kernels_run_in_a_process_that_has_compiled_nothing(monkeypatch):
    for name in "kernel", "sieve":
        scans.use(name, monkeypatch)
        classify(np.random.default_rng(0).random((9, 2)), range(9), [[0.5, 0.5]])
    assert searched() == (["0", "2"], "")


@pytest.mark.parametrize("content", ["raise ImportError('needs an older NumPy')", "version = 0.5"])
def test_a_numba_that_does_not_work_leaves_numpy(content):
    Path("numba.py").write_text(content)
    counts, warning = searched()
    assert counts == ["0", "0"]
    assert "Numba failed" in warning


def test_a_numba_that_is_switched_off_leaves_numpy():
    pytest.importorskip("numba")
    assert searched(NUMBA_DISABLE_JIT="1")[0] == ["0", "0"]
