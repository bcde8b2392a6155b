"""Practice in the Trace pane."""

import pytest

from tests.app.driving import opened
from tui_knn.knn.method import Method
from tui_knn.options import options_of


async def answer(user, text):
    await user.type(text)
    await user.press("enter")
    return user.words


async def test_a_distance_is_marked_at_once():
    marks = dict.fromkeys(["sqrt(3)", "√3", "1.73", "1,73", "1.7320"], "Right")
    marks |= {"1.74": "No.", "2": "No.", "3": "without the square root", "three": "is no number"}
    async with opened() as user:
        for text, mark in (marks | {"": "(1−1)²) = √3 = 1.732."}).items():
            assert "1.732" not in await user.press("x")
            assert "What is d(x1, y1)?" in user.words
            assert mark in await answer(user, text)
            await user.press("escape")


async def test_an_object_from_start_to_end_with_a_tally():
    async with opened() as user:
        await user.press("x enter")
        assert "▸" not in user.screen
        assert "Right" in await answer(user, "y3, Y1")
        assert "not in the list" in await answer(user, "y9")
        await user.press("ctrl+u")
        assert "with k = 1" in await answer(user, "6")
        assert "3.146" not in user.screen
        assert "Right" in await answer(user, "√2+√3")
        assert "Right" in await answer(user, "3.14")  # 1.41 + 1.73
        assert "not covered." not in user.words.replace("if it is not covered.", "")
        assert "tie given to the first class" in await answer(user, "2")
        assert "Practice: x2 =" in user.words
        assert "Practice: 3 of 6 right." in await user.press("escape")
        assert "DISTANCES" in user.screen


async def test_it_starts_with_the_next_step_and_ends_with_the_matrix():
    async with opened() as user:
        assert "Decision:" in await user.press("end space space x")
        assert "Practice: the matrix" in await answer(user, "4")
        assert "(transposed)" in await answer(user, "1 0")
        assert "What is the accuracy of class 2?" in await answer(user, "0 1")
        words = await user.press("enter " * 8)
        assert "Practice: 2 of 11 right." in " ".join(words.split())
        assert "DECISION" in words


@pytest.mark.parametrize(
    "settings",
    [{each.name: [*each.choices][-1]} for each in options_of(Method) if each.choices]
    + [{"weights": "learn"}, {"rule": "weighted", "priors": "equal"}],
    ids=str,
)
async def test_the_traces_own_answers_are_right_under_any_setting(settings):
    async with opened(sample="penguins", settings=settings) as user:
        trace = user.session.explanation()
        await user.press("space x")
        for label in sorted(trace.working.standing):
            assert "Right" in await answer(user, trace.score(label))
        assert "Right" in await answer(user, trace.classes[trace.working.decision].upper())


async def test_too_many_voters_are_refused():
    async with opened(sample="iris", settings={"k": 20}) as user:
        assert "Lower k" in await user.press("x")
