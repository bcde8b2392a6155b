"""The sieve never drops a neighbour, and lets few others through."""

import os
import subprocess
import sys

import numpy as np
import pytest

from tests.knn.test_classify import scipy_distances
from tui_knn import KNNClassifier
from tui_knn.compiling import loading
from tui_knn.knn.search import engine

sieve = pytest.importorskip("tui_knn.knn.search.sieve")

K, WIDTH = 7, 61


def shells(values, random):
    """Around each test object, many at distances that 16 bits cannot tell apart."""
    radii = 0.01 * (1 + 1e-4 * random.random((600, 1)))
    directions = values[70:] / np.linalg.norm(values[70:], axis=1, keepdims=True)
    return np.r_[values[:70], values[:70].repeat(12, axis=0)[:600] + directions * radii]


def far_clumps(values, random):
    return values + 1e6 * random.normal(size=(5, WIDTH))[random.integers(5, size=len(values))]


KINDS = {
    "plain": lambda values, random: values,
    "shells": shells,
    "far clumps": far_clumps,
    "heavy tails": lambda values, random: values / random.random(values.shape) ** 3,
    "one long axis": lambda values, random: values * np.r_[1e5, np.ones(WIDTH - 1)],
    "too large for float32": lambda values, random: values * 1e60,
    "too small for float32": lambda values, random: values * 1e-22,
    "of every size": lambda values, random: values * 10.0 ** random.integers(-30, 30, (670, 1)),
}


@pytest.fixture(autouse=True)
def always_sifting(monkeypatch):
    monkeypatch.setattr(loading, "WORTH_LOADING", 0)
    monkeypatch.setattr(engine, "is_x86", lambda: True)
    monkeypatch.setattr(sieve, "CHUNK", 250)


@pytest.mark.parametrize("metric", ["euclidean", "pearson"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_nearest_are_those_that_scipy_finds(kind, metric, monkeypatch):
    random, scans, scan = np.random.default_rng(0), [], sieve.SieveScanner.scan
    monkeypatch.setattr(sieve.SieveScanner, "scan", lambda *job: scans.append(1) or scan(*job))
    test, train = np.split(KINDS[kind](random.normal(size=(670, WIDTH)), random), [70])
    model = KNNClassifier(metric=metric).fit(train, random.integers(2, size=600))
    found = model.kneighbors(test, K)[0]
    expected = np.sort(scipy_distances(metric, test, train))[:, :K]
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-15 * (metric == "pearson"))
    assert scans


def test_each_clump_gets_an_origin():
    random = np.random.default_rng(0)
    plain = random.normal(size=(2000, WIDTH))
    for table, clumps in (plain, 1), (far_clumps(plain, random), 5):
        (scanner,) = sieve.scanners(table, [np.arange(len(table))], mirrored=False)
        assert len(scanner.clumps.origins) == clumps
        assert scanner.marks.max() < 5  # no row is much further from its origin than from others


def test_a_processor_with_narrow_registers_finds_the_same(tmp_path):
    test = f"{__file__}::test_the_nearest_are_those_that_scipy_finds[shells-euclidean]"
    plainest = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", test]
    done = subprocess.run(command, env=os.environ | plainest, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout
