"""However a program prints them, right answers never differ and wrong ones never agree."""

from pathlib import Path
from random import Random

import pytest

from tests.classroom.layouts import LAYOUTS, Printer
from tests.classroom.student import Student
from tests.making import write
from tui_knn.classroom.check import Marker
from tui_knn.classroom.generator import generate
from tui_knn.classroom.recipes import Recipe
from tui_knn.study.plan import make_plan
from tui_knn.study.request import Request, Source


@pytest.mark.parametrize(
    ("recipe", "metric"),
    [
        (Recipe(kind="exercise"), "euclidean"),
        (Recipe(kind="exercise", seed=1), "pearson"),
        (Recipe(seed=2), "manhattan"),
        (Recipe(train=9, test=7, classes=3), "chebyshev"),
        (Recipe(kind="clusters", train=10, test=6, overlap=0.2), "euclidean"),  # all are correct
        (Recipe(kind="exercise", train=9, test=3, classes=3), "canberra"),  # like a matrix
    ],
)
def test_no_false_verdict(recipe, metric):
    generate(recipe, Path("lab"))
    folder = next(Path("lab").rglob("train.txt")).parent
    marker = Marker(make_plan(Source(str(folder)).load(), Request(metrics=(metric,))))

    def verdict(layout, seed, spoilt=None):
        printer = Printer(Student(folder, metric), Random(seed), spoilt)
        return marker.paper(write("a", "\n".join(layout(printer)))).verdict(), printer.written

    for seed, layout in enumerate(LAYOUTS):
        found, values = verdict(layout, seed)
        assert found == "agrees" or (found, recipe.test) == ("cannot tell", 3), layout.__name__
        for spoilt in Random(seed).sample(range(values), min(values, 4)):
            assert verdict(layout, seed, spoilt)[0] != "agrees", (layout.__name__, spoilt)
