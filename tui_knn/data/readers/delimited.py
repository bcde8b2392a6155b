"""Plain tables: CSV and its relatives, and columns set apart by spaces."""

import re
from dataclasses import replace

from tui_knn.data.cells import decimal_mark, reads_two_ways
from tui_knn.data.readers.dialect import Dialect, choose_dialect, named_dialect
from tui_knn.data.readers.header import read_top
from tui_knn.data.readers.lines import Lines
from tui_knn.data.readers.shape import is_sure_comment
from tui_knn.data.source import Source
from tui_knn.data.table import Request, Row, Table
from tui_knn.errors import InputError

_SAMPLE_LINES = 200
_SAMPLE_SIZE = 20_000  # characters
_FEWEST_LINES = 8
_JUDGED_COLUMNS = 1_000
_OTHER_TEXT = re.compile(r'\s*(?:<\?xml|<!doctype|<html|<table|\{\s*"|\[\s*[\[{]|[\[{]\s*$)', re.I)


def recognises(source: Source) -> bool:
    return True


def read(request: Request) -> Table:
    source, options = request.source, request.options
    lines = _sample(source)
    if not lines:
        raise InputError(f"{source.name} is empty. Choose a file with a table in it.")
    opening = next(iter(lines.values()))
    if _OTHER_TEXT.match(opening):
        raise InputError(f"{source.name} is JSON, HTML or XML. Save the table as CSV.")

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
    rows = [Row(numbers[place], cells) for place, cells in dialect.rows(0, [*lines.values()])]
    top = read_top(rows, request, spaced=dialect.spaced)
    decimal = choose_decimal([row for row in rows if row.line >= top.start], dialect, request)
    shape = replace(
        top.shape,
        remedy=f"{top.shape.remedy} If {dialect} do not divide the columns, pass --delimiter.",
    )
    layout = [source.encoding, str(dialect), "decimal commas" * (decimal == ","), top.description]
    blocks = Lines(source, top.start, dialect, shape, decimal).blocks
    return Table(
        source, ", ".join(filter(None, layout)), top.headings, blocks, shape.remarks, decimal
    )


def choose_decimal(rows: list[Row], dialect: Dialect | None, request: Request) -> str | None:
    """The decimal mark: as told, as the cells show, or as the training file has it."""
    cells = {cell for row in rows for cell in row.cells[:_JUDGED_COLUMNS]}
    if mark := request.options.decimal or decimal_mark(cells):
        return mark
    doubtful = "".join(filter(reads_two_ways, cells))
    if dialect == Dialect(";") and "," in doubtful and "." not in doubtful:
        return ","  # it is why such files have semicolons
    return request.training.decimal if request.training else None


def _sample(source: Source) -> dict[int, str]:
    """The first lines that are not blank, by number. A long run of comments is cut short."""
    lines: dict[int, str] = {}
    size, count, after_comment = 0, 0, False
    for number, line in source.lines():
        comment = is_sure_comment(line)
        if comment and after_comment and len(lines) > _SAMPLE_LINES // 2:
            lines.popitem()
        lines[number], after_comment = line, comment
        if not comment:
            size, count = size + len(line), count + 1
        if len(lines) >= _SAMPLE_LINES or (count >= _FEWEST_LINES and size > _SAMPLE_SIZE):
            break
    return lines
