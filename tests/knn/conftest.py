import os

import pytest

from tests.knn import scans


@pytest.fixture(autouse=True)
def kept_kernels(request, monkeypatch):
    """Kernels are kept with pytest's cache, where every worker finds them, and not the user's."""
    folder = os.environ.get("NUMBA_CACHE_DIR") or request.config.rootpath / ".pytest_cache/kernels"
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(folder))


@pytest.fixture(params=scans.EVERY)
def any_scan(request, monkeypatch):
    """Runs a test on every scan, or on those that `scans.each` names, however small its data."""
    scans.use(request.param, monkeypatch)
    return request.param
