"""The page of scores against k, and its chart."""

import random

import numpy as np
import pytest

from tests import lopsided
from tests.lopsided import TEST, correct
from tests.making import write
from tests.views.pages import words
from tui_knn.views.tune import chart


def test_the_tuning_page(run):
    page = words(run("tune --metric canberra --metric manhattan", *lopsided.files()).out)
    for k in range(1, 7):
        scores = (100 * correct(metric, k) / len(TEST) for metric in ("canberra", "manhattan"))
        assert " ".join([str(k), *(f"{each:.2f}" for each in scores)]) in page.replace("*", "")


def test_tune_says_when_its_two_errors_count_ties_differently(run):
    train = write("a", "0 A\n2 B\n9 A\n12 B")
    for test, differs in ("1 A\n9 A", True), ("0 A\n9 A", False):
        page = " ".join(run("tune --metric manhattan", train, write("b", test)).out.split())
        assert ("settles ties by lot" in page) == differs


@pytest.mark.parametrize("seed", range(40))
def test_the_charts_ticks_are_round_and_even_and_its_marker_is_at_the_score(seed):
    draw = random.Random(seed)
    low, span = draw.random(), draw.choice([0, 0.01, 0.2, 1])
    curve = [min(1, low + span * draw.random()) for _ in range(draw.choice([1, 3, 25]))]
    width, height = draw.choice([(76, 8), (76, 11), (156, 34)])
    k = draw.randint(1, len(curve))
    rows = [each.plain for each in chart([curve], 0, k, width, height)]
    assert len(rows) == height
    assert {len(row) for row in rows[:-1]} == {width}
    ticks = {at: float(row.partition("%")[0]) for at, row in enumerate(rows) if "%" in row}
    (apart,), (step,) = set(np.diff([*ticks])), set(-np.diff([*ticks.values()]).round(6))
    assert f"{step:g}".strip("0.") in "125"
    assert 0 <= min(ticks.values()) < max(ticks.values()) <= 100
    marked = min((row.index("●"), at) for at, row in enumerate(rows) if "●" in row)[1]
    read = max(ticks.values()) - (marked - min(ticks)) * step / apart
    assert read == pytest.approx(100 * curve[k - 1], abs=0.63 * step / apart)
    if len(curve) > 1:
        assert sum(any(row[at] != " " for row in rows[:-1]) for at in range(6, width)) == width - 6


@pytest.mark.parametrize("height", range(1, 12))
def test_every_curve_ends_inside_a_chart_of_any_height(height):
    draw = random.Random(height)
    for _ in range(30):
        curves = [[draw.choice([0, 1, draw.random()]) for _ in range(2)] for _ in range(3)]
        ends = [each.plain[-1] for each in chart(curves, 1, 1, 40, height)[:-1]]
        assert "▲" in ends
        if "●" in ends:
            assert (ends.index("●") < ends.index("▲")) == (curves[0][1] > curves[1][1])


def test_no_bayes_error_lies_above_an_error_beside_it(run):
    page = run("tune --sample ball").out
    assert "50.0% to 50.0%" not in page
    assert "too sparse" in page
    results = run("tune --sample ball --format json").json["results"]
    assert not any((each["cover_hart"] or {}).get("bayes_error") for each in results)
