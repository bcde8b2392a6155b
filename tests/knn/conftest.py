import os
from functools import partial

import pytest
from threadpoolctl import threadpool_limits

from tests.knn import scans
from tui_knn import compiling


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """BLAS's idle threads would spin while another worker wants the core."""
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def kept_kernels(request, monkeypatch, tmp_path_factory):
    """Kernels are kept with pytest's cache, where every worker finds them, and not the user's."""
    folder = os.environ.get("NUMBA_CACHE_DIR") or request.config.rootpath / ".pytest_cache/kernels"
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(folder))
    if os.name == "posix":
        locks = tmp_path_factory.getbasetemp().parent
        monkeypatch.setattr(compiling, "_compiled", partial(once, locks, compiling._compiled))


def once(locks, compiled, source, path):
    """A worker waits for another that is compiling the same kernel, and then loads it."""
    import fcntl

    with open(locks / f"{path.name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return compiled(source, path)


@pytest.fixture(params=scans.EVERY)
def any_scan(request, monkeypatch):
    """Runs a test on every scan, or on those that `scans.each` names, however small its data."""
    scans.use(request.param, monkeypatch)
    return request.param
