"""When to load a kernel. Work is counted in terms: training objects × test objects × attributes."""

import sys
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cache
from importlib.util import find_spec
from threading import Lock
from typing import Any

from tui_knn import progress

WORTH_LOADING = 1.5e8  # about what NumPy does while Numba starts
SMALL_LOADS_SOONER = 20  # than Numba starts
SLOW_WITHOUT = 1e9
LOADING = "Loading or compiling the fast search"

_loaded: dict[Hashable, Any] = {}
_done_without = defaultdict[Hashable, float](float)  # terms, by the kernel that they lacked
_failures: list[str] = []
_one_at_a_time = Lock()


@cache
def numba_installed() -> bool:
    return sys.modules.get("numba") is not None or find_spec("numba") is not None


def numba_works() -> bool:
    return not _failures and numba_installed()


def numba_started() -> bool:
    return bool(_loaded)


def advice(work: float) -> str | None:
    """How to make a job faster, if it is slow for want of Numba."""
    remedy = 'in the tui-knn folder, run pip install ".[fast]".'
    if _failures:
        return f"Numba failed ({_failures[0]}), so the search is slower. To mend it, {remedy}"
    if work >= SLOW_WITHOUT and not numba_installed():
        return f"Searches this large run many times faster with Numba: {remedy}"
    return None


def kernel(
    key: Hashable,
    load: Callable[[], Any],
    terms: float,
    *,
    recurs: bool = True,
) -> Any:
    """What `load` returns, or None until the work is worth it. Work that `recurs` adds up."""
    if key not in _loaded and terms + _done_without[key] >= WORTH_LOADING and numba_works():
        progress.report(LOADING, 0)
        try:
            with _one_at_a_time:
                _loaded[key] = _loaded.get(key) or load()
        except Exception as error:  # whatever is wrong with it, NumPy will do
            _failures.append(f"{type(error).__name__}: {error}".splitlines()[0][:100])
    _done_without[key] += terms if recurs else 0
    return _loaded.get(key)


def small_kernel(key: Hashable, load: Callable[[], Any], terms: float) -> Any:
    """The same for one that compiles quickly, but is not worth starting Numba for."""
    return kernel(key, load, terms * SMALL_LOADS_SOONER) if numba_started() else None
