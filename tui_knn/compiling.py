"""Numba's kernels: when one repays the wait, and the file that it is kept in between runs.

NumPy gives the same answers, so it takes over wherever Numba is absent, slow to start or broken.
Numba's own store has an index that points to numbered files, and if the two get out of step it
serves the wrong code. Here a kernel is one file, named after all that it was compiled from.
"""

import os
import pickle
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any
lazy from hashlib import sha256

lazy import numba
lazy from llvmlite import binding
lazy from numba.core.compiler import CompileResult
lazy from numba.core.runtime import rtsys
lazy from numba.core.serialize import dumps
lazy from platformdirs import user_cache_path

from tui_knn import progress

type Source = Callable[[], list[tuple[Any, Any]]]  # gives each function, with its signature

SECONDS_TO_START, SECONDS_TO_LOAD = 0.35, 0.02
SECONDS_TO_COMPILE = 1.25  # half of what it takes, since later runs gain too
SLOW_WITHOUT = 1e9  # terms: training objects × test objects × attributes
LOADING = "Loading or compiling the fast search"

loaded: dict[str, list[Any]] = {}  # each kernel's compiled functions
_missed = defaultdict[str, float](float)  # the seconds that each kernel would have saved so far
_failures: list[str] = []
_one_at_a_time = Lock()


@cache
def numba_installed() -> bool:
    return sys.modules.get("numba") is not None or find_spec("numba") is not None


def advice(terms: float) -> str | None:
    """How to make a job faster, if it is slow for want of Numba."""
    remedy = 'in the tui-knn folder, run pip install ".[fast]".'
    if _failures:
        return f"Numba failed ({_failures[0]}), so the search is slower. To mend it, {remedy}"
    if terms >= SLOW_WITHOUT and not numba_installed():
        return f"Searches this large run many times faster with Numba: {remedy}"
    return None


def load(
    name: str, source: Source, saves: float, *, kernels: int, adds_up: bool
) -> list[Any] | None:
    """A kernel's compiled functions, or None unless it `saves` more seconds than it costs.

    The job's `kernels` share the cost of starting Numba. Savings that `adds_up` count again later.
    """
    if name in loaded or _failures or not numba_installed():
        return loaded.get(name)
    if adds_up:
        _missed[name] += saves
        saves = _missed[name]
    spare = saves - SECONDS_TO_LOAD
    if not loaded:
        spare -= SECONDS_TO_START / kernels
    if spare < 0:
        return None
    try:
        if spare < SECONDS_TO_COMPILE and not kernel_file(name).exists():
            return None
        progress.report(LOADING, 0)
        with _one_at_a_time:
            loaded[name] = loaded.get(name) or _compiled(source, kernel_file(name))
    except progress.Cancelled:
        raise
    except Exception as error:  # whatever is wrong with Numba, NumPy will do
        _failures.append(f"{type(error).__name__}: {error}".splitlines()[0][:100])
    return loaded.get(name)


def kernel_file(name: str) -> Path:
    """Machines that share a home folder have a file for each kind of processor."""
    folder = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("tui-knn", appauthor=False)
    return Path(folder, f"{sha256(name.encode() + _origin()).hexdigest()[:24]}.kernel")


@cache
def _origin() -> bytes:
    """A hash of the processor and the source that kernels are compiled for and from."""
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    asked = map(os.environ.get, ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX"))
    origin = sha256(repr([*processor, *asked, sys.version, binding.llvm_version_info]).encode())
    method = Path(__file__).parent / "knn"
    for pattern in "points.py", "metrics/*.py", "search/*.py":
        for path in sorted(method.glob(pattern)):
            origin.update(path.read_bytes())
    return origin.digest()


def _compiled(source: Source, path: Path) -> list[Any]:
    """The kernel's functions, from its file or else compiled and written to it."""

    def signed(content: bytes) -> bytes:
        return sha256(f"{path.name} {numba.__version__}".encode() + content).digest() + content

    # Scratch space comes from the caller, so Numba can leave out its reference counting.
    jit = numba.njit(nogil=True, error_model="numpy", _nrt=False)
    signatures = {jit(function): signature for function, signature in source()}
    stored = b""
    with suppress(OSError):
        stored = path.read_bytes()
    content = stored[sha256().digest_size :]
    if stored == signed(content):  # it is not if it was cut short, or written twice at once
        for function, parts in zip(signatures, pickle.loads(content), strict=True):
            rtsys.initialize(function.targetctx)
            function.add_overload(CompileResult._rebuild(function.targetctx, *parts))
    else:
        results = [each.get_compile_result(signature) for each, signature in signatures.items()]
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(signed(dumps([result._reduce() for result in results])))
    for function in signatures:
        function.disable_compile()
    return list(signatures)
