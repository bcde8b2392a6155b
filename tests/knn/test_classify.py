"""The Python entry: against its peers, under shuffles, and on bad input."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from tests.knn.test_exactness import METRICS
from tui_knn import InputError, KNNClassifier, classify
from tui_knn.compiling import loading
from tui_knn.knn.metrics.base import Margin
from tui_knn.knn.search import decide, engine, index
from tui_knn.knn.search.rough import Queries, RoughCopy

ROUNDS = 12
RULES = ["concept", "majority", "weighted"]
SCIPY_NAMES = {"manhattan": "cityblock", "canberra-abs": "canberra", "pearson": "correlation"}


def scipy_distances(metric, test, train):
    if metric == "minkowski:3":
        return cdist(test, train, "minkowski", p=3)
    distances = cdist(test, train, SCIPY_NAMES.get(metric, metric))
    return 1 - np.abs(1 - distances) if metric == "pearson" else distances


@pytest.mark.parametrize("metric", [name for name in METRICS if name != "hamming"])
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


@given(
    st.integers(0, 10**6),
    st.sampled_from(METRICS),
    st.sampled_from(RULES),
    st.sampled_from(["none", "minmax", "standard"]),
)
def test_order_and_names_change_no_answer(seed, metric, rule, scale):
    random = np.random.default_rng(seed)
    train, test = random.integers(-2, 4, (30, 4)) / 10, random.integers(-2, 4, (12, 4)) / 10
    labels = np.arange(30) % 3
    rows, columns, names = (
        random.permutation(30),
        random.permutation(4),
        random.permutation([*"abc"]),
    )

    plain = classify(train, labels, test, 3, metric, rule, scale=scale).predictions
    mixed = classify(
        train[rows][:, columns], names[labels][rows], test[:, columns], 3, metric, rule, scale=scale
    )
    assert mixed.predictions == [None if label is None else names[label] for label in plain]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("metric", ["euclidean", "canberra", "chebyshev", "pearson"])
def test_small_chunks_and_counted_copies_change_no_answer(metric, rule, any_scan, monkeypatch):
    random = np.random.default_rng(1)
    train, test = random.integers(3, size=(900, 3)) / 10, random.integers(5, size=(140, 3)) / 20
    job = train, random.integers(3, size=900), test, 4, metric, rule
    with monkeypatch.context() as plainly:
        plainly.setattr(engine, "DEEPEST", 0)
        plainly.setattr(index, "stand_ins", lambda *_, per_class: None)
        expected = [classify(*job, ties=ties).predictions for ties in ("abstain", "first")]
    monkeypatch.setattr(index, "HITS_AT_ONCE", 2000)
    monkeypatch.setattr(decide, "CELLS_PER_BATCH", 2000)
    assert [classify(*job, ties=ties).predictions for ties in ("abstain", "first")] == expected


@pytest.mark.parametrize("metric", METRICS)
def test_rough_totals_never_decide_differently_from_exact_ones(metric, any_scan, monkeypatch):
    """Differences far below float32's precision, across wide ranges of size."""

    def ruling_nothing_out(self, points, own=None):
        rough = queries(self, points, own).rough
        return Queries(points, rough, Margin(1, np.full(len(points), np.inf), 1e30), False, own)

    queries = RoughCopy.queries
    for seed in range(ROUNDS):
        random = np.random.default_rng(seed)
        width = random.choice([2, 3, 7, 40])
        grid = random.integers(-3 * (seed % 2), 4, (260, width)) + random.choice([0, 50])
        nudges = random.integers(-2, 3, grid.shape) * 10.0 ** random.integers(-12, -5)
        values = (grid + nudges) * 10.0 ** random.integers(-3, 4, width * (seed % 3 > 0) or 1)
        values[random.integers(260)] *= 10.0 ** random.choice([0, 9, 40, -40])
        job = values[60:], np.arange(200) % 3, values[:60], 3, metric, RULES[seed % 3]
        how = {
            "scale": random.choice(["none", "none", "minmax", "standard", "rank"]),
            "weights": 10.0 ** random.integers(-4, 3, width) * 0.7 if seed % 4 > 1 else None,
        }
        with monkeypatch.context() as exactly:
            exactly.setattr(RoughCopy, "queries", ruling_nothing_out)
            expected = classify(*job, **how).predictions
        assert classify(*job, **how).predictions == expected, seed
        model = KNNClassifier(3, metric=metric, rule=job[-1], ties="abstain", **how).fit(*job[:2])
        assert [model.predict(row[None])[0] for row in job[2]] == expected, seed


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
    assert KNNClassifier(1, metric=metric, ties="abstain").fit(train, [*"AB"]).predict([test]) == [
        expected
    ]


def test_labels_come_back_as_given_and_the_default_k_drops():
    result = classify([[0], [9], [5]], [10, 9, 2.5], [[1], [7]])
    assert (result.predictions, result.classes, result.k) == ([10, None], [2.5, 9, 10], 1)
    assert classify([[0]], ["a"], []).predictions == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"k": 0}, "at least one"),
        ({"k": 1.5}, "whole number"),
        ({"k": 2}, "class b has only 1"),
        ({"k": 4, "rule": "majority"}, "largest k is 3"),
        ({"metric": "euclid"}, "Choose from"),
        ({"metric": "minkowski:0.5"}, "power"),
        ({"metric": "pearson"}, "two numeric"),
        ({"rule": "best"}, "concept, majority or weighted"),
        ({"ties": "last"}, "abstain, first or commonest"),
        ({"train_values": []}, "empty"),
        ({"train_values": [[1], [2, 3], [4]]}, "one length"),
        ({"train_values": [[1.5], ["x"], [4.5]]}, "number"),
        ({"train_values": [[1], [np.inf], [4]]}, r"\[1\]\[0\] is inf"),
        ({"train_values": [[1], [1e-200], [4]]}, r"\[1\]\[0\] is 1e-200"),
        ({"train_labels": ["a"]}, "each of the 3"),
        ({"train_labels": ["a", None, "b"]}, "missing label"),
        ({"test_values": [[1, 2]]}, "1 attributes but test objects have 2"),
    ],
)
def test_bad_input(change, words):
    given = {"train_values": [[1], [2], [3]], "train_labels": [*"aab"], "test_values": [[1]]}
    with pytest.raises(InputError, match=words):
        classify(**given | change)


def test_a_small_job_imports_neither_textual_nor_numba():
    program = "import sys, tui_knn; tui_knn.classify([[1]], [1], [[2]]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "numpy" in modules
    assert not {"textual", "numba"} & set(modules)


def test_a_slow_job_without_numba_says_how_to_get_it(monkeypatch, run):
    monkeypatch.setattr(loading, "numba_installed", lambda: False)
    monkeypatch.setattr(loading, "SLOW_WITHOUT", 1)
    with pytest.warns(UserWarning, match=r"\[fast\]"):
        classify([[1]], [1], [[2]])
    assert run("report --sample worked").err.count("[fast]") == 1


@pytest.mark.parametrize("metric", ["cosine", "pearson"])
@pytest.mark.parametrize(("spread", "size"), [(1e90, 1e-90), (1e-90, 1e90)])
def test_a_direction_is_found_at_any_length(metric, spread, size):
    """Scaled, the test objects have squares that no float can hold."""
    train, test = np.eye(3) * spread, (np.eye(3) + 0.1) * size
    assert classify(train, "abc", test, 1, metric, scale="minmax").predictions == [*"abc"]


def test_a_huge_column_may_stand_anywhere_under_pearson():
    random = np.random.default_rng(0)
    values, labels = np.c_[np.full(400, 1e12), random.integers(10, size=(400, 99))], range(300)
    first, last = (
        classify(table[:300], labels, table[300:], 1, "pearson")
        for table in (values, values[:, ::-1])
    )
    assert first == last
