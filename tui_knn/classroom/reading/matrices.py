"""Finding a confusion matrix, with or without its labels and figures."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

import numpy as np

from tui_knn.classroom.answers import Figure, Matrix
from tui_knn.classroom.reading.rows import RATE, Row, is_footer
from tui_knn.classroom.reading.vocabulary import OPEN, Vocabulary
from tui_knn.classroom.typed import Number

RSES_FIGURES = ("number of objects", "accuracy", "coverage")
FOOTER_ROWS = 4

_TITLE = re.compile(r"(obj)|(acc)|(\bcov(?!ered))|total|sum|\ball\b|covered|[?]", re.I)
_TOTAL = re.compile(r"(?:total|overall|global) (accuracy|coverage)\W*(\d+(?:[.,]\d+)? ?%?)", re.I)


def matrices_in(rows: list[Row], words: Vocabulary) -> Iterator[Matrix]:
    """Where classes are numbers, the same rows may be read both with labels and without."""
    count = len(words.classes)
    for labelled in True, False:
        entries = [_entry(row, words, labelled) for row in rows]
        kinds = [
            len(row.cells) * (len(each[1]) >= count)
            for row, each in zip(rows, entries, strict=True)
        ]
        for kind, run in groupby(range(len(rows)), kinds.__getitem__):
            places = list(run)
            if places[count:] and _order(rows[places[0]].cells, words):
                del places[0]  # the header
            labels = [entries[at][0] for at in places] if labelled else [*range(len(places))]
            if kind and sorted(labels) == list(range(count)):
                header = rows[places[0] - 1].cells if places[0] else []
                body = dict(zip(labels, (entries[at][1] for at in places), strict=True))
                yield from _matrix(header, body, rows[places[-1] + 1 :][:FOOTER_ROWS], words)


def _entry(row: Row, words: Vocabulary, labelled: bool) -> tuple[int, list[str]]:
    """A row's class and its numbers, or none if it is no row of a matrix."""
    cells = words.untitled(row.cells)
    label = words.decision(cells[0]) if labelled and cells else 0
    if label is None or label < 0 or (is_footer(row) and words.decision(row.cells[0]) is None):
        return -1, []
    numbers = [*takewhile(lambda cell: not cell or words.number(cell), cells[labelled:])]
    while numbers and not numbers[-1]:
        numbers.pop()
    return label, numbers


def _order(header: list[str], words: Vocabulary) -> list[int] | None:
    """The classes as a header lists them, if it lists them all."""
    labels = [label for label in map(words.decision, header) if label is not None and label >= 0]
    return labels if sorted(labels) == list(range(len(words.classes))) else None


def _matrix(
    header: list[str], body: dict[int, list[str]], below: list[Row], words: Vocabulary
) -> Iterator[Matrix]:
    count, columns = len(body), _order(header, words) or [*body]
    counts = np.array([[*map(words.value, cells[:count])] for cells in body.values()])
    titles = _titles(header, max(map(len, body.values())) - count)
    if titles is None or not ((counts >= 0) & (counts < 1e15) & (counts == counts.round())).all():
        return
    given = np.zeros((count, count), np.intp)
    given[np.ix_([*body], columns)] = counts
    cells: dict[Figure, str] = {}
    for label, row in body.items():
        cells |= {(title, label): cell for title, cell in zip(titles, row[count:], strict=False)}
    for _, footer in below:
        text, rates = " ".join(footer), [*filter(words.number, footer)]
        if RATE.search(text) and len(rates) == count:
            cells |= zip((("True Positive Rate", at) for at in columns), rates, strict=True)
        cells |= {(title.lower(), None): cell for title, cell in _TOTAL.findall(text)}
    yield Matrix(given, {key: _figure(key, cell, words) for key, cell in cells.items() if key[0]})


def _titles(header: list[str], count: int) -> list[str] | None:
    """Of the columns after the counts. One that is no RSES figure has an empty title."""
    titles = [
        RSES_FIGURES[found.lastindex - 1] if found.lastindex else ""
        for found in _TITLE.finditer(" ".join(header))
    ]
    if len(titles) < count:
        titles = [*RSES_FIGURES] if count > 1 else [""]
    return titles[len(titles) - count :] if len(titles) >= count else None


def _figure(figure: Figure, cell: str, words: Vocabulary) -> Number:
    value, margin = words.number(cell) or OPEN
    if figure[0] != RSES_FIGURES[0] and (cell.endswith("%") or value > 10):
        return Number(value / 100, (margin or 0.5) / 100)
    return Number(value, margin)
