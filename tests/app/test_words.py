"""The app advises in its own keys, and a note leaves the frame whole."""

import ast
import re
from pathlib import Path

import pytest

import tui_knn
from tests.app.driving import opened
from tests.making import write
from tui_knn.app.questions import in_keys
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


@pytest.mark.parametrize("pane", "1234567")
@pytest.mark.parametrize("words", [3, 25, 200])
async def test_a_note_leaves_the_frame_whole(pane, words):
    async with opened(sample="ball") as user:
        await user.press(pane)
        user.session.say("word " * words)
        user.app.main.changed()
        await user.sees("▸ word word word")
        top, *sides, bottom = (row[0] + row[-1] for row in user.screen.split("\n")[2:-1])
    assert (top, bottom) == ("╭╮", "╰╯")
    assert set(sides) <= {"││", "├┤"}


@pytest.mark.parametrize("theme", ["terminal", "dark", "light", "no colour"])
async def test_a_menus_choice_stands_out(theme, monkeypatch):
    if theme == "no colour":
        monkeypatch.setenv("NO_COLOR", "1")
    async with opened(theme=theme) as user:
        await user.press("e down")
        parts = [part for strip in user.app.screen._compositor.render_strips() for part in strip]
        chosen, other = (
            next(part.style for part in parts if title in part.text)
            for title in ("Matrices and ranking", "Scores by k")
        )
    assert chosen.bold
    assert chosen.underline if theme == "no colour" else chosen.bgcolor != other.bgcolor
