"""The commands that c prints are run, and must give what was in view."""

import re

import pytest

from tests import lopsided
from tests.app.driving import opened, started
from tests.app.tables import new_rows
from tui_knn.cli import commands

TOTALS = r"Total accuracy \S+ \(\S+"
VIEWS = {  # the keys, and words that the command for text must print too
    "data": ("1", None),
    "setup": ("2 r s", None),
    "an object": ("down down space space space", "sentence"),
    "the first decision": ("space space space", "sentence"),
    "another metric": ("m m n", "sentence"),
    "its matrix": ("m 4 down right", TOTALS),
    "ranking": ("5 up", r"\w+ \d+/\d+ \S+%"),
    "map": ("r n 6", "sentence"),
    "tune": ("s 7", r"1-NN error \S+"),
    "a cell": ("4 down enter down", "sentence"),
    "a figure's cell": ("4 right right right right enter down", "sentence"),
    "a cell of an earlier setting": ("4 enter down m", "sentence"),
    "flipped": ("m f down", "sentence"),
    "a what-if": ("n w 9 enter", "sentence"),
    "a what-if in a selection": ("4 enter down w 2 enter", "sentence"),
    "suspects": ("r u down down", r"y\d+ \d+ \S \w+ \S \w+ \d+%"),
    "a traced suspect": ("u down enter", "sentence"),
    "mended": ("u space down tab 4", TOTALS),
    "why": ("down down n y", "sentence"),
    "the training score": ("7 tab", "training"),
    "an empty cell": ("4 down down right", TOTALS),
    "automatic": ("A n", "sentence"),
}
WITH_NEW_ROWS = "an object", "its matrix", "a cell", "a cell of an earlier setting", "tune"


@pytest.mark.parametrize(
    ("view", "files"),
    [*((view, lopsided.files) for view in VIEWS), *((view, new_rows) for view in WITH_NEW_ROWS)],
)
async def test_both_commands_give_the_view(view, files, run, monkeypatch):
    keys, sign = VIEWS[view]
    size = 200 if "earlier" in view else 100, 24  # a long list of objects must not be folded
    async with opened(*files(), size=size) as user:
        await user.press(f"{keys} ctrl+l")  # that clears the message
        before, in_view = user.screen, user.words
        if sign == "sentence":
            in_view = user.session.explanation().sentence().plain
            sign = re.escape(in_view)
        await user.press("c")
        page = re.search(
            r"This view tui-knn (.*) The same as text tui-knn (.*) The first", user.words
        )
        to_app, to_text = page.groups()
        assert user.app.clipboard == f"tui-knn {to_app}"

    openings = []
    monkeypatch.setattr(commands, "launch", openings.append)
    monkeypatch.setattr(commands, "_require_terminal", lambda *_: None)
    assert run(to_app).status == 0
    async with started(*openings, size=size) as user:
        after = await user.press("ctrl+l")
    if view in ("flipped", "a cell of an earlier setting"):  # what they had in common is history
        before, after = (re.sub(r"─+ (\d+ of \d+): .*", r"\1", each) for each in (before, after))
    assert after == before

    printed = run(to_text)
    assert printed.status == 0
    if sign:
        assert re.findall(sign, in_view)
        assert set(re.findall(sign, in_view)[:1]) <= set(
            re.findall(sign, " ".join(printed.out.split()))
        )


async def test_a_selections_command_names_the_object_and_not_its_position():
    async with opened(*lopsided.files(), pane="matrix", size=(100, 24)) as user:
        assert "2 of " in await user.press("down enter down")
        number = re.search(r"─ x(\d+) = ", user.screen)[1]
        assert int(number) > 2
        assert re.findall(r"--object (\d+)", await user.press("c")) == [number, number]


@pytest.mark.parametrize(
    ("opening", "words"),
    [
        ({"select": "9:9"}, "has no cell"),
        ({"select": "2:1"}, "selects no object"),
        ({"select": "1-999999999"}, "They go from 1 to 4"),
        ({"select": "some"}, "Give such as"),
        ({"select": "1,2", "number": "4"}, "Object 4 is not among those selected"),
    ],
)
async def test_a_selection_that_cannot_be_is_said(opening, words):
    async with opened(**opening) as user:
        assert words in user.words
        assert "x1 = " in user.screen
