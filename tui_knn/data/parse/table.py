"""A table's columns as arrays, before anything is decided about them."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from tui_knn.arrays import Bools, Floats, Ints
from tui_knn.data.cells import clean, parse_number
from tui_knn.data.limits import check_size
from tui_knn.data.options import ReadOptions
from tui_knn.data.parse.file import File
from tui_knn.data.parse.records import Batch, Bulk, Origin, RawTable
from tui_knn.data.parse.series import Series, SeriesReader

_CELLS_AT_ONCE = 500_000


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
class Request:
    """What a format is given."""

    file: File
    options: ReadOptions
    training: Table | None = None  # when this is the test file


def read_columns(raw: RawTable, request: Request) -> Table:
    """Read every row. Numbers are read in bulk wherever the format can do that."""
    origin, width = raw.origin, len(raw.declarations)
    check_size(0, width, origin.name)
    readers = list(_readers(raw, request))
    marks = [number for mark in raw.gaps if (number := parse_number(mark)) is not None]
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
        first = next(raw.records_at(lines[0][:1].tolist())).cells
        for each in empty:
            series[each.number - 1] = replace(each, blank=not first[each.number - 1].strip())
    return Table(raw, series, np.concatenate(lines))


def _readers(raw: RawTable, request: Request) -> Iterator[SeriesReader]:
    """What training declares, such as NA or 1.10, is a word in the test file too."""
    known = request.training.series if request.training else []
    by_name = {series.name.casefold(): series for series in known}
    for column, declared in enumerate(raw.declarations):
        same = by_name.get(declared.name.casefold()) if declared.name else None
        if not declared.name and len(known) == len(raw.declarations):
            same = known[column]
        literal = set(request.options.word)
        if same and same.declared.levels is not None and declared.nominal is None:
            literal.update(same.words)
        if request.options.merge:
            declared = replace(declared, levels=None)
        yield SeriesReader(raw.origin, column + 1, declared, raw.decimal, raw.gaps, literal)


def _bulks(batch: Batch, worded: Set[int], width: int) -> Iterator[Bulk]:
    if bulk := batch.bulk(worded):
        yield bulk
        return
    records = iter(batch.records())
    while run := list(islice(records, _CELLS_AT_ONCE // width)):  # short rows may have been padded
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
