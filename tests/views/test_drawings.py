"""The map, the chart and the matrix: what a reader takes from them is so."""

import random
import re

import numpy as np
import pytest
from rich.color import Color, ColorSystem

from tests.app.driving import opened
from tests.making import write
from tui_knn.knn.scores import score
from tui_knn.views import glyphs, paints
from tui_knn.views.chart import chart, charted
from tui_knn.views.matrix import MatrixView
from tui_knn.views.text import COLOURS

ALL_PAINTS = paints.DARK, paints.LIGHT, paints.SIXTEEN, paints.NONE


def scattered(count, spans, classes="AB"):
    draw = random.Random(count)
    rows = [[0] * len(spans), spans, *([draw.randint(0, s) for s in spans] for _ in range(count))]
    return "\n".join(" ".join([*map(str, row), draw.choice(classes)]) for row in rows)


def cells_of(user):
    """Each character on the screen, with its style."""
    strips = user.app.screen._compositor.render_strips()
    return [[(each, part.style) for part in strip for each in part.text] for strip in strips]


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
@pytest.mark.parametrize(
    ("count", "spans"), [(20, [15, 15]), (300, [15, 15]), (20, [9000, 15]), (50, [15, 15, 15])]
)
async def test_the_maps_axes_fit_the_data(count, spans, size):
    files = write("a", scattered(count, spans)), write("b", scattered(0, spans))
    async with opened(*files, pane="map", size=size) as user:
        up = [*map(float, re.findall(r"(-?[\d.]+)┤", user.screen))]
        across = [*map(float, re.search(r"│((?: +-?[\d.]+){2,}) ", user.screen)[1].split())]
    for ticks, span in (across, spans[0]), (up, 15):
        assert 0 <= min(ticks) <= span / 3 < span * 0.6 <= max(ticks) <= span


@pytest.mark.parametrize("colours", [paints.DARK, paints.SIXTEEN])
async def test_a_lone_object_has_an_island_at_k_1_and_none_at_k_3(colours, monkeypatch):
    monkeypatch.setattr("tui_knn.app.panes.pane.Pane.paints", colours)
    sea = "\n".join(f"{x} {y} A" for x in range(0, 200, 20) for y in range(0, 100, 20))
    files = write("a", f"{sea}\n101 41 B\n99 40 A\n103 40 A"), write("b", "0 0 A")
    grounds = []
    async with opened(*files, pane="map", settings={"rule": "majority", "k": 1}) as user:
        for keys in "", "plus plus":
            await user.press(keys)
            plot = {style.bgcolor.name for row in cells_of(user) for _, style in row[:60]}
            grounds.append([colours.ground(label) in plot for label in (0, 1)])
    assert grounds == [[True, True], [True, False]]


async def test_without_colour_the_regions_have_textures(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with opened(sample="ball", pane="map") as user:
        assert all(each in user.screen for each in ("·····", "/////", "·●· island", "/▲/ sea"))
        assert "▀" not in user.screen


@pytest.mark.parametrize("colours", [paints.DARK, paints.LIGHT])
def test_the_grounds_stay_apart_in_256_colours(colours):
    rounded = {
        Color.parse(each).downgrade(ColorSystem.EIGHT_BIT).number for each in colours.grounds
    }
    assert len(rounded) == len(COLOURS)


@pytest.mark.parametrize("seed", range(40))
def test_the_charts_ticks_are_round_and_even_and_its_marker_is_at_the_score(seed):
    draw = random.Random(seed)
    low, span = draw.random(), draw.choice([0, 0.01, 0.2, 1])
    curve = [min(1, low + span * draw.random()) for _ in range(draw.choice([1, 3, 25]))]
    width, height = draw.choice([(76, 8), (76, 11), (156, 34)])
    k = draw.randint(1, len(curve))
    rows = [each.plain for each in chart([curve], 0, k, width, height)]
    assert len(rows) == height
    assert {len(row) for row in rows[:-1]} == {width}
    ticks = {at: float(row.partition("%")[0]) for at, row in enumerate(rows) if "%" in row}
    (apart,), (step,) = set(np.diff([*ticks])), set(-np.diff([*ticks.values()]).round(6))
    assert f"{step:g}".strip("0.") in "125"
    assert 0 <= min(ticks.values()) < max(ticks.values()) <= 100
    marked = min((row.index("●"), at) for at, row in enumerate(rows) if "●" in row)[1]
    read = max(ticks.values()) - (marked - min(ticks)) * step / apart
    assert read == pytest.approx(100 * curve[k - 1], abs=0.63 * step / apart)
    if len(curve) > 1:
        assert sum(any(row[at] != " " for row in rows[:-1]) for at in range(6, width)) == width - 6


def test_a_useless_metric_flattens_no_chart_unless_it_is_the_current_one():
    curves = [[0.80, 0.82], [0.81, 0.83], [0.55, 0.76], [0.78, 0.79], [0, 0]]
    assert charted(curves, 0) == [0, 1, 3]
    assert 2 in charted(curves, 2)


async def test_a_metric_has_one_star_at_most_and_a_flat_one_has_none(run):
    async with opened(sample="ball", pane="tune", size=(160, 48)) as user:
        stars = {
            found[1]: found[2].count("*")
            for found in re.finditer(r"│ \S (\w+) ((?: +[\d.]+\*?)+)", user.screen)
        }
    assert (stars["Pearson"], max(stars.values())) == (0, 1)


def test_tune_says_when_its_two_errors_count_ties_differently(run):
    train = write("a", "0 A\n2 B\n9 A\n12 B")
    for test, differs in ("1 A\n9 A", True), ("0 A\n9 A", False):
        page = " ".join(run("tune --metric manhattan", train, write("b", test)).out.split())
        assert ("settles ties by lot" in page) == differs


def confused(count):
    """All right, but that the last class is taken 7 times for the second, and the first once."""
    truth = np.r_[np.arange(count).repeat(3), [count - 1] * 7, 0]
    decisions = np.r_[np.arange(count).repeat(3), [1] * 7, count - 1]
    return score(truth, decisions, count)


@pytest.mark.parametrize("count", [2, 6, 10, 14, 26, 61, 1000])
@pytest.mark.parametrize("name", ["{}", "a class with the name {}", "類{}"])
@pytest.mark.parametrize("is_ascii", [False, True])
def test_any_matrix_fits_and_says_which_side_is_true(count, name, is_ascii):
    glyphs.ascii_only = is_ascii
    scores, classes = confused(count), [*map(name.format, range(count))]
    for colours, (width, height) in zip(
        ALL_PAINTS, [(76, 17), (156, 41), (76, 11), (100, 20)], strict=True
    ):
        lines = MatrixView(scores, classes, colours, (count - 1, count)).lines(width, height)
        assert len(lines) <= height
        assert max(each.cell_len for each in lines) <= width
        assert re.search("true.assigned|true classes", "".join(each.plain for each in lines))


def test_the_heat_map_has_every_count_in_its_place():
    lines = MatrixView(confused(26), [*"ABCDEFGHIJKLMNOPQRSTUVWXYZ"], paints.SIXTEEN).lines(76, 17)
    dots = {}
    for row, text in enumerate(lines[1:14]):
        for span in text.spans:
            upper, on, lower = str(span.style).rpartition("on ")
            for at in range(span.start, span.end) if on else ():
                column = lines[0].plain[at - at % 2]
                dots[2 * row, column], dots[2 * row + 1, column] = upper.strip() or lower, lower
    right = {(at, chr(65 + at)): "green" for at in range(25)} | {(25, "Z"): "yellow"}
    wrong = {(25, "B"): "red", (0, "Z"): "bright_black"}
    assert {at: dot for at, dot in dots.items() if dot != "black"} == right | wrong


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_the_most_confused_pairs_lead_to_their_objects(size):
    letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    train = "\n".join(f"{10 * at + by} {c}" for at, c in enumerate(letters) for by in (0, 1))
    test = "10 Z\n" * 7 + "250 A\n" * 2 + "20 C"
    async with opened(write("a", train), write("b", test), pane="matrix", size=size) as user:
        assert re.search(r"Z as B \(?7.* A as Z \(?2", user.words)
        assert "7 objects of class Z, assigned to B" in await user.press("n")
        assert "1 of 2: class A, assigned to Z" in await user.press("n enter")


def test_check_reads_a_reports_matrix_whose_classes_are_true_and_false(run):
    files = write("a", "0 true\n1 true\n8 false\n9 false"), write("b", "0 true\n2 false\n9 false")
    for form in "text", "markdown":
        page = write(f"m.{form}", run(f"report --metric manhattan --format {form}", *files).out)
        assert run("check --metric manhattan --answers", page, *files).status == 0
