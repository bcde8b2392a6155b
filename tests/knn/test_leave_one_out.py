"""Nothing is fitted on what is tested, and a what-if meets every training object."""

import numpy as np
import pytest

from tests.knn.reference import METRICS
from tests.making import dataset, planned, spots, write
from tui_knn import classify
from tui_knn.knn import model
from tui_knn.knn.method import Method
from tui_knn.knn.model import Model, decisions_of
from tui_knn.knn.scales import NOMINAL_METRICS, SCALES
from tui_knn.knn.space import Training
from tui_knn.knn.ties import TIES
from tui_knn.knn.vote import PRIORS, RULES
from tui_knn.study import tuning
from tui_knn.study.case import examine
from tui_knn.study.projection import Plane, Viewport
from tui_knn.study.request import Evaluation

ROUNDS = 4


def awkward(random):
    """Heavy tails, coarse grids, gaps and a word: all that makes one object matter to a fit."""
    count, width = random.choice([25, 90]), random.integers(2, 6)
    labels = np.arange(count) % 3
    values = random.standard_t(random.choice([1, 3, 30]), (count, width)) + labels[:, None]
    values = (values * 10.0 ** random.integers(2, size=width)).round(random.choice([0, 2]))
    values = np.c_[values + random.choice([0, 30]), random.integers(3, size=count)]
    values[random.random(values.shape) < random.choice([0, 0, 0.02, 0.3])] = np.nan
    return Training(values, labels, np.arange(width + 1) == width, 3)


def any_method(random, metric, scale, width):
    rule, ties, words, priors = (
        random.choice([*each]) for each in (RULES, TIES, NOMINAL_METRICS, PRIORS)
    )
    weights = (*random.choice([0, 0.02, 1, 5], width - 1), 0.5) if random.random() < 0.5 else ()
    return Method(2, rule, ties, scale, words, weights, priors, metric=metric)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("metric", METRICS)
def test_one_scan_gives_the_answers_of_a_fit_without_each_object(metric, scale):
    for seed in range(ROUNDS):
        random = np.random.default_rng([seed, *metric.encode()])
        training = awkward(random)
        method = any_method(random, metric, scale, len(training.nominal))
        ks, rows = [[3], [1, 2, 5]][seed % 2], np.arange(len(training))
        fits = (Model(training[rows != row], method) for row in rows)
        apart = [
            decisions_of(fit.tallies(values[None], ks), len(ks), 1)
            for fit, values in zip(fits, training.values, strict=True)
        ]
        together = decisions_of(Model(training, method).tallies_of_own(ks), len(ks), len(rows))
        assert together.tolist() == np.hstack(apart).tolist(), seed


@pytest.mark.parametrize("scale", SCALES)
def test_few_objects_need_a_fit_of_their_own(scale, monkeypatch):
    random, fits = np.random.default_rng(0), []
    labels = np.arange(2000) % 2
    training = Training(random.normal(labels, size=(5, 2000)).T, labels, np.zeros(5, bool), 2)
    fitted = Model(training, Method(scale=scale))
    monkeypatch.setattr(model, "Model", lambda *job: fits.append(job) or Model(*job))
    assert sum(len(tally.objects) for tally in fitted.tallies_of_own()) == 2000
    assert len(fits) < 100


@pytest.mark.parametrize("scale", ["minmax", "standard"])
def test_leave_one_out_is_cross_validation_with_a_fold_for_each(scale, run):
    job = f"--sample wine --scale {scale} --format json"
    left, folded = (run(f"report {job} {way}").json for way in ("--loo", "--cv 178"))
    assert left["results"] == folded["results"]
    left, folded = (
        run(f"tune {job} --metric euclidean {way}").json["results"] for way in ("--loo", "--cv 178")
    )
    assert left == folded


def test_wine_left_out_of_its_own_scale(run):
    job = "report --sample wine --scale minmax --loo --metric euclidean --format json"
    assert run(job).json["results"][0]["correct"] == 171


@pytest.mark.parametrize("way", ["--loo", "--cv 2", "--cv 3 --object 2"])
def test_every_training_object_votes_on_a_what_if(way, run):
    table = write("a", "0 0 A\n5 6 B\n6 5 B\n9 9 A\n8 9 A\n6 6 B")
    job = f"trace {table} --what-if '0 1' -k 1 --rule majority --metric manhattan --format json"
    (case,) = run(f"{job} {way}").json["results"][0]["objects"]
    assert sorted(each["line"] for each in case["neighbours"]) == [1, 2, 3, 4, 5, 6]
    assert case["decision"] == "A"


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_the_maps_regions_lack_only_the_object_that_is_left_out(scale):
    values, labels = np.random.default_rng(0).random((12, 2)), np.arange(12) % 2
    how = {"k": 1, "rule": "majority", "scale": scale}
    run = planned(dataset(values, labels), evaluation=Evaluation(loo=True), **how)
    space = examine(run, 0).model.space
    plane = Plane(run.experiment, space, (0, 1))
    view = Viewport.around(plane.corners, 30, 12)
    cells = space.scaling.undo(spots(plane, view))
    expected = classify(values[1:], labels[1:], cells, **how).predictions
    assert plane.regions(run, 0, view).ravel().tolist() == expected


def test_many_folds_hold_little_memory():
    random = np.random.default_rng(0)
    data = dataset(random.random((2000, 16)), np.arange(2000) % 2)
    run = planned(data, evaluation=Evaluation(cv=300), scale="standard")
    tuning.curve(run, 2)
    held = [value for value, _ in run.experiment.memory._entries.values()]
    assert sum(each.nbytes for each in held) < 1e8
