"""What is particular to some metrics, and a metric that has only its term."""

import numpy as np
import pytest

from tests.knn.peers import scipy_distances
from tests.making import dataset, decisions
from tui_knn import classify
from tui_knn.knn.method import Method
from tui_knn.knn.metrics import METRICS, Metric, metric_named
from tui_knn.knn.model import Model
from tui_knn.knn.space import Space, Training
from tui_knn.knn.vote import Precision
from tui_knn.study.request import Evaluation


@pytest.fixture
def newcomer(monkeypatch):
    """Manhattan again, by a term that no kernel could compile."""
    metric = Metric("newcomer", "Newcomer", "", lambda x, y: np.sqrt(np.square(x - y)))
    monkeypatch.setitem(METRICS, metric.name, metric)
    return metric.name


@pytest.mark.parametrize("rule", ["concept", "majority", "weighted"])
@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize("loo", [False, True])
def test_a_metric_needs_only_its_term_even_where_objects_tie(newcomer, rule, scale, loo):
    random = np.random.default_rng(0)
    values = np.c_[1000 + random.integers(6, size=(140, 3)) / 10, random.integers(2, size=140)]
    values[random.random(values.shape) < 0.05] = np.nan
    data = dataset(values[:100], np.arange(100) % 3, values[100:], nominal=[3])
    how = {"k": 3, "rule": rule, "scale": scale, "evaluation": Evaluation(loo=loo)}
    assert decisions(data, newcomer, **how) == decisions(data, "manhattan", **how)


def test_rough_scores_are_measured_where_a_metric_has_no_margin(newcomer):
    values = np.random.default_rng(0).random((50, 3))
    training = Training(values[10:], np.zeros(40, int), np.zeros(3, bool), 1)
    model = Model(training, Method(k=1, metric=newcomer))
    (tally,) = model.tallies(values[:10], precision=Precision.ROUGH)
    nearest = scipy_distances("manhattan", values[:10], values[10:]).min(axis=1)
    np.testing.assert_allclose(tally.scores.low.ravel(), nearest)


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


@pytest.mark.parametrize("name", ["cosine", "pearson"])
def test_proportional_rows_are_copies_of_one_direction(name):
    values = np.outer(np.arange(1.0, 201), [3, 1, 4, 1, 5])
    points = Space(Training(values, np.zeros(200, int), np.zeros(5, bool), 1), Method()).train
    assert len(np.unique(metric_named(name).prepare(points).numbers, axis=0)) == 1
