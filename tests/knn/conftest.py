import pytest

from tui_knn.compiling import loading
from tui_knn.knn.search import engine, plain, tree, ways
from tui_knn.knn.search.rough import Way


def always_changing(index, *_):
    if index.rough.way < Way.COUNTING:
        raise ways.Change(Way(index.rough.way + 1))


@pytest.fixture(params=["numpy", "product", "compiled", "trees", "sieve", "changing"])
def any_scan(request, monkeypatch):
    """Runs a test on each way of scanning, however small its data."""
    if request.param == "product":
        monkeypatch.setattr(engine, "WIDE", 0)
        monkeypatch.setattr(plain, "MOST_STRIPS", 2)
        monkeypatch.setattr(plain, "HELD_CELLS", 200)
    if request.param in ("numpy", "product"):
        monkeypatch.setattr(loading, "kernel", lambda *_, **__: None)
        return
    pytest.importorskip("numba")
    monkeypatch.setattr(loading, "WORTH_LOADING", 0)
    monkeypatch.setattr(engine, "WORTH_CALLING", 0)
    monkeypatch.setattr(engine, "worth_trees", lambda *_: request.param == "trees")
    monkeypatch.setattr(tree, "LEAF", 4)
    if request.param == "sieve":
        monkeypatch.setattr(engine, "FEWEST_TO_SIFT", 0)
        monkeypatch.setattr(engine, "is_x86", lambda: True)
        monkeypatch.setattr("tui_knn.knn.search.sieve.CHUNK", 50)
    if request.param == "changing":  # as if every shortlist were long
        monkeypatch.setattr(ways, "mind_lists", always_changing)
