"""Squares of pixels are known from the data, and drawn beside their voters."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from rich.console import Console

from tui_knn.data.load import load
from tui_knn.data.options import ReadOptions
from tui_knn.data.samples import load_sample, sample_paths
from tui_knn.study.case import examine
from tui_knn.study.plan import make_plan
from tui_knn.study.request import Request
from tui_knn.views.document import Heading
from tui_knn.views.explanation import Explanation
from tui_knn.views.formats import as_text, render
from tui_knn.views.pictures import GREYS, picture_blocks, picture_lines, square_of
from tui_knn.views.text import glyphs

ROWS = 60
SHADES = " ░▒▓█"


@cache
def digits(side=8):
    """The first of the sample's pictures and their classes. Larger ones have a blank margin."""
    table = np.loadtxt(sample_paths("digits")[0], delimiter=",", skiprows=1, max_rows=ROWS)
    pixels = table[:, :64].reshape(-1, 8, 8)
    if side == 28:
        pixels = np.pad(15 * pixels.repeat(3, 1).repeat(3, 2), [(0, 0), (2, 2), (2, 2)])
    return pixels.reshape(ROWS, -1), table[:, 64].astype(int)


def loaded(values, row="{values},c{label}", header="{values},class", **options):
    names = ",".join(f"p{at}" for at in range(values.shape[1]))
    lines = [header.format(values=names)]
    for at, (each, label) in enumerate(zip(values, digits()[1], strict=True)):
        cells = ",".join(f"{value:g}" for value in each)
        lines.append(row.format(values=cells, label=label, at=at))
    Path("a.csv").write_text("\n".join(lines))
    return load("a.csv", None, ReadOptions(**options))


def explained(dataset, number=0):
    (run,) = make_plan(dataset, Request(metrics=("euclidean",))).runs
    return Explanation(examine(run, number))


@pytest.mark.parametrize("side", [8, 28])
@pytest.mark.parametrize(
    ("row", "header", "ignore"),
    [
        ("{values},c{label}", "{values},class", ""),
        ("{label},{values}", "label,{values}", ""),
        ("n{at},{values},c{label}", "id,{values},class", "p0 p8 p32"),
    ],
)
def test_pixels_are_known_wherever_the_class_is_and_with_some_left_out(side, row, header, ignore):
    values = digits(side)[0]
    dataset = loaded(values, row, header, ignore=tuple(ignore.split()))
    pixels = square_of(dataset).pixels(dataset.train.values)
    assert pixels == pytest.approx(values.reshape(-1, side, side) / values.max())


def test_a_sparse_file_may_end_before_the_last_blank_pixels():
    values = digits(28)[0]
    dataset = loaded(values[:, :780])
    assert square_of(dataset).pixels(dataset.train.values).ravel() == pytest.approx(
        values.ravel() / 240
    )


@pytest.mark.parametrize("change", [lambda x: x / 16, lambda x: 255 - 15 * x, lambda x: x / 8 - 1])
def test_ink_is_told_from_paper_on_any_scale(change):
    dataset = loaded(change(digits()[0]))
    assert square_of(dataset).pixels(dataset.train.values).ravel() == pytest.approx(
        digits()[0].ravel() / 16
    )


@cache
def table_of_width(count):
    return loaded(np.random.default_rng(0).integers(256, size=(ROWS, count)))


def measurements(kind, count):
    draw, time, side = np.random.default_rng(count), np.arange(count), round(count**0.5)
    noise, each = draw.normal(size=(ROWS, count)), draw.normal(size=(ROWS, 1))
    daily = draw.normal(size=(ROWS, side)).cumsum(axis=1).repeat(side, axis=1)
    sun = np.maximum(-np.cos(2 * np.pi * (time + 0.5) / side), 0)
    return {
        "independent": noise,
        "one factor": noise + 2 * each,
        "sparse": noise > 0.7,
        "series": noise.cumsum(axis=1),
        "spectra": np.exp(-(((time / count - 0.5 - each / 6) * 12) ** 2)),
        "cycles": np.maximum(np.sin(2 * np.pi * time / side + 3 * each), 0),
        "sunshine": (20 + daily) * sun,
        "spring": (3 + 5 * time / count + daily).clip(0, 6) * (1.5 * sun).clip(0, 1),
        "questionnaire": np.clip(np.rint(daily + noise), -2, 2),
    }[kind].astype(float)


@pytest.mark.parametrize("count", [64, 100, 784])
@pytest.mark.parametrize(
    "kind",
    [
        "independent",
        "one factor",
        "sparse",
        "series",
        "spectra",
        "cycles",
        "sunshine",
        "spring",
        "questionnaire",
    ],
)
def test_measurements_are_no_picture_even_as_bytes(kind, count):
    values = measurements(kind, count)
    values = np.rint(255 * (values - values.min()) / np.ptp(values))
    blank = table_of_width(count)
    assert square_of(replace(blank, train=replace(blank.train, values=values))) is None


def test_a_few_objects_are_too_few_to_tell():
    whole = loaded(digits()[0])
    assert square_of(whole)
    Path("b.csv").write_text("\n".join(Path("a.csv").read_text().split("\n")[:41]))
    assert square_of(load("b.csv")) is None


def test_pixels_out_of_order_or_on_scales_of_their_own_are_no_picture():
    values, draw = digits()[0], np.random.default_rng(0)
    assert square_of(loaded(values[:, draw.permutation(64)])) is None
    assert square_of(loaded(values * np.linspace(1, 3, 64) + draw.normal(size=64))) is None


def test_other_data_has_no_lines_and_no_block():
    explanation = explained(load_sample("iris"))
    assert picture_lines(explanation, "256", 80, 24) == [*picture_blocks(explanation)] == []


def test_half_blocks_hold_each_pixel_of_the_object_and_of_its_voters():
    explanation = explained(loaded(digits()[0]))
    *rows, names, classes = picture_lines(explanation, "256", 58, 6)
    levels, console = [], Console()
    for text in rows:
        looks = [text.get_style_at_offset(console, at) for at in range(len(text))]
        lower = [look.bgcolor for look in looks]
        for half in [look.color or look.bgcolor for look in looks], lower:
            levels.append([each and GREYS.index(each.number) for each in half])
    case, voters = explanation.case, explanation.voting[:2].tolist()
    for place, values in enumerate([case.values, *map(case.values_of, voters)]):
        shown = [row[10 * place :][:8] for row in levels]
        assert shown == np.rint(values.reshape(8, 8) / 4).tolist()
    assert names.plain.split()[:3] == [case.name, *map(case.name_of, voters)]
    labels = [case.truth, *explanation.working.labels[voters]]
    assert classes.plain.split()[1:6:2] == [explanation.classes[at] for at in labels]


@pytest.mark.parametrize("side", [8, 28])
@pytest.mark.parametrize("is_ascii", [False, True])
def test_pictures_fit_their_room_in_any_terminal(side, is_ascii):
    explanation = explained(loaded(digits(side)[0]))
    glyphs.ascii_only = is_ascii
    for colours in "256", "standard", None:
        for width, height in (58, 12), (30, 16), (150, 30), (58, 7):
            texts = picture_lines(explanation, colours, width, height)
            page = "".join(each.plain for each in texts)
            assert len(texts) <= height
            assert max(each.cell_len for each in texts) <= width
            assert len(re.findall(r"y\d+", page)) >= 2
            assert page.isascii() == is_ascii
            assert any("on " in span.style for span in texts[1].spans) == bool(
                colours and not is_ascii
            )
        assert picture_lines(explanation, colours, 58, 5) == []


def test_a_voter_of_the_true_class_is_shown_however_far_it_is():
    loaded(digits()[0])
    lines = Path("a.csv").read_text().split("\n")
    Path("b.csv").write_text(f"{lines[0]}\n{lines[1].replace('c0', 'c1')}")  # a 0 that is called 1
    explanation = explained(load("a.csv", "b.csv"))
    names = picture_lines(explanation, None, 58, 10)[-2].plain.split()
    voters = 0, explanation.voters[1][0]
    assert voters[1] > 5
    assert names == [explanation.name, *map(explanation.name_of, voters)]


class Page:
    def __init__(self, explanation):
        self.blocks = lambda: [Heading("A page"), *picture_blocks(explanation)]


def test_pages_hold_the_pictures_in_every_format():
    explanation = explained(loaded(digits()[0], "<b>{at},{values},<i>{label}", "id,{values},class"))
    pixels = explanation.case.values.reshape(8, 8)
    shades = ["".join(2 * SHADES[round(value / 4)] for value in row) for row in pixels]
    for form, margin in ("text", ""), ("markdown", "    "):
        lines = "".join(render(Page(explanation), form, "")).split("\n")
        assert [each.ljust(20)[: len(margin) + 16] for each in lines[2:10]] == [
            margin + each for each in shades
        ]
    terminal = Console(width=80, color_system="256", no_color=False, legacy_windows=False)
    assert "\x1b[48;5;231m" in "".join(as_text(picture_blocks(explanation), terminal))

    page = "".join(render(Page(explanation), "html", ""))
    drawn = np.zeros((8, 8))
    for x, y, ink in re.findall(r'"M(\d) (\d).*?opacity="(.*?)"', page.partition("</svg>")[0]):
        drawn[int(y), int(x)] = ink
    assert drawn == pytest.approx(pixels / 16, abs=0.006)
    assert page.count("<figure") == page.count("class &lt;i&gt;") == 8
    assert "<b>" not in page


def test_the_sample_is_all_of_the_digits():
    dataset = load_sample("digits")
    assert (len(dataset.train), dataset.classes) == (1797, tuple("0123456789"))
    assert square_of(dataset).side == 8
