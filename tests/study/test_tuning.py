"""The score against k, the choice of k, and the bracket on the Bayes error."""

import re

import pytest
from sklearn.neighbors import KNeighborsClassifier

from tests.making import LABELS, TEST, TRAIN, TRUTH, dataset, planned, sittings
from tui_knn import classify
from tui_knn.study import tuning
from tui_knn.study.tuning import cover_hart


@pytest.mark.parametrize("rule", ["concept", "majority", "weighted"])
def test_one_search_gives_every_k(rule):
    train, test = TRAIN.round(), TEST.round()
    run = planned(dataset(train, LABELS, test, TRUTH), "chebyshev", rule=rule)
    separately = [
        classify(train, LABELS, test, k, "chebyshev", rule).predictions for k in range(1, 13)
    ]
    totals = tuning.curve(run, 12).totals
    assert [each.correct for each in totals] == [sum(each == TRUTH) for each in separately]


def test_picking_k_sees_training_objects_only():
    curves = []
    for truth in TRUTH, TRUTH[::-1] * 0:
        run = planned(dataset(TRAIN, LABELS, TEST, truth), rule="weighted")
        curves.append([each.correct for each in tuning.training_curve(run, 9).totals])
    peers = (KNeighborsClassifier(k, weights="distance").fit(TRAIN, LABELS) for k in range(1, 10))
    assert curves == [[sum(peer.predict(None) == LABELS) for peer in peers]] * 2


def test_cover_hart():
    assert cover_hart(0.18, 2) == pytest.approx((0.10, 0.18))
    assert cover_hart(0.34, 3) == pytest.approx((0.20, 0.34))
    assert cover_hart(0.51, 2) is None
    data = dataset([[0, 1], [2, 1], [2, 1], [9, 1]], [0, 1, 1, 1], [[1, 1], [9, 1]], [1, 1])
    assert tuning.bracket(planned(data)).error == pytest.approx(1 / 6)  # a fair draw of 1 in 3
    assert tuning.bracket(planned(data, "cosine")) is None


def test_a_group_does_not_vote_for_itself_when_k_is_picked(run):
    job = "tune --pick --metric euclidean --max-k 5", sittings(40)
    assert "picks k = 1 (100.0%)" in " ".join(run(*job, "--ignore", "person").out.split())
    page = " ".join(run(*job, "--group", "person").out.split())
    assert float(re.search(r"by group on the .* picks k = \d \(([\d.]+)%", page)[1]) < 80
