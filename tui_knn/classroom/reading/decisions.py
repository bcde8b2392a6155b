"""Finding decisions: a line each, a row of them, or a column for each metric."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from tui_knn.classroom.answers import Decisions
from tui_knn.classroom.reading.rows import Row, metric_in
from tui_knn.classroom.reading.vocabulary import Vocabulary

_DECIDED = re.compile(r"(?!true|real|actual|expected).*(predict|deci[sz]ion|assign|answer)", re.I)
_UNDIVIDED = re.compile(r"\d[,;\s]+[\d.]+[,;\s]+\d|^[a-z]?\d+[:.)]?\s+\S", re.I)
WRAPPED = 8  # decisions in a line, from which on the next may be its continuation


def without_values(rows: list[Row], words: Vocabulary) -> list[Row]:
    """Where each answer follows its object's values, as in the test file, those are taken out."""
    kept, done = [], 0
    for line, cells in rows:
        values = words.experiment.values(done % words.objects).tolist()
        for start in range(min(3, len(cells) - len(values))):  # after a name or a number
            end = start + len(values)
            if values[1:] and [*map(words.value, cells[start:end])] == values:
                cells, done = cells[:start] + cells[end:], done + 1
                break
        kept.append(Row(line, cells))
    return kept if done >= words.objects else rows


def entry_rows(rows: list[Row], words: Vocabulary) -> list[Row]:
    """The commonest kind of row with an entry in it, which leaves out titles and totals."""

    def kind(row: Row) -> tuple[int, int]:
        return len(row.cells), [not cell or words.is_entry(cell) for cell in row.cells].index(True)

    held = [(kind(row), row) for row in rows if any(map(words.is_entry, row.cells))]
    usual = Counter(each for each, _ in reversed(held)).most_common(1)
    table = [row for each, row in held if each == usual[0][0]]
    has_header = len(table) == words.objects + 1 and table[1].cells[0] and not table[0].cells[0]
    return words.in_order(table[1:] if has_header else table)  # pandas heads a column with 0


def plainly_listed(rows: list[Row], words: Vocabulary) -> list[Row]:
    """Those that number the objects or give their true classes, and so are of no matrix."""
    if words.objects <= len(words.classes) + 1:
        return []
    table, truth = entry_rows(rows, words), words.experiment.truth.tolist()
    if len(table) == words.objects and words.counts_up([row.cells[0] for row in table]):
        return table
    return [row for row in rows if words.decisions(words.untitled(row.cells)) == truth]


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


def decisions_in(
    rows: list[Row], words: Vocabulary, metrics: int = 1, *, alone: bool = True
) -> list[Decisions]:
    """Each list of decisions. Beside other answers, only one that is plainly such counts."""
    lists = [cells for cells in _lists(rows, words, alone) if any(cells)]
    others = (cell for cells in lists for cell in set(cells) if not words.is_entry(cell))
    if any(map(_UNDIVIDED.search, others)):
        return []
    if lists[1:] and words.objects > 1 and words.counts_up(lists[0]):
        del lists[0]
    if len(lists) != metrics:  # dashes may also be bullets, or stand between names and decisions
        lists = [cells for cells in lists[:-1] if set(cells) - set("-–—")] + lists[-1:]
    found = [each for cells in lists for each in as_decisions(cells, words)]
    if sum(all(map(words.number, cells)) for cells in lists) > len(found) + 1:
        return []  # a table of numbers, some of which happen to be classes
    if sum(_mostly_classes(cells, words) for cells in lists) > len(found):
        return []  # a list with a faulty cell must not be passed over
    true_classes = [each for each in found if np.array_equal(each.given, words.experiment.truth)]
    if true_classes and not (alone and len(found) in (1, metrics)):
        found.remove(true_classes[0])
    return found


def _lists(rows: list[Row], words: Vocabulary, alone: bool) -> list[list[str]]:
    """The columns or rows that have a cell for each test object."""
    # Sentences differ in length, so they are tried again without their words.
    terse = (Row(row.line, [*filter(words.is_entry, row.cells)]) for row in rows)
    for each in rows, [row for row in terse if alone and row.cells[1:]]:
        if len(table := entry_rows(each, words)) == words.objects:
            return [[*cells] for cells in zip(*(row.cells for row in table), strict=True)]
    across = [cells for row in rows if (cells := words.untitled(row.cells))]
    whole = [cells for cells in across if len(cells) == words.objects]
    joined = [cell for cells in across for cell in cells]
    is_wrapped = len(joined) == words.objects and len(across[0]) >= WRAPPED
    return [joined] if is_wrapped else whole
