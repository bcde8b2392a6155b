"""Data sets made in memory, and a way to run them."""

import os
from pathlib import Path

import numpy as np

from tui_knn.data.dataset import Attribute, Dataset, DecisionSystem
from tui_knn.study.plan import make_plan
from tui_knn.study.request import Request, Source, parse_weights


def dataset(train, labels, test=None, truth=None, nominal=()):
    """Labels are class numbers, and None is a missing value."""

    def system(values, labels):
        lines = np.arange(1, len(values) + 1)
        return DecisionSystem("made", "", np.array(values, float), np.array(labels, np.intp), lines)

    if test is not None and truth is None:
        truth = [0] * len(test)
    attributes = tuple(
        Attribute(f"a{at + 1}", tuple("abcdefghij") if at in nominal else None)
        for at in range(len(train[0]))
    )
    classes = tuple(
        f"c{label}" for label in range(max([*labels, *(() if test is None else truth)]) + 1)
    )
    tested = None if test is None else system(test, truth)
    return Dataset("made", system(train, labels), tested, attributes, classes, (), ())


def planned(data, metric="euclidean", **settings):
    """The run of one metric."""
    if isinstance(settings.get("weights"), str):
        settings["weights"] = parse_weights(settings["weights"])
    return make_plan(data, Request(metrics=(metric,)).but(**settings)).runs[0]


def decisions(data, metric="euclidean", **settings):
    return planned(data, metric, **settings).result().decisions.tolist()


def sample(name, **settings):
    return planned(Source(sample=name).load(), **settings)


def write(name, text):
    Path(name).write_text(text, encoding="utf-8", newline="")
    return name


# Text that markup, terminals, browsers and spreadsheets would each like to act on.
HOSTILE = [
    "[bold]a[/b]",
    "\x1b[31mred\x1b]0;title\x07",
    "漢字" * 40,
    "=cmd|x",
    "<script>&",
    "x;=1+1",
]


def hostile_file(name="[b].csv" if os.name == "nt" else "[b]\x1b[2J.csv"):  # Windows forbids ESC
    rows = [
        f'{at + step / 10},{at * step},{at % 3},"{label}"'
        for at, label in enumerate(HOSTILE)
        for step in range(4)
    ]
    return write(name, "\n".join(["speed [/s],\x1b[1mw,<i>" + "long" * 50 + ",class", *rows]))


def spots(plane, view):
    """Where the map asks for a decision: in each half of a cell, or on the object in it."""
    halves = view.centres(down=2)
    return np.array([
        halves[2 * row + half, column] if shown < 0 else plane.points[shown]
        for (row, column), shown in np.ndenumerate(plane.shown(view))
        for half in (0, 1)
    ])  # fmt: skip
