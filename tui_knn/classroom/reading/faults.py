"""Why no answers were found among some rows, as nearly as can be told."""

from collections import Counter

from tui_knn.classroom.reading.decisions import entry_rows
from tui_knn.classroom.reading.distances import numbers_in
from tui_knn.classroom.reading.rows import Row
from tui_knn.classroom.reading.vocabulary import Vocabulary
from tui_knn.errors import InputError
from tui_knn.phrases import counted, quoted


def fault(place: str, rows: list[Row], words: Vocabulary) -> InputError:
    classes, trained = len(words.classes), len(words.experiment.train_rows)
    shapes = f"a matrix of {classes} by {classes}, or {words.objects:,} by {trained:,} distances"
    decisions = f"{counted(words.objects, 'decision')} with - for not covered"
    return InputError(f"{_cause(place, rows, words)} Give {decisions}, {shapes}.")


def _cause(place: str, rows: list[Row], words: Vocabulary) -> str:
    table = entry_rows(rows, words)
    widths = [(width, row.line) for row in rows if (width := len(numbers_in(row, words)))]
    if not any(words.is_answer(cell) for row in rows for cell in row.cells if cell):
        return f"{place} holds no class of the data, and no table of numbers."
    ((usual, height),) = Counter(width for width, _ in widths).most_common(1) or [(0, 0)]
    if usual > 2 or (usual == 2 and height < words.objects - 1):
        if odd := [(width, line) for width, line in widths if width != usual]:
            width, line = max(odd)
            return f"{place}, line {line} has {counted(width, 'number')}, and others have {usual}."
        return f"{place} has {counted(height, 'row')} of {usual} numbers."
    has_title = len(rows) != words.objects
    first = min((row.line for row in table if has_title), default=0)
    for line, cells in rows:
        if line >= first and words.decision(cells[-1]) is None:
            return f"{place}, line {line}: {quoted(cells[-1])} is no class of the data."
    if len(table) == words.objects:
        return f"{place} has several columns of decisions, with no metric above each."
    found = counted(len(table[0].cells) if len(table) == 1 else len(table), "decision")
    return f"{place} has {found} for {counted(words.objects, 'test object')}."
