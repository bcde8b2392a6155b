"""Finding the answers in a file as it was pasted. The data says which shapes to look for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tui_knn.classroom.answers import Answers
from tui_knn.classroom.reading.decisions import (
    as_decisions,
    decisions_in,
    entry_rows,
    plainly_listed,
    titled_columns,
    without_values,
)
from tui_knn.classroom.reading.distances import distances_in
from tui_knn.classroom.reading.faults import fault
from tui_knn.classroom.reading.matrices import matrices_in
from tui_knn.classroom.reading.rows import Row, divisions, read_lines
from tui_knn.classroom.reading.vocabulary import Vocabulary

MOSTLY = 0.7  # a row with this share of answers in it is no mere remark
MANY_CELLS = 20_000  # in a file that is read only in the first way that works


class Part(NamedTuple):
    """One list or table of answers in a file."""

    metric: str | None  # None if the file does not say
    rows: list[Row]
    readings: Sequence[Answers] = ()  # several where the rows fit more than one shape


def read_answers(path: str, words: Vocabulary, metrics: Sequence[str]) -> list[Part]:
    """As many unnamed answers as there are `metrics` are taken for those, in order."""
    shape = words.objects + len(words.classes), len(words.experiment.train_rows)
    faulty: list[Part] = []
    best: dict[object, Part] = {}
    for divided in divisions(read_lines(path, *shape), [*words.classes, *words.names]):
        rows = without_values(divided, words)
        parts = _parts(rows, words, metrics)
        if not _are_read(parts):
            faulty += [part for part in parts if not part.readings] or [Part(None, rows)]
        elif (merged := _merged(parts)).keys() > best.keys():  # its tables may divide differently
            best = merged
        if best and sum(len(row.cells) for row in rows) > MANY_CELLS:
            break
    if best:
        return [*best.values()]
    named = [part for part in faulty if part.metric]
    metric, rows, _ = named[0] if named else max(faulty, key=lambda part: words.readable(part.rows))
    raise fault(f"{path} ({metric})" if metric else path, rows, words)


def _are_read(parts: list[Part]) -> bool:
    return bool(parts) and all(part.readings for part in parts)


def _merged(parts: list[Part]) -> dict[object, Part]:
    """One for each metric and form, since working may look like answers too."""
    merged: dict[object, Part] = {}
    for part in parts:
        kind = part.metric, type(part.readings[0])
        earlier = merged[kind].readings if kind in merged else []
        merged[kind] = part._replace(readings=[*earlier, *part.readings])
    return merged


def _parts(rows: list[Row], words: Vocabulary, metrics: Sequence[str]) -> list[Part]:
    columns = [
        Part(metric, column, as_decisions([row.cells[0] for row in column], words))
        for metric, column in titled_columns(rows, words)
    ]
    table = entry_rows(rows, words)
    # A metric's name may also head other numbers, of which the last column happens to be classes.
    if not (columns[1:] or (_are_read(columns) and not _tables_in(table, words))):
        return _by_section(rows, words, metrics)
    others = _by_section(_without(rows, table), words, metrics)
    return [*columns, *(part for part in others if part.readings)]


def _by_section(rows: list[Row], words: Vocabulary, metrics: Sequence[str]) -> list[Part]:
    sections = _sections(rows, words)
    found = [[*_parts_of(section, words, metrics)] for section in sections]
    if len(found) == 2 and not found[1]:  # the metric's name may stand below
        found[0] = [part._replace(metric=part.metric or sections[1].metric) for part in found[0]]
    parts = [part for each in found for part in each]
    read = {None, *(part.metric for part in parts)}
    if metrics[0] in read:  # so what stands before the first name is something else
        parts = [part for part in parts if part.metric]
    unread = (section for section in sections if section.metric not in read)
    return parts + [s for s in unread if any(words.readable([row]) > MOSTLY for row in s.rows)]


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
        if len(_merged(parts)) == 1 and len(parts) == len(metrics) > 1 and not section.metric:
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
