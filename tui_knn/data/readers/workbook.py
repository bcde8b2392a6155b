"""Opening a workbook safely, and choosing its sheet."""

import io
import queue
import re
import threading
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TypeVar

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from tui_knn.data.limits import MAX_SHEET_BYTES, MAX_SHEET_CELLS, refuse_past
from tui_knn.data.names import name_key
from tui_knn.data.source import Source
from tui_knn.errors import InputError
from tui_knn.phrases import listed, quoted

T = TypeVar("T")

_XLSX_CELL = re.compile(rb'<(?:\w+:)?c\s[^<>]*?\br="([A-Z]{1,7})(\d{1,10})"[^<>/]*>')
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)([\s/>][^<>]*)")
_ODS_REPEAT = re.compile(rb'-repeated="(\d{1,18})')


def choose_sheet(source: Source, wanted: str | None) -> tuple[CalamineSheet, str]:
    """The sheet asked for, or the first with a table, and the others that could be chosen."""
    refuse_past(MAX_SHEET_BYTES, source.size, "bytes", source.name)
    content = io.BytesIO(source.read(source.size))
    if source.read(2) == b"PK":
        _patiently(partial(_measure, content, source.name), source)
    content.seek(0)
    book = _patiently(partial(CalamineWorkbook.from_filelike, content), source)

    def sheet(name: str) -> CalamineSheet:
        found = _patiently(partial(_load, book, name), source)
        _check_extent(found.total_height + 1, found.total_width + 1, source.name)
        return found

    sheets = [meta for meta in book.sheets_metadata if meta.typ == SheetTypeEnum.WorkSheet]
    names = [meta.name for meta in sheets]
    if wanted is not None:
        chosen, others = sheet(_named(wanted, names, source)), []
    else:
        others = [meta.name for meta in sheets if meta.visible == SheetVisibleEnum.Visible]
        chosen = _first_table(map(sheet, others), source)
        others.remove(chosen.name)
    if not chosen.height:
        raise InputError(f"{source.name}: sheet {quoted(chosen.name)} is empty. Choose another.")
    return chosen, listed([quoted(name) for name in others]).replace('" and "', '" or "')


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def merged_down(sheet: CalamineSheet) -> dict[int, dict[int, int]]:
    """For each line, the columns (from 0) whose cell covers lines below, and the last of those."""
    spans: dict[int, dict[int, int]] = {}
    with suppress(MergedCellsNotSupported):  # ods
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            spans.setdefault(top + 1, {})[left] = bottom + 1
    return spans


def _named(wanted: str, names: list[str], source: Source) -> str:
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    known = numbered | {name_key(name): name for name in names}
    if name_key(wanted) not in known:
        choices = listed([quoted(name) for name in names])
        raise InputError(f"{source.name} has no sheet {quoted(wanted)}. It has {choices}.")
    return known[name_key(wanted)]


def _first_table(sheets: Iterator[CalamineSheet], source: Source) -> CalamineSheet:
    """A cover sheet with one row or one column is passed over, if there is anything better."""
    slight = None
    for sheet in sheets:
        if min(sheet.height, sheet.width) > 1:
            return sheet
        slight = slight or (sheet if sheet.height else None)
    if slight is None:
        raise InputError(f"{source.name} has only empty sheets. Choose another file.")
    return slight


def _patiently(work: Callable[[], T], source: Source) -> T:
    """Do work that reports no progress, in a thread that a cancelled load can leave behind."""
    outcome: queue.SimpleQueue[T | BaseException] = queue.SimpleQueue()

    def run() -> None:
        try:
            outcome.put(work())
        except BaseException as error:  # a panic in the library is not an Exception
            outcome.put(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    while thread.is_alive():
        source.report()
        thread.join(0.05)
    result = outcome.get()
    if isinstance(result, InputError):
        raise result
    if isinstance(result, BaseException):
        raise InputError(
            f"{source.name} cannot be read as a spreadsheet: {quoted(str(result))}. Unpack it if "
            "it is an archive, or save it again as xlsx or CSV, with no password."
        )
    return result


def _measure(content: io.BytesIO, name: str) -> None:
    """Refuse a zipped workbook before the library fills in every cell up to its farthest."""
    with zipfile.ZipFile(content) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        refuse_past(MAX_SHEET_BYTES, unpacked, "bytes when unpacked", name)
        for member in archive.namelist():
            if member.endswith(".xml"):
                extents = _ods_extents if member == "content.xml" else _xlsx_extents
                for rows, columns in extents(_pieces(archive, member)):
                    _check_extent(rows, columns, name)


def _check_extent(rows: int, columns: int, name: str) -> None:
    refuse_past(MAX_SHEET_CELLS, rows * columns, "cells up to a sheet's farthest value", name)


def _pieces(archive: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    """The XML in pieces that end between tags."""
    with archive.open(member) as xml:
        rest = b""
        while more := xml.read(1 << 18):
            piece, bracket, rest = (rest[-4096:] + more).rpartition(b">")
            yield piece + bracket


def _xlsx_extents(pieces: Iterator[bytes]) -> Iterator[tuple[int, int]]:
    rows = columns = 0
    for piece in pieces:
        if cells := _XLSX_CELL.findall(piece):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows = max(rows, *map(int, numbers))
            columns = max(columns, *map(_column_number, letters))
            yield rows, columns


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _ods_extents(pieces: Iterator[bytes]) -> Iterator[tuple[int, int]]:
    row = column = widest = 0
    for piece in pieces:
        for tag, attributes in _ODS_TAG.findall(piece):
            count = int(found[1]) if (found := _ODS_REPEAT.search(attributes)) else 1
            if tag == b"table":
                row = widest = 0
            elif tag == b"table-row":
                row, column = row + count, 0
            else:
                column += count
                if b"value" in attributes:
                    widest = max(widest, column)
                    yield row, widest
