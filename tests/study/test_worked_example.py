"""Every number of the worked example."""

import numpy as np
import pytest

from tests.making import sample
from tui_knn.study.case import examine
from tui_knn.views.explanation import Explanation


@pytest.mark.parametrize(
    ("number", "squares", "voters", "sums", "decision"),
    [
        (0, [3, 65, 2, 114, 3, 2], ["y3 y1", "y6 y5"], ["√2 + √3", "√2 + √3"], -1),
        (1, [1, 83, 2, 166, 15, 2], ["y1 y3", "y6 y5"], ["1 + √2", "√2 + √15"], 0),
        (2, [197, 117, 182, 50, 129, 182], ["y2 y3", "y4 y5"], ["√117 + √182", "√50 + √129"], 1),
        (3, [172, 182, 167, 151, 130, 167], ["y3 y1", "y5 y4"], ["√167 + √172", "√130 + √151"], 1),
    ],
)
def test_distances_votes_and_decision(number, squares, voters, sums, decision):
    case = examine(sample("worked"), number)
    working, explanation = case.working, Explanation(case)
    assert working.distances.middle[np.argsort(working.rows)] ** 2 == pytest.approx(squares)
    assert [" ".join(map(case.name_of, working.voters(label))) for label in (0, 1)] == voters
    assert [explanation.addition(label) for label in (0, 1)] == sums
    assert working.decision == decision


def test_the_report_as_json(run):
    report = run("report --sample worked --metric euclidean --format json").json
    expected = {
        "k": 2, "rule": "concept", "classes": ["2", "4"], "attributes": ["a1", "a2", "a3", "a4"],
        "lines": [1, 2, 3, 4], "notes": [],
    }  # fmt: skip
    assert report.items() >= expected.items()
    result = {
        "metric": "euclidean", "place": 1, "objects": 4, "covered": 3, "correct": 2,
        "accuracy": 2 / 3, "coverage": 0.75, "matrix": [[1, 1], [0, 1]],
        "per_class": [
            {"class": "2", "objects": 2, "accuracy": 0.5, "coverage": 1, "true_positive_rate": 1},
            {"class": "4", "objects": 2, "accuracy": 1, "coverage": 0.5, "true_positive_rate": 0.5},
        ],
        "predictions": [None, "2", "4", "4"],
    }  # fmt: skip
    assert report["results"][0].items() >= result.items()


def test_the_ranking(run):
    results = run("report --sample worked --format json").json["results"]
    assert [(r["place"], r["metric"], r["correct"], r["covered"]) for r in results] == [
        (1, "canberra", 3, 4),
        (2, "euclidean", 2, 3),
        (2, "chebyshev", 2, 3),
        (2, "manhattan", 2, 3),
        (5, "pearson", 2, 4),
    ]
