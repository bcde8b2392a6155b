"""A column that is constant, or far from 0, does not drown the others in its rounding errors."""

import numpy as np
import pytest

from tests.knn.reference import METRICS
from tests.making import dataset, decisions
from tui_knn import classify
from tui_knn.study.request import Evaluation


def answers(column, metric, **how):
    random = np.random.default_rng(0)
    labels = np.arange(120) % 3
    values = np.c_[column, (random.normal(size=(120, 5)) + np.eye(5)[labels] * 3).round(2)]
    return classify(values[:90], labels[:90], values[90:], 3, metric, **how).predictions


@pytest.mark.parametrize("scale", ["none", "minmax", "standard", "rank"])
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("weights", [None, [0.7, 1, 1, 0.3, 1, 1]])
def test_a_huge_constant_counts_as_a_small_one(metric, scale, weights):
    if scale == "none" and metric in ("cosine", "pearson"):
        pytest.skip("unscaled, its size sets every object's direction")
    expected = answers(np.ones(120), metric, scale=scale, weights=weights)
    for constant in 1.7e18, -1e15 - 0.5, 3e90:
        assert answers(np.full(120, constant), metric, scale=scale, weights=weights) == expected
    assert metric == "hamming" or None not in expected


@pytest.mark.parametrize("metric", METRICS)
def test_one_stranger_to_a_constant_column_changes_no_other_answer(metric):
    column = np.full(120, 1.7e18)
    expected = answers(column, metric, scale="minmax")
    column[-1] = 1.8e18
    assert answers(column, metric, scale="minmax")[:-1] == expected[:-1]


@pytest.mark.parametrize("scale", ["none", "minmax", "standard", "rank"])
@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("weights", [None, [0.7, 1, 1, 0.3, 1, 1]])
def test_a_huge_offset_changes_nothing_where_only_gaps_count(metric, scale, weights):
    if scale == "none" and metric.startswith(("canberra", "cosine", "pearson")):
        pytest.skip("these depend on the values themselves")
    column = np.arange(120.0) % 7
    expected = answers(column, metric, scale=scale, weights=weights)
    assert answers(column + 4e15, metric, scale=scale, weights=weights) == expected


@pytest.mark.parametrize("scale", ["minmax", "standard", "rank"])
@pytest.mark.parametrize("metric", METRICS)
def test_a_huge_constant_counts_as_a_small_one_under_leave_one_out(metric, scale):
    values = np.random.default_rng(0).normal(size=(60, 4))
    values[::9, 1] = np.nan
    found = []
    for constant in 1, 1.7e18:
        values[:, 0] = constant
        data = dataset(values, np.arange(60) % 3)
        found.append(decisions(data, metric, scale=scale, evaluation=Evaluation(loo=True)))
    assert found[0] == found[1]
