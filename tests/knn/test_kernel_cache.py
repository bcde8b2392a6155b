"""Whatever state Numba or its cache is in, the answer is right."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tui_knn

PROGRAM = """
import sys, numpy as np, tui_knn
from tui_knn.compiling import loading
from tui_knn.knn.search import engine
random = np.random.default_rng(0)
job = random.random((300, 5)), random.integers(3, size=300), random.random((200, 5)), 3
for metric in sys.argv[1:]:
    engine.DEEPEST = 0
    expected = tui_knn.classify(*job, metric)
    engine.DEEPEST, loading.WORTH_LOADING = 1000, 0
    assert tui_knn.classify(*job, metric) == expected
    if not loading.advice(0):
        from tui_knn.knn.search.compiled import kernel_for
        kernel = kernel_for(tui_knn.knn.metrics.metric_named(metric), np.float32, False)
        print("kept" if kernel.stats.cache_hits else "compiled")
"""


def searched(*metrics, limit=None, program=PROGRAM, **environment):
    """How each metric's kernel was come by, and the warnings. It fails if an answer is wrong."""
    full_disk = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))"
    done = subprocess.run(
        [sys.executable, "-c", (full_disk if limit else "") + program, *metrics],
        env=os.environ | {"NUMBA_CACHE_DIR": os.path.abspath("cache")} | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split(), done.stderr


def test_a_damaged_cache_is_never_believed_and_mends_itself():
    pytest.importorskip("numba")
    assert searched("euclidean", "manhattan") == (["compiled"] * 2, "")
    one, other = (path for path in Path("cache").rglob("*") if path.is_file())
    contents = one.read_bytes(), other.read_bytes()
    one.write_bytes(contents[1])  # another metric's
    other.write_bytes(b"")
    if os.name == "posix":  # Windows has no limit on a file's size to set
        assert searched("euclidean", "manhattan", limit=10_000) == (["compiled"] * 2, "")
    one.write_bytes(contents[0][:5000] + bytes(8 * [255]) + contents[0][5008:])
    assert searched("euclidean", "manhattan") == (["compiled"] * 2, "")
    assert searched("euclidean", "manhattan") == (["kept"] * 2, "")


def test_a_kept_sieve_runs_in_a_process_that_has_compiled_nothing():
    pytest.importorskip("numba")
    program = PROGRAM.replace(", 5))", ", 30))").split("    if not loading")[0]
    program += "from tui_knn.knn.search.sieve import kernels_for\n"
    program += "print(*(len(each.stats.cache_hits) for each in kernels_for(False)))"
    runs = [searched("euclidean", program=program) for _ in range(2)]
    assert runs == [(["0"] * 3, ""), (["1"] * 3, "")]


def test_the_small_kernels_are_kept_too():
    pytest.importorskip("numba")
    program = """
import numpy as np, tui_knn
from tui_knn.compiling import loading
loading.WORTH_LOADING = 0
values = np.random.default_rng(0).integers(9, size=(30_000, 4)).astype(np.float32) / 10
model = tui_knn.KNNClassifier().fit(values, np.arange(30_000) % 3)
model.predict(values[:1]), model.kneighbors(values[:1])
print(*(len(each.stats.cache_hits) for each in loading._loaded.values()))
"""
    assert [searched(program=program) for _ in range(2)] == [(["0"] * 4, ""), (["1"] * 4, "")]


@pytest.mark.parametrize("content", ["raise ImportError('needs an older NumPy')", "version = 0.5"])
def test_a_numba_that_does_not_work_leaves_numpy(content):
    Path("numba.py").write_text(content)
    how, warning = searched("manhattan")
    assert not how
    assert "Numba failed" in warning


def test_a_numba_that_is_switched_off_leaves_numpy():
    pytest.importorskip("numba")
    assert searched("manhattan", NUMBA_DISABLE_JIT="1")[0] == []


@pytest.mark.skipif(os.name == "nt", reason="no variable moves the user's cache folder")
def test_the_next_process_finds_the_kernel_though_the_install_is_read_only(tmp_path):
    pytest.importorskip("numba")
    shutil.copytree(Path(tui_knn.__file__).parent, "tui_knn", ignore=lambda *_: ["__pycache__"])
    Path("tui_knn/knn/search/__pycache__").touch()  # not even root can write into a file
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path), "NUMBA_CACHE_DIR": ""}
    assert [searched("minkowski:2.5", **home)[0] for _ in range(2)] == [["compiled"], ["kept"]]
