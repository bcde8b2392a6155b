"""The map's plane, and what-ifs."""

import numpy as np
import pytest
from sklearn.decomposition import PCA

from tests.making import DATA, TEST, TRAIN, dataset, decisions, planned, sample, spots
from tui_knn import classify
from tui_knn.study.case import examine
from tui_knn.study.projection import Plane, Viewport


def plane_of(case, axes):
    return Plane(case.run.experiment, case.model.space, axes)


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
