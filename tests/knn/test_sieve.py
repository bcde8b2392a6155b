"""The sieve never drops a neighbour."""

import os
import subprocess
import sys

import numpy as np
import pytest

from tests.knn import scans
from tests.knn.peers import scipy_distances
from tui_knn import KNNClassifier

sieve = pytest.importorskip("tui_knn.knn.search.sieve")

K, WIDTH = 7, 61


def shells(values, random):
    """Around each test object, many at distances that 16 bits cannot tell apart."""
    radii = 0.01 * (1 + 1e-4 * random.random((600, 1)))
    directions = values[70:] / np.linalg.norm(values[70:], axis=1, keepdims=True)
    return np.r_[values[:70], values[:70].repeat(12, axis=0)[:600] + directions * radii]


def far_clusters(values, random):
    return values + 1e6 * random.normal(size=(5, WIDTH))[random.integers(5, size=len(values))]


KINDS = {
    "plain": lambda values, random: values,
    "shells": shells,
    "far clusters": far_clusters,
    "heavy tails": lambda values, random: values / random.random(values.shape) ** 3,
    "one long axis": lambda values, random: values * np.r_[1e5, np.ones(WIDTH - 1)],
    "too large for float32": lambda values, random: values * 1e60,
    "too small for float32": lambda values, random: values * 1e-22,
    "of every size": lambda values, random: values * 10.0 ** random.integers(-30, 30, (670, 1)),
}


@pytest.fixture
def sieves(monkeypatch):
    """Every search takes the sieve. These are the indexes that are built."""
    scans.use("sieve", monkeypatch)
    monkeypatch.setattr(sieve, "CHUNK", 250)
    built, lay_out = [], sieve.SieveIndex.lay_out
    monkeypatch.setattr(
        sieve.SieveIndex, "lay_out", lambda each: built.append(each) or lay_out(each)
    )
    return built


@pytest.mark.parametrize("metric", ["euclidean", "pearson"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_nearest_are_those_that_scipy_finds(kind, metric, sieves):
    random = np.random.default_rng(0)
    test, train = np.split(KINDS[kind](random.normal(size=(670, WIDTH)), random), [70])
    model = KNNClassifier(metric=metric).fit(train, random.integers(2, size=600))
    found = model.kneighbors(test, K)[0]
    expected = np.sort(scipy_distances(metric, test, train))[:, :K]
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-15 * (metric == "pearson"))
    assert sieves


def test_a_processor_with_narrow_registers_finds_the_same():
    test = f"{__file__}::test_the_nearest_are_those_that_scipy_finds[shells-euclidean]"
    plainest = {"NUMBA_CPU_NAME": "generic"}
    command = [sys.executable, "-m", "pytest", "-n0", "-p", "no:cacheprovider", test]
    done = subprocess.run(command, env=os.environ | plainest, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout
