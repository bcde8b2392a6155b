"""Why a decision went as it did, and which attributes matter."""

import math
import re

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from tests.making import (
    DATA,
    LABELS,
    TEST,
    TRAIN,
    TRUTH,
    dataset,
    hidden_signal_file,
    planned,
    write,
)
from tests.shared import EVERYDAY, needs_shared
from tui_knn import KNNClassifier
from tui_knn.study.case import examine, reasons_for
from tui_knn.study.request import Evaluation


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
    found_radius, log_volume, estimates = case.ball()
    distances = cdist(TEST[:1], TRAIN, peer)[0]
    radius = np.sort(distances)[8]
    volume = unit_ball * radius**3
    assert (found_radius, math.exp(log_volume)) == pytest.approx((radius, volume))
    for each in estimates:
        ki = sum(LABELS[distances <= radius] == each.label)
        found = each.ki, each.prior, math.exp(each.log_likelihood), each.posterior
        assert found == pytest.approx((ki, 1 / 3, ki / (40 * volume), ki / 9))
    assert case.working.best[estimates[0].label]


def shared_by_all_neighbours():
    """The word decides, so every near object has the same one. The numbers are noise."""
    random = np.random.default_rng(0)
    sexes, classes = [*"fmm"] * 30, [*"yyn", *"ynn" * 29]
    rows = (
        f"{random.random():.3f},{sex},{random.random():.3f},{label}"
        for sex, label in zip(sexes, classes, strict=True)
    )
    return write("a.csv", "\n".join(["u,sex,v,kept", *rows])), write("b.csv", "u,sex,v\n.5,m,.5")


@pytest.mark.parametrize("rule", ["concept", "majority", "weighted"])
def test_an_attribute_that_all_neighbours_share_comes_first(rule, run):
    job = f"trace --metric manhattan --rule {rule} --object 1", *shared_by_all_neighbours()
    (traced,) = run(*job, "--format", "json").json["results"][0]["objects"]
    first, *rest = traced["why"]
    assert (first["attribute"], first["flip"]) == ("sex", {"value": "f", "decision": "y"})
    assert first["effect"] == pytest.approx(1 / 3, abs=0.05)
    assert all(abs(each["effect"]) < 0.1 for each in rest)
    assert re.search(r"sex +m +0.3\d .* f +▲ y", run(*job).out)


def test_an_effect_is_the_mean_fall_in_the_share_and_a_flip_flips():
    train = TRAIN.round()  # so few values that all are tried
    model = KNNClassifier(4, metric="manhattan").fit(train, LABELS)
    run = planned(dataset(train, LABELS, TEST, TRUTH), "manhattan", k=4, ties="commonest")
    flips = 0
    for number in range(6):
        reasons = reasons_for(examine(run, number))
        assert reasons.shares == pytest.approx(model.predict_proba(TEST[[number]])[0])
        for each in reasons.effects:
            rows = np.tile(TEST[number], (len(train), 1))
            rows[:, each.attribute] = train[:, each.attribute]
            fall = reasons.shares[reasons.winner] - model.predict_proba(rows)[:, reasons.winner]
            assert each.effect == pytest.approx(fall.mean(), abs=2e-4)
            assert (each.flip is None) == (model.predict(rows) == reasons.winner).all()
            if each.flip:
                rows[0, each.attribute], label = each.flip
                assert model.predict(rows[:1])[0] == label != reasons.winner
                flips += 1
    assert flips > 3


def test_an_object_that_is_left_out_has_no_say_in_its_own_reasons():
    data = dataset([[0, 0], [1, 0], [5, 0], [6, 0], [7, 0]], [1, 0, 1, 1, 0])
    case = examine(planned(data, rule="majority", k=1, evaluation=Evaluation(loo=True)), 0)
    first, second = reasons_for(case).effects
    assert (first.effect, first.flip[0], second.effect) == (0.5, 5, 0)


def test_explain_gives_the_reasons():
    assert "flips at" in str(KNNClassifier().fit(TRAIN, LABELS).explain(TEST[0]))


@pytest.mark.parametrize("way", ["", "--loo", "--cv 3 --auto", "new.csv"])
def test_importance_finds_the_signal_whatever_the_weights(way, run):
    write("new.csv", "signal,word,u,v,w,x,y,z\n1,w1,0,0,0,0,0,0")
    job = f"report {hidden_signal_file()} {way} --scale standard --metric manhattan"
    assert "importance" not in run(job, "--format", "json").json["results"][0]
    found = run(job, "--format", "json", "--importance").json["results"][0]["importance"]
    assert max(found, key=found.get) == "signal"
    assert found["signal"] > 5 * max(abs(found[name]) for name in "uvwxyz")


def test_a_report_shows_importance_and_leaves_the_weights_to_the_trace(run):
    job = f"{hidden_signal_file()} --weights learn --metric manhattan"
    page = run(f"report {job} --importance").out
    assert re.search(r"importance\s+signal +0\.\d+ +━", page)
    assert "Weights" not in page
    assert "do not measure their importance" in run(f"trace {job} --object 1").out


@needs_shared
def test_sex_decides_for_passenger_892(run):
    files = (EVERYDAY / f"titanic-{part}.csv" for part in ("train", "new"))
    (result,) = run("trace --auto --object 892 --format json", *files).json["results"]
    first = result["objects"][0]["why"][0]
    assert (first["attribute"], first["flip"]["value"]) == ("Sex", "female")
