"""Finding distances: a table of test by training or the other way round, or a line for each."""

from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from tui_knn.arrays import Floats, Ints
from tui_knn.classroom.answers import Distances
from tui_knn.classroom.reading.rows import Row, is_footer, paragraphs
from tui_knn.classroom.reading.vocabulary import Vocabulary

COARSEST = 0.05  # the margin of a whole number among decimals, which has only dropped its zeros


def numbers_in(row: Row, words: Vocabulary) -> list[str]:
    """The longest run of them."""
    runs = groupby(filter(None, row.cells), lambda cell: bool(words.number(cell)))
    return max(([*cells] for numeric, cells in runs if numeric), key=len, default=[])


def distances_in(rows: list[Row], words: Vocabulary) -> Iterator[tuple[Distances, list[Row]]]:
    """Each reading, with the rows that it takes up."""
    for found, own in [*_as_table(rows, words)] or _as_pairs(rows, words):
        values, margins = found.transpose(2, 0, 1)
        is_whole = (margins == 0) & (values == values.round())
        margin = 0.5 if is_whole.all() else min(margins.max(), COARSEST)
        yield Distances(values, np.where(is_whole, margin, margins)), own


def _as_table(rows: list[Row], words: Vocabulary) -> Iterator[tuple[Floats, list[Row]]]:
    shape = words.objects, len(words.experiment.train_rows)
    numbers = {id(row): numbers_in(row, words) for row in rows}
    for turned, (height, width) in enumerate([shape, shape[::-1]]):
        wide = [row for row in rows if len(numbers[id(row)]) >= width and not is_footer(row)]
        runs = (
            groupby(wide, lambda row: len(numbers[id(row)])) if wide[height + 1 :] else [(0, wide)]
        )
        for body in (each for _, run in runs for each in paragraphs([*run], height + 1)):
            if len(body) == height + 1 and words.counts_up(numbers[id(body[0])][-width:]):
                del body[0]
            table = [numbers[id(row)] for row in words.in_order(body)]
            if len(table) != height or {*map(len, table)} not in ({width}, {width + 1}):
                continue
            margin = [cells[0] for cells in table]
            if len(table[0]) == width or words.counts_up(margin) or words.decisions(margin):
                found = np.array([[*map(words.number, cells[-width:])] for cells in table])
                own = [*[row for row in rows if row.line < body[0].line][-1:], *body]  # and header
                yield found.swapaxes(0, 1) if turned else found[:, _columns(own[0], words)], own


def _columns(header: Row, words: Vocabulary) -> Ints | slice:
    """Each training object's column, if the header names them all."""
    places = [
        at for at in map(words.trained.get, map(str.casefold, header.cells)) if at is not None
    ]
    return (
        np.argsort(places)
        if sorted(places) == [*range(len(words.experiment.train_rows))]
        else slice(None)
    )


def _as_pairs(rows: list[Row], words: Vocabulary) -> Iterator[tuple[Floats, list[Row]]]:
    """A line for each distance, such as d(x1, y2) = 8.06."""
    found, own = {}, []
    for row in rows:
        for x, y in pairwise(map(str.casefold, row.cells)):
            if x in words.names and y in words.trained and (number := words.number(row.cells[-1])):
                found[words.names[x], words.trained[y]] = number
                own.append(row)
    if len(found) == words.objects * len(words.experiment.train_rows):
        yield np.reshape([found[pair] for pair in sorted(found)], (words.objects, -1, 2)), own
