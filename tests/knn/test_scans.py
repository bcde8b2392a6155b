"""Every scan gives the same answers: those of the peers, and of measuring every pair."""

from functools import cache

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from tests.knn import scans
from tests.knn.peers import scipy_distances
from tests.knn.reference import METRICS
from tui_knn import KNNClassifier, classify
from tui_knn.knn import model, search
from tui_knn.knn.metrics import metric_named
from tui_knn.knn.metrics.base import Metric
from tui_knn.knn.search import index
from tui_knn.knn.search.rough import RoughCopy

RULES = ["concept", "majority", "weighted"]


@scans.each([name for name in METRICS if name != "hamming"])
def test_agrees_with_scipy_and_scikit_learn_without_ties(metric, any_scan):
    random = np.random.default_rng(0)
    train, test = random.random((400, 6)) + 0.1, random.random((150, 6)) + 0.1
    labels = random.integers(4, size=400)
    distances = scipy_distances(metric, test, train)

    sums = [np.sort(distances[:, labels == label])[:, :3].sum(axis=1) for label in range(4)]
    assert classify(train, labels, test, 3, metric).predictions == np.argmin(sums, axis=0).tolist()
    for rule, weights in ("majority", "uniform"), ("weighted", "distance"):
        peer = KNeighborsClassifier(7, weights=weights, metric="precomputed")
        expected = peer.fit(np.zeros((400, 400)), labels).predict(distances).tolist()
        assert classify(train, labels, test, 7, metric, rule, ties="first").predictions == expected


@pytest.mark.parametrize("k", [1, 2, 3, 7, 8, 9, 33, 100, 257, 600])
def test_a_list_of_any_length_holds_the_nearest(k, any_scan):
    values = np.random.default_rng(k).normal(size=(1220, 3))
    train, labels, test = values[:1200], np.arange(1200) % 2, values[1200:]
    distances = scipy_distances("euclidean", test, train)
    model = KNNClassifier(k).fit(train, labels)
    np.testing.assert_array_equal(model.kneighbors(test)[1], distances.argsort()[:, :k])
    sums = [np.sort(distances[:, labels == each])[:, :k].sum(axis=1) for each in (0, 1)]
    np.testing.assert_array_equal(model.predict(test), np.argmin(sums, axis=0))


def with_copies(metric, rule):
    random = np.random.default_rng(1)
    train, test = random.integers(3, size=(500, 3)) / 10, random.integers(5, size=(70, 3)) / 20
    job = train, random.integers(3, size=500), test, 4, metric, rule
    return [classify(*job, ties=ties).predictions for ties in ("abstain", "first")]


def nudged(metric, seed):
    """Differences far below float32's precision, across wide ranges of size."""
    random = np.random.default_rng(seed)
    width = random.choice([2, 3, 7, 40])
    grid = random.integers(-3 * (seed % 2), 4, (160, width)) + random.choice([0, 50])
    nudges = random.integers(-2, 3, grid.shape) * 10.0 ** random.integers(-12, -5)
    values = (grid + nudges) * 10.0 ** random.integers(-3, 4, width * (seed % 3 > 0) or 1)
    values[random.integers(160)] *= 10.0 ** random.choice([0, 9, 40, -40])
    job = values[40:], np.arange(120) % 3, values[:40], 3, metric, RULES[seed % 3]
    scale = random.choice(["none", "none", "minmax", "standard", "rank"])
    weights = 10.0 ** random.integers(-4, 3, width) * 0.7 if seed % 4 > 1 else None
    return classify(*job, scale=scale, weights=weights).predictions


@cache
def by_every_pair(answers, *job):
    with pytest.MonkeyPatch.context() as patch:
        scans.use("terms", patch)
        patch.setattr(type(metric_named(job[0])), "margin", Metric.margin)
        patch.setattr(RoughCopy, "_is_lossless", lambda *_: False)
        patch.setattr(search, "check_shortlists", lambda *_: 0)
        patch.setattr(model, "representatives_of", lambda train, *_: np.arange(len(train)))
        return answers(*job)


@pytest.mark.parametrize("rule", RULES)
@scans.each(["euclidean", "canberra", "chebyshev", "pearson"])
def test_small_parts_and_counted_copies_change_no_answer(metric, rule, any_scan, monkeypatch):
    expected = by_every_pair(with_copies, metric, rule)
    monkeypatch.setattr(search, "HITS_AT_ONCE", 1000)
    monkeypatch.setattr(search, "CELLS_PER_BATCH", 2000)
    monkeypatch.setattr(index, "HELD_TOTALS", 2000)
    assert with_copies(metric, rule) == expected


@scans.each(METRICS)
def test_rough_totals_never_decide_differently_from_exact_ones(metric, any_scan):
    for seed in range(12):
        assert nudged(metric, seed) == by_every_pair(nudged, metric, seed), seed


@pytest.mark.parametrize(
    ("train", "test", "metric", "expected"),
    [
        ([[4e15], [4e15 + 3]], [4e15 + 1], "manhattan", "A"),
        ([[1e18, 1e-9], [1e18, 4e-9]], [1e18, 2e-9], "euclidean", "A"),
        ([[1e9 + 0.1, 4e-12], [1e9 + 0.1, 1e-12]], [1e9 + 0.1, 2e-12], "chebyshev", "B"),
        ([[1e90, 0], [3e90, 0]], [2e90, 0], "euclidean", None),
        ([[1e5, 1], [2e5, 1]], [1.4e5, 1], "minkowski:900", "A"),
        ([[1e-5, 0], [2e-5, 0]], [1.6e-5, 0], "minkowski:900", "B"),
        ([[1, 2], [3, 4]], [1e60, 1e60], "cosine", "B"),
        ([[-3, 1], [3, -1]], [3, 1], "canberra", None),
        ([[1700000000, 7], [1700000005, 7]], [1700000004, 7], "canberra", "B"),
        ([[0.1, 5], [0.2, 6]], [None, 5.5], "euclidean", None),
    ],
)
def test_extreme_values(train, test, metric, expected, any_scan):
    assert classify(train, "AB", [test], 1, metric).predictions == [expected]
