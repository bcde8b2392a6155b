"""Dividing rows among the metrics, and among decisions, matrices and distances."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tui_knn.classroom.answers import Answers
from tui_knn.classroom.reading.decisions import (
    as_decisions,
    decisions_in,
    entry_rows,
    plainly_listed,
    titled_columns,
)
from tui_knn.classroom.reading.distances import distances_in
from tui_knn.classroom.reading.matrices import matrices_in
from tui_knn.classroom.reading.rows import Row
from tui_knn.classroom.reading.vocabulary import Vocabulary

MOSTLY = 0.7  # a row with this share of answers in it is no mere remark


class Part(NamedTuple):
    """One list or table of answers in a file."""

    metric: str | None  # None if the file does not say
    rows: list[Row]
    readings: Sequence[Answers] = ()  # several where the rows fit more than one shape


def are_read(parts: list[Part]) -> bool:
    return bool(parts) and all(part.readings for part in parts)


def by_kind(parts: list[Part]) -> dict[object, Part]:
    """One for each metric and form, since working may look like answers too."""
    merged: dict[object, Part] = {}
    for part in parts:
        kind = part.metric, type(part.readings[0])
        earlier = merged[kind].readings if kind in merged else []
        merged[kind] = part._replace(readings=[*earlier, *part.readings])
    return merged


def parts_in(rows: list[Row], words: Vocabulary, metrics: Sequence[str]) -> list[Part]:
    columns = [
        Part(metric, column, as_decisions([row.cells[0] for row in column], words))
        for metric, column in titled_columns(rows, words)
    ]
    table = entry_rows(rows, words)
    # A metric's name may also head other numbers, of which the last column happens to be classes.
    if not (columns[1:] or (are_read(columns) and not _tables_in(table, words))):
        return _by_section(rows, words, metrics)
    others = _by_section(_without(rows, table), words, metrics)
    return [*columns, *(part for part in others if part.readings)]


def _by_section(rows: list[Row], words: Vocabulary, metrics: Sequence[str]) -> list[Part]:
    sections = _sections(rows, words)
    parts = [part for section in sections for part in _parts_of(section, words, metrics)]
    read = {None, *(part.metric for part in parts)}
    unread = [each for each in sections if each.metric not in read]
    if faulty := [s for s in unread if any(words.readable([row]) > MOSTLY for row in s.rows)]:
        return faulty
    if len(sections) == 2 and unread:  # the metric's name may stand below
        return [part._replace(metric=unread[0].metric) for part in parts]
    # Where the first metric is named, what stands before any name is something else.
    return [part for part in parts if part.metric or metrics[0] not in read]


def _sections(rows: list[Row], words: Vocabulary) -> list[Part]:
    """A metric's name, above its answers or beside them, starts a section."""
    named = [(set(filter(None, map(words.metric, row.cells))), row) for row in rows]
    if all(metrics for metrics, _ in named[1:]) and len(rows) > 2 * words.objects:
        order = [*dict.fromkeys(tuple(metrics) for metrics, _ in named)]
        named.sort(key=lambda each: order.index(tuple(each[0])))  # they may take turns
    sections = [Part(None, [])]
    for metrics, row in named:
        if len(metrics) == 1 and sections[-1].metric not in metrics:
            sections.append(Part(metrics.pop(), []))
        if any(cells := [cell for cell in row.cells if not words.metric(cell)]):
            sections[-1].rows.append(Row(row.line, cells))
    return sections


def _parts_of(section: Part, words: Vocabulary, metrics: Sequence[str]) -> Iterator[Part]:
    """A program may print its distances, its decisions and its matrix, and each is checked."""
    tables = _tables_in(section.rows, words)
    rest = _without(section.rows, [row for table in tables for row in table.rows])
    lists = decisions_in(rest, words, len(metrics), alone=not tables)
    for parts in tables, [Part(None, rest, [each]) for each in lists]:
        if len(by_kind(parts)) == 1 and len(parts) == len(metrics) > 1 and not section.metric:
            yield from (p._replace(metric=name) for p, name in zip(parts, metrics, strict=True))
        elif parts is tables or len(parts) == 1:
            yield from (part._replace(metric=section.metric) for part in parts)


def _tables_in(rows: list[Row], words: Vocabulary) -> list[Part]:
    matrices = matrices_in(_without(rows, plainly_listed(rows, words)), words)
    parts: dict[int, Part] = {}  # readings that end in the same row are of one table
    found: list[tuple[Answers, list[Row]]] = [*distances_in(rows, words), *matrices]
    for answers, own in found:
        _, used, readings = parts.get(id(own[-1]), Part(None, []))
        parts[id(own[-1])] = Part(None, used + own, [*readings, answers])
    return [*parts.values()]


def _without(rows: list[Row], others: list[Row]) -> list[Row]:
    gone = set(map(id, others))
    return [row for row in rows if id(row) not in gone]
