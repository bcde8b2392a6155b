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


def hidden_signal(count=240, seed=0):
    """The class shows in a small number and in a word, among large numbers that are noise."""
    random = np.random.default_rng(seed)
    labels = np.arange(count) % 2
    words = 2 * random.integers(4, size=count) + (labels ^ (random.random(count) < 0.2))
    noise = random.normal(size=(count, 6)).round(2) * 1000
    return np.c_[random.normal(labels * 3).round(2), words, noise], labels


def hidden_signal_file(name="table.csv", **how):
    values, labels = hidden_signal(**how)
    rows = (
        f"{x},w{int(w)},{','.join(map(str, rest))},{'ab'[y]}"
        for (x, w, *rest), y in zip(values.tolist(), labels, strict=True)
    )
    return write(name, "\n".join(["signal,word,u,v,w,x,y,z,class", *rows]))


def table(values, labels, name="table.csv"):
    rows = (
        ",".join(map(str, [*row, label]))
        for row, label in zip(values.round(2).tolist(), labels, strict=True)
    )
    return write(name, "\n".join([",".join([*"uvwxyz"[: values.shape[1]], "class"]), *rows]))


def rare_class():
    random, labels = np.random.default_rng(0), np.where(np.arange(200) % 14, "well", "ill")
    return table(random.normal(size=(200, 2)) + (labels == "ill")[:, None], labels)


def mislabelled():
    """Three clear classes, in which the objects on these lines have the wrong one."""
    labels, wrong = np.arange(150) % 3, [10, 41, 99]
    values = np.random.default_rng(0).normal(size=(150, 3)) + 6 * labels[:, None]
    labels[wrong] = (labels[wrong] + 1) % 3
    return table(values, np.array([*"abc"])[labels]), [row + 2 for row in wrong]


# Three clouds that overlap.
RANDOM = np.random.default_rng(0)
LABELS, TRUTH = np.arange(120) % 3, np.arange(40) % 3
TRAIN, TEST = (RANDOM.normal(size=(len(of), 3)) * [1, 5, 2] + of[:, None] for of in (LABELS, TRUTH))
DATA = dataset(TRAIN, LABELS, TEST, TRUTH)


def sittings(people=30, rows=6, seed=0, name="table.csv"):
    """A table with several nearly equal rows for each person. The class hardly shows in them."""
    random = np.random.default_rng(seed)
    labels = np.arange(people) % 2
    centres = random.normal(size=(people, 5)) + 0.3 * labels[:, None]
    values = centres.repeat(rows, axis=0) + random.normal(0, 0.05, (people * rows, 5))
    lines = (
        f"p{seed}-{at // rows},{','.join(map(str, row))},{'ab'[labels[at // rows]]}"
        for at, row in enumerate(values.round(3).tolist())
    )
    return write(name, "\n".join(["person,u,v,w,x,y,class", *lines]))
