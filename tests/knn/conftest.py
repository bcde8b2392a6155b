import pytest

from tui_knn.knn.search import engine, tree


@pytest.fixture(params=["numpy", "compiled", "trees"])
def any_scan(request, monkeypatch):
    """Runs a test on each way of scanning, however small its data."""
    if request.param == "numpy":
        monkeypatch.setattr(engine, "DEEPEST", 0)
        return
    pytest.importorskip("numba")
    monkeypatch.setattr(engine, "WORTH_LOADING", 0)
    monkeypatch.setattr(engine, "WORTH_CALLING", 0)
    monkeypatch.setattr(engine, "worth_trees", lambda *_: request.param == "trees")
    monkeypatch.setattr(tree, "LEAF", 4)
