"""A workbook's sheets as records of text. A line is a row of the sheet."""

import io
import queue
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import python_calamine as calamine

from tui_knn.data.cells import is_blank, reads_two_ways, spell_number
from tui_knn.data.limits import MAX_SHEET_BYTES, MAX_SHEET_CELLS, refuse_past
from tui_knn.data.parse.file import File
from tui_knn.data.parse.records import Record
from tui_knn.data.parse.survey import survey
from tui_knn.errors import InputError
from tui_knn.phrases import quoted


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
            self._last = sheet = self._in_thread(partial(self._load, name))
            extent = (sheet.total_height + 1) * (sheet.total_width + 1)
            refuse_past(MAX_SHEET_CELLS, extent, "cells in one sheet", self._file.name)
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
        outcome: queue.SimpleQueue[T | BaseException] = queue.SimpleQueue()

        def run() -> None:
            try:
                outcome.put(work())
            except BaseException as error:  # a panic in the library is not an Exception
                outcome.put(error)

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        while thread.is_alive():
            self._file.report()
            thread.join(0.05)
        result = outcome.get()
        if isinstance(result, InputError):
            raise result
        if isinstance(result, BaseException):
            raise InputError(
                f"{self._file.name} cannot be read as a spreadsheet: {quoted(str(result))}. "
                "Save it again as xlsx or CSV, with no password."
            )
        return result


def _text(cell: object, exact: bool) -> str:
    """`exact` keeps the stored number 1.234 from being read as a thousand and more."""
    if isinstance(cell, float):
        text = spell_number(cell)
        return f"{text}0" if exact and reads_two_ways(text) else text
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(getattr(cell, "value", cell))  # an error such as #DIV/0! has a value
