"""The rows of a text file in batches, with NumPy reading the numbers of every plain batch."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from tui_knn.data.cells import may_have_vanished
from tui_knn.data.limits import MAX_LINE
from tui_knn.data.parse.dialect import COMMA_SPACE, REMARK, WIDE_SPACES, Dialect
from tui_knn.data.parse.file import File
from tui_knn.data.parse.records import Batch, Bulk, Record
from tui_knn.data.parse.shape import Shape

_GAP_MARKS = ("?", "NA", "N/A", "<null>", "NULL", "null", "MISSING", "\\N")


@dataclass(frozen=True)
class Lines:
    """The part of a text file that holds rows."""

    file: File
    start: int
    dialect: Dialect
    shape: Shape
    decimal: str | None = "."

    def batches(self) -> Iterator[Batch]:
        for first, lines in self._whole_rows():
            rows, bulk = partial(self._rows, first, lines), partial(self._bulk, first, lines)
            yield Batch(first + len(lines) - 1, rows, bulk)

    def _whole_rows(self) -> Iterator[tuple[int, list[str]]]:
        """Runs of lines that do not end inside quotes."""
        chunks = self.file.chunks(self.start)
        for first, lines in chunks:
            while self.dialect.spans_lines and self._ends_in_quotes(lines):
                if sum(map(len, lines)) > MAX_LINE or not (more := next(chunks, None)):
                    break
                lines = lines + more[1]
            yield first, lines

    def _ends_in_quotes(self, lines: list[str]) -> bool:
        text = "".join(lines)
        if '"' not in text or text.count('"') % 2 == 0:
            return False
        *_, last = self.dialect.records(0, [*lines, ""])  # the odd quote may be an inch mark
        return last.line < len(lines)

    def _rows(self, first: int, lines: list[str]) -> Iterator[Record]:
        return self.shape.fit(self.dialect.records(first, lines, self.file))

    def _bulk(self, first: int, lines: list[str], worded: Set[int]) -> Bulk | None:
        """Read the batch at once, unless something in it calls for a look at each row."""
        filler = f" \t{self.dialect.delimiter}"
        numbers: Sequence[int] = range(first, first + len(lines))
        if not all(line.strip(filler) for line in lines):
            numbers = [n for n in numbers if lines[n - first].strip(filler)]
            lines = [lines[n - first] for n in numbers]
        text = "\n".join(lines)
        if not text.strip() or not self._is_plain(text) or self._repeats_header(lines, text):
            return None
        worded = worded | self.shape.worded
        try:
            return self._load(numbers, lines, text, worded)
        except ValueError:
            return None

    def _is_plain(self, text: str) -> bool:
        dialect = self.dialect
        if dialect.delimiter in (WIDE_SPACES, COMMA_SPACE):
            return False
        if "\0" in text or (dialect.spaced and REMARK in text):
            return False
        if not dialect.spans_lines and any(mark in text for mark in "'\\"):
            return False
        if dialect.escapes and '"?"' in text:
            return False
        edge = r"\s" if dialect.spaced else rf"\n{re.escape(dialect.delimiter)}"
        wholly_quoted = rf'"(?<![^{edge}]")[^"\n]*"(?![^{edge}])'
        if '"' in text and '"' in re.sub(wholly_quoted, "", text):
            return False
        marks = [mark for mark in self.shape.comment_marks if mark[0] in text]
        return not any(re.search(rf'(?m)^[ \t"]*{mark}', text) for mark in marks)

    def _load(self, at: Sequence[int], lines: list[str], text: str, worded: Set[int]) -> Bulk:
        numeric = text
        if self.decimal == "," and self.dialect.delimiter != ",":
            numeric = text.replace(".", "!").replace(",", ".")
        elif self.decimal == "," and "." in text:
            raise ValueError("a point may part thousands")
        try:
            records = self._structured(lines if numeric is text else numeric.split("\n"), worded)
        except ValueError:
            numeric = self._fill_gaps(numeric)
            records = self._structured(numeric.split("\n"), worded)
        if len(records) != len(lines):
            raise ValueError("a line is blank after all")

        numbers = np.full((len(lines), self.shape.width), np.nan)
        for name in records.dtype.names or ():
            if int(name) not in worded:
                numbers[:, int(name) : int(name) + records[name].shape[1]] = records[name]
        if may_have_vanished(numbers, text):
            raise ValueError("a zero may be a number too small to hold")

        columns = sorted(worded)
        if numeric is text or not columns:
            words = [records[str(column)][:, 0].tolist() for column in columns]
        else:  # words must not see what was changed for the sake of the numbers
            words = self._loadtxt(lines, dtype=object, usecols=columns, ndmin=2).T.tolist()
        return Bulk(at, numbers, dict(zip(columns, words, strict=True)))

    def _repeats_header(self, lines: list[str], text: str) -> bool:
        header = self.shape.header
        if not header or (longest := max(header, key=len)) not in text:
            return False
        return any(self.dialect.split(line) == header for line in lines if longest in line)

    def _structured(self, lines: list[str], worded: Set[int]) -> Any:
        """A record for each line, with a field for each column of words and run of numbers."""
        fields = []
        for word, group in groupby(range(self.shape.width), lambda c: c + 1 if c in worded else 0):
            run = list(group)
            fields.append((str(run[0]), object if word else np.float64, (len(run),)))
        return self._loadtxt(lines, dtype=np.dtype(fields), ndmin=1)

    def _loadtxt(self, lines: list[str], **options: Any) -> Any:
        delimiter = None if self.dialect.spaced else self.dialect.delimiter
        return np.loadtxt(lines, delimiter=delimiter, comments=None, quotechar='"', **options)

    def _fill_gaps(self, text: str) -> str:
        """The text with nan for the usual missing values. Rarer ones are left to the rows."""
        for mark in _GAP_MARKS:
            if mark[0] in text:
                text = text.replace(mark, "nan")
        if self.dialect.spaced:
            return text
        gap = self.dialect.delimiter
        text = f"\n{text}\n"
        for before, after in ((gap, gap), (gap, gap), ("\n", gap), (gap, "\n")):
            text = text.replace(before + after, f"{before}nan{after}")
        return text[1:-1]
