"""The keys as a whole: their meanings, the help, the palette and the mouse."""

import random
from collections import defaultdict

import pytest
from textual.command import CommandList
from textual.geometry import Region, Size

from tests.app.driving import opened
from tests.making import hostile_file, write
from tui_knn.app.keys import EVERYWHERE
from tui_knn.app.screen import KINDS


def test_a_letter_means_one_thing_everywhere():
    actions = defaultdict(set)
    for binding in [*EVERYWHERE, *(each for kind in KINDS.values() for each in kind.BINDINGS)]:
        for key in binding.key.split(","):
            if len(key) == 1:
                actions[key].add(binding.action)
    assert len(actions) > 25
    assert {key: found for key, found in actions.items() if len(found) > 1} == {}


async def test_each_panes_help_opens_on_a_few_keys_and_its_footer_is_whole():
    async with opened(sample="iris") as user:
        for pane in "1234567u":
            assert (await user.press(pane)).rstrip().endswith("? help  q quit")
            keys = (await user.press("?")).partition("Find any other key")[0].split("\n")[2:-1]
            assert 6 <= len(keys) <= 8
            await user.press("escape")


async def test_the_mouse_reaches_panes_cells_and_hints():
    async with opened() as user:
        assert "NEAREST" in await user.click("space step")
        assert "x3 = " in await user.click("x3")
        assert "True Positive Rate" in await user.click("Matrix")
        assert "Help: Matrix" in await user.click("? help")


async def test_the_wheel_scrolls_tables_the_trace_and_pages():
    async with opened(sample="wine", pane="data", settings={"k": 20}) as user:
        assert "▸  4 " in await user.wheel(1)
        assert "▸  1 " in await user.wheel(-1)
        assert "↑" not in (await user.press("3")).partition("space step")[0]
        assert "↑ 6 more" in await user.wheel(2)
        assert "x1 = " in user.screen
        assert "x4 = " in (await user.press("6"), await user.wheel(1))[1]
        await user.resize(80, 15)
        assert "alcohol" in await user.press("3 enter")
        assert "alcohol" not in await user.wheel(3)


async def test_the_palette_has_the_keys_that_the_help_leaves_out():
    async with opened(pane="map") as user:
        await user.press("colon")
        await user.type("flipped")
        await user.until(lambda: "last change flipped" in user.words and "Zoom" not in user.words)
        assert "flipped no decision" in await user.press("enter")


async def test_a_page_key_is_safe_before_the_palettes_list_has_a_size(monkeypatch):
    async with opened() as user:
        await user.press("colon")
        found = user.app.screen.query_one(CommandList)
        await user.until(lambda: found.option_count)
        monkeypatch.setattr(CommandList, "size", Size())  # as for a moment, when it first fills
        monkeypatch.setattr(CommandList, "scrollable_content_region", Region())
        found.set_options(["one", "two"]).highlighted = 0
        await user.press("pagedown")
        assert user.app.is_running and found.highlighted == 0


@pytest.mark.parametrize("data", ["hostile", "penguins", "unlabelled", "words", "tiny"])
async def test_no_keys_or_sizes_break_it(data):
    files = {
        "hostile": lambda: [hostile_file()],
        "penguins": lambda: [],
        "unlabelled": lambda: [write("a", "0 0 A\n1 -1 B\n2 2 B"), write("b", "0 0\n-1 1")],
        "words": lambda: [write("a", "u v A\nu w A\nx ? B\nx w B\nx v B")],
        "tiny": lambda: [write("a", "1 A\n2 B")],
    }[data]()
    keys = (
        "1 2 3 3 4 5 6 6 7 space space backspace up down left right tab enter end pagedown plus "
        "minus"
    )
    keys += " m r s t n y b z x v f l u u i w g escape escape question_mark c"
    draw = random.Random(data)
    async with opened(*files, sample="penguins") as user:
        for _ in range(5):
            assert "\x1b" not in await user.press(" ".join(draw.choices(keys.split(), k=9)))
            await user.resize(*draw.choice([(80, 24), (5, 3), (41, 12), (150, 45)]))
        await user.resize(80, 24)
        assert "─ Setup" in await user.press("escape escape 2")
