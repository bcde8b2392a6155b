"""Finding the answers in a file as it was pasted. The data says which shapes to look for."""

from collections.abc import Sequence
from typing import NamedTuple

from tui_knn.classroom.answers import Answers
from tui_knn.classroom.reading.decisions import as_decisions, decisions_in, titled_columns
from tui_knn.classroom.reading.distances import distances_in
from tui_knn.classroom.reading.faults import fault
from tui_knn.classroom.reading.matrices import matrices_in
from tui_knn.classroom.reading.rows import Row, divisions, read_lines
from tui_knn.classroom.reading.vocabulary import Vocabulary

MOSTLY = 0.7  # a row with this share of answers in it is no mere remark


class Part(NamedTuple):
    """One metric's answers in a file."""

    metric: str | None  # None if the file does not say
    rows: list[Row]
    readings: Sequence[Answers] = ()  # several where the rows fit more than one shape


def read_answers(path: str, words: Vocabulary, metrics: Sequence[str]) -> list[Part]:
    """Columns of decisions with no titles are taken for the `metrics`, in order."""
    shape = words.objects + len(words.classes), len(words.experiment.train_rows)
    faulty: list[Part] = []
    for rows in divisions(read_lines(path, *shape), [*words.classes, *words.names]):
        columns = _by_column(rows, words)
        parts = columns if _are_read(columns) or columns[1:] else _by_section(rows, words, metrics)
        if _are_read(parts):
            return parts
        faulty += [part for part in parts if not part.readings] or [Part(None, rows)]
    named = [part for part in faulty if part.metric]
    metric, rows, _ = named[0] if named else max(faulty, key=lambda part: words.readable(part.rows))
    raise fault(f"{path} ({metric})" if metric else path, rows, words)


def _are_read(parts: list[Part]) -> bool:
    return bool(parts) and all(part.readings for part in parts)


def _by_column(rows: list[Row], words: Vocabulary) -> list[Part]:
    parts = [
        Part(metric, column, as_decisions([row.cells[0] for row in column], words))
        for metric, column in titled_columns(rows, words)
    ]
    # A metric's name may also head other numbers, of which the last column happens to be classes.
    return [] if len(parts) == 1 and _tables_in(rows, words) else parts


def _tables_in(rows: list[Row], words: Vocabulary) -> list[Answers]:
    return [*distances_in(rows, words), *matrices_in(rows, words)]


def _by_section(rows: list[Row], words: Vocabulary, metrics: Sequence[str]) -> list[Part]:
    sections, parts, unread = _sections(rows, words), [], []
    for section in sections:
        own = section.rows
        readings, columns = _tables_in(own, words), decisions_in(own, words, len(metrics))
        if readings or len(columns) == 1:
            parts.append(section._replace(readings=readings or columns))
        elif len(columns) == len(metrics) and not section.metric:
            parts += [Part(name, own, [each]) for name, each in zip(metrics, columns, strict=True)]
        elif section.metric and any(words.readable([row]) > MOSTLY for row in own):
            unread.append(section)
    parts += [each for each in unread if all(each.metric != part.metric for part in parts)]
    if len(parts) == 1 and len(sections) == 2:  # the metric's name may stand below
        return [parts[0]._replace(metric=sections[1].metric)]
    return parts


def _sections(rows: list[Row], words: Vocabulary) -> list[Part]:
    """A metric's name, above its answers or beside them, starts a section."""
    sections = [Part(None, [])]
    for row in rows:
        named = set(filter(None, map(words.metric, row.cells)))
        if len(named) == 1 and sections[-1].metric not in named:
            sections.append(Part(named.pop(), []))
        if any(cells := [cell for cell in row.cells if not words.metric(cell)]):
            sections[-1].rows.append(Row(row.line, cells))
    return sections
