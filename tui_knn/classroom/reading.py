"""Finding the answers among pasted rows. The data says what shapes to look for."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, takewhile
from typing import NamedTuple

import numpy as np

from tui_knn.classroom.answers import Answers, Decisions, Distances, Figure, Matrix
from tui_knn.classroom.pasted import Row, divisions, metric_in, read_lines
from tui_knn.classroom.typed import NO_DECISION, ClassNames, Number, typed_number
from tui_knn.errors import InputError
from tui_knn.phrases import counted, quoted
from tui_knn.study.experiment import Experiment

OPEN = Number(math.nan, 0)  # a number that was left open
RSES_FIGURES = ("number of objects", "accuracy", "coverage")

_DECIDED = re.compile(r"(?!true|real|actual|expected).*(predict|deci[sz]ion|assign|answer)", re.I)
_FIGURE = re.compile(r"(obj)|(acc)|(\bcov(?!ered))|total|sum|\ball\b|covered|[?]", re.I)
_UNDIVIDED = re.compile(r"\d[,;\s]+[\d.]+[,;\s]+\d")
_RATE = re.compile(r"true.?pos|\btpr?\b|precision", re.I)
_TOTAL = re.compile(r"(?:total|overall|global) (accuracy|coverage)\W*(\d+(?:[.,]\d+)? ?%?)", re.I)


class Part(NamedTuple):
    """One metric's answers in a file."""

    metric: str | None  # None if the file does not say
    readings: Sequence[Answers]  # several where their shape fits more than one
    rows: list[Row] = []  # if it has no readings


class Reader:
    def __init__(self, experiment: Experiment, metrics: Sequence[str]) -> None:
        """Columns of decisions with no titles are taken for these `metrics`, in order."""
        self._experiment, self._metrics, self._objects = experiment, metrics, len(experiment)
        self._classes = experiment.dataset.classes
        self._names = {experiment.test_name(at).casefold(): at for at in range(len(experiment))}
        self._decision = cache(ClassNames(self._classes).decision)
        self._number, self._metric = cache(_number), cache(self._metric_of)
        self._is_entry = cache(self._names_or_decides)

    def read(self, path: str) -> list[Part]:
        faulty = []
        for rows in divisions(read_lines(path), [*self._classes, *self._names]):
            parts = self._columns(rows) or self._sections(rows)
            if parts and all(part.readings for part in parts):
                return parts
            faulty += [part for part in parts if not part.readings] or [Part(None, [], rows)]
        metric, _, rows = max(
            faulty, key=lambda part: (bool(part.metric), self._readable(part.rows))
        )
        raise InputError(self._fault(f"{path} ({metric})" if metric else path, rows))

    def _metric_of(self, cell: str) -> str | None:
        known = self._number(cell) or self._decision(cell) is not None
        return None if known else metric_in(cell)

    def _sections(self, rows: list[Row]) -> list[Part]:
        """A metric's name, above its answers or beside them, starts a section."""
        sections: list[tuple[str | None, list[Row]]] = [(None, [])]
        for row in rows:
            named = set(filter(None, map(self._metric, row.cells)))
            if len(named) == 1 and sections[-1][0] not in named:
                sections.append((named.pop(), []))
            if any(cells := [cell for cell in row.cells if not self._metric(cell)]):
                sections[-1][1].append(Row(row.line, cells))
        parts, unread = [], []
        for metric, section in sections:
            readings: list[Answers] = [*self._distances(section), *self._matrices(section)]
            columns = self._decisions(section)
            if len(columns) == len(self._metrics) > 1 and not (metric or readings):
                parts += [
                    Part(name, [each]) for name, each in zip(self._metrics, columns, strict=True)
                ]
            elif readings or len(columns) == 1:
                parts.append(Part(metric, readings or columns))
            elif metric and any(self._readable([row]) > 0.7 for row in section):
                unread.append(Part(metric, [], section))
        parts += [each for each in unread if all(each.metric != part.metric for part in parts)]
        if len(parts) == 1 and len(sections) == 2:  # its name may stand below
            return [parts[0]._replace(metric=sections[1][0])]
        return parts

    def _readable(self, rows: list[Row]) -> float:
        """The share of cells that could be answers."""
        cells = [cell for row in rows for cell in row.cells if cell]
        good = sum(bool(self._number(cell)) or self._decision(cell) is not None for cell in cells)
        return good / max(len(cells), 1)

    # Decisions

    def _columns(self, rows: list[Row]) -> list[Part]:
        """A table of decisions whose header says which columns hold them."""
        table = self._decision_rows(rows)
        above = [row.cells for row in rows if table and row.line < table[0].line]
        if len(table) != self._objects or not above or any(self._distances(rows)):
            return []
        columns, header = self._in_order(table), above[-1]
        if len(columns) - len(header) not in (0, 1):  # the objects' own column may have no title
            return []
        titled = list(zip(header, columns[-len(header) :], strict=True))
        wanted: list[tuple[str | None, Sequence[str]]]
        wanted = [(metric, cells) for title, cells in titled if (metric := self._metric(title))]
        if not wanted:
            metric = metric_in(" ".join(cell for cells in above for cell in cells))
            wanted = [(metric, cells) for title, cells in titled if _DECIDED.match(title)][-1:]
        found = [(metric, self._as_decisions(cells)) for metric, cells in wanted]
        parts = [Part(metric, [decisions]) for metric, decisions in found if decisions]
        return parts if len(parts) == len(found) else []

    def _decisions(self, rows: list[Row]) -> list[Decisions]:
        """Each column that holds decisions, or else the one row that does."""
        table = self._decision_rows(rows)
        if len(table) != self._objects:
            lines = ([cell for cell in row.cells if cell] for row in table if len(table) <= 2)
            found = [self._as_decisions(cells) for cells in map(self._unlabelled, lines)]
            return [each for each in found[-1:] if each and len(each.given) == self._objects]
        if any(_UNDIVIDED.search(cell) for row in table for cell in row.cells):
            return []
        columns = [cells for cells in self._in_order(table) if any(cells)]
        if len(columns) > 1 and self._objects > 1 and self._counts_up(columns[0]):
            del columns[0]
        decided = [*filter(None, map(self._as_decisions, columns))]
        if sum(all(map(self._number, cells)) for cells in columns) > len(decided) + 1:
            return []  # a table of numbers, some of which happen to be classes
        if len(decided) not in (1, len(self._metrics)):
            truth = (each for each in decided if np.array_equal(each.given, self._experiment.truth))
            true_classes = next(truth, None)
            return [each for each in decided if each is not true_classes]
        return decided

    def _decision_rows(self, rows: list[Row]) -> list[Row]:
        """The commonest kind of row with a decision in it, which leaves out titles and totals."""

        def kind(row: Row) -> tuple[int, ...]:
            cells = [not cell or self._is_entry(cell) for cell in row.cells]
            return len(cells), cells.index(True)

        held = [(kind(row), row) for row in rows if any(map(self._is_entry, row.cells))]
        usual = Counter(each for each, _ in reversed(held)).most_common(1)
        return [row for each, row in held if each == usual[0][0]]

    def _names_or_decides(self, cell: str) -> bool:
        known = cell.casefold() in self._names or self._decision(cell) is not None
        return bool(cell) and (known or bool(re.fullmatch(r"[a-z#]?\d+[.)]?", cell, re.I)))

    def _unlabelled(self, cells: list[str]) -> list[str]:
        return cells[len([*takewhile(lambda cell: not self._is_entry(cell), cells)]) :]

    def _in_order(self, table: list[Row]) -> list[Sequence[str]]:
        """Its columns, in the test objects' order if one of them names the objects."""
        columns: list[Sequence[str]] = list(zip(*(row.cells for row in table), strict=True))
        for cells in columns:
            places = [self._names.get(cell.casefold(), -1) for cell in cells]
            if sorted(places) == list(range(self._objects)):
                return [[each[at] for at in np.argsort(places)] for each in columns]
        return columns

    def _as_decisions(self, cells: Sequence[str]) -> Decisions | None:
        labels = [*map(self._decision, cells)]
        return None if None in labels else Decisions(np.array(labels))

    def _counts_up(self, cells: Sequence[str]) -> bool:
        values = [(self._number(cell) or OPEN).value for cell in cells]
        return values[0] in (0, 1) and bool((np.diff(values) == 1).all())

    # Distances

    def _distances(self, rows: list[Row]) -> Iterator[Distances]:
        shape = self._objects, len(self._experiment.train_rows)
        table = self._number_rows(rows)
        for turned, (height, width) in enumerate([shape, shape[::-1]]):
            body = [cells for cells in table if len(cells) >= width]
            if len(body) == height + 1 and self._counts_up(body[0][-width:]):
                del body[0]
            if len(body) != height or len(widths := {len(cells) for cells in body}) > 1:
                continue
            if widths == {width} or (widths == {width + 1} and self._labels([c[0] for c in body])):
                numbers = np.array([[*map(self._number, cells[-width:])] for cells in body])
                values, margins = numbers.T if turned else numbers.transpose(2, 0, 1)
                # Among decimals, a whole number has only dropped its zeros.
                whole = min(margins.max(), 0.05) if margins.any() else 0
                yield Distances(values, np.where(margins > 0, margins, whole))

    def _number_rows(self, rows: list[Row]) -> list[list[str]]:
        """The numbers that each row ends with."""
        filled = ([cell for cell in reversed(row.cells) if cell] for row in rows)
        return [[*takewhile(self._number, cells)][::-1] for cells in filled]

    def _labels(self, cells: Sequence[str]) -> bool:
        return self._counts_up(cells) or self._as_decisions(cells) is not None

    # Matrices

    def _matrices(self, rows: list[Row]) -> Iterator[Matrix]:
        count = len(self._classes)
        for labelled in True, False:
            entries = [self._matrix_row(row.cells, labelled) for row in rows]
            kinds = [
                len(row.cells) if len(numbers) >= count and (labelled or not _is_footer(row)) else 0
                for row, (_, numbers) in zip(rows, entries, strict=True)
            ]
            for kind, run in groupby(range(len(rows)), kinds.__getitem__):
                places = list(run)
                if places[count:] and self._order(rows[places[0]].cells):
                    del places[0]  # the header, of classes that are numbers
                labels = [entries[at][0] for at in places] if labelled else [*range(len(places))]
                if kind and sorted(labels) == list(range(count)):
                    header = rows[places[0] - 1].cells if places[0] else []
                    numbers = [entries[at][1] for at in places]
                    yield from self._matrix(header, labels, numbers, rows[places[-1] + 1 :])

    def _matrix_row(self, cells: list[str], labelled: bool) -> tuple[int, list[str]]:
        """Its class, and its numbers. With no class where one is due, it has none."""
        cells = self._unlabelled(cells)
        label = self._decision(cells[0]) if labelled and cells else 0
        if label is None or label < 0:
            return -1, []
        numbers = [*takewhile(lambda cell: not cell or self._number(cell), cells[labelled:])]
        while numbers and not numbers[-1]:
            numbers.pop()
        return label, numbers

    def _order(self, cells: list[str]) -> list[int] | None:
        """The classes as a header lists them, if it lists them all."""
        labels = [label for label in map(self._decision, cells) if label is not None and label >= 0]
        return labels if sorted(labels) == list(range(len(self._classes))) else None

    def _matrix(
        self, header: list[str], labels: list[int], cells: list[list[str]], below: list[Row]
    ) -> Iterator[Matrix]:
        count, columns = len(labels), self._order(header) or labels
        counts = np.array([[(self._number(c) or OPEN).value for c in row[:count]] for row in cells])
        if not ((counts >= 0) & (counts < 1e15) & (counts == counts.round())).all():
            return
        given = np.zeros((count, count), np.intp)
        given[np.ix_(labels, columns)] = counts
        extra = max(map(len, cells)) - count
        titles = [
            RSES_FIGURES[found.lastindex - 1] if found.lastindex else ""
            for found in _FIGURE.finditer(" ".join(header))
        ]
        if len(titles) < extra:
            titles = [*RSES_FIGURES] if extra > 1 else [""]
        if len(titles) < extra:
            return
        figures: dict[Figure, Number] = {}
        for label, row in zip(labels, cells, strict=True):
            for title, cell in zip(titles[len(titles) - extra :], row[count:], strict=False):
                if title:
                    figures[title, label] = _figure(cell, share=title != RSES_FIGURES[0])
        for _, footer in below[:4]:
            text = " ".join(footer)
            rates = [cell for cell in footer if self._number(cell)]
            if _RATE.search(text) and len(rates) == count:
                for label, cell in zip(columns, rates, strict=True):
                    figures["True Positive Rate", label] = _figure(cell)
            for title, cell in _TOTAL.findall(text):
                figures[title.lower(), None] = _figure(cell)
        yield Matrix(given, figures)

    # Faults

    def _fault(self, path: str, rows: list[Row]) -> str:
        """Why nothing could be read, as nearly as can be told."""
        count, trained = len(self._classes), len(self._experiment.train_rows)
        table, numbers = self._decision_rows(rows), [*filter(None, self._number_rows(rows))]
        wanted = (
            f"Give {counted(self._objects, 'decision')} with - for not covered, a matrix of "
            f"{count} by {count}, or {self._objects:,} by {trained:,} distances."
        )
        if not table and not numbers:
            return f"{path} holds no class of the data, and no table of numbers. {wanted}"
        widths = Counter(map(len, numbers))
        width, height = widths.most_common(1)[0] if widths else (0, 0)
        if width > 2 or (width == 2 and height < self._objects - 1):
            if len(widths) == 1:
                return f"{path} has {counted(height, 'row')} of {width} numbers. {wanted}"
            ends = zip(rows, self._number_rows(rows), strict=True)
            odd = max(
                (each for each in ends if len(each[1]) not in (0, width)), key=lambda e: len(e[1])
            )
            ending = counted(len(odd[1]), "number")
            return (
                f"{path}, line {odd[0].line} ends with {ending}, and others with {width}. {wanted}"
            )
        for row in rows if table else ():
            if row.line >= table[0].line and self._decision(last := row.cells[-1]) is None:
                return f"{path}, line {row.line}: {quoted(last)} is no class of the data. {wanted}"
        if len(table) == self._objects:
            return f"{path} has several columns of decisions. Put each one's metric above it."
        found = counted(len(table) if len(table) != 1 else len(table[0].cells), "decision")
        return f"{path} has {found} for {counted(self._objects, 'test object')}. {wanted}"


def _number(cell: str) -> Number | None:
    """A mark such as NaN or - is a number that was left open."""
    if cell and cell != "-1" and cell.lower() in NO_DECISION:
        return OPEN
    return typed_number(cell.removesuffix("%").strip())


def _figure(cell: str, *, share: bool = True) -> Number:
    value, margin = _number(cell) or OPEN
    if share and (cell.endswith("%") or value > 10):
        return Number(value / 100, (margin or 0.5) / 100)
    return Number(value, margin)


def _is_footer(row: Row) -> bool:
    return bool(re.match(rf"\W*(?:total|sum|all\b|{_RATE.pattern})", " ".join(row.cells), re.I))
