"""A trace has the right distances, and whatever it prints as arithmetic can be checked."""

import math
import random
import re

import numpy as np
import pytest

from tests import lopsided
from tests.lopsided import CLASSES, LABELS, TEST, TRAIN
from tests.making import write
from tests.views.pages import words
from tui_knn.study import case

NUMBER = r"\d+(?:\.\d+)?(?:e[-+]\d+)?"

ADDEND = rf"(?:\d+×)?(?:1/)?\(?√?{NUMBER}(?:/\d+)?\)?"

SUM = re.compile(rf"(?<=  )({ADDEND}(?: \+ {ADDEND})+) ([=≈]) ({NUMBER})  ")

FORMULA = re.compile(rf"d\(\w+, \w+\) = ([^=≈Σ]+) ([=≈]) (√?{NUMBER}(?:/\d+)?)(?=  |$)", re.M)


def calculated(printed):
    text = re.sub(r"√(\d+)", r"√(\1)", re.sub(r"\|([^|]+)\|", r"abs(\1)", printed))
    for sign, python in {"√": "sqrt", "−": "-", "×": "*", "²": "**2", "^": "**"}.items():
        text = text.replace(sign, python)
    return eval(text, {"sqrt": math.sqrt})


def agrees(working, result):
    places = len(result.partition(".")[2])
    slack = 10**-places / 2 if places else 0
    return abs(calculated(working) - calculated(result)) <= slack + 1e-9


def table(draw, rows, places):
    values = ([round(draw.uniform(1, 9), places) for _ in range(2)] for _ in range(rows))
    return "\n".join(f"{a:g} {b:g} {'AB'[at % 2]}" for at, (a, b) in enumerate(values))


@pytest.mark.parametrize("places", [0, 1, 3])
@pytest.mark.parametrize("how", ["", "-k 3 --scale standard", "--rule weighted -k 3"])
def test_sums_add_up_or_say_that_they_are_rounded(places, how, run):
    draw = random.Random(f"{places}{how}")
    files = write("a", table(draw, 8, places)), write("b", table(draw, 12, places))
    metrics = "--metric euclidean --metric manhattan --metric canberra --metric minkowski:3"
    page = run(f"trace {metrics} {how} --format markdown", *files).out
    page = re.sub(r"(?<!\\)\|", " ", page).replace("\\", "")
    sums, formulas = SUM.findall(page), FORMULA.findall(page)
    assert len(sums) > 10 < len(formulas)
    for working, sign, result in sums:
        assert agrees(working, result) == (sign == "="), (working, sign, result)
        if re.fullmatch(r"[\d. +]+", working) and "." in working:
            assert len({len(each) for each in re.findall(r"\.\d+", f"{working} {result}")}) == 1
    for working, sign, result in formulas:
        assert sign == "≈" or agrees(working, result), (working, result)
    assert not re.search(r"√\d+\.\d", page)


def test_a_sum_of_rounded_parts(run):
    files = write("a", "0.8926 A\n0.9926 A\n5 B\n6 B"), write("b", "0 A")
    page = run("trace --metric manhattan", *files).out
    assert "0.893 + 0.993 ≈ 1.885" in page
    assert "5.000 + 6.000 = 11.000" in page


def test_a_column_of_rounded_terms(run):
    files = write("a", "1.23444 1.23444 A\n5 5 B"), write("b", "0 0 A")
    assert re.search(r"sum ≈ +2.469", run("trace --metric manhattan", *files).out)


def test_the_traces_distances_and_voters(run):
    job = "trace --metric euclidean --rule majority -k 3 --ties first --object 20"
    page = words(run(job, *lopsided.files()).out)
    distances = np.linalg.norm(np.array(TRAIN, float) - np.array(TEST[19], float), axis=1)
    for row, distance in enumerate(distances):
        assert f"y{row + 1} {CLASSES[LABELS[row]]} {distance:.3f}" in page
    voters = sorted(np.argsort(distances, kind="stable")[:3] + 1)
    assert re.findall(r"▸ y(\d+)", page) == [*map(str, voters)]


@pytest.mark.parametrize(
    "options", ["--rule weighted", "--cv 4 --rule majority", "--loo", "--loo --scale minmax"]
)
def test_objects_traced_together_read_as_when_traced_alone(options, run, monkeypatch):
    command = f"trace --sample iris --metric euclidean {options}"
    together = run(command).out
    monkeypatch.setattr(case, "MOST_AT_ONCE", 1)
    assert run(command).out == together
    assert together.count(", so ") >= 45
