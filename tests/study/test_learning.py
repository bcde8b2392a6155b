"""Weights and profiles, and that nothing which is learnt sees the test."""

from types import SimpleNamespace

import numpy as np
import pytest

from tests.making import dataset, hidden_signal, hidden_signal_file, planned, write
from tui_knn.knn.method import Method
from tui_knn.knn.space import Space, Training
from tui_knn.study import plan
from tui_knn.study.case import examine
from tui_knn.study.request import Evaluation

LEARNT = [{"auto": True}, {"weights": "learn"}, {"nominal_metric": "vdm"}, {"scale": "rank"}]


@pytest.mark.parametrize("evaluation", [Evaluation(cv=4), Evaluation(loo=True)], ids=["cv", "loo"])
@pytest.mark.parametrize("setting", LEARNT, ids=lambda each: next(iter(each)))
def test_pure_noise_scores_chance(setting, evaluation):
    """Many attributes and rare words are what a leak would feed on."""
    count, scores = 16 if evaluation.loo else 120, []
    for seed in range(3):
        random = np.random.default_rng(seed)
        values = np.c_[random.integers(count // 2, size=(count, 10)), random.random((count, 30))]
        data = dataset(values, np.arange(count) % 2, nominal=range(10))
        scores.append(planned(data, evaluation=evaluation, **setting).result().scores.total.score)
    assert np.mean(scores) < 0.5 + 2.5 * (0.25 / (3 * count)) ** 0.5


@pytest.mark.parametrize("setting", LEARNT, ids=lambda each: next(iter(each)))
def test_leave_one_out_learns_afresh_for_each_object(setting):
    data = dataset(*hidden_signal(16), nominal=[1])
    left, folded = (
        planned(data, evaluation=way, **setting)
        for way in (Evaluation(loo=True), Evaluation(cv=16))
    )
    assert left.result().decisions.tolist() == folded.result().decisions.tolist()
    assert [
        examine(left, at).working.decision for at in range(16)
    ] == left.result().decisions.tolist()


def test_learnt_weights_find_the_signal_and_can_be_typed(run):
    job = (
        f"report {hidden_signal_file()} --metric manhattan --scale standard --format json --weights"
    )
    learnt = run(job, "learn").json
    weights = learnt["weights"]
    assert max(weights, key=weights.get) == "signal"
    assert max(weights.values()) == 1
    assert all(float(f"{each:.2g}") == each for each in weights.values())
    typed = ",".join(f"{name}={weight}" for name, weight in weights.items())
    assert run(job, typed).json["results"] == learnt["results"]


def test_learning_finds_a_signal_that_only_near_neighbours_show():
    """A chequerboard. Each object votes among a shortlist, which must hold its nearest."""
    values = np.random.default_rng(0).random((2000, 5))
    labels = (values[:, :2] * 8).astype(int).sum(axis=1) % 2
    rows = Training(values, labels, np.zeros(5, bool), 2)
    weights = Space(rows, Method(weights="learn")).weights
    assert weights[:2].min() > 4 * weights[2:].max()


@pytest.mark.parametrize(
    ("options", "term"),
    [
        (
            "--metric euclidean --weights x=2,colour=0.5",
            "(2·(3−1))² 16 colour blue red (0.5·[differ])² 0.25",
        ),
        ("--metric canberra --weights 'x = 0,5'", "0.5·|3−90|/|3+90| 29/62"),
        ("--metric manhattan --nominal-metric vdm", "‖(.167 .833)−(.667 .333)‖ 1"),
        ("--metric manhattan --scale rank", "|0.3333−0.1667|"),
    ],
)
def test_the_trace_shows_a_weight_or_a_profile_in_its_term(options, term, run):
    train = write("a", "x,colour,class\n1,red,A\n90,blue,B\n99,green,B")
    page = run(
        f"trace -k 1 --object 1 {options}", train, write("b", "x,colour,class\n3,blue,A")
    ).out
    assert term in " ".join(page.split())


@pytest.mark.parametrize(
    ("weights", "words"),
    [
        ("size=2", "no column"),
        ("class=2", "not in the distance"),
        ("signal=-1", "no weight"),
        ("signal", "Cannot read"),
        ("1-8=0", "Every weight is 0"),
        ("signal=1,1=2", "two weights"),
    ],
)
def test_bad_weights_are_refused(weights, words, run):
    outcome = run("report --weights", weights, hidden_signal_file())
    assert outcome.status == 2
    assert words in outcome.err


@pytest.mark.parametrize("setting", ["--auto", "--weights learn"])
def test_a_long_leave_one_out_is_announced(setting, run, monkeypatch):
    job = f"report {hidden_signal_file(count=12)} --metric manhattan {setting}"
    assert "own learning" not in run(job, "--loo").err
    clock = iter(range(0, 1000, 20))
    monkeypatch.setattr(plan, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    assert "about 4 minutes. To learn only ten times, pass --cv 10" in run(job, "--loo").err
    assert "own learning" not in run(job, "--cv", 3).err
