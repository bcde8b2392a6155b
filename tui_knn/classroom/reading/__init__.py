"""Finding the answers in a file as it was pasted. The data says which shapes to look for."""

from collections.abc import Sequence

from tui_knn.classroom.reading.decisions import without_values
from tui_knn.classroom.reading.faults import fault
from tui_knn.classroom.reading.parts import Part, are_read, by_kind, parts_in
from tui_knn.classroom.reading.rows import divisions, read_lines
from tui_knn.classroom.reading.vocabulary import Vocabulary

MANY_CELLS = 20_000  # in a file that is read only in the first way that works


def read_answers(path: str, words: Vocabulary, metrics: Sequence[str]) -> list[Part]:
    """As many unnamed answers as there are `metrics` are taken for those, in order."""
    shape = words.objects + len(words.classes), len(words.experiment.train_rows)
    faulty: list[Part] = []
    best: dict[object, Part] = {}
    for divided in divisions(read_lines(path, *shape), [*words.classes, *words.names]):
        rows = without_values(divided, words)
        parts = parts_in(rows, words, metrics)
        if not are_read(parts):
            faulty += [part for part in parts if not part.readings] or [Part(None, rows)]
        elif (merged := by_kind(parts)).keys() > best.keys():  # its tables may divide differently
            best = merged
        if best and sum(len(row.cells) for row in rows) > MANY_CELLS:
            break
    if best:
        return [*best.values()]
    named = [part for part in faulty if part.metric]
    metric, rows, _ = named[0] if named else max(faulty, key=lambda part: words.readable(part.rows))
    raise fault(f"{path} ({metric})" if metric else path, rows, words)
