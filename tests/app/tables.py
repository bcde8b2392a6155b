"""Small tables for the app to open, written in the test's folder."""

import random

import numpy as np

from tests.making import table, write


def scattered(count, spans, classes="AB"):
    draw = random.Random(count)
    rows = [[0] * len(spans), spans, *([draw.randint(0, s) for s in spans] for _ in range(count))]
    return "\n".join(" ".join([*map(str, row), draw.choice(classes)]) for row in rows)


def hidden_signal(count=120):
    """The class shows in a small number and in a word, among large numbers that are noise."""
    draw, labels = np.random.default_rng(0), np.arange(count) % 2
    words = 2 * draw.integers(4, size=count) + (labels ^ (draw.random(count) < 0.2))
    noise = draw.normal(size=(count, 2)).round(2) * 1000
    rows = (
        f"{draw.normal(3 * label):.2f},w{word},{u},{v},{'ab'[label]}"
        for word, label, (u, v) in zip(words, labels, noise, strict=True)
    )
    return write("table.csv", "\n".join(["signal,word,u,v,class", *rows]))


def new_rows():
    """A training file of two classes that overlap, and new rows that have no class."""
    draw, labels = np.random.default_rng(1), np.arange(120) % 2
    train = table(draw.normal(size=(120, 2)) + labels[:, None], np.array([*"ab"])[labels])
    rows = (f"{u:.2f},{v:.2f}" for u, v in draw.normal(size=(12, 2)) + 0.5)
    return train, write("new.csv", "\n".join(["u,v", *rows]))
