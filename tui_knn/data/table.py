"""A table before anything is decided about it: rows of text, and then columns as arrays.

A format gives a `RawTable`, whose records come in batches. `read_columns` makes that a `Table`,
with a `Series` for each column.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import batched, islice
from typing import NamedTuple

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.data import cells
from tui_knn.data.cells import clean, parse_number
from tui_knn.data.files import File, Origin
from tui_knn.data.limits import check_size
from tui_knn.data.options import ReadOptions, Role
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import listed, quoted, shown

NO_WORD = -1
_CELLS_AT_ONCE = 500_000


class Record(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Declaration:
    """What a file says about a column."""

    name: str = ""
    role: Role | None = None
    nominal: bool | None = None
    levels: frozenset[str] | None = None  # values to take just as written: these, or any if empty


class Bulk(NamedTuple):
    """A batch with its numbers already read, and its other columns as text."""

    lines: Sequence[int]
    numbers: Floats  # (rows, columns)
    texts: Mapping[int, Sequence[str]]


@dataclass(frozen=True)
class RowBatch:
    """Some rows of a table. `bulk` is a shortcut that may decline; `records` is the definition."""

    end: int  # its last line
    records: Callable[[], Iterable[Record]]
    bulk: Callable[[Set[int]], Bulk | None] = lambda worded: None


@dataclass(frozen=True)
class RawTable:
    origin: Origin
    layout: str
    declarations: list[Declaration]
    batches: Callable[[], Iterator[RowBatch]]
    decimal: str | None = "."  # None where the file does not show it
    gaps: frozenset[str] = frozenset()  # the format's own marks
    promised: int | None = None  # how many rows it says it has
    sparse: bool = False  # a column that the file never mentions is all zeros
    delimiter: str | None = None  # of plain delimited text
    sheet: str = ""  # its name, in a workbook
    header: Record | None = None  # its row of names, if that has a cell for each column

    def records_at(self, lines: Sequence[int]) -> Iterator[Record]:
        """The records on these lines, which ascend, read again as they were typed."""
        batches, done = self.batches(), 0
        while done < len(lines):
            batch = next(batches)
            wanted = set(lines[done : bisect_right(lines, batch.end)])
            if wanted:
                yield from islice(
                    (row for row in batch.records() if row.line in wanted), len(wanted)
                )
            done += len(wanted)


@dataclass(frozen=True, eq=False)
class Series:
    """Each of its cells is a number, a word, or missing."""

    number: int  # from 1
    declared: Declaration
    numbers: Floats  # NaN where the cell is not a number
    codes: Ints  # indexes `words`, or NO_WORD
    words: list[str]  # as spelled, in order of appearance
    blank: bool = False  # nothing at all is written in it: an artefact of how the file was saved

    @classmethod
    def of_numbers(cls, number: int, declared: Declaration, numbers: Floats) -> Series:
        return cls(number, declared, numbers, np.broadcast_to(np.intp(NO_WORD), len(numbers)), [])

    @property
    def name(self) -> str:
        return self.declared.name

    @property
    def title(self) -> str:
        return _title(self.number, self.name)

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

    @property
    def recurs(self) -> bool:
        return 2 * self.distinct <= self.filled

    @cached_property
    def bounds(self) -> tuple[float, float]:
        return float(np.fmin.reduce(self.numbers)), float(np.fmax.reduce(self.numbers))

    @cached_property
    def whole(self) -> bool:
        """Whether it has no fractions. The first rows usually tell."""
        return not any((np.floor(part) < part).any() for part in (self.numbers[:99], self.numbers))

    @cached_property
    def worded(self) -> bool:
        """Whether it is words in the main, or codes such as tickets, some of them all digits."""
        if not self.words:
            return False
        count = int(self.word_counts.sum())
        codes = len(self.words) > 20 and 10 * count > self.filled and self.whole
        return codes or count == self.filled or (2 * count > self.filled and len(self.values) < 10)

    def text(self, row: int) -> str:
        if self.codes[row] != NO_WORD:
            return self.words[self.codes[row]]
        return "" if math.isnan(self.numbers[row]) else cells.spell_number(self.numbers[row])

    def select(self, rows: Bools | slice) -> Series:
        if not self.words:
            numbers = self.numbers[rows]
            return replace(self, numbers=numbers, codes=self.codes[: len(numbers)])
        codes = self.codes[rows]
        used = np.bincount(codes[codes != NO_WORD], minlength=len(self.words)) > 0
        renumbered = np.append(np.cumsum(used) - 1, NO_WORD)
        words = [word for word, kept in zip(self.words, used, strict=True) if kept]
        return replace(self, numbers=self.numbers[rows], codes=renumbered[codes], words=words)

    def with_numerals_read(self) -> Series:
        """The column with numbers for those of its declared words that spell one."""
        if not self.words:
            return self
        read = np.array([*map(cells.read_number, self.words), None], float)
        numbers = np.fmax(self.numbers, read[self.codes])
        codes = np.where(np.isnan(numbers), self.codes, NO_WORD)
        return replace(self, numbers=numbers, codes=codes).select(slice(None))


def _title(number: int, name: str) -> str:
    return f"column {number} ({shown(name)})" if name else f"column {number}"


@dataclass
class SeriesReader:
    """Reads one column's text, a run of cells at a time."""

    origin: Origin
    number: int
    declared: Declaration
    decimal: str | None
    gaps: Set[str] = frozenset()  # beyond the usual marks
    literal: Set[str] = frozenset()  # words, whatever they look like
    words: dict[str, int] = field(default_factory=dict)
    _saw_na: bool = False
    _codes: list[tuple[int, Ints]] = field(default_factory=list)

    @property
    def needs_text(self) -> bool:
        return bool(self.words or self.literal) or self.declared.levels is not None

    def read(self, texts: Sequence[str], lines: Sequence[int], start: int) -> Floats:
        """The numbers in a run of cells, which begins at row `start`."""
        if not self.needs_text and (plain := cells.plain_numbers(texts, self.decimal)) is not None:
            return plain
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        numbers = np.full(len(places), np.nan)
        codes = np.full(len(places), NO_WORD, np.intp)

        def line_of(text: str) -> int:
            return lines[texts.index(text)]

        for text, place in places.items():
            value = self._value(text.strip(), partial(line_of, text))
            if isinstance(value, str):
                codes[place] = self.words.setdefault(value, len(self.words))
            else:
                numbers[place] = value
        cell_places = np.fromiter(map(places.__getitem__, texts), np.intp, len(texts))
        if self.words:
            self._codes.append((start, codes[cell_places]))
        return numbers[cell_places]

    def series(self, numbers: Floats) -> Series:
        if not self.words:
            return Series.of_numbers(self.number, self.declared, numbers)
        if self._saw_na and min(map(len, self.words)) == 2 and all(map(str.isupper, self.words)):
            text = f'"NA" is read as missing in {_title(self.number, self.declared.name)}.'
            self.origin.note(text, Advice("If it is a code like the others", "word", "NA"))
        codes = np.full(len(numbers), NO_WORD, np.intp)
        while self._codes:
            start, run = self._codes.pop()
            codes[start : start + len(run)] = run
        return Series(self.number, self.declared, numbers, codes, list(self.words))

    def _value(self, text: str, line: Callable[[], int]) -> str | float:
        levels = self.declared.levels
        if text in self.literal or (levels and text in levels and text != "?"):
            return text
        if text in self.gaps or text in ("", "?"):
            return math.nan
        if not levels and cells.PLAIN_CODE.fullmatch(text):  # which spares ids all that follows
            return text
        if cells.is_sheet_error(text):
            if self.origin.is_first("error"):
                example = f"{quoted(text)} on {self.origin.places([line()])}"
                self.origin.note(f"spreadsheet errors are read as missing, such as {example}.")
            return math.nan
        if levels:
            title = _title(self.number, self.declared.name)
            raise InputError(
                f"{self.origin.at(line())}, {title}: {quoted(text)} is none of those declared "
                f"({listed(sorted(map(shown, levels)))}). Correct it, or declare it."
            )
        if levels is not None:
            return text
        number = cells.read_number(text, self.decimal)
        if number is None:
            self._saw_na |= text == "NA"
            return math.nan if cells.is_missing(text) else cells.clean(text)
        if ("." if self.decimal == "," else ",") in text and cells.reads_two_ways(text):
            self._doubt_thousands(text, number, line)
        return number

    def _doubt_thousands(self, text: str, number: float, line: Callable[[], int]) -> None:
        if self.decimal is None:
            raise InputError(
                f"{self.origin.at(line())}, column {self.number}: the comma in {quoted(text)} "
                "could mark decimals or thousands.",
                Advice("For decimals", "decimal", ","),
                Advice("For thousands", "decimal", "."),
            )
        if self.origin.is_first("thousands"):
            self.origin.note(
                f"{quoted(text)} on {self.origin.places([line()])} is read as "
                f'{cells.spell_number(number)}, since the decimal mark is "{self.decimal}".',
                Advice("To change the mark", "decimal"),
            )


@dataclass(frozen=True, eq=False)
class Table:
    raw: RawTable
    series: list[Series]
    lines: Ints

    @property
    def origin(self) -> Origin:
        return self.raw.origin

    @property
    def name(self) -> str:
        return self.origin.name

    @cached_property
    def named(self) -> bool:
        return any(series.name for series in self.series)

    def at(self, row: int, series: Series) -> str:
        return f"{self.origin.at(int(self.lines[row]))}, {series.title}"

    def typed(self, series: Series, rows: Ints) -> list[str]:
        """These cells, whose rows ascend, as the file spells them."""
        if series.number > len(self.raw.declarations):  # it was joined from elsewhere
            return [series.text(row) for row in rows]
        found = self.raw.records_at(self.lines[rows].tolist())
        return [clean(record.cells[series.number - 1]) for record in found]

    def without(self, rows: Bools, reason: str) -> Table:
        if not rows.any():
            return self
        for line in self.lines[rows].tolist():
            self.origin.skip(line, reason)
        return Table(self.raw, [each.select(~rows) for each in self.each()], self.lines[~rows])

    def each(self, series: Sequence[Series] | None = None) -> Iterator[Series]:
        """These columns or all, with a chance to cancel before each."""
        for one in self.series if series is None else series:
            self.origin.report()
            yield one


@dataclass(frozen=True)
class ReadRequest:
    """What a format is given."""

    file: File
    options: ReadOptions
    training: Table | None = None  # when this is the test file
    alone: bool = False  # whether this one file holds both parts


def read_columns(raw: RawTable, request: ReadRequest) -> Table:
    """Read every row. Numbers are read in bulk wherever the format can do that."""
    origin, width = raw.origin, len(raw.declarations)
    check_size(0, width, origin.name)
    readers = list(_readers(raw, request))
    marks = [number for number in map(parse_number, raw.gaps) if number is not None]
    parts: list[Floats] = []
    lines: list[Ints] = []
    count = 0
    worded = {column for column, reader in enumerate(readers) if reader.needs_text}
    for batch in raw.batches():
        for bulk in _bulks(batch, worded, width):
            check_size(count + len(bulk.lines), width, origin.name)
            for column, texts in bulk.texts.items():
                bulk.numbers[:, column] = readers[column].read(texts, bulk.lines, count)
            worded.update(column for column in bulk.texts if readers[column].words)
            for mark in marks:
                bulk.numbers[bulk.numbers == mark] = np.nan
            parts.append(bulk.numbers)
            lines.append(np.array(bulk.lines, np.intp))
            count += len(bulk.lines)
    if not count:
        raise origin.no_rows()
    if raw.promised not in (None, count):
        origin.note(f"it declares {raw.promised} objects but has {count}, all of them read.")

    series = list(map(SeriesReader.series, readers, _by_column(parts, count, origin), strict=False))
    # A column of ? is part of the table, but one of empty cells with no name is not.
    if empty := [each for each in series if not each.name and not each.filled]:
        first = next(raw.records_at(lines[0][:1].tolist()))
        for each in empty:
            series[each.number - 1] = replace(each, blank=not first.cells[each.number - 1].strip())
    return Table(raw, series, np.concatenate(lines))


def _readers(raw: RawTable, request: ReadRequest) -> Iterator[SeriesReader]:
    """What training declares, such as NA or 1.10, is a word in the test file too."""
    known = request.training.series if request.training else []
    by_name = {series.name.casefold(): series for series in known if series.name}
    for column, declared in enumerate(raw.declarations):
        same = by_name.get(declared.name.casefold())
        if not declared.name and len(known) == len(raw.declarations):
            same = known[column]
        literal = set(request.options.word)
        if same and same.declared.levels is not None and declared.nominal is None:
            literal.update(same.words)
        if request.options.merge:
            declared = replace(declared, levels=None)
        yield SeriesReader(raw.origin, column + 1, declared, raw.decimal, raw.gaps, literal)


def _bulks(batch: RowBatch, worded: Set[int], width: int) -> Iterator[Bulk]:
    if bulk := batch.bulk(worded):
        yield bulk
        return
    # In runs, since short rows may have been padded to a great width.
    for run in batched(batch.records(), _CELLS_AT_ONCE // width, strict=False):
        columns = zip(*(record.cells for record in run), strict=True)
        yield Bulk([r.line for r in run], np.empty((len(run), width)), dict(enumerate(columns)))


def _by_column(parts: list[Floats], rows: int, origin: Origin) -> Floats:
    """The parts as one array of (columns, rows). Each is freed once it is copied."""
    numbers = np.empty((parts[0].shape[1], rows))
    for column in numbers:  # claims the memory in steps, where the first copy would stall on it all
        origin.report()
        column.fill(0)
    while parts:
        origin.report()
        part = parts.pop()
        numbers[:, rows - len(part) : rows] = part.T
        rows -= len(part)
    return numbers
