"""What is said of a poor result, and of the data behind it."""

import numpy as np
import pytest

from tests.making import dataset, planned, rare_class, sample, table, write
from tui_knn.study import expected, remarks
from tui_knn.study.request import Evaluation


def test_findings_in_the_data():
    worked = sample("worked")
    assert remarks.swamping_note(worked) is None
    assert remarks.swamping_note(sample("wine")).text.startswith("proline makes up")
    run = planned(dataset([[1, 2], [2, 1]], [0, 1], [[1, 1], [2, 1]], [0, 1]))
    assert expected.seen_in_training(run.experiment).tolist() == [1]
    run = planned(dataset([[1], [2], [1], [3]], [0, 0, 1, 1]), evaluation=Evaluation(loo=True))
    assert expected.seen_in_training(run.experiment).tolist() == [0, 2]


def test_equal_priors_find_a_rare_class_and_rank_by_the_balanced_score(run):
    job = f"{rare_class()} --loo --rule majority --metric euclidean --metric chebyshev"
    assert (
        "Class ill is never found: 0 of 15. To favour rare classes, pass --priors equal."
        in " ".join(run(f"report {job} -k 25").out.split())
    )
    results = run(f"report {job} -k 25 --priors equal --format json").json["results"]
    assert results[0]["balanced"] >= results[1]["balanced"] > 0.6
    tuned = run(f"tune {job} --priors equal --format json").json["results"][0]
    assert (
        tuned["best_on_test"] == np.argmax(tuned["balanced"]) + 1 != np.argmax(tuned["scores"]) + 1
    )


@pytest.mark.parametrize(
    ("spread", "options", "remark"),
    [
        (
            [1, 1, 1],
            "--metric hamming",
            "does not beat always answering a. To find a better setting, pass --auto.",
        ),
        ([1, 1, 1], "--metric hamming", "are not covered. To settle ties, pass --ties commonest."),
        (
            [900, 700, 1, 1, 1],
            "",
            "u and v make up 100% of the squared distance. To scale, pass --scale",
        ),
    ],
)
def test_a_poor_result_says_so_and_names_what_helps(spread, options, remark, run):
    values = np.random.default_rng(0).normal(size=(90, len(spread))) * spread
    page = run(f"report {options}", table(values, [*"ab"] * 45)).out
    assert remark in " ".join(page.split())


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ("--auto", "To favour rare classes, pass --priors equal --auto."),
        ("--auto --cv 3", "To favour rare classes, pass --priors equal."),
        ("--auto --priors equal", "The attributes may say little about the class."),
    ],
)
def test_what_is_already_in_force_is_not_advised(options, remedy, run):
    page = run(f"report {options}", table(np.ones((60, 2)), [*"aab"] * 20)).out
    assert f"does not beat always answering a. {remedy}" in " ".join(page.split())


@pytest.mark.parametrize("sample", ["worked", "iris"])
def test_a_good_or_a_tiny_result_is_left_in_peace(sample, run):
    assert run(f"report --sample {sample} --format json").json["remarks"] == []


def test_predict_gives_the_remarks_that_report_gives(run):
    job = rare_class(), write("new.csv", "u,v\n0,0"), "--rule", "majority", "-k", 45
    told = run("predict", *job).err
    assert "does not beat always answering well. To find a better setting" in told
    assert "Class ill is never found: 0 of 15." in told
