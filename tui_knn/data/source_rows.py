"""Copies of a file's rows: with more columns, in part, or with some classes mended.

A row of delimited text is copied as its own bytes, so that a misjudged encoding harms nothing. Any
other format becomes CSV of its stored values. The one change is an apostrophe before each cell that
a spreadsheet would run.
"""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import batched, chain
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Bools, Ints
from tui_knn.data.cells import FORMULA_SIGNS, is_formula, is_missing
from tui_knn.data.files import File
from tui_knn.data.table import RawTable
from tui_knn.data.text_rows import Dialect
from tui_knn.errors import InputError, Note
from tui_knn.phrases import counted, quoted

_ROWS_AT_ONCE = 1000
# UTF-32 comes first, since its byte-order mark begins with that of UTF-16.
_UNICODE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")


class NewColumn(NamedTuple):
    title: str
    values: Sequence[str | float]
    codes: Ints  # each object's place in `values`


class Copy(NamedTuple):
    """A file that is ready to be written, and what to say about it."""

    pieces: list[bytes]
    encoding: str
    notes: list[Note]


class _Content(NamedTuple):
    """A file's bytes. UTF-16 and its like are held as UTF-8, where a line end is one byte."""

    body: bytes
    codec: str  # of the body
    encoding: str  # of the file
    marked: bool  # whether it begins with a byte-order mark


_NEW_CSV = _Content(b"", "utf-8", "utf-8", True)  # without the mark, Excel misreads accents


@dataclass(eq=False, repr=False)
class SourceRows:
    """The rows that a decision system was read from. The file is held in memory."""

    table: RawTable
    lines: Ints  # of the objects
    label: int  # the training file's class column, from 0
    training: RawTable
    classes: Sequence[str] = ()  # those that may be written into it

    @property
    def names(self) -> list[str]:
        """The columns' names, or a1, a2, … if there are none."""
        names = [column.name for column in self.table.columns]
        return names if any(names) else [f"a{number}" for number in range(1, len(names) + 1)]

    @property
    def ending(self) -> str:
        """The ending that suits a copy's name."""
        own = PurePath(self.table.origin.name).suffix.lower()
        return own if self.table.delimiter and own in (".tsv", ".txt", ".data") else ".csv"

    @property
    def skipped(self) -> list[int]:
        """The first line of each gap between objects."""
        before_gaps = self.lines[:-1][np.diff(self.lines) > 1].tolist()
        following = [line + self._heights.get(line, 1) for line in before_gaps]
        return np.setdiff1d(following, self.lines, assume_unique=True).tolist()

    def cells(self) -> Iterator[list[str]]:
        """Each object's cells, as text."""
        return (record.cells for record in self.table.records_at(self.lines.tolist()))

    def with_columns(self, added: Sequence[NewColumn], only: Sequence[int] = ()) -> Copy:
        """The header and each object's row, with new cells after them.

        `only` chooses columns by their places from 0, where the new ones follow the file's.
        """
        rows, mark = self._headed(self.lines, self.names), self.dialect.delimiter.encode()
        widths = [len(self._spans(row)) if b'"' in row else row.count(mark) + 1 for row in rows]
        owns, ends = zip(*map(self._parted, rows), strict=True)
        widest, cell = max(widths), cache(self._cell)
        if not self.dialect.spaced:  # a row may have left off empty cells, or added some
            owns = tuple(own + mark * (widest - n) for own, n in zip(owns, widths, strict=True))
        columns = (
            map(cell, chain([title], map(values.__getitem__, codes.data)))
            for title, values, codes in added
        )

        def chosen(parts: Sequence[bytes]) -> list[bytes]:
            own, *new = parts
            cells = [*(own[span] for span in self._spans(own)[: len(self.names)]), *new]
            return [cells[place] for place in only]

        parts = zip(owns, *columns, strict=True)
        written = map(mark.join, map(chosen, parts) if only else parts)
        return self._copy(map(bytes.__add__, written, ends, strict=True))

    def part(self, objects: Bools, names: Sequence[str]) -> Copy:
        """A header and these objects' rows. `names` serve if the file has no header to copy."""
        self._refuse_without_classes()
        return self._copy(self._headed(self.lines[objects], names))

    def mended(self, left_out: Collection[int], classes: Mapping[int, str]) -> Copy:
        """The whole file without the rows on some lines, and with a new class on some others."""
        self._refuse_without_classes()
        rows = self._by_line.copy()
        for line, name in classes.items():
            row, span = rows[line - 1], self._spans(rows[line - 1])[self.label]
            start = span.stop - len(row[span].lstrip(b" "))
            rows[line - 1] = row[:start] + self._cell(name) + row[span.stop :]
        for line in left_out:
            rows[line - 1] = b""
        if self.table.delimiter:
            return self._copy(rows, whole=True)
        return self._copy([self._row(self.names), *rows])

    def _refuse_without_classes(self) -> None:
        if self.label >= len(self.names):
            raise InputError(f"{self.table.origin.name} does not hold its classes. Add them to it.")

    @cached_property
    def dialect(self) -> Dialect:
        return Dialect(self.table.delimiter or (";" if self.table.decimal == "," else ","))

    @cached_property
    def _content(self) -> _Content:
        """Plain ASCII shows no encoding, so it takes one that has the letters of the classes."""
        own = _content_of(self.table)
        plain = own.body.isascii() and own.encoding == "utf-8" and not own.marked
        if not plain or "".join(self.classes).isascii():
            return own
        theirs = _content_of(self.training)
        return (theirs if theirs.codec == theirs.encoding else _NEW_CSV)._replace(body=own.body)

    @cached_property
    def _newline(self) -> bytes:
        line_end = re.search(rb"\r\n?|\n", self._content.body)
        return line_end[0] if line_end else b"\n"

    @cached_property
    def _heights(self) -> dict[int, int]:
        """How many lines the header and the objects take, where that may be more than one."""
        if not (self.table.delimiter and self.dialect.spans_lines and b'"' in self._content.body):
            return {}
        before_gaps = self.lines[np.diff(self.lines, append=0) != 1].tolist()
        records = filter(None, [self.table.header, *self.table.records_at(before_gaps)])
        return {line: 1 + "".join(cells).count("\n") for line, cells in records}

    @cached_property
    def _by_line(self) -> list[bytes]:
        """Each row with its line end, in the place of its first line. Other places are empty."""
        rows = self._content.body.splitlines(keepends=True)
        if self.table.delimiter:
            rows[-1] = b"".join(self._parted(rows[-1]))
            for line, height in self._heights.items():
                place = slice(line - 1, line - 1 + height)
                rows[place] = [b"".join(rows[place])] + [b""] * (height - 1)
            return rows
        # A mark for a gap that only the format knows would be a value in CSV.
        marks = {mark: "?" for mark in self.table.gaps if not is_missing(mark)}
        for line, cells in chain.from_iterable(map(self.table.records, self.table.batches())):
            rows += [b""] * (line - 1 - len(rows))
            rows.append(self._row([marks.get(cell.strip(), cell) for cell in cells]))
        return rows

    def _headed(self, lines: Ints, names: Sequence[str]) -> list[bytes]:
        """The file's own header, or else one of these names, and then the rows on these lines."""
        rows = [*map(self._by_line.__getitem__, (lines - 1).tolist())]
        if self.table.header and self.table.delimiter:
            return [self._by_line[self.table.header.line - 1], *rows]
        return [self._row(names), *rows]

    def _row(self, cells: Iterable[str]) -> bytes:
        return self.dialect.delimiter.encode().join(map(self._cell, cells)) + self._newline

    def _cell(self, value: str | float) -> bytes:
        """A new cell, in the file's own style."""
        if not isinstance(value, str):
            value = f"{value:g}".replace(".", self.table.decimal or ".")
        return self.dialect.quote(value).encode(self._content.codec, "backslashreplace")

    def _spans(self, row: bytes) -> list[slice]:
        """Where each cell stands in the row, with its quotes."""
        one_for_each_byte = row.rstrip(b"\r\n").decode("ascii", "replace")
        return self.dialect.spans(one_for_each_byte)

    def _parted(self, row: bytes) -> tuple[bytes, bytes]:
        """The row's cells, and what ends it: any remark, and the line end."""
        own = row.rstrip(b"\r\n")
        line_end = row[len(own) :] or self._newline
        if b" # " in row and self.dialect.spaced:
            end = max((span.stop for span in self._spans(row)), default=0)
            return own[:end], own[end:] + line_end
        return own, line_end

    def _copy(self, rows: Iterable[bytes], whole: bool = False) -> Copy:
        """The file of these rows, with apostrophes wherever they are needed."""
        body, codec, encoding, marked = self._content
        if not whole:  # Excel's line sep=; stays at the top
            rows = chain(re.findall(rb'(?i)\A"?sep=.*\n', body[:100]), rows)
        may_run = _possible_formulas(self.dialect.delimiter)
        pieces, guarded = ["\ufeff".encode(encoding)] if marked else [], 0
        for run in batched(rows, _ROWS_AT_ONCE, strict=False):
            progress.report("Writing", min(len(pieces) * _ROWS_AT_ONCE / len(self.lines), 1))
            piece = b"".join(run)
            if may_run.search(piece.decode(codec)):
                safe = (self._guard(r) if may_run.search(r.decode(codec)) else r for r in run)
                size, piece = len(piece), b"".join(safe)
                guarded += len(piece) - size
            pieces.append(piece if codec == encoding else piece.decode(codec).encode(encoding))
        notes = []
        if guarded:
            cells = counted(guarded, "cell")
            notes.append(Note(f"Put an apostrophe before {cells} that a spreadsheet would run."))
        lost = [c for c in self.classes if c.encode(codec, "replace").decode(codec) != c]
        if lost:
            cause = f"The file is {encoding}, which lacks letters of {quoted(lost[0])}."
            notes.append(Note(f"{cause} They are written as codes. Save it as UTF-8 instead."))
        return Copy(pieces, encoding, notes)

    def _guard(self, row: bytes) -> bytes:
        """The row with an apostrophe before each cell that a spreadsheet would run."""
        for span in reversed(self._spans(row)):
            cell = row[span].lstrip(b" ")
            content = cell.removeprefix(b'"')
            unquoted = content.replace(b'"', b"", len(cell) - len(content))
            if is_formula(unquoted.decode(self._content.codec, "replace")):
                start = span.stop - len(content)
                row = row[:start] + b"'" + row[start:]
        return row


def _content_of(table: RawTable) -> _Content:
    file = table.origin
    if not (table.delimiter and isinstance(file, File)):
        return _NEW_CSV
    body, encoding = file.read(file.size), codecs.lookup(file.encoding).name.removesuffix("-sig")
    kin = (each for each in _UNICODE if each.startswith(encoding))
    marked = [each for each in kin if body.startswith("\ufeff".encode(each))]
    if marked:
        body, encoding = body.removeprefix("\ufeff".encode(marked[0])), marked[0]
    if "1\n".encode(encoding) == b"1\n":
        return _Content(body, encoding, encoding, bool(marked))
    return _Content(body.decode(encoding).encode(), "utf-8", encoding, bool(marked))


def _possible_formulas(delimiter: str) -> re.Pattern[str]:
    """Finds every row that has a formula, and few others. It spares a look at each cell."""
    point = "[.]" if delimiter == "," else "[.,]"
    number = rf"\d++(?:{point}\d++)?+(?:[eE][-+]?\d++)?+(?:{re.escape(delimiter)}|[\r\n])"
    signs = re.escape("".join(FORMULA_SIGNS))
    in_quotes = r'(?<=")\s*[-+]'  # where a delimiter does not end the number
    unquoted = rf'(?<!")(?<![\w.].)(?!(?<=[-+]){number})'
    return re.compile(rf'["{signs}](?:{in_quotes}|{unquoted})')
