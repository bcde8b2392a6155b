"""Spreadsheets: xlsx, xls and ods. A line is a row of the sheet."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched, islice
lazy from concurrent import futures

lazy import python_calamine as calamine

from tui_knn.data.cells import is_blank, is_word, name_key, reads_two_ways, spell_number
from tui_knn.data.files import File, Origin
from tui_knn.data.formats.declared import ORANGE_GAPS, has_prefixes, three_lines, unprefixed
from tui_knn.data.formats.delimited import choose_decimal
from tui_knn.data.infer import weigh, words_of
from tui_knn.data.infer.header import Top, read_top
from tui_knn.data.limits import MAX_SHEET_BYTES, refuse_past
from tui_knn.data.options import ReadOptions
from tui_knn.data.table import RawTable, ReadRequest, Record, RowBatch
from tui_knn.data.text_rows import Shape
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import listed, quoted
lazy from tui_knn.data.formats.workbook_limits import survey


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
        # The library gives the empty rows above a table, but not the empty columns to its left.
        margin = [""] * (sheet.start or (0, 0))[1]
        covering: dict[int, tuple[int, str]] = {}  # by column: the last line, and the value
        if not sheet.end:
            return
        rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
        for line, stored in enumerate(rows, 1):
            cells = margin + [_text(cell, exact) for cell in stored]
            for column, cell in enumerate(cells) if merged and not is_blank(cells) else ():
                if (line, column) in merged:
                    covering[column] = merged[line, column], cell
                elif column in covering and line <= covering[column][0]:
                    cells[column] = covering[column][1]
            yield Record(line, cells)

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
        error = future.exception()  # a panic in the library is not an Exception
        if error and not isinstance(error, InputError):
            cause = f"{self._file.name} cannot be read as a spreadsheet: {quoted(str(error))}."
            raise InputError(f"{cause} Save it again as xlsx or CSV, with no password.")
        return future.result()


def workbook_of(file: File) -> Workbook:
    """The file's workbook, which is opened only once."""
    if not isinstance(file.parsed, Workbook):
        file.parsed = Workbook(file)
    return file.parsed


def _text(cell: object, exact: bool) -> str:
    """`exact` keeps the stored number 1.234 from being read as a thousand and more."""
    if isinstance(cell, float):
        text = spell_number(cell)
        return f"{text}0" if exact and reads_two_ways(text) else text
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(getattr(cell, "value", cell))  # an error such as #DIV/0! has a value


_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SAMPLE_CELLS = 5_000
_CELLS_AT_ONCE = 50_000
_LONG = 500  # rows; no description has so many
_TRAINING = re.compile(
    r"\b(train|trn\b|tren(?!d)|ucz|learn|lern|apprent|entr[ae][iî]?n|trein|обуч)"
)
_TEST = re.compile(r"\b(test(?!i[^n])|tst\b|prueba|тест)")
_ABOUT = re.compile(r"about|read ?me|descri|dictionar|legend|info|notes|meta|codebook|opis|beschr")


def is_sheet(file: File) -> bool:
    return file.read(4) in _SIGNATURES


def holds_test(file: File, options: ReadOptions) -> bool:
    """Whether a workbook that is given alone has the test objects too."""
    if not is_sheet(file):
        return False
    named = options.sheet is None and _called(_TRAINING, file) and _called(_TEST, file)
    return bool(named) or options.test_sheet is not None


def read_sheet(request: ReadRequest) -> RawTable:
    book, name = workbook_of(request.file), _choose(request)
    origin = Origin(f"{request.file.name}, sheet {quoted(name)}")
    sample = _sample(request.file, name)
    if not sample:
        raise InputError(f"{origin.name} is empty.", Advice("To choose another", "sheet"))
    prefixed = has_prefixes(sample[0].cells)
    declared = three_lines([row.cells for row in islice(book.records(name), 3)])
    if prefixed:
        request = replace(request, options=replace(request.options, header=True))
    if declared:
        top = Top(declared, Shape(origin, len(declared), comment_marks=()), 4, "Orange")
    else:
        top = read_top(sample, origin, request)
    _note_other_sheets(request, origin, name)
    _check_formulas(request.file, origin, name, top)

    # Only numbers stored as text can have another decimal mark.
    typed = [Record(line, [cell for cell in cells if "," in cell]) for line, cells in sample]
    decimal = choose_decimal(typed, None, replace(request, training=None))
    height = book.sheet(name).total_height + 1

    def batches() -> Iterator[RowBatch]:
        rows = islice(book.records(name, exact=decimal == ","), top.start - 1, None)
        for run in batched(rows, max(_CELLS_AT_ONCE // top.shape.width, 1), strict=False):
            origin.report(run[-1].line / height)
            yield RowBatch(run[-1].line, partial(top.shape.fit, run))

    layout = f"sheet {quoted(name)}, {top.description}"
    gaps = ORANGE_GAPS if declared else frozenset()
    table = RawTable(origin, layout, top.declarations, batches, decimal, gaps, sheet=name)
    return unprefixed(table) if prefixed else table


def _choose(request: ReadRequest) -> str:
    file, options = request.file, request.options
    if request.training and options.test_sheet is not None:
        return _named(options.test_sheet, file)
    if options.sheet is not None:
        return _named(options.sheet, file)
    alone = request.alone and options.test_sheet is not None
    taken = _named(options.test_sheet or "", file) if alone else None
    called = _called(_TEST if request.training else _TRAINING, file)
    if called and called != taken:
        return called
    samples = {}
    for name in workbook_of(file).visible:
        if name != taken and (sample := _sample(file, name)):
            samples[name] = [row.cells for row in sample]
            if workbook_of(file).sheet(name).height > _LONG:
                break
    if not samples:
        raise InputError(f"{file.name} has no sheet with a table to train on. Choose another file.")
    return max(samples, key=partial(_as_data, samples))


def _as_data(samples: dict[str, list[list[str]]], name: str) -> int:
    rows = samples[name]
    cells = [cell for row in rows for cell in row if cell]
    columns = [set(map(name_key, filter(None, each))) for each in zip(*rows, strict=True)]
    tops = (
        max(sample[:3], key=lambda row: -row.count(""))
        for other, sample in samples.items()
        if other != name
    )
    headers = [set(map(name_key, filter(is_word, top))) for top in tops]
    listing = (len(c & each) >= max(2, len(each) / 2) for c in columns[:3] for each in headers)
    return weigh(
        (-4, "it has one row or one column", min(len(rows), sum(map(bool, columns))) < 2),
        (-2, "it is named like a description", _ABOUT.search(name.casefold())),
        (-2, "it is prose", 5 * sum(cell.count(" ") > 1 for cell in cells) > len(cells)),
        (-2, "it lists another sheet's columns", any(listing)),
    ).score


def _sample(file: File, name: str) -> list[Record]:
    rows = (row for row in workbook_of(file).records(name) if not is_blank(row.cells))
    count = _SAMPLE_CELLS // (workbook_of(file).sheet(name).width + 1)
    return list(islice(rows, min(max(count, 6), 200)))


def _called(purpose: re.Pattern[str], file: File) -> str | None:
    """The first sheet of values that is named for training, or for testing, and not for both."""
    for name in workbook_of(file).visible:
        words = words_of(name)
        purposes = [each for each in (_TRAINING, _TEST) if each.search(" ".join(words))]
        if purposes == [purpose] and not {"y", "labels", "classes"} & {*words}:
            return name
    return None


def _named(wanted: str, file: File) -> str:
    names = workbook_of(file).names
    known = {str(number): name for number, name in enumerate(names, 1)}
    known |= {name_key(name): name for name in names}
    if name_key(wanted) not in known:
        choices = listed([quoted(name) for name in names])
        raise InputError(f"{file.name} has no sheet {quoted(wanted)}. It has {choices}.")
    return known[name_key(wanted)]


def _note_other_sheets(request: ReadRequest, origin: Origin, name: str) -> None:
    options = request.options
    option, use = ("test_sheet", "the test objects") if request.training else ("sheet", "the data")
    others = [quoted(other) for other in workbook_of(request.file).visible if other != name]
    if others and options.sheet is None and getattr(options, option) is None:
        text = f"this sheet is read as {use}. The workbook also has {listed(others)}."
        origin.note(text, Advice("To choose another", option))


def _check_formulas(file: File, origin: Origin, name: str, top: Top) -> None:
    """A program that writes formulas may leave it to a spreadsheet to calculate them."""
    rows = workbook_of(file).sheet(name).total_height + 2 - top.start
    for column, lines in workbook_of(file).surveys[name].uncalculated.items():
        cause = f"column {column} has formulas with no stored value ({origin.places(lines)})."
        if 2 * len(lines) > rows:
            raise InputError(f"{origin.name}: {cause} Open it in a spreadsheet and save it again.")
        origin.note(f"{cause} They are read as missing.")


recognises = is_sheet  # SHIM
