"""Finding decisions: a line each, a row of them, or a column for each metric."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from tui_knn.classroom.answers import Decisions
from tui_knn.classroom.reading.rows import Row, metric_in
from tui_knn.classroom.reading.vocabulary import Vocabulary

_DECIDED = re.compile(r"(?!true|real|actual|expected).*(predict|deci[sz]ion|assign|answer)", re.I)
_UNDIVIDED = re.compile(r"\d[,;\s]+[\d.]+[,;\s]+\d")


def entry_rows(rows: list[Row], words: Vocabulary) -> list[Row]:
    """The commonest kind of row with an entry in it, which leaves out titles and totals."""

    def kind(row: Row) -> tuple[int, int]:
        return len(row.cells), [not cell or words.is_entry(cell) for cell in row.cells].index(True)

    held = [(kind(row), row) for row in rows if any(map(words.is_entry, row.cells))]
    usual = Counter(each for each, _ in reversed(held)).most_common(1)
    return words.in_order([row for each, row in held if each == usual[0][0]])


def titled_columns(rows: list[Row], words: Vocabulary) -> Iterator[tuple[str | None, list[Row]]]:
    """The columns that a header says are decisions, each with its metric."""
    table = entry_rows(rows, words)
    first = min((row.line for row in table), default=0)
    above = [row.cells for row in rows if row.line < first]
    if not above or len(table[0].cells) - len(above[-1]) not in (0, 1):  # names may have no title
        return
    titles = dict(enumerate(above[-1], -len(above[-1])))
    wanted: list[tuple[str | None, int]]
    wanted = [(metric, at) for at, title in titles.items() if (metric := words.metric(title))]
    if not wanted:
        metric = metric_in(" ".join(cell for cells in above for cell in cells))
        wanted = [(metric, at) for at, title in titles.items() if _DECIDED.match(title)][-1:]
    for metric, at in wanted:
        yield metric, [Row(row.line, [row.cells[at]]) for row in table]


def as_decisions(cells: list[str], words: Vocabulary) -> list[Decisions]:
    labels = words.decisions(cells) if len(cells) == words.objects else None
    return [] if labels is None else [Decisions(np.array(labels))]


def _mostly_classes(cells: list[str], words: Vocabulary) -> bool:
    return 2 * sum(bool(cell) and words.decision(cell) is not None for cell in cells) > len(cells)


def decisions_in(rows: list[Row], words: Vocabulary, metrics: int) -> list[Decisions]:
    """Each column that holds decisions, or else the one row that does."""
    table = entry_rows(rows, words)
    if any(_UNDIVIDED.search(cell) for row in table for cell in row.cells):
        return []
    if len(table) != words.objects:
        is_one_row = len(table) == 1 or (len(table) == 2 and not words.decisions(table[0].cells))
        return as_decisions(words.untitled(table[-1].cells), words) if is_one_row else []
    columns = [[*cells] for cells in zip(*(row.cells for row in table), strict=True) if any(cells)]
    if len(columns) > 1 and words.objects > 1 and words.counts_up(columns[0]):
        del columns[0]
    found = [each for cells in columns for each in as_decisions(cells, words)]
    if sum(all(map(words.number, cells)) for cells in columns) > len(found) + 1:
        return []  # a table of numbers, some of which happen to be classes
    if sum(_mostly_classes(cells, words) for cells in columns) > len(found):
        return []  # a column with a faulty cell must not be passed over
    true_classes = [each for each in found if np.array_equal(each.given, words.experiment.truth)]
    if true_classes and len(found) not in (1, metrics):
        found.remove(true_classes[0])
    return found
