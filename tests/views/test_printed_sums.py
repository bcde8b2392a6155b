"""Whatever is printed as arithmetic can be checked with a calculator."""

import math
import random
import re

import pytest

from tests.app.driving import opened
from tests.making import write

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


async def test_a_name_that_is_a_number_cannot_be_read_as_a_value():
    rows = (f"{at + 101},{at * 7 % 11},{at * 5 % 13},{'AB'[at % 2]}" for at in range(20))
    async with opened(write("a.csv", "id,p,q,class\n" + "\n".join(rows)), number=1) as user:
        assert re.search(r"d\(#1\d\d, #1\d\d\).* so #1\d\d (gets|is)", user.words)
        last = re.findall(r"│ (#1\d\d) +[AB]", user.screen)[-1]
        await user.press("g")
        await user.type(last)
        assert f"{last} = (" in await user.press("enter")
