"""The Trace pane."""

import re
from pathlib import Path

import pytest

from tests.app.driving import opened
from tests.making import write
from tui_knn.classroom.recipes import Recipe, write_drawn
from tui_knn.study.run import Run


async def test_stepping_through_the_worked_example():
    async with opened() as user:
        assert "DISTANCES" in user.screen
        assert "space step" in user.screen
        assert (await user.press("space space")).count("√2 + √3 = 3.146") == 2
        assert "0 correct, 0 wrong, 1 not covered" in await user.press("space")
        assert "x2 = (1, 2, 1, 1)" in await user.press("space")
        assert "equally near" in await user.press("backspace")
        assert "x4 = " in await user.press("n")
        assert "wrong, it is 2" in user.words
        assert "(4−10)²" in await user.press("tab enter")
        assert "x3 = " in await user.press("enter g 3 enter")


async def test_a_name_that_is_a_number_cannot_be_read_as_a_value():
    rows = (f"{at + 101},{at * 7 % 11},{at * 5 % 13},{'AB'[at % 2]}" for at in range(20))
    async with opened(write("a.csv", "id,p,q,class\n" + "\n".join(rows)), number=1) as user:
        assert re.search(r"d\(#1\d\d, #1\d\d\).* so #1\d\d (gets|is)", user.words)
        last = re.findall(r"│ (#1\d\d) +[AB]", user.screen)[-1]
        await user.press("g")
        await user.type(last)
        assert f"{last} = (" in await user.press("enter")


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_the_decision_and_true_class_stay_in_view_on_big_problems(size):
    files = write_drawn(Recipe(train=780, test=30, attributes=60, classes=26), Path("big"))
    async with opened(*files, size=size, settings={"k": 25}, number=1) as user:
        for _ in range(3):
            assert "true" in user.screen
            assert "so x1 " in user.words
            await user.press("r")


async def test_why_and_bayes_stand_in_the_steps_place_until_escape():
    async with opened(sample="wine") as user:
        assert "proline" in await user.press("y")
        assert "posterior" in await user.press("b")  # under the concept rule
        assert "likelihood" in await user.press("r")
        assert "cannot be read as Bayes' rule" in await user.press("r")
        assert "DISTANCES" in await user.press("escape")


async def test_reasons_cost_nothing_until_they_are_asked_for(monkeypatch):
    asked = []
    monkeypatch.setattr(Run, "calibration", lambda *_: asked.append("shares"))
    monkeypatch.setattr("tui_knn.app.panes.data.importance", asked.append)
    async with opened(sample="wine") as user:
        assert "DECISION" in await user.press("n n m 1 3")
    assert not asked


async def test_going_to_an_object_by_number_name_or_line():
    rows = (f"pet {chr(65 + at)},{at * 7 % 11},{at * 5 % 13},{'AB'[at % 2]}" for at in range(20))
    file = write("a.csv", "name,p,q,class\n" + "\n".join(rows))
    async with opened(file, file) as user:
        for typed, name in ("3", "pet C"), ("pet k", "pet K"), ("line 7", "pet F"):
            await user.press("g")
            await user.type(typed)
            assert f"{name} = (" in await user.press("enter")
        await user.press("g")
        await user.type("line 99")
        assert "No test object stands on line 99" in await user.press("enter")


async def test_digits_are_drawn_beside_their_voters_at_every_step():
    async with opened(sample="digits", settings={"metrics": ("euclidean",)}) as user:
        for _ in range(4):
            rows = (await user.press("space")).split("\n")
            assert sum(row.count("▀") > 6 for row in rows) == 4
            assert re.search(r"│ x\d +(y\d+ +){5}", user.screen)
        assert "wrong, it is" in (await user.press("n"), user.words)[1]
