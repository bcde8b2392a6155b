"""Spreadsheets: xlsx, xls and ods. A line is a row of the sheet."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import batched, islice
lazy from concurrent import futures

lazy import python_calamine as calamine

from tui_knn.data.cells import decimal_mark, is_blank, is_word, name_key, reads_two_ways
from tui_knn.data.files import File, Origin
from tui_knn.data.formats.delimited import read_top, take_three_lines
from tui_knn.data.infer import weigh, words_of
from tui_knn.data.limits import MAX_SHEET_BYTES, refuse_past
from tui_knn.data.options import ReadOptions
from tui_knn.data.table import Batch, RawTable, Record, Table
from tui_knn.data.text_rows import TypedRows
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import exactly, listed, quoted
lazy from tui_knn.data.formats.workbook_limits import survey

_SAMPLE_CELLS = 5_000
_CELLS_AT_ONCE = 50_000
_LONG = 500  # rows; no description has so many
_TRAINING = r"\b(train|trn\b|tren(?!d)|ucz|learn|lern|apprent|entr[ae][iî]?n|trein|обуч)"
_TEST = r"\b(test(?!i[^n])|tst\b|prueba|тест)"
_ABOUT = r"about|read ?me|descri|dictionar|legend|info|notes|meta|codebook|opis|beschr"


class Workbook:
    def __init__(self, file: File) -> None:
        refuse_past(MAX_SHEET_BYTES, file.size, "bytes", file.name)
        self._file = file
        content = file.read(file.size)
        self.surveys = self._in_thread(partial(survey, io.BytesIO(content), file.name))
        self._book = self._in_thread(partial(calamine.load_workbook, io.BytesIO(content)))
        self._last: calamine.CalamineSheet | None = None
        sheets = self._book.sheets_metadata
        sheets = [sheet for sheet in sheets if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        self.names = [sheet.name for sheet in sheets]
        self.visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]

    def sheet(self, name: str) -> calamine.CalamineSheet:
        """Only one is held at a time."""
        if not self._last or self._last.name != name:
            self._last = None
            self._last = self._in_thread(partial(self._load, name))
        return self._last

    def records(self, name: str, exact: bool = False) -> Iterator[Record]:
        """A merged cell's value belongs to all its rows, except those with nothing of their own."""
        sheet, merged = self.sheet(name), self.surveys[name].merged
        if not sheet.start:
            return
        # The library gives the empty rows above a table, but not the empty columns to its left.
        margin = [""] * sheet.start[1]
        covering: dict[int, tuple[int, str]] = {}  # by column: the last line, and the value
        rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
        for line, stored in enumerate(rows, 1):
            cells = margin + [_text(cell, exact) for cell in stored]
            for column, cell in enumerate(cells) if merged and not is_blank(cells) else ():
                if (line, column) in merged:
                    covering[column] = merged[line, column], cell
                elif column in covering and line <= covering[column][0]:
                    cells[column] = covering[column][1]
            yield Record(line, cells)

    def sample(self, name: str) -> list[Record]:
        """A sheet's first rows that are not empty."""
        rows = (row for row in self.records(name) if not is_blank(row.cells))
        return list(islice(rows, min(max(_SAMPLE_CELLS // (self.sheet(name).width + 1), 6), 200)))

    def holds_test(self, options: ReadOptions) -> bool:
        """Whether it has the test objects too, when it is given alone."""
        named = options.sheet is None and self._called(_TRAINING) and self._called(_TEST)
        return bool(named) or options.test_sheet is not None

    def choose(self, wanted: str | None, testing: bool, taken: str | None) -> str:
        """The sheet that is asked for, or is named for its part, or else is most like data."""
        if wanted is not None:
            return self._named(wanted)
        taken = taken and self._named(taken)
        called = self._called(_TEST if testing else _TRAINING)
        if called and called != taken:
            return called
        samples = {}
        for name in self.visible:
            if name != taken and (sample := self.sample(name)):
                samples[name] = [row.cells for row in sample]
                if self.sheet(name).height > _LONG:
                    break
        if not samples:
            cause = f"{self._file.name} has no sheet with a table to train on."
            raise InputError(f"{cause} Choose another file.")
        return max(samples, key=partial(_as_data, samples))

    def _called(self, purpose: str) -> str | None:
        """The first sheet of values that is named for training, or testing, and not for both."""
        for name in self.visible:
            words = words_of(name)
            purposes = [each for each in (_TRAINING, _TEST) if re.search(each, " ".join(words))]
            if purposes == [purpose] and not {"y", "labels", "classes"} & {*words}:
                return name
        return None

    def _named(self, wanted: str) -> str:
        known = {str(number): name for number, name in enumerate(self.names, 1)}
        known |= {name_key(name): name for name in self.names}
        if name_key(wanted) not in known:
            choices = listed([quoted(name) for name in self.names])
            raise InputError(f"{self._file.name} has no sheet {quoted(wanted)}. It has {choices}.")
        return known[name_key(wanted)]

    def _load(self, name: str) -> calamine.CalamineSheet:
        try:
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=True)
        except calamine.MergedCellsNotSupported:  # ods, whose survey has them
            return self._book.get_sheet_by_name(name, load_merged_cells=False)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            self.surveys[name].merged[top + 1, left] = bottom + 1
        return sheet

    def _in_thread[T](self, work: Callable[[], T]) -> T:
        """Do work that reports no progress, in a thread that a cancelled load can leave behind."""
        future = futures.ThreadPoolExecutor(1).submit(work)
        while not futures.wait([future], 0.05).done:
            self._file.report()
        remedy = "Save it again as xlsx or CSV, with no password."
        with self._file.opening("read as a spreadsheet", remedy):
            return future.result()


def workbook_of(file: File) -> Workbook:
    """The file's workbook, which is opened only once."""
    if not isinstance(file.parsed, Workbook):
        file.parsed = Workbook(file)
    return file.parsed


def _text(cell: object, exact: bool) -> str:
    """`exact` keeps the stored number 1.234 from being read as a thousand and more."""
    if isinstance(cell, float):
        text = exactly(cell)
        return f"{text}0" if exact and reads_two_ways(text) else text
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(getattr(cell, "value", cell))  # an error such as #DIV/0! has a value


def _as_data(samples: dict[str, list[list[str]]], name: str) -> int:
    """How much a sheet's first rows are like data, and not like a description of it."""
    rows = samples[name]
    cells = [cell for row in rows for cell in row if cell]
    columns = [set(map(name_key, filter(None, each))) for each in zip(*rows, strict=True)]
    others = (sample[:3] for other, sample in samples.items() if other != name)
    tops = (min(firsts, key=lambda row: row.count("")) for firsts in others)
    headers = [set(map(name_key, filter(is_word, top))) for top in tops]
    listing = (len(c & each) >= max(2, len(each) / 2) for c in columns[:3] for each in headers)
    return weigh(
        (-4, "it has one row or one column", min(len(rows), sum(map(bool, columns))) < 2),
        (-2, "it is named like a description", re.search(_ABOUT, name.casefold())),
        (-2, "it is prose", 5 * sum(cell.count(" ") > 1 for cell in cells) > len(cells)),
        (-2, "it lists another sheet's columns", any(listing)),
    ).score


class _SheetRows(TypedRows):
    heeds = frozenset({"sheet", "test_sheet", "decimal"})

    def __init__(self, book: Workbook, name: str, origin: Origin) -> None:
        super().__init__(origin)
        self._book, self.sheet = book, name
        self.height = book.sheet(name).total_height + 1

    def batches(self) -> Iterator[Batch]:
        rows = islice(self._book.records(self.sheet, self.decimal == ","), self.start - 1, None)
        for run in batched(rows, _CELLS_AT_ONCE // len(self.columns) or 1, strict=False):
            self.origin.report(run[-1].line / self.height)
            yield range(run[0].line, run[-1].line + 1), run

    def records(self, batch: Batch) -> Iterator[Record]:
        return self.fit(batch[1])


def read_sheet(file: File, options: ReadOptions, training: Table | None) -> RawTable:
    book, wanted, taken = workbook_of(file), options.sheet, options.test_sheet
    if training and taken is not None:
        wanted = taken
    name = book.choose(wanted, bool(training), taken)
    origin, sample = Origin(f"{file.name}, sheet {quoted(name)}"), book.sample(name)
    if not sample:
        raise InputError(f"{origin.name} is empty.", Advice("To choose another", "sheet"))
    raw, top = _SheetRows(book, name, origin), "Orange"
    if not take_three_lines(raw, [row.cells for row in islice(book.records(name), 3)]):
        top = read_top(raw, sample, options, training)
    raw.layout += f"sheet {quoted(name)}, {top}"
    # Only numbers stored as text can have another decimal mark.
    typed = {cell for row in sample for cell in row.cells if "," in cell}
    raw.decimal = options.decimal or decimal_mark(typed)

    others = [quoted(other) for other in book.visible if other != name]
    if others and wanted is None:
        option, use = ("test_sheet", "the test objects") if training else ("sheet", "the data")
        text = f"this sheet is read as {use}. The workbook also has {listed(others)}."
        origin.note(text, Advice("To choose another", option))
    # A program that writes formulas may leave it to a spreadsheet to calculate them.
    for column, lines in book.surveys[name].uncalculated.items():
        cause = f"column {column} has formulas with no stored value ({origin.places(lines)})."
        if 2 * len(lines) > raw.height + 1 - raw.start:
            raise InputError(f"{origin.name}: {cause} Open it in a spreadsheet and save it again.")
        origin.note(f"{cause} They are read as missing.")
    return raw
