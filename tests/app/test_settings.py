"""Changing the settings, by their keys and in the Setup pane."""

import re
import threading
from dataclasses import replace

import pytest

from tests.app.driving import opened
from tests.app.tables import hidden_signal
from tui_knn.study.request import Evaluation
from tui_knn.study.run import Run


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


async def test_every_way_to_test_is_chosen_in_setup():
    async with opened(sample="iris", pane="setup") as user:
        await user.press("down down down down down right")
        assert user.session.plan.experiment.way == "in runs"
        await user.press("left down right down right")
        assert user.session.plan.experiment.title == "35% of each class, seed 1"
        await user.press("up up up right down down right")
        assert user.session.plan.experiment.title == "6-fold cross-validation, seed 1"
        assert "at least 2 folds" in await user.press("left left left left left")


async def test_one_key_chooses_and_goes_back():
    async with opened(hidden_signal(), settings={"k": 3}) as user:
        await user.press("A")
        assert re.search(r"Chose k = .* Score [\d.]+% → [\d.]+%\. A goes back", user.words)
        assert "k 3 · Euclidean · concept sums · unscaled" in await user.press("A")
        await user.press("A")
        chosen = user.session.plan.method
        await user.press("plus")
        assert user.session.plan.method == replace(chosen, k=chosen.k + 1)
        assert not user.session.request.auto


async def test_under_cross_validation_a_change_is_held_in_every_fold():
    async with opened(hidden_signal(30), settings={"evaluation": Evaluation(cv=3)}) as user:
        assert "each of 3 folds" in await user.press("A")
        assert "k 6 " in await user.press("k 6 enter")
        assert [each.method.k for each in user.session.result.choices] == [6] * 3
        for pane in "124567":
            assert "Working" not in await user.press(pane)


async def test_a_stale_result_never_replaces_a_newer_one_and_escape_cancels(monkeypatch):
    gate, held, result = threading.Event(), [], Run.result

    def slow_for_three(self):
        if self.method.k != 3:
            return result(self)
        held.append(self)
        gate.wait(60)
        try:
            return result(self)
        finally:
            held.pop()

    monkeypatch.setattr(Run, "result", slow_for_three)
    async with opened() as user:
        user.send("plus")
        await user.sees("esc cancels")
        assert "Stopped" in await user.press("escape")
        user.send("plus")
        await user.until(lambda: len(held) == 2)
        await user.type("--")
        gate.set()
        await user.until(lambda: not held)
        await user.settle()
        assert "k 1 " in user.screen


@pytest.mark.parametrize(
    ("opening", "words"),
    [({"number": "5"}, "They go from 1 to 4"), ({"show": "cosine"}, "not among the metrics")],
)
async def test_an_opening_that_cannot_be_is_said(opening, words):
    async with opened(**opening) as user:
        assert words in user.words
