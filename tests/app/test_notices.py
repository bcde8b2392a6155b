"""The app advises in its own keys, and a note leaves the frame whole."""

import ast
import re
from itertools import product, takewhile
from pathlib import Path

import pytest

import tui_knn
from tests.app.driving import opened
from tests.making import write
from tui_knn.app.background import Changed
from tui_knn.app.keys import in_keys
from tui_knn.data.options import ReadOptions
from tui_knn.errors import Advice, Note
from tui_knn.options import options_of

WITH_IDS = "id,p,q,class\n" + "\n".join(
    f"{at + 1},{at * 7 % 11},{at * 5 % 13},{'AB'[at % 2]}" for at in range(20)
)


def advised_options():
    for path in Path(tui_knn.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            is_advice = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Advice"
            if is_advice and isinstance(node.args[1], ast.Constant):
                yield node.args[1].value


def test_every_piece_of_advice_has_a_way_in_the_app():
    fields = {each.name.replace("_", " ") for each in options_of(ReadOptions)}
    options = set(advised_options()) - {"force"}  # the app asks instead
    assert len(options) > 10
    for option in options:
        for has_columns in True, False:
            words = in_keys(Note("", (Advice("To mend it", option, 1),)), has_columns=has_columns)
            assert "--" not in words
            assert set(re.findall(r"press h and set (.+) to", words)) <= fields


async def test_following_a_notes_advice_does_what_it_says():
    async with opened(write("a.csv", WITH_IDS), pane="data") as user:
        assert "To undo that, press space on column 1 in Data (1)." in user.words
        await user.press("space")
        assert len(user.session.dataset.attributes) == 3


async def test_a_note_leaves_the_frame_whole():
    async with opened(sample="ball") as user:
        for pane, words in product("1234567", [3, 25, 200]):
            await user.press(pane)
            user.session.say("word " * words)
            user.app.post_message(Changed())
            await user.settle()
            assert "▸ word word word" in user.screen
            rows = takewhile(lambda row: row[0] != " ", user.screen.split("\n")[2:-1])
            top, *sides, bottom = (row[0] + row[-1] for row in rows)
            assert (top, {*sides}, bottom) == ("╭╮", {"││"}, "╰╯")


@pytest.mark.parametrize("theme", ["terminal", "dark", "light", "no colour"])
async def test_a_menus_choice_stands_out(theme, monkeypatch):
    if theme == "no colour":
        monkeypatch.setenv("NO_COLOR", "1")
    async with opened(theme=theme) as user:
        await user.press("4 e down")
        parts = [part for strip in user.strips for part in strip]
        chosen, other = (
            next(part.style for part in parts if title in part.text)
            for title in ("Matrices and ranking", "Scores by k")
        )
    assert chosen.bold
    assert chosen.underline if theme == "no colour" else chosen.bgcolor != other.bgcolor


@pytest.mark.parametrize(("value", "has_colour"), [("", True), ("1", False)])
async def test_only_a_no_color_that_is_not_empty_turns_colour_off(value, has_colour, monkeypatch):
    monkeypatch.setenv("NO_COLOR", value)
    async with opened() as user:
        colours = [part.style.color for strip in user.strips for part in strip if "●" in part.text]
    assert {bool(each and not each.is_default) for each in colours} == {has_colour}
