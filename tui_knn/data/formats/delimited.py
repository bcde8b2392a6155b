"""Plain tables: CSV and its relatives, and columns set apart by spaces."""

import re
from dataclasses import replace

from tui_knn.data.cells import decimal_mark, reads_two_ways
from tui_knn.data.infer.header import read_top
from tui_knn.data.parse.dialect import Dialect, choose_dialect, named_dialect
from tui_knn.data.parse.file import File
from tui_knn.data.parse.lines import Lines
from tui_knn.data.parse.records import RawTable, Record
from tui_knn.data.parse.shape import is_sure_comment
from tui_knn.data.parse.table import Request
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import quoted

OPTIONS = {"encoding", "delimiter", "decimal", "header"}

_SAMPLE_LINES = 200
_SAMPLE_SIZE = 20_000  # characters
_FEWEST_LINES = 8
_JUDGED_COLUMNS = 1_000
_OTHER_TEXT = re.compile(r'\s*(?:<\?xml|<!doctype|<html|<table|\{\s*"|\[\s*[\[{]|[\[{]\s*$)', re.I)


def recognises(file: File) -> bool:
    return True


def read(request: Request) -> RawTable:
    file, options = request.file, request.options
    lines = _sample(file)
    if not lines:
        raise InputError(f"{file.name} is empty. Choose a file with a table in it.")
    opening = next(iter(lines.values()))
    if _OTHER_TEXT.match(opening):
        raise InputError(f"{file.name} is JSON, HTML or XML. Save the table as CSV.")

    delimiter = options.delimiter
    if declared := re.fullmatch(r'"?sep=(.)"?\1*', opening, re.I):  # Excel's own convention
        delimiter = delimiter or declared[1]
        del lines[min(lines)]
    if delimiter:
        dialect = named_dialect(delimiter)
    else:
        judged = [line for line in lines.values() if not is_sure_comment(line)]
        dialect = choose_dialect(judged, options.decimal)

    numbers = list(lines)
    rows = [Record(numbers[place], cells) for place, cells in dialect.records(0, [*lines.values()])]
    top = read_top(rows, file, request, dialect.spaced)
    decimal = choose_decimal([row for row in rows if row.line >= top.start], dialect, request)
    advice = Advice(f"If {dialect} do not divide the columns", "delimiter")
    shape = replace(top.shape, advice=(advice,))
    batches = Lines(file, top.start, dialect, shape, decimal).batches
    marks = f"{dialect}, decimal commas" if decimal == "," else dialect
    layout = f"{file.encoding}, {marks}, {top.description}"
    table = RawTable(file, layout, top.declarations, batches, decimal)
    return replace(table, delimiter=dialect.delimiter, header=top.header)


def choose_decimal(rows: list[Record], dialect: Dialect | None, request: Request) -> str | None:
    """The decimal mark: as told, as the cells show, or as the training file has it."""
    cells = {cell for row in rows for cell in row.cells[:_JUDGED_COLUMNS]}
    if mark := request.options.decimal or decimal_mark(cells):
        return mark
    doubtful = "".join(filter(reads_two_ways, cells))
    if dialect == Dialect(";") and "," in doubtful and "." not in doubtful:
        return ","  # it is why such files have semicolons
    if request.training:
        return request.training.raw.decimal
    if "." in doubtful and dialect and dialect.delimiter[0] != ",":
        _doubt_points(rows, request.file)
    return None


def _doubt_points(rows: list[Record], file: File) -> None:
    """Thousands are likelier than decimals in a column such as 854, 1.733, 2.917."""
    for at, column in enumerate(zip(*(row.cells[:_JUDGED_COLUMNS] for row in rows), strict=False)):
        pointed = [cell for cell in column if "." in cell and reads_two_ways(cell)]
        if pointed and any(re.fullmatch(r"\s*[1-9]\d\d\s*", cell) for cell in column):
            raise InputError(
                f"{file.at(rows[column.index(pointed[0])].line)}, column {at + 1}: the point in "
                f"{quoted(pointed[0].strip())} could mark decimals or thousands.",
                Advice("For decimals", "decimal", "."),
                Advice("For thousands", "decimal", ","),
            )


def _sample(file: File) -> dict[int, str]:
    """The first lines that are not blank, by number. A long run of comments is cut short."""
    lines: dict[int, str] = {}
    size, count, after_comment = 0, 0, False
    for number, line in file.lines():
        comment = is_sure_comment(line)
        if comment and after_comment and len(lines) > _SAMPLE_LINES // 2:
            lines.popitem()
        lines[number], after_comment = line, comment
        if not comment:
            size, count = size + len(line), count + 1
        if len(lines) >= _SAMPLE_LINES or (count >= _FEWEST_LINES and size > _SAMPLE_SIZE):
            break
    return lines
