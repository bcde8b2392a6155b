"""The Map pane, and what-ifs."""

import re

import pytest

from tests.app.driving import opened
from tests.app.tables import scattered
from tests.making import write
from tui_knn.views import plots


def cells_of(user):
    """Each character on the screen, with its style."""
    return [[(each, part.style) for part in strip for each in part.text] for strip in user.strips]


async def test_the_ball_grows_and_the_decision_flips():
    for rule, flipping in ("concept", 3), ("majority", 5):
        async with opened(sample="ball", pane="map", settings={"k": 1, "rule": rule}) as user:
            assert "gets class island" in user.words
            await user.press("plus " * (flipping - 1))
            assert "gets class sea" in user.words


async def test_what_if_by_typing_and_by_arrows():
    async with opened(sample="ball") as user:
        await user.press("w")
        assert "x? = (13, 5)" in await user.type("13")
        assert "gets class sea" in user.words
        await user.press("backspace backspace")
        assert "x? = (1, 3.5)" in await user.type("1 3,5")
        assert "x? = (1.5, 3.5)" in await user.press("enter 6 right")
        assert "x1 = (7, 5)" in await user.press("escape")


@pytest.mark.parametrize(("count", "spans"), [(20, [15, 15]), (300, [15, 15]), (20, [9000, 15])])
async def test_the_maps_axes_fit_the_data(count, spans):
    files = write("a", scattered(count, spans)), write("b", scattered(0, spans))
    async with opened(*files, pane="map") as user:
        for size in (80, 24), (160, 48):
            await user.resize(*size)
            up = [*map(float, re.findall(r"(-?[\d.]+)┤", user.screen))]
            across = [*map(float, re.search(r"│((?: +-?[\d.]+){2,}) ", user.screen)[1].split())]
            for ticks, span in (across, spans[0]), (up, 15):
                assert 0 <= min(ticks) <= span / 3 < span * 0.6 <= max(ticks) <= span


async def test_a_lone_object_has_an_island_at_k_1_and_none_at_k_3(monkeypatch):
    monkeypatch.setattr("tui_knn.app.panes.Pane.colours", "256")
    sea = "\n".join(f"{x} {y} A" for x in range(0, 200, 20) for y in range(0, 100, 20))
    files = write("a", f"{sea}\n101 41 B\n99 40 A\n103 40 A"), write("b", "0 0 A")
    grounds = []
    async with opened(*files, pane="map", settings={"rule": "majority", "k": 1}) as user:
        for keys in "", "plus plus":
            await user.press(keys)
            plot = {style.bgcolor.name for row in cells_of(user) for _, style in row[:60]}
            grounds.append([plots.GROUNDS[label] in plot for label in (0, 1)])
    assert grounds == [[True, True], [True, False]]


async def test_without_colour_the_regions_have_textures(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with opened(sample="ball", pane="map") as user:
        assert all(each in user.screen for each in ("·····", "/////", "·●· island", "/▲/ sea"))
        assert "▀" not in user.screen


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


async def test_more_attributes_are_viewed_by_their_components_and_zoomed():
    async with opened(sample="iris", pane="map") as user:
        assert "all 4 attributes" in user.screen
        whole = user.screen
        assert await user.press("z") != whole == await user.press("z")
        assert "PC1" in user.screen
