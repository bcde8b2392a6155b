"""The automatic choice."""

import re

import numpy as np
import pytest

from tests.making import (
    dataset,
    hidden_signal,
    hidden_signal_file,
    planned,
    write,
)
from tests.shared import EVERYDAY, needs_shared
from tui_knn import KNNClassifier
from tui_knn.knn import auto
from tui_knn.knn.auto import choose
from tui_knn.knn.method import Auto
from tui_knn.knn.model import Model
from tui_knn.knn.space import Training
from tui_knn.memory import Memory


def training(values, labels):
    return Training(values, labels, np.arange(values.shape[1]) == 1, 2)


def test_the_choice_rescues_a_poor_result_and_is_an_ordinary_setting(run):
    job = f"report {hidden_signal_file()} --format json"
    plain, chosen = run(f"{job} --metric euclidean").json, run(f"{job} --auto").json
    (result,) = chosen["results"]
    assert plain["results"][0]["accuracy"] < 0.65 < 0.85 < result["accuracy"]
    flags = [
        f"--{name.replace('_', '-')}={chosen[name]}"
        for name in ("rule", "ties", "scale", "nominal_metric")
    ]
    weights = ",".join(f"{name}={each}" for name, each in (chosen["weights"] or {}).items())
    typed = run(job, *flags, "-k", chosen["k"], "--metric", result["metric"], "--weights", weights)
    assert typed.json["results"] == chosen["results"]
    assert re.search(
        r"went from [\d.]+% to [\d.]+%: the vote .*scaling.* \+",
        " ".join(run("report table.csv --auto").out.split()),
    )


def spread(random, labels):
    return random.normal(size=(len(labels), 20)) * (1 + labels[:, None])


def proportions(random, labels):
    shapes = 1 + 0.15 * np.eye(8)[labels] + random.normal(0, 0.03, (len(labels), 8))
    return shapes * random.lognormal(size=(len(labels), 1))


def clouds(random, labels):
    return random.normal(size=(len(labels), 20)) + 0.8 * labels[:, None]


@pytest.mark.parametrize(
    ("kind", "metric"), [(spread, "canberra-abs"), (proportions, "cosine"), (clouds, "euclidean")]
)
def test_the_metric_suits_the_way_in_which_the_classes_differ(kind, metric):
    labels = np.arange(1000) % 2
    values = kind(np.random.default_rng(0), labels)
    rows = Training(values, labels, np.zeros(values.shape[1], bool), 2)
    choice = choose(rows, Auto())
    assert choice.method.metric == metric
    assert choice.steps[-1][1] == choice.chosen.score


def test_a_tiny_class_does_not_hold_k_down():
    """Concept sums would allow k = 1 only."""
    labels = np.r_[np.arange(400) % 2, 2, 2]
    values = np.random.default_rng(0).normal(labels[:, None], size=(402, 2))
    method = choose(Training(values, labels, np.zeros(2, bool), 3), Auto()).method
    assert method.rule == "weighted"
    assert method.k > 9


def test_a_large_table_is_judged_on_a_sample_that_ignores_the_order(monkeypatch):
    monkeypatch.setattr(auto, "MOST_VOTERS", 200)
    monkeypatch.setattr(auto, "MOST_JUDGED", 100)
    values, labels = hidden_signal(5000)
    one, other = (choose(training(values[::step], labels[::step]), Auto()) for step in (1, -1))
    assert len(one.rows) == 100
    assert (one.method, one.steps) == (other.method, other.steps)


@pytest.mark.parametrize("voters", [200, 5000])
def test_shares_after_a_choice_are_those_of_its_settings(monkeypatch, voters):
    monkeypatch.setattr(auto, "MOST_VOTERS", voters)
    monkeypatch.setattr(auto, "MOST_JUDGED", 100)
    rows, memory = training(*hidden_signal(1000)), Memory()
    method = choose(rows, Auto(), memory=memory).method
    afresh = auto.calibrate(Model(rows, method))
    kept = memory.recall((auto.calibrate, rows, method), lambda: afresh)
    assert (kept.exponent, kept.offset) == pytest.approx((afresh.exponent, afresh.offset))


def test_what_is_given_is_held_even_at_its_default(run):
    first = run(
        "report --auto --scale none --rule concept -k 4 --metric chebyshev --format json",
        hidden_signal_file(),
    ).json
    assert [first["scale"], first["rule"], first["k"], first["results"][0]["metric"]] == [
        "none",
        "concept",
        4,
        "chebyshev",
    ]
    assert run(first["command"].removeprefix("tui-knn")).json == first


def test_the_choice_never_looks_at_the_test_file(run):
    tests = (
        hidden_signal_file("one.csv", seed=1),
        write("two.csv", "signal,word,u,v,w,x,y,z\n1e9,aaa,0,0,0,0,0,0"),
    )
    one, two = (
        run("report --auto --format json", hidden_signal_file(), test).json for test in tests
    )
    assert all(one[name] == two[name] for name in ("k", "rule", "scale", "weights", "choice"))


def test_each_fold_chooses_and_the_trace_shows_its_setting(run):
    job = f"{hidden_signal_file()} --auto --cv 3"
    (result,) = run(f"report {job} --format json").json["results"]
    (traced,) = run(f"trace {job} --format json").json["results"]
    assert [each["decision"] for each in traced["objects"]] == result["predictions"]
    assert {each["setting"]["k"] for each in traced["objects"]} == {
        each["k"] for each in result["folds"]
    }
    assert "Its fold chose k = " in run(f"trace {job} --object 1").out
    assert run(f"tune {job} --pick").status == 0


def test_no_order_and_no_name_changes_the_choice_or_the_shares():
    values, labels = hidden_signal()
    new, _ = hidden_signal(40, seed=1)

    def fitted(rows, columns, names):
        model = KNNClassifier(auto=True).fit(
            values[rows][:, columns], np.array(names)[labels][rows]
        )
        return model.setting_["k"], model.setting_["metric"], model.predict_proba(new[:, columns])

    same, reverse = np.s_[:], np.s_[::-1]
    k, metric, shares = fitted(same, same, ["a", "b"])
    for rows, columns in (reverse, same), (same, reverse):
        assert fitted(rows, columns, ["a", "b"]) == (k, metric, pytest.approx(shares))
    assert fitted(same, same, ["z", "b"]) == (k, metric, pytest.approx(shares[:, ::-1]))


def test_a_rare_class_is_not_given_up_for_an_easy_score():
    """Always answering the common class is right 96% of the time, and so is a useless distance."""
    random = np.random.default_rng(0)
    telling, noise = random.normal(size=2400), random.normal(0, 1000, 2400)
    labels = (telling + random.normal(0, 0.6, 2400) > 2).astype(int)
    result = planned(dataset(np.c_[telling, noise], labels), metrics=(), auto=True).result()
    assert result.run.method.scale != "none"
    assert result.scores.per_class[1].score > 0.25


@needs_shared
def test_defaulters_are_found(run):
    (result,) = run("report --auto --format json", EVERYDAY / "default.csv").json["results"]
    assert result["per_class"][1]["objects"] == 100
    assert result["matrix"][1][1] >= 25
