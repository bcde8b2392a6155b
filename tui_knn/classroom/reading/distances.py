"""Finding a table of distances, test by training or the other way round."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from tui_knn.arrays import Ints
from tui_knn.classroom.answers import Distances
from tui_knn.classroom.reading.rows import Row, is_footer
from tui_knn.classroom.reading.vocabulary import Vocabulary

COARSEST = 0.05  # the margin of a whole number among decimals, which has only dropped its zeros


def numbers_in(row: Row, words: Vocabulary) -> list[str]:
    """The longest run of them."""
    runs = groupby(filter(None, row.cells), lambda cell: bool(words.number(cell)))
    return max(([*cells] for numeric, cells in runs if numeric), key=len, default=[])


def distances_in(rows: list[Row], words: Vocabulary) -> Iterator[Distances]:
    shape = words.objects, len(words.experiment.train_rows)
    numbers = {row.line: numbers_in(row, words) for row in rows}
    for turned, (height, width) in enumerate([shape, shape[::-1]]):
        body = [row for row in rows if len(numbers[row.line]) >= width and not is_footer(row)]
        if len(body) == height + 1 and words.counts_up(numbers[body[0].line][-width:]):
            del body[0]
        table = [numbers[row.line] for row in words.in_order(body)]
        if len(table) != height or {len(cells) for cells in table} not in ({width}, {width + 1}):
            continue
        margin = [cells[0] for cells in table]
        if len(table[0]) == width or words.counts_up(margin) or words.decisions(margin):
            found = np.array([[*map(words.number, cells[-width:])] for cells in table])
            found = found.T if turned else found.transpose(2, 0, 1)
            values, margins = found[..., _columns([] if turned else rows, words)]
            yield Distances(values, np.where(margins > 0, margins, min(margins.max(), COARSEST)))


def _columns(rows: list[Row], words: Vocabulary) -> Ints | slice:
    """Each training object's column, if a header names them all."""
    experiment = words.experiment
    names = {
        experiment.train_name(row).casefold(): at for at, row in enumerate(experiment.train_rows)
    }
    for row in rows:
        places = [names[cell.casefold()] for cell in row.cells if cell.casefold() in names]
        if sorted(places) == list(range(len(experiment.train_rows))):
            return np.argsort(places)
    return slice(None)
