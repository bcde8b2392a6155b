"""Evaluation, tuning, the Bayes reading, the reasons and the map, against other calculations."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import binomtest
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from tests.making import dataset, decisions, planned, sample, spots
from tui_knn import classify
from tui_knn.knn.bayes import cover_hart
from tui_knn.knn.scores import Figures
from tui_knn.progress import Cancelled, watched_by
from tui_knn.study import findings, tuning
from tui_knn.study.case import examine
from tui_knn.study.projection import Plane, Viewport
from tui_knn.study.reasons import reasons_for
from tui_knn.study.request import Evaluation

RANDOM = np.random.default_rng(0)
LABELS, TRUTH = np.arange(120) % 3, np.arange(40) % 3
TRAIN, TEST = (RANDOM.normal(size=(len(of), 3)) * [1, 5, 2] + of[:, None] for of in (LABELS, TRUTH))
DATA = dataset(TRAIN, LABELS, TEST, TRUTH)


def plane_of(case, axes):
    return Plane(case.run.experiment, case.model.space, axes)


@pytest.mark.parametrize(
    ("scale", "scaler"), [("minmax", MinMaxScaler), ("standard", StandardScaler)]
)
def test_each_fold_has_its_own_medians_and_scale(scale, scaler):
    gappy = np.where(np.arange(360).reshape(120, 3) % 17, TRAIN, np.nan)
    settings = {"rule": "weighted", "scale": scale, "evaluation": Evaluation(cv=4)}
    run = planned(dataset(gappy, LABELS), **settings)
    peer = make_pipeline(
        SimpleImputer(strategy="median"), scaler(), KNeighborsClassifier(weights="distance")
    )
    expected = cross_val_predict(peer, gappy, LABELS, cv=PredefinedSplit(run.experiment.fold_of))
    assert run.result().decisions.tolist() == expected.tolist()
    assert run.experiment.sizes.tolist() == [[30, 30, 30]] * 4


def test_the_default_split_takes_three_tenths_of_each_class():
    sizes = [1, 2, 5, 15, 50]
    labels = np.repeat(range(5), sizes)
    run = planned(dataset(np.arange(73.0)[:, None], labels))
    assert np.bincount(run.experiment.truth).tolist() == [0, 1, 2, 5, 15]


@pytest.mark.parametrize(
    ("evaluation", "limit"), [({"loo": True}, 6), ({"cv": 3}, 4), ({"split": 0.5}, 3)]
)
def test_the_limit_of_k_follows_the_evaluation(evaluation, limit):
    data = dataset(np.arange(27.0)[:, None], [0] * 20 + [1] * 7)
    run = planned(data, evaluation=Evaluation(**evaluation))
    assert run.limit.k == limit
    assert "class c1" in run.limit.cause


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


@pytest.mark.parametrize(
    ("metric", "peer", "unit_ball"),
    [
        ("euclidean", "euclidean", 4 / 3 * math.pi),
        ("manhattan", "cityblock", 4 / 3),
        ("chebyshev", "chebyshev", 8),
    ],
)
def test_the_bayes_reading(metric, peer, unit_ball):
    case = examine(planned(DATA, metric, rule="majority", k=9), 0)
    reading, distances = case.bayes(), cdist(TEST[:1], TRAIN, peer)[0]
    radius = np.sort(distances)[8]
    volume = unit_ball * radius**3
    assert (reading.radius, math.exp(reading.log_volume)) == pytest.approx((radius, volume))
    for each in reading.estimates:
        ki = sum(LABELS[distances <= radius] == each.label)
        found = each.votes, each.prior, math.exp(each.log_likelihood), each.posterior
        assert found == pytest.approx((ki, 1 / 3, ki / (40 * volume), ki / 9))
    assert case.working.best[reading.estimates[0].label]


def test_wilson_interval():
    expected = binomtest(31, 40).proportion_ci(method="wilson")
    assert Figures(40, 38, 31, 38).interval == pytest.approx(tuple(expected))


def test_pulls_are_each_attributes_part_in_the_gap():
    run = planned(DATA, "manhattan")
    reasons = reasons_for(examine(run, 5), [run])

    def mean_gaps(label):
        gaps = np.abs(TRAIN[label == LABELS] - TEST[5])
        return gaps[np.argsort(gaps.sum(axis=1))[:2]].mean(axis=0)

    assert reasons.pulls == pytest.approx(mean_gaps(reasons.rival) - mean_gaps(reasons.leader))


def test_findings_in_the_data():
    worked = sample("worked")
    assert findings.conflicts(worked.experiment, 5) == (1, [findings.Conflict([2, 5], [])])
    assert findings.swamping(worked.dataset) is None
    assert findings.swamping(sample("wine").dataset)[0] == ["proline"]
    run = planned(dataset([[1, 2], [2, 1]], [0, 1], [[1, 1], [2, 1]], [0, 1]))
    assert findings.seen_in_training(run.experiment).tolist() == [1]


def test_a_what_if_is_classified_like_a_test_object_and_changes_nothing():
    run = planned(DATA, scale="standard")
    answers = [examine(run, tuple(row)).working.decision for row in TEST]
    assert answers == decisions(DATA, scale="standard")
    assert (DATA.test.values == TEST).all()


def test_the_maps_regions_are_the_decisions_there():
    run = sample("ball", scale="minmax", rule="majority", k=4)
    case = examine(run, 0)
    plane, train = plane_of(case, (1, 0)), run.dataset.train
    view = Viewport.around(plane.corners, 30, 12)
    typed = spots(plane, view)[:, ::-1] * np.ptp(train.values, axis=0) + train.values.min(axis=0)
    expected = classify(train.values, train.labels, typed, 4, rule="majority", scale="minmax")
    regions = plane.regions(run, 0, view).ravel().tolist()
    assert regions == [-1 if label is None else label for label in expected.predictions]
    assert set(regions) == {-1, 0, 1}


def test_components_and_crowded_cells():
    plane = plane_of(examine(planned(DATA), 0), None)
    assert np.abs(plane.points) == pytest.approx(np.abs(PCA(2).fit_transform(TRAIN)))
    crowd = dataset([[0, 0]] * 5 + [[9, 9]], [0, 1, 1, 1, 2, 0], [[1, 1]])
    plane = plane_of(examine(planned(crowd), 0), (0, 1))
    cells = plane.shown(Viewport.around(plane.corners, 20, 10))
    assert plane.labels[cells[cells >= 0]].tolist() == [0, 1]


def test_moving_along_a_component_keeps_the_small_attributes():
    run = sample("wine")
    case = examine(run, 0)
    plane = plane_of(case, None)
    to = plane.place(case.point.numbers)[0] + [50, 0]
    moved = np.array(plane.moved(case, to, Viewport(0, 0, 20, 40, 30, 12)))
    assert moved == pytest.approx(case.values, rel=0.15)
    assert plane.place(moved) == pytest.approx(to, abs=10)


def test_a_cancelled_search_can_be_run_again():
    def cancel(activity, done):
        if "Searching" in activity:
            raise Cancelled

    run = planned(DATA)
    with pytest.raises(Cancelled), watched_by(cancel):
        run.result()
    assert run.result().decisions.tolist() == decisions(DATA)
