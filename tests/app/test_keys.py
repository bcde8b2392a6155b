"""The app, driven by keys."""

import json
import random
import shlex
import threading
from pathlib import Path

import pytest
from textual.command import CommandList
from textual.geometry import Region, Size

from tests.app.driving import opened
from tests.making import hostile_file, write
from tests.shared import DATA, entries, needs_shared
from tui_knn.app import background, player, tour
from tui_knn.app.reproduce import view_command
from tui_knn.cli.commands import app as app_command
from tui_knn.data.generate import generate
from tui_knn.data.recipe import Recipe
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


async def test_settings_keep_the_place_and_report_flips():
    async with opened(number=1) as user:
        assert "1 decision flipped" in await user.press("m")
        assert "Canberra" in user.screen
        assert "DECISION" in user.screen
        assert "1 of 1: flipped" in await user.press("down f")
        assert "x1 = " in user.screen
        assert "class 2 has only 3" in await user.press("plus plus")
        assert "k 6" in await user.press("r k 6 enter")
        assert "k drops to 3" in await user.press("r r")
        assert "largest k is 3" in (await user.press("k 9 enter"), user.words)[1]


async def test_setup_controls():
    async with opened(pane="setup") as user:
        header = (await user.press("left down right down right down right")).split("\n")
        assert "k 1 · Euclidean · majority vote · ties to first · min-max" in header[0]
        await user.press("down right right right")
        assert user.session.plan.experiment.leave_one_out
        await user.press("end up up up enter")
        assert "hamming" in [run.name for run in user.session.results]


async def test_from_the_ranking_to_a_matrix_to_its_objects():
    async with opened(pane="ranking") as user:
        assert "Canberra: Σ" in await user.press("up enter")
        await user.press("5 down enter right enter")
        assert "x4 = " in user.screen
        assert "1 of 1: class 2, assigned to 4" in user.screen
        await user.press("4 down right right right enter")
        assert "x1 = " in user.screen
        assert "so far" in await user.press("a")


async def test_a_failed_load_shows_why_and_keeps_the_data(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    write("bad", "1 2 A\n2 3 A\n7 B\n8 9 B")
    async with opened() as user:
        await user.press("o")
        await user.type("~/b")
        assert "~/bad" in await user.press("tab")
        await user.press("enter")
        assert "line 3" in user.words
        assert user.session.dataset.title == "worked example"


async def test_the_browser_the_samples_and_the_generator(monkeypatch):
    Path("[/b]").mkdir(parents=True)
    monkeypatch.chdir("[/b]")
    write("one.txt", "1 2 A\n2 3 A\n7 7 B\n8 9 B")
    async with opened(pane="data") as user:
        assert "one.txt" in await user.press("o enter")
        await user.press("down enter enter enter")
        assert user.session.dataset.title == "one.txt"
        await user.press("a down down enter")
        assert "proline makes up" in user.screen
        assert "makes up" not in await user.press("s")
        assert "train.txt: 8 objects" in await user.press("g enter")
        assert "already exists" in await user.press("g enter")


async def test_an_unclear_class_is_asked_about():
    draw = random.Random(0)
    rows = (
        f"{'ABC'[at % 3]},{draw.randrange(9)},{draw.randrange(9)},{draw.randrange(9)}"
        for at in range(90)
    )
    async with opened(write("table", "\n".join(rows))) as user:
        assert "Which column is the class?" in user.screen
        await user.press("enter")
        assert user.session.dataset.classes == ("A", "B", "C")


async def test_changing_how_columns_are_read():
    async with opened(sample="penguins", pane="data") as user:
        await user.press("end n up space")
        attributes = {each.name: each.levels for each in user.session.dataset.attributes}
        assert "sex" not in attributes
        assert attributes["year"] == ("2007", "2008", "2009")
        await user.press("home down enter")
        assert user.session.dataset.classes == ("Biscoe", "Dream", "Torgersen")
        assert "line 344" not in await user.press("tab")
        assert "y241" in await user.press("end")


async def test_the_ball_grows_and_the_decision_flips():
    for rule, flipping in ("concept", 3), ("majority", 5):
        async with opened(sample="ball", pane="map", settings={"k": 1, "rule": rule}) as user:
            assert "gets class island" in user.words
            await user.press("plus " * (flipping - 1))
            assert "gets class sea" in user.words


async def test_what_if_by_typing_keys_and_mouse():
    async with opened(sample="ball") as user:
        await user.press("w")
        assert "x? = (13, 5)" in await user.type("13")
        assert "gets class sea" in user.words
        await user.press("backspace backspace")
        assert "x? = (1, 3.5)" in await user.type("1 3,5")
        assert "x? = (1.5, 3.5)" in await user.press("enter 6 right")
        await user.pilot.click(offset=(58, 10))
        await user.settle()
        assert user.session.cursor.what_if[0] > 12
        assert "x1 = (7, 5)" in await user.press("a")


async def test_why_bayes_and_tune():
    async with opened(sample="wine", settings={"rule": "majority"}) as user:
        assert "posterior" in await user.press("b")
        assert "proline" in await user.press("y")
        assert "neighbours say" in await user.press("4 y")
        assert "all 13 attributes" in await user.press("6")
        assert "PC1" in await user.press("v")
        assert "Cover–Hart" in await user.press("7")
        assert "k 6 · Canberra" in await user.press("right down enter")
        assert "training objects picks k =" in await user.press("l")


async def test_the_mouse_reaches_panes_cells_and_hints():
    async with opened() as user:
        assert "NEAREST" in await user.click("space step")
        assert "x3 = " in await user.click("x3")
        assert "True Positive Rate" in await user.click("Matrix")
        assert "Help: Matrix" in await user.click("? help")


async def test_playing_fills_the_matrix_and_ends(monkeypatch):
    monkeypatch.setattr(player, "PAUSES", (60, 60, 1, 0.01, 0.01, 0.01))
    async with opened() as user:
        assert "So far" in await user.press("less_than_sign p")
        assert "(0/0)" in await user.press("4")
        await user.press("greater_than_sign greater_than_sign")
        await user.sees("(2/3)")
        await user.sees("enter trace")  # it has stopped by itself


async def test_the_tour_says_what_happens(monkeypatch):
    assert 150 < sum(scene.seconds for scene in tour.SCENES) < 200
    async with opened() as user:
        seen = {}
        for scene in tour.SCENES[::-1]:  # since a lecturer may step back
            await tour.perform(scene, user.app.main)
            await user.settle()
            seen[scene.caption] = user.words
    for caption, words in (
        ("exact tie", "equally near"),
        ("two to one", "2 > 1"),
        ("is shared", "share the vote"),
        ("flips", "gets class sea"),
        ("swamps", "proline makes up"),
        ("Bayes' rule", "posterior"),
        ("overfitting", "training 100.0"),
        ("overfitting", "Euclidean 94.3 "),  # below its score at a larger k
        ("Bayes' rule", "k 6 "),
        ("picks k fairly", "training objects picks k ="),
        ("same range", "min-max"),
        ("rescues", "Score is correct answers"),
    ):
        assert words in next(screen for said, screen in seen.items() if caption in said)


async def test_a_lecturer_pauses_steps_takes_over_and_resumes(monkeypatch):
    monkeypatch.setattr(tour.Scene, "seconds", 1000)
    async with opened(tour=True) as user:
        await user.sees("Space pauses")
        assert "space play" in await user.press("space")
        await user.press("right right right left")
        await user.sees("They are the voters")
        assert "NEAREST" in user.screen
        assert "[4 Matrix]" in await user.press("4")
        await user.sees("D resumes the tour")
        assert "They are the voters" not in user.words
        await user.press("plus D")
        await user.sees("They are the voters")
        assert "k 2 " in user.screen
        monkeypatch.setattr(tour, "SCENES", tour.SCENES[:5])
        monkeypatch.setattr(tour.Scene, "seconds", 0)
        await user.press("space")
        await user.sees("That is the tour")
        await user.until(lambda: not user.app.workers)


async def test_the_generator_makes_any_kind_and_opens_it():
    async with opened() as user:
        await user.press("1 g")
        await user.type("clusters")
        await user.press("down")
        await user.type("many")
        assert "must be a whole number" in await user.press("enter")
        await user.press("ctrl+u enter")
        await user.sees("with seed 0. The true Bayes error is 8.7%.")
        assert "train.txt and test.txt" in user.screen


async def test_the_palette_runs_any_panes_action():
    async with opened() as user:
        await user.press("colon")
        await user.type("zoom to")
        await user.sees("Map: Zoom to the neighbourhood")
        await user.until(lambda: "Show the Data pane" not in user.words)
        assert "[6 Map]" in await user.press("enter")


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


async def test_tune_reaches_the_k_in_use():
    async with opened(sample="iris", pane="tune", settings={"k": 33, "rule": "majority"}) as user:
        header = next(row for row in user.screen.split("\n") if "% correct" in row)
        assert "k=33" in header.split()


async def test_exports_match_the_command_and_ask_before_replacing(run):
    async with opened() as user:
        await user.press("plus e down enter")
        await user.type("report.json")
        await user.press("enter")
        exported = json.loads(Path("report.json").read_text())
        write("report.html", "mine")
        assert "already exists" in await user.press("e down enter enter")
        await user.press("enter")
        assert Path("report.html").read_text() == "mine"
        await user.press("e end enter enter e down down enter enter e enter enter")
    full = run("report --sample worked -k 3 --full --format html").out
    assert Path("lab.html").read_text("utf-8") == full
    assert "tui-knn&#160;--sample&#160;worked&#160;-k&#160;3" in Path("screen.svg").read_text(
        "utf-8"
    )
    assert Path("trace.html").read_text("utf-8").count("<h3>") == 4
    assert exported["k"] == 3
    assert run(exported["command"].removeprefix("tui-knn")).json == exported


async def test_the_command_line_reproduces_the_view():
    async with opened(sample="iris") as user:
        await user.press("r m s down down 6 c")
        command = view_command(user.session)
        assert user.app.clipboard == command
    given = app_command.make_context("app", shlex.split(command)[1:]).params
    wanted = {
        "sample": "iris",
        "rule": "majority",
        "scale": "minmax",
        "show": "canberra",
        "number": 3,
        "pane": "map",
    }
    assert given.items() >= wanted.items()


async def test_a_stale_result_never_replaces_a_newer_one_and_escape_cancels(monkeypatch):
    gate, threads, result = threading.Event(), [], Run.result

    def slow_for_three(self):
        if self.method.k == 3:
            threads.append(threading.current_thread())
            gate.wait(30)
        return result(self)

    monkeypatch.setattr(Run, "result", slow_for_three)
    async with opened() as user:
        await user.pilot.press("plus", "escape")
        await user.settle()
        assert "Stopped" in user.screen
        await user.pilot.press("plus", "minus", "minus")
        await user.settle()
        gate.set()
        for thread in threads:
            thread.join()
        await user.settle()
        assert "k 1 " in user.screen


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_the_decision_and_true_class_stay_in_view_on_big_problems(size):
    files = generate(Recipe(train=780, test=30, attributes=60, classes=26), Path("big"))
    async with opened(*files, size=size, settings={"k": 25}, number=1) as user:
        for _ in range(3):
            assert "true" in user.screen
            assert "so x1 " in user.words
            await user.press("r")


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
    keys += " m r s t n y b z x v f l a w g escape escape question_mark c T"
    draw = random.Random(data)
    async with opened(*files, sample="penguins") as user:
        for _ in range(8):
            assert "\x1b" not in await user.press(" ".join(draw.choices(keys.split(), k=9)))
            await user.pilot.resize_terminal(*draw.choice([(80, 24), (5, 3), (41, 12), (150, 45)]))
        await user.pilot.resize_terminal(80, 24)
        assert "[2 Setup]" in await user.press("escape escape 2")


@needs_shared
@pytest.mark.parametrize(
    "pair", entries("data/expected.toml", "pair"), ids=lambda pair: pair["train"]
)
async def test_the_lab_pairs_in_the_app(pair):
    async with opened(DATA / pair["train"], DATA / pair["test"], pane="matrix") as user:
        for metric in "euclidean", "canberra", "chebyshev", "manhattan", "pearson":
            assert "({}/{})".format(*pair[metric]) in user.screen
            await user.press("m")


@needs_shared
async def test_pendigits_in_the_app():
    published = entries("data/expected.toml", "published")
    settings = {"k": 1, "rule": "majority", "ties": "first", "metrics": ("euclidean",)}
    async with opened(
        DATA / published["train"], DATA / published["test"], pane="ranking", settings=settings
    ) as user:
        for percent in published["percent"]:
            assert f"{percent:.2f}%" in user.screen
            await user.press("plus")


async def test_an_export_never_replaces_the_data():
    table = write("predictions.csv", "1 2 A\n2 3 A\n7 7 B\n8 9 B")
    async with opened(table) as user:
        await user.press("e down down down enter enter")
        assert "holds the data" in user.words
    assert Path(table).read_text().startswith("1 2 A")


@pytest.mark.parametrize(
    ("opening", "words"),
    [({"number": 5}, "They go from 1 to 4"), ({"show": "cosine"}, "not among the metrics")],
)
async def test_an_opening_that_cannot_be_is_said(opening, words):
    async with opened(**opening) as user:
        assert words in user.words


async def test_tune_comes_to_rest_with_any_number_of_metrics(monkeypatch):
    monkeypatch.setattr(background, "KEPT", 1)
    metrics = tuple(f"minkowski:{power}" for power in range(1, 14))
    async with opened(pane="tune", settings={"metrics": metrics}) as user:
        assert "Minkowski 13" in await user.press("end")
