"""Making a search take one scan, whatever its size."""

import math

import pytest

from tui_knn import compiling
from tui_knn.knn import search
from tui_knn.knn.search import choice, index
from tui_knn.knn.search.choice import Scan
from tui_knn.knn.search.rough import ScanMode

EVERY = ["terms", "product", "kernel", "tree", "sieve", "counting terms", "counting kernel"]


def each(metrics):
    """Runs a test on these metrics, each under every scan that suits it."""
    squares = "euclidean", "cosine", "pearson"
    pairs = [
        (metric, name)
        for metric in metrics
        for name in EVERY
        if metric in squares or name not in ("product", "sieve")
    ]
    return pytest.mark.parametrize(("metric", "any_scan"), pairs, indirect=["any_scan"])


def use(name, monkeypatch):
    """A scan that does not suit the metric gives way to its simplest relative."""
    wanted = Scan[name.split()[-1].upper()]
    simplest = Scan.TERMS if wanted in (Scan.TERMS, Scan.PRODUCT) else Scan.KERNEL

    def choose_scan(job, *, can_compile):
        assert can_compile, compiling.advice(0)
        if not job.metric.compiles:
            return Scan.TERMS
        needs_product = wanted in (Scan.PRODUCT, Scan.SIEVE)
        if job.mode is ScanMode.COUNTING or (needs_product and not job.is_product):
            return simplest
        return wanted

    monkeypatch.setattr(choice, "choose_scan", choose_scan)
    if name.startswith("counting"):  # as if every shortlist were long
        monkeypatch.setattr(search, "check_shortlists", lambda *_: ScanMode.COUNTING)
    if simplest is Scan.TERMS:
        monkeypatch.setattr(index, "CROWD", 0)
    else:
        compile_at_once(monkeypatch)
        monkeypatch.setattr("tui_knn.knn.search.kernel.LEAF", 4)
        monkeypatch.setattr("tui_knn.knn.search.sieve.CHUNK", 50)


def compile_at_once(monkeypatch):
    pytest.importorskip("numba")
    monkeypatch.setattr(compiling, "SECONDS_TO_LOAD", -math.inf)
