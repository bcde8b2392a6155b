"""A table's columns as arrays, before anything is decided about them."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.data import cells
from tui_knn.data.limits import check_size
from tui_knn.data.source import Source
from tui_knn.data.table import Bulk, Heading, Row, Table, no_rows
from tui_knn.errors import InputError
from tui_knn.phrases import quoted, shown

NO_WORD = -1


@dataclass(frozen=True, eq=False)
class Field:
    """One column. Each of its cells is a number, a word, or missing."""

    number: int  # from 1
    heading: Heading
    numbers: Floats  # NaN where the cell is not a number
    codes: Ints  # indexes `words`, or NO_WORD
    words: list[str]  # as spelled, in order of appearance
    blank: bool = False  # nothing at all is written in it: an artefact of how the file was saved

    @classmethod
    def of_numbers(cls, number: int, heading: Heading, numbers: Floats) -> "Field":
        return cls(number, heading, numbers, np.broadcast_to(np.intp(NO_WORD), len(numbers)), [])

    @property
    def name(self) -> str:
        return self.heading.name

    @property
    def title(self) -> str:
        return f"column {self.number}" + (f" ({shown(self.name)})" if self.name else "")

    @property
    def has_number(self) -> Bools:
        return ~np.isnan(self.numbers)

    @property
    def has_value(self) -> Bools:
        return self.has_number | (self.codes != NO_WORD) if self.words else self.has_number

    @cached_property
    def filled(self) -> int:
        return int(np.count_nonzero(self.has_value))

    @cached_property
    def word_counts(self) -> Ints:
        return np.bincount(self.codes[self.codes != NO_WORD], minlength=len(self.words))

    @cached_property
    def values(self) -> Floats:
        """The different numbers, ascending."""
        ordered = np.sort(self.numbers[self.has_number])
        return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])

    @property
    def distinct(self) -> int:
        return len(self.values) + len(self.words)

    @cached_property
    def bounds(self) -> tuple[float, float]:
        return float(np.fmin.reduce(self.numbers)), float(np.fmax.reduce(self.numbers))

    @cached_property
    def whole(self) -> bool:
        """Whether it has no fractions."""
        return not np.any(np.floor(self.numbers) < self.numbers)

    def text(self, row: int) -> str:
        if self.codes[row] != NO_WORD:
            return self.words[self.codes[row]]
        return "" if math.isnan(self.numbers[row]) else cells.spell_number(self.numbers[row])

    def select(self, rows: Bools) -> "Field":
        if not self.words:
            numbers = self.numbers[rows]
            return replace(self, numbers=numbers, codes=self.codes[: len(numbers)])
        codes = self.codes[rows]
        used = np.bincount(codes[codes != NO_WORD], minlength=len(self.words)) > 0
        renumbered = np.append(np.cumsum(used) - 1, NO_WORD)
        words = [word for word, kept in zip(self.words, used, strict=True) if kept]
        return replace(self, numbers=self.numbers[rows], codes=renumbered[codes], words=words)


@dataclass(frozen=True, eq=False)
class Grid:
    """All the columns of a table."""

    table: Table
    fields: list[Field]
    lines: Ints

    @property
    def name(self) -> str:
        return self.table.source.name

    def at(self, row: int, field: Field) -> str:
        return f"{self.table.source.at(int(self.lines[row]))}, {field.title}"

    def typed(self, field: Field, rows: Ints) -> list[str]:
        """These cells, whose rows ascend, as the file spells them."""
        found = self.table.rows_at(self.lines[rows].tolist())
        return [cells.clean(row.cells[field.number - 1]) for row in found]

    def without(self, rows: Bools, reason: str) -> "Grid":
        if not rows.any():
            return self
        for line in self.lines[rows].tolist():
            self.table.remarks.skip(line, reason)
        fields = []
        for field in self.fields:
            self.table.source.report()
            fields.append(field.select(~rows))
        return Grid(self.table, fields, self.lines[~rows])


def read_grid(table: Table) -> Grid:
    """Read every row. Numbers are read in bulk wherever the reader can do that."""
    source, width = table.source, len(table.headings)
    check_size(0, width, source.name)
    reader = _CellReader(table)
    parts: list[Floats] = []
    lines: list[Ints] = []
    count = 0
    for block in table.blocks():
        bulk = block.bulk(reader.worded) or _as_text(list(block.rows()), width)
        check_size(count + len(bulk.lines), width, source.name)
        for column, texts in bulk.texts.items():
            bulk.numbers[:, column] = reader.read(column, texts, bulk.lines, count)
        parts.append(bulk.numbers)
        lines.append(np.array(bulk.lines, np.intp))
        count += len(bulk.lines)
    if not count:
        raise no_rows(source)

    numbers = _by_column(parts, count, source)
    fields = [reader.field(column, numbers[column]) for column in range(width)]
    if table.promised not in (None, count):
        table.remarks.add(
            f"it declares {table.promised} objects but has {count}, all of them read."
        )
    return _with_blanks_marked(Grid(table, fields, np.concatenate(lines)))


def _by_column(parts: list[Floats], rows: int, source: Source) -> Floats:
    """The parts as one array of (columns, rows). Each is freed once it is copied."""
    numbers = np.empty((parts[0].shape[1], rows))
    for column in numbers:  # claims the memory in steps, where the first copy would stall on it all
        source.report()
        column.fill(0)
    while parts:
        source.report()
        part = parts.pop()
        numbers[:, rows - len(part) : rows] = part.T
        rows -= len(part)
    return numbers


def _with_blanks_marked(grid: Grid) -> Grid:
    """A column of ? is part of the table, but one of empty cells with no name is not."""
    if empty := [field for field in grid.fields if not field.name and not field.filled]:
        first = next(grid.table.rows_at(grid.lines[:1].tolist())).cells
        blank = {field for field in empty if not first[field.number - 1].strip()}
        return replace(grid, fields=[replace(f, blank=f in blank) for f in grid.fields])
    return grid


def _as_text(rows: list[Row], width: int) -> Bulk:
    columns = zip(*(row.cells for row in rows), strict=True)
    return Bulk([row.line for row in rows], np.empty((len(rows), width)), dict(enumerate(columns)))


class _CellReader:
    """Reads cells of text, and remembers the words among them."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.worded: set[int] = set()
        self._words: defaultdict[int, dict[str, int]] = defaultdict(dict)
        self._codes: defaultdict[int, list[tuple[int, Ints]]] = defaultdict(list)
        self._thousands_noted = False

    def read(self, column: int, texts: Sequence[str], lines: Sequence[int], start: int) -> Floats:
        """The numbers in a run of one column's cells, which begins at row `start`."""
        if (plain := cells.plain_numbers(texts, self.table.decimal)) is not None:
            return plain
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        numbers = np.full(len(places), np.nan)
        codes = np.full(len(places), NO_WORD, np.intp)
        words = self._words[column]
        for text, place in places.items():
            if text.strip() in self.table.missing:
                continue
            if (number := cells.read_number(text, self.table.decimal)) is not None:
                numbers[place] = number
                if self._rests_on_a_guess(text):
                    self._doubt(text, number, lines[texts.index(text)], column)
            elif not cells.is_missing(text):
                codes[place] = words.setdefault(cells.clean(text), len(words))
        cell_places = np.fromiter(map(places.__getitem__, texts), np.intp, len(texts))
        if words:
            self.worded.add(column)
            self._codes[column].append((start, codes[cell_places]))
        return numbers[cell_places]

    def field(self, column: int, numbers: Floats) -> Field:
        heading = self.table.headings[column]
        if column not in self.worded:
            return Field.of_numbers(column + 1, heading, numbers)
        codes = np.full(len(numbers), NO_WORD, np.intp)
        for start, run in self._codes.pop(column):
            codes[start : start + len(run)] = run
        return Field(column + 1, heading, numbers, codes, list(self._words[column]))

    def _rests_on_a_guess(self, text: str) -> bool:
        other_mark = "." if self.table.decimal == "," else ","
        return other_mark in text and not self._thousands_noted and cells.reads_two_ways(text)

    def _doubt(self, text: str, number: float, line: int, column: int) -> None:
        if self.table.decimal is None:
            raise InputError(
                f"{self.table.source.at(line)}, column {column + 1}: the comma in {quoted(text)} "
                "could mark decimals or thousands. Pass --decimal , or --decimal . to say which "
                "is the decimal mark."
            )
        self._thousands_noted = True
        self.table.remarks.add(
            f"{quoted(text)} on line {line} is read as {cells.spell_number(number)}, since the "
            f'decimal mark is "{self.table.decimal}". --decimal changes that.'
        )
