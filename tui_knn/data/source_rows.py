"""Copies of a file's rows: with more columns, in part, or with some classes mended.

A row of delimited text is copied as its own bytes, so that a misjudged encoding harms nothing. Any
other format becomes CSV of its stored values. The one change is an apostrophe before each cell that
a spreadsheet would run.
"""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from tui_knn import progress
from tui_knn.arrays import Bools, Ints, slices
from tui_knn.data.cells import FORMULA_SIGNS, is_formula, is_missing
from tui_knn.data.files import File
from tui_knn.data.table import RawTable
from tui_knn.data.text_rows import Dialect
from tui_knn.errors import InputError, Note
from tui_knn.phrases import counted, listed, quoted

_CELLS_AT_ONCE = 200_000
# By their byte-order marks. UTF-32 comes first, since its mark begins with that of UTF-16.
_MARKED = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")
_LINE_END = re.compile(rb"\r\n?|\n")


class NewColumn(NamedTuple):
    title: str
    values: Sequence[str | float]
    codes: Ints  # each object's place in `values`


@dataclass(frozen=True)
class Copy:
    """A file that is ready to be written, and what to say about it."""

    pieces: list[bytes]
    encoding: str
    notes: list[Note]


@dataclass(frozen=True, eq=False)
class SourceRows:
    """The rows that a decision system was read from. The file is held in memory."""

    table: RawTable
    lines: Ints  # of the objects
    label: int | None  # the class column of a training file, from 0
    training: RawTable  # plain ASCII shows no encoding, so new cells take this one's

    @property
    def names(self) -> list[str]:
        """The columns' names, or a1, a2, … if there are none."""
        names = [column.name for column in self.table.declarations]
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
        following = (line + self._heights.get(line, 1) for line in before_gaps)
        return np.setdiff1d([*following], self.lines).tolist()

    def cells(self) -> Iterator[list[str]]:
        """Each object's cells, as text."""
        return (record.cells for record in self.table.records_at(self.lines.tolist()))

    def with_columns(self, added: Sequence[NewColumn], only: Sequence[int] = ()) -> Copy:
        """The header and each object's row, with new cells after them.

        `only` chooses columns by their places from 0, where the new ones follow the file's.
        """
        used = [np.unique(column.codes % len(column.values)).tolist() for column in added]
        titles = [column.title for column in added]
        new = (column.values[at] for column, ats in zip(added, used, strict=True) for at in ats)
        writer = _Writer(self, [*titles, *(value for value in new if isinstance(value, str))])
        spelled = [np.empty(len(column.values), object) for column in added]
        for column, places, cells in zip(added, used, spelled, strict=True):
            cells[places] = [writer.cell(column.values[place]) for place in places]

        header, rows = self._header(writer, self.names), self._rows(self.lines)
        width = max(writer.widths([header, *rows]))
        pieces = [writer.extended([header], [[writer.cell(each)] for each in titles], width, only)]
        for part in slices(len(rows), max(_CELLS_AT_ONCE // (width + len(added)), 1)):
            progress.report("Writing", part.start / len(rows))
            codes = (column.codes[part] for column in added)
            columns = [cells[at].tolist() for cells, at in zip(spelled, codes, strict=True)]
            pieces.append(writer.extended(rows[part], columns, width, only))
        return writer.copy([self._preamble, *pieces])

    def part(self, objects: Bools, names: Sequence[str]) -> Copy:
        """A header and these objects' rows. `names` serve if the file has no header to copy."""
        writer = _Writer(self, ())
        rows = [self._header(writer, names), *self._rows(self.lines[objects])]
        return writer.copy([self._preamble, *writer.whole(rows)])

    def mended(self, left_out: Collection[int], classes: Mapping[int, str]) -> Copy:
        """The whole file without the rows on some lines, and with a new class on some others."""
        if self.label is None or self.label >= len(self.names):
            raise InputError(f"{self.table.origin.name} does not hold its classes. Add them to it.")
        writer = _Writer(self, classes.values())
        rows = self._by_line.copy()
        for line, name in classes.items():
            rows[line - 1] = writer.replaced(rows[line - 1], self.label, name)
        for line in left_out:
            rows[line - 1] = b""
        if not self.table.delimiter:
            rows.insert(0, self._header(writer, self.names))
        return writer.copy(writer.whole([row for row in rows if row]))

    @cached_property
    def dialect(self) -> Dialect:
        return Dialect(self.table.delimiter or (";" if self.table.decimal == "," else ","))

    @cached_property
    def _heights(self) -> dict[int, int]:
        """How many lines the header and the objects take, where that may be more than one."""
        if not (self.table.delimiter and self.dialect.spans_lines):
            return {}
        lines = _Content.of(self.table).lines
        before_gaps = self.lines[np.diff(self.lines, append=0) != 1].tolist()
        doubtful = [line for line in before_gaps if b'"' in lines[line - 1]]
        records = [*filter(None, [self.table.header]), *self.table.records_at(doubtful)]
        return {line: 1 + "".join(cells).count("\n") for line, cells in records}

    @cached_property
    def _by_line(self) -> list[bytes]:
        """Each row with its line end, in the place of its first line. Other places are empty."""
        if self.table.delimiter:
            rows = _Content.of(self.table).lines
            for line, height in self._heights.items():
                place = slice(line - 1, line - 1 + height)
                rows[place] = [b"".join(rows[place])] + [b""] * (height - 1)
            return rows
        # A mark for a gap that only the format knows would be a value in CSV.
        marks = {mark for mark in self.table.gaps if not is_missing(mark)}
        rows = []
        for batch in self.table.batches():
            for line, cells in batch.records():
                stored = ("?" if cell.strip() in marks else cell for cell in cells)
                row = self.dialect.delimiter.join(map(self.dialect.quote, stored))
                rows += [b""] * (line - 1 - len(rows)) + [f"{row}\n".encode(errors="replace")]
        return rows

    @property
    def _preamble(self) -> bytes:
        """Excel's line sep=;, if the file has one."""
        first = self._by_line[0]
        return first if self.table.delimiter and re.match(rb'"?sep=', first, re.I) else b""

    def _rows(self, lines: Ints) -> list[bytes]:
        return [*map(self._by_line.__getitem__, (lines - 1).tolist())]

    def _header(self, writer: _Writer, names: Sequence[str]) -> bytes:
        """The file's own header, unless it has none with a cell for each column."""
        if self.table.delimiter and self.table.header:
            return self._by_line[self.table.header.line - 1]
        return writer.delimiter.join(map(writer.cell, names)) + writer.newline


@dataclass(frozen=True)
class _Content:
    """A text file's bytes, in an encoding whose line ends and digits are those of ASCII."""

    body: bytes
    codec: str  # of the body
    encoding: str  # of the file
    marked: bool  # whether it begins with a byte-order mark

    @classmethod
    def of(cls, table: RawTable) -> _Content:
        file = table.origin
        if not (table.delimiter and isinstance(file, File)):
            return cls(b"", "utf-8", "utf-8", True)  # without the mark, Excel misreads accents
        body, encoding = file.read(file.size), codecs.lookup(file.encoding).name
        marks = {each: "\ufeff".encode(each) for each in _MARKED if encoding.startswith("utf")}
        marked = next((each for each, mark in marks.items() if body.startswith(mark)), None)
        if marked:
            body, encoding = body.removeprefix(marks[marked]), marked
        encoding = encoding.removesuffix("-sig")
        if "1\n".encode(encoding) == b"1\n":
            return cls(body, encoding, encoding, bool(marked))
        return cls(body.decode(encoding).encode(), "utf-8", encoding, bool(marked))

    @property
    def lines(self) -> list[bytes]:
        return self.body.splitlines(keepends=True)


class _Writer:
    """Edits rows as bytes, and counts what it had to change."""

    def __init__(self, source: SourceRows, new_texts: Iterable[str]) -> None:
        self.dialect, self.decimal = source.dialect, source.table.decimal or "."
        self.file_width = len(source.names)
        self.content = content = _Content.of(source.table)
        new_texts = [text for text in new_texts if not text.isascii()]
        if new_texts and content.body.isascii() and content.encoding == "utf-8":
            self.content = _for_new_letters(content, _Content.of(source.training), new_texts)
        self.codec = self.content.codec
        self.unspelled = [text for text in new_texts if not _can_spell(self.codec, text)]
        self.delimiter = self.dialect.delimiter.encode(self.codec)
        self.newline = next(_LINE_END.finditer(content.body), [b"\n"])[0]
        self.guarded = 0
        self._may_run = _possible_formulas(self.dialect.delimiter)

    def cell(self, value: str | float) -> bytes:
        """A new cell, in the file's own style."""
        text = value if isinstance(value, str) else f"{value:g}".replace(".", self.decimal)
        return self.dialect.quote(text).encode(self.codec, "backslashreplace")

    def widths(self, rows: list[bytes]) -> list[int]:
        """How many cells each row has."""
        if self.dialect.spaced:
            return [self.file_width] * len(rows)
        # In Chinese and Japanese code pages, half of a letter may look like a bar.
        mark = self.delimiter
        exact = self.dialect.delimiter in ",;\t"
        return [
            row.count(mark) + 1 if exact and b'"' not in row else len(self._spans(row))
            for row in rows
        ]

    def whole(self, rows: list[bytes]) -> list[bytes]:
        """The rows, guarded, and each with a line end."""
        pieces = []
        for part in slices(len(rows), 10_000):
            progress.report("Writing", part.start / len(rows))
            parted = map(self._parted, rows[part])
            pieces.append(self._guarded([cells + end for cells, end in parted]))
        return pieces

    def extended(
        self, rows: list[bytes], columns: list[list[bytes]], width: int, only: Sequence[int]
    ) -> bytes:
        """The rows, filled up to `width` cells and guarded, with each column's cell after them."""
        mark, written = self.delimiter, []
        for row, has, *added in zip(rows, self.widths(rows), *columns, strict=True):
            own, end = self._parted(row)
            cells = [own + mark * (width - has), *added]
            if only:
                cells[:1] = [cells[0][span] for span in self._spans(cells[0])[: self.file_width]]
                cells = [cells[place] for place in only]
            written.append(mark.join(cells) + end)
        return self._guarded(written)

    def replaced(self, row: bytes, column: int, text: str) -> bytes:
        """The row with this text in one column."""
        span = self._spans(row)[column]
        start = span.stop - len(row[span].lstrip(b" "))
        return row[:start] + self.cell(text) + row[span.stop :]

    def copy(self, pieces: list[bytes]) -> Copy:
        """The finished file of these pieces."""
        encoding, notes = self.content.encoding, []
        if self.codec != encoding:
            pieces = [piece.decode(self.codec).encode(encoding) for piece in pieces]
        if self.content.marked:
            pieces = ["\ufeff".encode(encoding), *pieces]
        if self.guarded:
            cells = counted(self.guarded, "cell")
            notes.append(Note(f"Put an apostrophe before {cells} that a spreadsheet would run."))
        if self.unspelled:
            texts = listed([quoted(text) for text in dict.fromkeys(self.unspelled)], 3)
            cause = f"The file is {encoding}, which lacks letters of {texts}."
            notes.append(
                Note(f"{cause} They are written as codes. To avoid that, save it as UTF-8.")
            )
        return Copy(pieces, encoding, notes)

    def _parted(self, row: bytes) -> tuple[bytes, bytes]:
        """The row's cells, and what ends it: any remark, and the line end."""
        end = len(row.rstrip(b"\r\n"))
        line_end = row[end:] or self.newline
        if self.dialect.spaced and b"#" in row:
            cells_end = max((span.stop for span in self._spans(row)), default=0)
            return row[:cells_end], row[cells_end:end] + line_end
        return row[:end], line_end

    def _spans(self, row: bytes) -> list[slice]:
        """Where each cell stands in the row, with its quotes."""
        text = row.rstrip(b"\r\n").decode(self.codec)
        spans = self.dialect.spans(text)
        if row.isascii():
            return [slice(*span) for span in spans]
        in_bytes, done, size = [], 0, 0
        for start, end in spans:
            first = size + len(text[done:start].encode(self.codec))
            done, size = end, first + len(text[start:end].encode(self.codec))
            in_bytes.append(slice(first, size))
        return in_bytes

    def _guarded(self, rows: list[bytes]) -> bytes:
        whole = b"".join(rows)
        if self._may_run.search(whole.decode(self.codec)):
            return b"".join(map(self._guard, rows))
        return whole

    def _guard(self, row: bytes) -> bytes:
        """The row with an apostrophe before each cell that a spreadsheet would run."""
        if not self._may_run.search(row.decode(self.codec)):
            return row
        for span in reversed(self._spans(row)):
            cell = row[span].lstrip(b" ")
            content = cell.removeprefix(b'"')
            if is_formula(content.replace(b'"', b"", len(cell) - len(content)).decode(self.codec)):
                start = span.stop - len(content)
                row = row[:start] + b"'" + row[start:]
                self.guarded += 1
        return row


def _possible_formulas(delimiter: str) -> re.Pattern[str]:
    """Finds every row that has a formula, and few others. It spares a look at each cell."""
    point = "[.]" if delimiter == "," else "[.,]"
    number = rf"\d++(?:{point}\d++)?+(?:[eE][-+]?\d++)?+(?:{re.escape(delimiter)}|[\r\n])"
    signs = re.escape("".join(FORMULA_SIGNS))
    opening_sign = rf"[{signs}](?<![\w.].)"
    # In quotes, a delimiter does not end the number.
    return re.compile(rf'{opening_sign}(?!(?<=[-+]){number})|"\s*[-+]')


def _can_spell(encoding: str, text: str) -> bool:
    return text.encode(encoding, "replace").decode(encoding) == text


def _for_new_letters(plain: _Content, training: _Content, texts: Sequence[str]) -> _Content:
    """A file of plain ASCII, in an encoding with these texts' letters: training's, or UTF-8."""
    if plain.marked:
        return plain
    if training.codec == training.encoding and _can_spell(training.codec, "".join(texts)):
        return _Content(plain.body, training.codec, training.codec, training.marked)
    return _Content(plain.body, "utf-8", "utf-8", True)
