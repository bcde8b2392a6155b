"""Finding a confusion matrix, with or without its labels and figures."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

import numpy as np

from tui_knn.classroom.answers import Figure, Matrix
from tui_knn.classroom.reading.rows import RATE, Row, is_footer, paragraphs
from tui_knn.classroom.reading.vocabulary import OPEN, Vocabulary
from tui_knn.classroom.typed import Number

RSES_FIGURES = ("number of objects", "accuracy", "coverage")
FOOTER_ROWS = 4
OTHER_CELLS = 30  # that a row may have beside its counts

_TITLE = re.compile(r"(obj)|(acc)|(\bcov(?!ered))|total|sum|\ball\b|covered|[?]", re.I)
_PREFIX = re.compile(r"^(?:class|c|pred(?:icted)?|true|actual)[_ ]?(?=\w)", re.I)
_TOTAL = re.compile(r"(?:total|overall|global) (accuracy|coverage)\W*(\d+(?:[.,]\d+)? ?%?)", re.I)


def matrices_in(rows: list[Row], words: Vocabulary) -> Iterator[tuple[Matrix, list[Row]]]:
    """Each reading, with its rows. Where classes are numbers, those may be labelled or not."""
    rows = [row for row in rows if len(row.cells) <= 2 * len(words.classes) + OTHER_CELLS]
    places = {id(row): at for at, row in enumerate(rows)}
    for labelled in True, False:
        for run in _runs(rows, words, labelled):
            start, end = places[id(run[0])], places[id(run[-1])] + 1
            header = rows[start - 1].cells if start else []
            if run[len(words.classes) :] and _order(run[0].cells, words):
                header = run.pop(0).cells
            elif _order(header, words):  # unless it ends another table of the same width
                is_header = [*map(words.is_entry, header)] != [True] * len(run[0].cells)
                header, start = (header, start - 1) if is_header else ([], start)
            labels, numbers = zip(*(_entry(row, words, labelled) for row in run), strict=True)
            body = dict(zip(labels if labelled else range(len(run)), numbers, strict=True))
            if len(body) == len(run) == len(words.classes):
                for matrix in _matrix(header, body, rows[end : end + FOOTER_ROWS], words):
                    yield matrix, rows[start:end]


def _runs(rows: list[Row], words: Vocabulary, labelled: bool) -> Iterator[list[Row]]:
    """Adjoining rows of one width, with a number for each class."""

    def width(row: Row) -> int:
        return len(row.cells) if len(_entry(row, words, labelled)[1]) >= len(words.classes) else 0

    for cells, run in groupby(rows, width):
        yield from paragraphs([*run], len(words.classes) + 1) if cells else ()


def _entry(row: Row, words: Vocabulary, labelled: bool) -> tuple[int, list[str]]:
    """A row's class and its numbers, or none if it is no row of a matrix."""
    cells = words.untitled([*(_bare(cell, words) for cell in row.cells[:2]), *row.cells[2:]])
    label = words.decision(cells[0]) if labelled and cells else 0
    is_remark = "+" in cells or (is_footer(row) and words.decision(row.cells[0]) is None)
    if label is None or label < 0 or is_remark:
        return -1, []
    numbers = [*takewhile(lambda cell: not cell or words.number(cell), cells[labelled:])]
    while numbers and not numbers[-1]:
        numbers.pop()
    return label, numbers


def _bare(cell: str, words: Vocabulary) -> str:
    """A class without the word before it, as in class 2 or pred_2."""
    bare = _PREFIX.sub("", cell)
    return bare if words.decision(cell) is None and words.decision(bare) is not None else cell


def _order(header: list[str], words: Vocabulary) -> list[int] | None:
    """The classes as a header lists them, if it lists them all."""
    found = (words.decision(_bare(cell, words)) for cell in header)
    labels = [label for label in found if label is not None and label >= 0]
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
