"""Practice's questions, and the numbers that it takes."""

import math

import pytest

from tests.making import sample
from tui_knn.classroom.answers import typed_number
from tui_knn.classroom.practice import Quiz, closing_asks, practice_view, unfit_for_practice
from tui_knn.errors import InputError
from tui_knn.study.case import examine
from tui_knn.views.explanation import Explanation
from tui_knn.views.text import line


@pytest.mark.parametrize(
    ("text", "value"),
    [("2√2 + 1", 2 * 2**0.5 + 1), ("17/21", 17 / 21), ("SQRT(1+2)", 3**0.5), ("1-0,25", 0.75),
     ("∞", math.inf), ("√3/2 - .5", 3**0.5 / 2 - 0.5), ("1e-3", 0.001)],
)  # fmt: skip
def test_numbers(text, value):
    assert typed_number(text).value == pytest.approx(value)


@pytest.mark.parametrize(
    "text",
    ["", "1/0", "√-1", "9**9**9", "(" * 110, "(1", "1 2", "exit()", "1+", "inf-inf", "1e999", "٣"],
)
def test_what_is_no_number(text):
    assert typed_number(text) is None


def asks_of(run, number=0):
    return {ask.label: ask for ask in Quiz(Explanation(examine(run, number))).asks}


@pytest.mark.parametrize(
    ("label", "text", "words"),
    [
        ("d(x1, y1) =", "1,73", "Right"),
        ("d(x1, y1) =", "2", "No."),
        ("d(x1, y1) =", "3", "without the square root"),
        ("Nearest of class 2:", "y3, Y1", "Right"),
        ("Score of class 2 =", "3.14", "Right"),  # 1.41 + 1.73
        ("Score of class 2 =", "3.13", "No."),
        ("Decision:", "not covered", "Right"),
        ("Decision:", "2", "tie given to the first class"),
    ],
)
def test_an_objects_questions(label, text, words):
    is_right, mark = asks_of(sample("worked"))[label].mark(text)
    assert (is_right, words in mark.plain) == (words == "Right", True)


def test_equal_priors_divide_the_votes_by_the_size_of_the_class():
    run = sample("penguins", rule="majority", priors="equal", k=5)
    working = examine(run, 0).working
    label = working.standing[0]
    ask = asks_of(run)[f"Score of class {run.dataset.classes[label]} ="]
    votes = working.votes[working.labels == label].sum()
    assert ask.mark(f"{votes}/{run.experiment.class_sizes[label]}")[0]
    assert not ask.mark(str(votes))[0]


def test_it_closes_with_the_matrix_and_its_figures():
    asks = closing_asks(sample("worked"))
    right = ["1 1", "0, 1", "0.5", "1", "100%", "1", "1/2", "0,5", "0.67", "75 %"]
    assert all(ask.mark(text)[0] for ask, text in zip(asks, right, strict=True))
    assert not any(ask.mark("7 7" if at < 2 else "0.9")[0] for at, ask in enumerate(asks))
    assert "(transposed)" in asks[0].mark("1 0")[1].plain
    assert "(by-assigned)" in asks[2].mark("1")[1].plain
    assert asks[-2].mark("")[1].plain == "The total accuracy = 2 correct / 3 covered = 0.667."
    with pytest.raises(InputError, match="Type 2 counts"):
        asks[0].mark("1")
    shown = "\n".join(each.plain for each in practice_view(asks[0], line(""), 76, 18))
    assert "x1  is 4  not covered" in shown


def test_many_objects_are_not_counted_by_hand_and_many_voters_are_refused():
    assert closing_asks(sample("iris"))[0].label == "The accuracy of class setosa ="
    assert "Lower k" in unfit_for_practice(sample("iris", k=20))
