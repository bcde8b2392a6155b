"""The Python entry: under shuffles, and on bad input."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.knn.reference import METRICS
from tui_knn import InputError, classify, compiling

RULES = ["concept", "majority", "weighted"]


@given(
    st.integers(0, 10**6),
    st.sampled_from(METRICS),
    st.sampled_from(RULES),
    st.sampled_from(["none", "minmax", "standard", "rank"]),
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


def test_labels_come_back_as_given_and_the_default_k_drops():
    result = classify([[0], [9], [5]], [10, 9, 2], [[1], [7]])
    assert (result.predictions, result.classes, result.k) == ([10, None], [2, 9, 10], 1)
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
        ({"train_labels": ["a"]}, "3 rows but 1 label"),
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
    monkeypatch.setattr(compiling, "numba_installed", lambda: False)
    monkeypatch.setattr(compiling, "SLOW_WITHOUT", 1)
    with pytest.warns(UserWarning, match=r"\[fast\]"):
        classify([[1]], [1], [[2]])
    assert run("report --sample worked").err.count("[fast]") == 1
