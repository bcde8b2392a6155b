"""The score to expect, where rows are independent and where they are not."""

import re
from pathlib import Path

import numpy as np
import pytest

from tests.making import (
    dataset,
    sittings,
    table,
    write,
)
from tests.shared import EVERYDAY, SHARED, needs_shared
from tui_knn.study import plan
from tui_knn.study.expected import expected_score
from tui_knn.study.request import Request


def predicted(run, *job):
    """What predict expects, and the share of the new objects that it gets right."""
    outcome = run("predict --format json", *job)
    right = re.search(r"with a class, the score is ([\d.]+)%", outcome.err)
    return outcome.json["expected"], float(right[1]) / 100


def weak_signal(count, seed, name, copies=1, copied=None):
    random = np.random.default_rng(seed)
    labels = np.arange(count) % 2
    values = random.normal(size=(count, 5)) + 0.3 * labels[:, None]
    rows = random.permutation(np.r_[:count, np.tile(np.arange(count)[:copied], copies - 1)])
    return table(values[rows], np.array([*"ab"])[labels[rows]], name)


def test_independent_rows_are_shuffled(run):
    files = weak_signal(600, 0, "a.csv"), weak_signal(1000, 1, "b.csv")
    expected, truth = predicted(run, *files)
    assert expected["tested"] == "shuffled"
    assert expected["score"] == pytest.approx(truth, abs=0.05)
    assert run("report --format json", files[0]).json["in_runs"] is None


def test_choosing_does_not_flatter_on_noise(run):
    scores = []
    for random in map(np.random.default_rng, range(4)):
        data = dataset(random.random((120, 30)), np.arange(120) % 2, random.random((20, 30)))
        planned = plan.prediction_plan(data, Request(auto=True))
        found = expected_score(planned.runs[0], planned.choice)
        scores.append(found.figures.score)
    assert np.mean(scores) < 0.55


@pytest.mark.parametrize("copied", [None, 360], ids=["all", "some"])
@pytest.mark.parametrize("options", ["", "-k 1"])
def test_repeated_rows_do_not_flatter(options, copied, run):
    files = weak_signal(1200, 0, "a.csv", 2, copied), weak_signal(2000, 1, "b.csv")
    expected, truth = predicted(run, *files, *options.split())
    assert expected["tested"] == "in runs"
    assert expected["score"] == pytest.approx(truth, abs=0.05)


def test_one_new_row_is_enough_to_show_repeated_rows_but_not_to_doubt_others(run):
    new = write("new.csv", "u,v,w,x,y\n2,2,-2,2,0")
    for copies, tested in (1, "shuffled"), (2, "in runs"):
        outcome = run("predict -k 1 --format json", weak_signal(200, 0, "a.csv", copies), new)
        assert ("lie farther" in outcome.err) == (tested == "in runs")


@pytest.mark.parametrize(
    ("options", "tested"),
    [
        ("--ignore person", "in runs"),
        ("--ignore person --in-order", "in runs"),
        ("--group person", "by group"),
    ],
)
def test_new_people_are_harder_than_known_ones(options, tested, run):
    files = sittings(200, 4), sittings(600, 1, seed=1, name="new.csv")
    expected, truth = predicted(run, *files, *options.split())
    assert expected["tested"] == tested
    assert expected["score"] == pytest.approx(truth, abs=0.07)


def test_no_score_is_given_where_none_can_be_had(run):
    header, *rows = Path(sittings(60)).read_text().splitlines()
    write("table.csv", "\n".join([header, *np.random.default_rng(0).permutation(rows)]))
    job = "predict table.csv --format json", sittings(60, 1, seed=1, name="new.csv")
    outcome = run(*job, "--ignore", "person")
    assert outcome.json["expected"] is None
    assert "cannot be estimated" in outcome.err
    assert "pass --group" in outcome.err
    assert run(*job, "--group", "person").json["expected"]["score"] < 0.8


def test_the_expected_score_heeds_dropped_lines(run):
    """Each object has a near one of the other class, until those are dropped."""
    values = np.r_[np.arange(40), np.arange(40) + 100][:, None].astype(float)
    file = table(np.r_[values, values[::2] + 0.25], [*"a" * 40, *"b" * 60, *"a" * 20])
    job = "predict -k 1 --format json", file, file
    assert run(*job).json["expected"]["score"] < 0.55
    assert run(*job, "--drop-lines", "82-121").json["expected"]["score"] == pytest.approx(80 / 120)


@pytest.mark.parametrize("options", ["-k 1", "--auto", "--cv 3 -k 1", "--loo -k 1"])
@pytest.mark.parametrize("kind", ["runs", "twins"])
def test_a_report_puts_the_score_in_runs_beside_one_that_flatters(kind, options, run):
    job = [sittings(60), "--ignore", "person"] if kind == "runs" else [weak_signal(150, 0, "a", 3)]
    report = run(f"report {options} --format json", *job).json
    best, other = report["results"][0], report["in_runs"]
    assert best["correct"] / best["objects"] > 0.88 > 0.72 > other["score"]
    page = " ".join(run(f"report {options}", *job).out.split())
    assert f"shuffled, but {other['score']:.1%}" in page


def test_runs_that_move_nothing_and_a_test_that_is_not_shuffled_get_no_second_score(run):
    assert run("report --sample iris --format json").json["in_runs"] is None
    assert run("report --in-order --ignore 1 --format json", sittings()).json["in_runs"] is None
    assert run("report --group 1 --format json", sittings()).json["in_runs"] is None


@needs_shared
@pytest.mark.parametrize(
    ("stem", "least"), [("wrong/twice", 0.55), ("data/everyday/occupancy", 0.97)]
)
def test_the_estimate_comes_true_on_shared_tables(stem, least, run):
    expected, truth = predicted(run, *(SHARED / f"{stem}-{part}.csv" for part in ("train", "new")))
    assert expected["score"] == pytest.approx(truth, abs=0.05)
    assert truth >= least


@needs_shared
def test_parkinsons_scores_as_it_does_on_new_people(run):
    report = run("report --auto --format json", EVERYDAY / "parkinsons.csv").json
    assert report["in_runs"]["score"] == pytest.approx(0.74, abs=0.05)
