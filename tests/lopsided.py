"""A small problem in which no two figures mirror each other, and its answers by the reference."""

import random
from collections import Counter
from functools import cache

from tests.knn import reference
from tests.making import write

CLASSES = "ant", "bee", "cat"
METRICS = "euclidean", "canberra", "chebyshev", "manhattan", "pearson"


def _objects(draw, sizes):
    labels = [label for label, size in enumerate(sizes) for _ in range(size)]
    rows = [
        [draw.randint(1, 4) + label, draw.randint(1, 9), draw.randint(1, 3) + 2 * (label == 1)]
        for label in labels
    ]
    return [[str(value) for value in row] for row in rows], labels


_draw = random.Random(7)
TRAIN, LABELS = _objects(_draw, (14, 9, 6))
TEST, TRUTH = _objects(_draw, (17, 12, 8))


def files():
    def text(rows, labels):
        lines = (",".join([*row, CLASSES[at]]) for row, at in zip(rows, labels, strict=True))
        return "\n".join(["legs,span,mass,kind", *lines])

    return write("train.csv", text(TRAIN, LABELS)), write("test.csv", text(TEST, TRUTH))


@cache
def answers(metric, k=2, rule="concept", ties="abstain", scale="none"):
    return reference.decisions(TRAIN, LABELS, TEST, metric, k, rule, ties, scale, ())


def correct(*job, **how):
    return sum(given == true for given, true in zip(answers(*job, **how), TRUTH, strict=True))


def matrix(metric):
    """The rows of the RSES matrix as they should be printed, the rates last."""
    cells, labels = Counter(zip(TRUTH, answers(metric), strict=True)), range(len(CLASSES))
    rows = []
    for true in labels:
        counts, objects = [cells[true, given] for given in labels], TRUTH.count(true)
        figures = f"{cells[true, true] / sum(counts):.3f}", f"{sum(counts) / objects:.3f}"
        rows.append([CLASSES[true], *map(str, counts), str(objects), *figures])
    given = [sum(cells[true, label] for true in labels) for label in labels]
    return [*rows, ["True Positive Rate", *(f"{cells[at, at] / given[at]:.3f}" for at in labels)]]
