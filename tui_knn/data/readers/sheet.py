"""Spreadsheets: xlsx, xls and ods. A line is a row of the sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from tui_knn.data.cells import reads_two_ways, spell_number
from tui_knn.data.readers.delimited import choose_decimal
from tui_knn.data.readers.header import read_top
from tui_knn.data.readers.shape import is_blank
from tui_knn.data.source import Source
from tui_knn.data.table import Block, Request, Row, Table
from tui_knn.phrases import quoted

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SAMPLE_CELLS = 5_000
_CELLS_AT_ONCE = 50_000


def recognises(source: Source) -> bool:
    return source.read(4) in _SIGNATURES


def read(request: Request) -> Table:
    from tui_knn.data.readers.workbook import choose_sheet, merged_down  # slow to import

    source = request.source
    sheet, others = choose_sheet(source, request.options.sheet)
    merged = merged_down(sheet)
    rows = (row for row in _unmerged(_rows(sheet), merged) if not is_blank(row.cells))
    sample = list(islice(rows, min(max(_SAMPLE_CELLS // sheet.width, 6), 200)))
    top = read_top(sample, request)
    if others:
        top.shape.remarks.add(f"read sheet {quoted(sheet.name)}. --sheet chooses {others}.")

    # Only numbers stored as text can have another decimal mark.
    typed = [Row(line, [cell for cell in cells if "," in cell]) for line, cells in sample]
    decimal = choose_decimal(typed, None, replace(request, training=None))

    def blocks() -> Iterator[Block]:
        rows = islice(_unmerged(_rows(sheet, exact=decimal == ","), merged), top.start - 1, None)
        while run := list(islice(rows, max(_CELLS_AT_ONCE // sheet.width, 1))):
            source.report(run[-1].line / sheet.height)
            yield Block(run[-1].line, partial(top.shape.fit, run))

    layout = f"sheet {quoted(sheet.name)}, {top.description}"
    return Table(source, layout, top.headings, blocks, top.shape.remarks, decimal)


def _rows(sheet: "CalamineSheet", exact: bool = False) -> Iterator[Row]:
    # The library gives the empty rows above a table, but not the empty columns to its left.
    margin = [""] * (sheet.start or (0, 0))[1]
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for line, cells in enumerate(rows, 1):
        yield Row(line, margin + [_text(cell, exact) for cell in cells])


def _unmerged(rows: Iterator[Row], merged: dict[int, dict[int, int]]) -> Iterator[Row]:
    """A merged cell's value belongs to all its rows, except those with nothing of their own."""
    covering: list[tuple[int, int, str]] = []  # column, last line, value
    for row in rows:
        line, cells = row
        covering = [span for span in covering if span[1] >= line]
        if covering and not is_blank(cells):
            for column, _, value in covering:
                cells[column] = value
        covering += [
            (c, end, cells[c]) for c, end in merged.get(line, {}).items() if c < len(cells)
        ]
        yield row


def _text(cell: object, exact: bool) -> str:
    """`exact` keeps the stored number 1.234 from being read as a thousand and more."""
    if isinstance(cell, float):
        text = spell_number(cell)
        return f"{text}0" if exact and reads_two_ways(text) else text
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(getattr(cell, "value", cell))  # an error such as #DIV/0! has a value
