"""Spreadsheets: xlsx, xls and ods."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from tui_knn.data.cells import is_blank, is_word
from tui_knn.data.formats import orange
from tui_knn.data.formats.delimited import choose_decimal
from tui_knn.data.infer.header import Top, read_top
from tui_knn.data.infer.names import name_key, words_of
from tui_knn.data.infer.signs import weigh
from tui_knn.data.options import ReadOptions
from tui_knn.data.parse.file import File
from tui_knn.data.parse.records import Batch, Origin, RawTable, Record
from tui_knn.data.parse.shape import Shape
from tui_knn.data.parse.table import Request
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import listed, quoted

OPTIONS = {"sheet", "test_sheet", "header", "decimal"}

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SAMPLE_CELLS = 5_000
_CELLS_AT_ONCE = 50_000
_LONG = 500  # rows; no description has so many
_TRAINING = re.compile(
    r"\b(train|trn\b|tren(?!d)|ucz|learn|lern|apprent|entr[ae][iî]?n|trein|обуч)"
)
_TEST = re.compile(r"\b(test(?!i[^n])|tst\b|prueba|тест)")
_ABOUT = re.compile(r"about|read ?me|descri|dictionar|legend|info|notes|meta|codebook|opis|beschr")


def recognises(file: File) -> bool:
    return file.read(4) in _SIGNATURES


def holds_test(file: File, options: ReadOptions) -> bool:
    """Whether a workbook that is given alone has the test objects too."""
    if not recognises(file):
        return False
    named = options.sheet is None and _called(_TRAINING, file) and _called(_TEST, file)
    return bool(named) or options.test_sheet is not None


def read(request: Request) -> RawTable:
    book, name = request.file.workbook, _choose(request)
    origin = Origin(f"{request.file.name}, sheet {quoted(name)}")
    if not (sample := _sample(request.file, name)):
        raise InputError(f"{origin.name} is empty.", Advice("To choose another", "sheet"))
    if prefixed := orange.has_prefixes(sample[0].cells):
        request = replace(request, options=replace(request.options, header=True))
    if declared := orange.three_lines([row.cells for row in islice(book.records(name), 3)]):
        top = Top(declared, Shape(origin, len(declared), comment_marks=()), 4, "Orange")
    else:
        top = read_top(sample, origin, request)
    _note_other_sheets(request, origin, name)
    _check_formulas(request.file, origin, name, top)

    # Only numbers stored as text can have another decimal mark.
    typed = [Record(line, [cell for cell in cells if "," in cell]) for line, cells in sample]
    decimal = choose_decimal(typed, None, replace(request, training=None))
    height = book.sheet(name).total_height + 1

    def batches() -> Iterator[Batch]:
        rows = islice(book.records(name, exact=decimal == ","), top.start - 1, None)
        while run := list(islice(rows, max(_CELLS_AT_ONCE // top.shape.width, 1))):
            origin.report(run[-1].line / height)
            yield Batch(run[-1].line, partial(top.shape.fit, run))

    layout = f"sheet {quoted(name)}, {top.description}"
    gaps = orange.GAPS if declared else frozenset()
    table = RawTable(origin, layout, top.declarations, batches, decimal, gaps)
    return orange.unprefixed(table) if prefixed else table


def _choose(request: Request) -> str:
    file, options = request.file, request.options
    if request.training and options.test_sheet is not None:
        return _named(options.test_sheet, file)
    if options.sheet is not None:
        return _named(options.sheet, file)
    alone = len(file.pair) == 1 and options.test_sheet is not None
    taken = _named(options.test_sheet or "", file) if alone else None
    called = _called(_TEST if request.training else _TRAINING, file)
    if called and called != taken:
        return called
    samples = {}
    for name in file.workbook.visible:
        if name != taken and (sample := _sample(file, name)):
            samples[name] = [row.cells for row in sample]
            if file.workbook.sheet(name).height > _LONG:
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
    rows = (row for row in file.workbook.records(name) if not is_blank(row.cells))
    count = _SAMPLE_CELLS // (file.workbook.sheet(name).width + 1)
    return list(islice(rows, min(max(count, 6), 200)))


def _called(purpose: re.Pattern[str], file: File) -> str | None:
    """The first sheet that is named for training, or for testing, and not for both."""
    keys = ((name, " ".join(words_of(name))) for name in file.workbook.visible)
    both = (_TRAINING, _TEST)
    return next((n for n, key in keys if [p for p in both if p.search(key)] == [purpose]), None)


def _named(wanted: str, file: File) -> str:
    names = file.workbook.names
    known = {str(number): name for number, name in enumerate(names, 1)}
    known |= {name_key(name): name for name in names}
    if name_key(wanted) not in known:
        choices = listed([quoted(name) for name in names])
        raise InputError(f"{file.name} has no sheet {quoted(wanted)}. It has {choices}.")
    return known[name_key(wanted)]


def _note_other_sheets(request: Request, origin: Origin, name: str) -> None:
    options = request.options
    option = "test_sheet" if request.training else "sheet"
    others = [quoted(other) for other in request.file.workbook.visible if other != name]
    if others and options.sheet is None and getattr(options, option) is None:
        use = "the test objects" if request.training else "the data"
        text = f"this sheet is read as {use}. The workbook also has {listed(others)}."
        origin.note(text, Advice("To choose another", option))


def _check_formulas(file: File, origin: Origin, name: str, top: Top) -> None:
    """A program that writes formulas may leave it to a spreadsheet to calculate them."""
    rows = file.workbook.sheet(name).total_height + 2 - top.start
    for column, lines in file.workbook.surveys[name].uncalculated.items():
        cause = f"column {column} has formulas with no stored value ({origin.places(lines)})."
        if 2 * len(lines) > rows:
            raise InputError(f"{origin.name}: {cause} Open it in a spreadsheet and save it again.")
        origin.note(f"{cause} They are read as missing.")
