"""A table before anything is decided about it: rows of text, and then columns as arrays.

A format gives a `RawTable`, whose rows come in batches. Reading that gives a `Table`, with a
`Series` for each column.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import batched, count, islice
from typing import Any, NamedTuple

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.data import cells
from tui_knn.data.files import Origin
from tui_knn.data.limits import check_size
from tui_knn.data.options import ReadOptions, Role
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import exactly, listed, quoted, shown

NO_WORD = -1
_CELLS_AT_ONCE = 500_000


class Record(NamedTuple):
    line: int
    cells: list[str]


class Declaration(NamedTuple):
    """What a file says about a column."""

    name: str = ""
    role: Role | None = None
    nominal: bool | None = None
    levels: frozenset[str] | None = None  # values to take just as written: these, or any if empty


type Bulk = tuple[Sequence[int], Floats, Mapping[int, Sequence[str]]]
"""A batch's lines, its numbers as (rows, columns), and the columns that are still text."""

type Batch = tuple[Sequence[int], Sequence[Any]]
"""The numbers of some lines, and those lines in whatever form the format keeps them."""


class RawTable:
    """A file's rows as text. Each kind of format says how they come, and sets what it knows."""

    decimal: str | None = "."  # None where the file does not show it
    gaps: Set[str] = frozenset()  # the format's own marks
    promised: int | None = None  # how many rows it says it has
    sparse = False  # whether a column that the file never mentions is all zeros
    delimiter: str | None = None  # of plain delimited text
    heeds: Set[str] = {"decimal"}  # the options that it obeys, of those that not every format does
    sheet = ""  # its name, in a workbook
    header: Record | None = None  # its row of names, if that has a cell for each column

    def __init__(self, origin: Origin, layout: str = "", columns: Iterable[Declaration] = ()):
        self.origin, self.layout, self.columns = origin, layout, list(columns)

    def batches(self) -> Iterator[Batch]:
        raise NotImplementedError

    def records(self, batch: Batch) -> Iterable[Record]:
        """The batch's rows of data, each with a cell for each column."""
        raise NotImplementedError

    def bulk(self, batch: Batch, worded: Set[int]) -> Bulk | None:
        """The same at once, with the `worded` columns as text. This shortcut may decline."""
        return None

    def records_at(self, lines: Sequence[int]) -> Iterator[Record]:
        """The records on these lines, which ascend, read again as they were typed."""
        batches, done = self.batches(), 0
        while done < len(lines):
            batch = next(batches)
            wanted = set(lines[done : bisect_right(lines, batch[0][-1])])
            done += len(wanted)
            found = (row for row in self.records(batch) if row.line in wanted)
            yield from islice(found, len(wanted))

    def read(self, options: ReadOptions, training: Table | None = None) -> Table:
        """Every row, in columns. `training` is given if this is the test file."""
        check_size(0, len(self.columns), self.origin.name)
        readers = list(self._readers(options, training.series if training else []))
        marks = [number for number in map(cells.parse_number, self.gaps) if number is not None]
        worded = {column for column, reader in enumerate(readers) if reader.needs_text}
        parts, lines, rows = [], [], 0
        for at, numbers, texts in self._bulks(worded):
            check_size(rows + len(at), len(readers), self.origin.name)
            for column in texts:
                numbers[:, column] = readers[column].read(texts[column], at, rows)
            worded.update(column for column in texts if readers[column].words)
            for mark in marks:
                numbers[numbers == mark] = np.nan
            parts.append(numbers)
            lines.append(np.array(at, np.intp))
            rows += len(at)
        if not rows:
            raise self.origin.no_rows()
        if self.promised not in (None, rows):
            counts = f"{self.promised} objects but has {rows}"
            self.origin.note(f"it declares {counts}, all of them read.")

        by_column = np.empty((len(readers), rows))
        while parts:  # one by one, so that each is freed and a load can be cancelled
            self.origin.report()
            part = parts.pop()
            by_column[:, rows - len(part) : rows] = part.T
            rows -= len(part)
        series = list(map(SeriesReader.series, readers, by_column, strict=True))
        # A column of ? is part of the table, but one of empty cells with no name is not.
        if empty := [each for each in series if not each.name and not each.filled]:
            first = next(self.records_at(lines[0][:1].tolist()))
            for each in empty:
                each.blank = not first.cells[each.number - 1].strip()
        return Table(self, series, np.concatenate(lines))

    def _readers(self, options: ReadOptions, known: list[Series]) -> Iterator[SeriesReader]:
        """What training declares, such as NA or 1.10, is a word in the test file too."""
        by_name = {series.name.casefold(): series for series in known if series.name}
        for column, declared in enumerate(self.columns):
            same = by_name.get(declared.name.casefold())
            if not declared.name and len(known) == len(self.columns):
                same = known[column]
            literal = set(options.word)
            if same and same.declared.levels is not None and declared.nominal is None:
                literal.update(same.words)
            if options.merge:
                declared = declared._replace(levels=None)
            yield SeriesReader(self, column + 1, declared, literal)

    def _bulks(self, worded: Set[int]) -> Iterator[Bulk]:
        width = len(self.columns)
        for batch in self.batches():
            if bulk := self.bulk(batch, worded):
                yield bulk
                continue
            # In runs, since short rows may have been padded to a great width.
            for run in batched(self.records(batch), _CELLS_AT_ONCE // width, strict=False):
                lines, rows = zip(*run, strict=True)
                yield lines, np.empty((len(run), width)), dict(enumerate(zip(*rows, strict=True)))


class SeriesReader:
    """Reads one column's text, a run of cells at a time. `literal` cells are always words."""

    def __init__(self, raw: RawTable, number: int, declared: Declaration, literal: Set[str]):
        self.raw, self.literal, self.levels = raw, literal, declared.levels
        self.column = Series(number, declared, np.empty(0))
        self.needs_text = bool(literal) or declared.levels is not None
        self.words: dict[str, int] = {}
        self._codes: dict[int, Ints] = {}  # by the row at which each run starts
        self._saw_na = self._saw_thousands = False

    def read(self, texts: Sequence[str], lines: Sequence[int], start: int) -> Floats:
        """The numbers in a run of cells, which begins at row `start`."""
        if not (self.needs_text or self.words):
            plain = cells.plain_numbers(texts, self.raw.decimal)
            if plain is not None:
                return plain
        # Each text is read once, in the first row that has it.
        firsts: dict[str, int] = {}
        rows = np.fromiter(map(firsts.setdefault, texts, count()), np.intp, len(texts))
        numbers, codes = np.full(len(texts), np.nan), np.full(len(texts), NO_WORD, np.intp)
        for text, row in firsts.items():
            value = self._value(text.strip(), lines[row])
            if isinstance(value, str):
                codes[row] = self.words.setdefault(value, len(self.words))
            else:
                numbers[row] = value
        if self.words:
            self._codes[start] = codes[rows]
        return numbers[rows]

    def series(self, numbers: Floats) -> Series:
        """The whole column, given the numbers of all its runs."""
        if not self.words:
            return replace(self.column, numbers=numbers)
        if self._saw_na and min(map(len, self.words)) == 2 and all(map(str.isupper, self.words)):
            text = f'"NA" is read as missing in {self.column.title}.'
            self.raw.origin.note(text, Advice("If it is a code like the others", "word", "NA"))
        codes = np.full(len(numbers), NO_WORD, np.intp)
        while self._codes:
            start, run = self._codes.popitem()
            codes[start : start + len(run)] = run
        return replace(self.column, numbers=numbers, words=list(self.words), codes=codes)

    def _value(self, text: str, line: int) -> str | float:
        levels, origin, decimal = self.levels, self.raw.origin, self.raw.decimal
        if text in self.literal or (levels and text in levels and text != "?"):
            return text
        if text in self.raw.gaps or text in ("", "?"):
            return math.nan
        if not levels and cells.PLAIN_CODE.fullmatch(text):  # which spares ids all that follows
            return text
        if cells.SHEET_ERROR.fullmatch(text):
            example = f"{quoted(text)} on {origin.places([line])}"
            origin.note(f"spreadsheet errors are read as missing, such as {example}.", kind="error")
            return math.nan
        if levels:
            raise InputError(
                f"{origin.at(line)}, {self.column.title}: {quoted(text)} is none of those declared "
                f"({listed(sorted(map(shown, levels)))}). Correct it, or declare it."
            )
        if levels is not None:
            return text
        number = cells.read_number(text, decimal)
        if number is None:
            self._saw_na |= text == "NA"
            return math.nan if cells.is_missing(text) else cells.clean(text)
        other_mark = "." if decimal == "," else ","
        if other_mark in text and not self._saw_thousands and cells.reads_two_ways(text):
            if decimal is None:
                raise unclear_mark(origin.at(line), self.column.number, text)
            self._saw_thousands = True
            read = f"{quoted(text)} on {origin.places([line])} is read as {exactly(number)}"
            change = Advice("To change the mark", "decimal")
            origin.note(f'{read}, since the decimal mark is "{decimal}".', change, kind="mark")
        return number


def unclear_mark(place: str, column: int, text: str) -> InputError:
    """The question about a cell such as 1,234 or 1.234."""
    name, mark, other = ("comma", ",", ".") if "," in text else ("point", ".", ",")
    return InputError(
        f"{place}, column {column}: the {name} in {quoted(text)} could mark decimals or thousands.",
        Advice("For decimals", "decimal", mark),
        Advice("For thousands", "decimal", other),
    )


@dataclass(eq=False, repr=False)
class Series(Sequence[str]):
    """A column. Each of its cells is a number, a word, or missing, and is indexed as text."""

    number: int  # from 1
    declared: Declaration
    numbers: Floats  # NaN where the cell is not a number
    words: list[str] = field(default_factory=list)  # as spelled, in order of appearance
    codes: Ints = field(default_factory=lambda: np.empty(0, np.intp))  # if there are any words
    blank: bool = False  # nothing at all is written in it: an artefact of how the file was saved

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return [self[each] for each in range(len(self))[row]]
        if self.words and self.codes[row] != NO_WORD:
            return self.words[self.codes[row]]
        number = self.numbers.item(row)
        return "" if math.isnan(number) else exactly(number)

    @property
    def name(self) -> str:
        return self.declared.name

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

    def select(self, rows: Bools | slice) -> Series:
        """The column with only these rows, and the words that they have."""
        if not self.words:
            return replace(self, numbers=self.numbers[rows])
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


class Table:
    """The columns that were read, and each row's line in the file."""

    def __init__(self, raw: RawTable, series: list[Series], lines: Ints) -> None:
        self.raw, self.series, self.lines = raw, series, lines
        self.origin, self.name = raw.origin, raw.origin.name
        self.named = any(each.name for each in series)

    def at(self, row: int, series: Series) -> str:
        return f"{self.origin.at(int(self.lines[row]))}, {series.title}"

    def places(self, rows: Bools | Ints) -> str:
        return self.origin.places(self.lines[rows].tolist())

    def typed(self, series: Series, rows: Ints) -> list[str]:
        """These cells, whose rows ascend, as the file spells them."""
        if series.number > len(self.raw.columns):  # it was joined from elsewhere
            return [series[row] for row in rows]
        found = self.raw.records_at(self.lines[rows].tolist())
        return [cells.clean(record.cells[series.number - 1]) for record in found]

    def as_typed(self, series: Series) -> Series:
        """The column with every value as a word, spelled as in the file."""
        rows, codes = np.flatnonzero(series.has_value), np.full(len(series), NO_WORD, np.intp)
        words: dict[str, int] = {}
        codes[rows] = [words.setdefault(cell, len(words)) for cell in self.typed(series, rows)]
        return replace(series, numbers=np.full(len(series), np.nan), words=[*words], codes=codes)

    def without(self, rows: Bools, reason: str) -> Table:
        if not rows.any():
            return self
        for line in self.lines[rows].tolist():
            self.origin.skip(line, reason)
        return Table(self.raw, [each.select(~rows) for each in self.each()], self.lines[~rows])

    def each(self, series: Iterable[Series] | None = None) -> Iterator[Series]:
        """These columns or all, with a chance to cancel before each."""
        for one in self.series if series is None else series:
            self.origin.report()
            yield one
