"""Reading the lopsided problem's figures off a page or a screen."""

import re
from functools import cache

from scipy.stats import binomtest

from tests import lopsided
from tests.lopsided import METRICS, TEST

answers, correct = cache(lopsided.answers), cache(lopsided.correct)  # the reference is slow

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
