"""The numbers that pages and panes show, against calculations that share nothing with them."""

import csv
import re

import numpy as np
import pytest
from scipy.stats import binomtest

from tests import lopsided
from tests.app.driving import opened
from tests.lopsided import CLASSES, LABELS, METRICS, TEST, TRAIN, TRUTH, answers, correct
from tests.making import write
from tui_knn.knn.scores import chance_of_lead

HEADER = "ant bee cat No. of obj. Accuracy Coverage"


def words(page):
    """The text of a page in any format, or of a screen."""
    return " ".join(re.sub(r"<[^>]+>|[|│─\\]", " ", page).split())


def totals(metric):
    right, covered = correct(metric), sum(given >= 0 for given in answers(metric))
    return right, covered, f"{right / covered:.3f}", f"{covered / len(TEST):.3f}"


def assert_matrix(page, metric):
    assert HEADER in page
    for row in lopsided.matrix(metric):
        assert " ".join(row) in page
    right, covered, accuracy, coverage = totals(metric)
    assert f"accuracy {accuracy} ({right}/{covered})" in page
    assert f"coverage {coverage} ({covered}/{len(TEST)})" in page


def assert_ranking(page):
    assert "95% interval Accuracy Coverage" in page
    places = []
    for metric in sorted(METRICS, key=correct, reverse=True):
        right, _, accuracy, coverage = totals(metric)
        low, high = binomtest(right, len(TEST)).proportion_ci(method="wilson")
        start = f"{metric.title()} {right}/{len(TEST)} {right / len(TEST):.2%}"
        found = re.search(rf"{start} \S+ {low * 100:.1f}–{high:.1%} {accuracy} {coverage}", page)
        places.append((-right, found.start()))
    assert sorted(places) == sorted(places, key=lambda place: place[1])


def test_the_problem_is_lopsided():
    rows = lopsided.matrix("chebyshev")[:3]
    counts = np.array([row[1:4] for row in rows])
    assert (counts != counts.T).any()
    assert all(row[-2] != row[-1] != "1.000" for row in rows)


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_the_reports_matrix_and_ranking(form, run):
    report = f"report --format {form}", *lopsided.files()
    assert_matrix(words(run(*report, "--metric", "chebyshev").out), "chebyshev")
    assert_ranking(words(run(*report).out))


def test_the_matrix_as_csv(run):
    text = run("report --table matrix --metric chebyshev", *lopsided.files()).out
    header, *rows = csv.reader(text.splitlines())
    assert " ".join(header[2:-1]) == HEADER
    for row, expected in zip(rows, lopsided.matrix("chebyshev"), strict=False):
        assert row[1] == expected[0]
        found = [float(cell) for cell in row[2:-1] if cell]
        assert found == pytest.approx([*map(float, expected[1:])], abs=0.0005)


async def test_the_matrix_and_ranking_panes():
    async with opened(*lopsided.files(), pane="matrix", show="chebyshev") as user:
        assert_matrix(words(user.screen), "chebyshev")
        assert_ranking(words(await user.press("5")))


@pytest.mark.parametrize(("objects", "is_luck"), [(2, True), (30, False)])
def test_the_verdict_on_a_lead(objects, is_luck, run):
    """Manhattan gets every object right, and Chebyshev none."""
    files = write("a", "0 5 A\n4 4 B"), write("b", "0 0 A\n" * objects)
    verdict = words(run("report -k 1 --metric chebyshev --metric manhattan", *files).out)
    assert ("may be luck" in verdict, "Manhattan leads" in verdict) == (is_luck, not is_luck)


async def test_each_attribute_pulls_to_the_class_that_it_brings_nearer():
    number = next(at for at, given in enumerate(answers("manhattan")) if 0 <= given != TRUTH[at])
    gaps = np.abs(np.array(TRAIN, float) - np.array(TEST[number], float))
    means = {}
    for label in answers("manhattan")[number], TRUTH[number]:
        own = gaps[np.array(LABELS) == label]
        means[CLASSES[label]] = own[np.argsort(own.sum(axis=1), kind="stable")[:2]].mean(axis=0)
    async with opened(*lopsided.files(), show="manhattan", number=number + 1) as user:
        page = words(await user.press("y"))
    found = re.findall(r"(legs|span|mass) \d+ \S (\w+) ([\d.]+)", page)
    expected = [
        (name, min(means, key=lambda label: means[label][at]), f"{pull:g}")
        for at, name in enumerate(["legs", "span", "mass"])
        if (pull := np.ptp([each[at] for each in means.values()]))
    ]
    assert sorted(found) == sorted(expected) != []


@pytest.mark.parametrize(("metric", "radius"), [("euclidean", 10), ("manhattan", 14)])
async def test_the_maps_ball_reaches_the_last_voter(metric, radius):
    train = write("a", "-30 -30 A\n30 30 B\n-30 30 A\n30 -30 B\n6 8 A")
    settings = {"k": 1, "rule": "majority"}
    async with opened(
        train, write("b", "0 0 A"), pane="map", show=metric, size=(120, 48), settings=settings
    ) as user:
        rows = [row.partition("⠤ ball")[0] for row in user.screen.split("\n")]
    ticks = next(row for row in rows if re.search(r" -20 .* 0 .* 20 ", row))
    unit = 40 / (ticks.index(" 20 ") + 2 - (ticks.index(" -20 ") + 2))
    dots = [found.start() for row in rows for found in re.finditer("[\u2801-\u28ff]", row)]
    assert (max(dots) - min(dots)) * unit / 2 == pytest.approx(radius, abs=unit)


async def test_tune_follows_every_setting():
    how = {}
    async with opened(*lopsided.files(), pane="tune") as user:
        for key, change in (
            ("", {}),
            ("s", {"scale": "minmax"}),
            ("r", {"rule": "majority"}),
            ("t", {"ties": "first"}),
        ):
            page, how = words(await user.press(key)).replace("*", ""), how | change
            for metric in "euclidean", "chebyshev":
                scores = (100 * correct(metric, k, **how) / len(TEST) for k in range(1, 7))
                assert " ".join([metric.title(), *(f"{each:.1f}" for each in scores)]) in page


def test_the_tuning_page(run):
    page = words(run("tune --metric canberra --metric manhattan", *lopsided.files()).out)
    for k in range(1, 7):
        scores = (100 * correct(metric, k) / len(TEST) for metric in ("canberra", "manhattan"))
        assert " ".join([str(k), *(f"{each:.2f}" for each in scores)]) in page.replace("*", "")


def test_the_traces_distances_and_voters(run):
    job = "trace --metric euclidean --rule majority -k 3 --ties first --object 20"
    page = words(run(job, *lopsided.files()).out)
    distances = np.linalg.norm(np.array(TRAIN, float) - np.array(TEST[19], float), axis=1)
    for row, distance in enumerate(distances):
        assert f"y{row + 1} {CLASSES[LABELS[row]]} {distance:.3f}" in page
    voters = sorted(np.argsort(distances, kind="stable")[:3] + 1)
    assert re.findall(r"▸ y(\d+)", page) == [*map(str, voters)]


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (5, 0), (6, 0), (9, 30), (5000, 5200)])
def test_the_sign_test(wins, losses):
    expected = binomtest(wins, wins + losses).pvalue if wins else 1
    assert chance_of_lead(wins, losses) == pytest.approx(expected)


def test_metrics_that_are_level_share_first_place(run):
    page = run("report --sample worked --metric euclidean --metric cosine --rule majority -k 6").out
    assert "Euclidean and Cosine share first place." in page


def test_a_small_lead_that_is_never_paid_back_is_no_luck(run):
    """The two intervals overlap, but all seven objects on which the metrics differ go one way."""
    test = write("b", "0 0 A\n" * 7 + "0 6 A\n" * 50 + "0 6 B\n" * 50)
    report = run(
        "report -k 1 --metric chebyshev --metric manhattan", write("a", "0 5 A\n4 4 B"), test
    )
    assert "Manhattan leads" in report.out


async def test_no_bayes_error_lies_above_an_error_beside_it(run):
    assert "50.0% to 50.0%" not in (page := run("tune --sample ball").out)
    assert "too sparse" in page
    results = run("tune --sample ball --format json").json["results"]
    assert not any((each["cover_hart"] or {}).get("bayes_error") for each in results)
    async with opened(sample="ball", pane="tune") as user:
        assert "too sparse" in user.words
