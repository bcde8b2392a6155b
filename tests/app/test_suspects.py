"""The list of suspects, and mending them."""

import re
from pathlib import Path

from tests.app.driving import opened
from tests.making import mislabelled, write
from tui_knn.cli import commands
from tui_knn.study.request import Evaluation


def listed_lines(user):
    return [int(each) for each in re.findall(r"│ [▸ ] y\d+ +(\d+) ", user.screen)]


async def test_it_lists_what_the_command_lists_though_some_are_held_out(run):
    file, lines = mislabelled()
    found = [each["line"] for each in run("suspects --format json", file).json["suspects"]]
    async with opened(
        file, pane="suspects", settings={"evaluation": Evaluation(split=0.5)}
    ) as user:
        assert set(lines) & set(user.session.plan.experiment.lines)
        assert listed_lines(user) == found
    assert sorted(found[:3]) == lines


async def test_suspects_are_traced_in_turn_and_escape_leads_back():
    file, _ = mislabelled()
    async with opened(file) as user:
        await user.press("u")
        lines = listed_lines(user)
        assert f"line {lines[0]}" in await user.press("enter")
        assert "wrong, it is" in user.words
        assert f"line {lines[1]}" in await user.press("down")
        assert "suspect 2 of" in user.screen
        assert f"▸ y{lines[1] - 1} " in await user.press("escape")
        assert "Total accuracy" in await user.press("escape")


async def test_twins_are_counted_alike_in_the_list_and_in_the_trace():
    file, lines = mislabelled()
    rows = Path(file).read_text().split("\n")
    async with opened(
        write("b.csv", "\n".join([*rows, rows[lines[0] - 1]])), pane="suspects"
    ) as user:
        count = len(listed_lines(user))
        assert 152 in listed_lines(user)
        assert f"suspect {count} of {count}," in await user.press("end enter")


async def test_mending_keeps_the_choice_and_exports_the_table_with_nothing_else_changed(
    monkeypatch,
):
    file, _ = mislabelled()
    before = Path(file).read_text()
    async with opened(file, file, pane="suspects", settings={"auto": True}) as user:
        lines, chosen = listed_lines(user), user.session.plan.method
        monkeypatch.setattr("tui_knn.study.run.choose", None)  # no new choice is made
        await user.press("space down tab down tab space space")
        assert (user.screen.count("left out"), user.screen.count("relabelled")) == (1, 1)
        assert listed_lines(user) == lines
        assert user.session.plan.method == chosen
        assert "Wrote mended.csv" in await user.press("e enter enter")
    rows = before.split("\n")
    rows[lines[1] - 1] = rows[lines[1] - 1][:-1] + "abc"[(lines[1] - 2) % 3]
    del rows[lines[0] - 1]
    assert Path("mended.csv").read_text().split() == rows
    assert Path(file).read_text() == before


async def test_a_suspect_that_is_a_picture_is_drawn_beside_its_voters():
    digits = Path(commands.__file__).parents[2] / "sample_data" / "digits.csv"
    rows = digits.read_text().split("\n")[:121]
    rows[5] = rows[5][:-1] + "7"  # a 4
    async with opened(write("a.csv", "\n".join(rows)), pane="suspects") as user:
        assert listed_lines(user)[0] == 6
        assert sum(row.count("▀") > 6 for row in user.screen.split("\n")) >= 4
        assert re.search(r"│ y5 +(y\d+ +){2}", user.screen)
