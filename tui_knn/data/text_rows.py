"""From lines of text to rows of cells: the dialect, the shape that a row must fit, and batches."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from typing import Any
lazy from _csv import Reader

import numpy as np

from tui_knn.data.cells import is_blank, is_number, is_sheet_error, may_have_vanished
from tui_knn.data.files import File, Origin
from tui_knn.data.limits import MAX_LINE
from tui_knn.data.table import Bulk, Record, RowBatch
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import counted, quoted

SPACES = " "
WIDE_SPACES = "  "  # columns set apart by two or more, with single spaces inside cells
COMMA_SPACE = ", "  # where a comma with no space after it is a decimal mark
REMARK = " # "  # ends a row whose cells are set apart by spaces
COMMENT_MARKS = ("#", "%", "//", "```")
QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""

_NAMES = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", SPACES: "space"}
_QUOTED_CELL = re.compile(QUOTED)
_SPACED_CELL = re.compile(rf"(?:{QUOTED})(?!\S)|\S+")
_ALIGNED_CELL = re.compile(r"\S+(?:[^\S\t]\S+)*")
_INNER_MARK = re.compile(r'[\t|"]|[,;](?! [^\W\d])')
_ESCAPE = re.compile(r"""\\(['"\\%nrt])""")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_JUDGED_CELLS = 30
# A mark with text hard against it may be a value: #ff0000, #1.
_SURE_COMMENT = re.compile(r"\s*(?:[#%](?:[\s#%!=*-]|$)|//)")
_GAP_MARKS = ("?", "NA", "N/A", "<null>", "NULL", "null", "MISSING", "\\N")


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    escapes: bool = False  # either kind of quote, with backslashes, in place of CSV's quoting

    def __str__(self) -> str:
        if self.delimiter == WIDE_SPACES:
            return "aligned columns"
        if self.delimiter == COMMA_SPACE:
            return "commas with spaces"
        if self.delimiter in _NAMES:
            return f"{_NAMES[self.delimiter]}s"
        return f"cells divided by {quoted(self.delimiter)}"

    @property
    def spaced(self) -> bool:
        return self.delimiter in (SPACES, WIDE_SPACES)

    @property
    def spans_lines(self) -> bool:
        """Whether a quoted cell may hold a line break."""
        return not self.spaced and not self.escapes and self.delimiter != COMMA_SPACE

    def split(self, line: str) -> list[str]:
        if self.delimiter == WIDE_SPACES:
            return re.split(r"\s{2,}|\t", line.strip())
        if self.delimiter == COMMA_SPACE:
            return line.split(COMMA_SPACE)
        if '"' not in line and "'" not in line:
            return line.partition(REMARK)[0].split() if self.spaced else line.split(self.delimiter)
        if self.spaced:
            return [unquote(cell) for cell in _SPACED_CELL.findall(line)]
        if self.escapes:
            mark = re.escape(self.delimiter)
            pattern = rf"( *+(?:{QUOTED}) *+|[^{mark}]*+){mark}"
            return [unquote(cell) for cell in re.findall(pattern, line + self.delimiter)]
        return next(self._csv([line]))

    def spans(self, row: str) -> list[tuple[int, int]]:
        """Where each cell starts and ends in a whole row, with its quotes."""
        if self.delimiter == WIDE_SPACES:
            return [cell.span() for cell in _ALIGNED_CELL.finditer(row)]
        if self.spaced:
            if '"' not in row and "'" not in row:
                row = row.partition(REMARK)[0]
            return [cell.span() for cell in _SPACED_CELL.finditer(row)]
        mark = re.escape(self.delimiter)
        in_quotes = r'(?: *+"(?:[^"]|"")*+")?' if self.spans_lines else ""
        cells = re.finditer(rf"(?s)({in_quotes}.*?){mark}", row + self.delimiter)
        return [cell.span(1) for cell in cells]

    def quote(self, cell: str) -> str:
        """The cell as a row must hold it."""
        if self.delimiter == SPACES and not re.fullmatch(r"""[^\s"'#]+""", cell):
            return '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", cell).replace("\n", r"\n"))
        if self.delimiter in cell or '"' in cell or "\n" in cell or "\r" in cell:
            return '"{}"'.format(cell.replace('"', '""'))
        return cell

    def records(
        self, first: int, lines: Sequence[str], file: File | None = None
    ) -> Iterator[Record]:
        """The rows of these lines. Given their `file`, a quote left open is refused."""
        if not self.spans_lines or not any('"' in line for line in lines):
            yield from (Record(n, self.split(line)) for n, line in enumerate(lines, first))
            return
        start = 0
        while start < len(lines):
            # The added line is swallowed only if a quote is still open at the end.
            rest = (lines[at] for at in range(start, len(lines)))
            reader, skipped = self._csv(f"{line}\n" for line in chain(rest, [""])), start
            for cells in reader:
                end = skipped + reader.line_num
                taken, unclosed = lines[start:end], end > len(lines) > start
                if self.delimiter == "\t" and ((file and unclosed) or _joins_rows(taken, cells)):
                    yield Record(first + start, taken[0].split("\t"))  # the quote is just a letter
                    start += 1
                    break
                if file and (unclosed or self._swallows(taken, cells)):
                    raise InputError(
                        f'{file.at(first + start)}: a quote (") opens and does not close on its '
                        "line. Close it or remove it."
                    )
                if taken:
                    yield Record(first + start, cells)
                start = end

    def _swallows(self, lines: Sequence[str], cells: list[str]) -> bool:
        """Whether a cell of several lines is really several rows between two stray quotes."""
        if len(lines) < 2:
            return False
        rows = (line.replace('"', "").split(self.delimiter) for line in lines if line)
        kinds = {tuple(map(is_number, row)) for row in rows}
        return len(kinds) == 1 and len(kinds.pop()) == len(cells)

    def _csv(self, lines: Iterable[str]) -> Reader:
        csv.field_size_limit(8 * MAX_LINE)
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)


def _joins_rows(lines: Sequence[str], cells: list[str]) -> bool:
    """Whether a quoted cell has run over lines that each have the tabs of a whole row."""
    spans_cells = any("\n" in cell and "\t" in cell for cell in cells)
    return spans_cells and len({line.count("\t") for line in lines if line}) == 1


def unquote(text: str) -> str:
    """The text inside its quotes. A quoted ? keeps them, since it is a value and no gap."""
    text = text.strip()
    if not _QUOTED_CELL.fullmatch(text):
        return text
    inside = _ESCAPE.sub(lambda found: _CONTROLS.get(found[1], found[1]), text[1:-1])
    return "'?'" if inside == "?" else inside


def named_dialect(delimiter: str) -> Dialect:
    """The dialect that the user asks for."""
    by_name = {name: mark for mark, name in _NAMES.items()} | {"\\t": "\t"}
    mark = by_name.get(delimiter.lower().removesuffix("s"), delimiter)
    if len(mark) != 1 or mark.isalnum() or mark in '".!?+-\r\n\0':
        raise InputError(
            f"{quoted(delimiter)} cannot divide cells. "
            "Give one character that is no part of a value, or tab, space, comma or semicolon.",
            Advice("To name another", "delimiter"),
        )
    return Dialect(mark)


def choose_dialect(lines: Sequence[str], decimal: str | None) -> Dialect:
    """The dialect that gives rows of one width, with no other delimiter left in their cells."""
    text = "\n".join(lines)
    marks = [mark for mark in (*_NAMES, WIDE_SPACES) if mark in text or mark == SPACES]
    if len(marks) == 1:
        return Dialect(SPACES)
    if '"' not in text and _has_two_kinds_of_comma(text, decimal):
        marks.insert(0, COMMA_SPACE)  # first, to win a tie
    scores = {mark: _score(Dialect(mark), lines) for mark in marks}
    if decimal == "," and "," in scores and '"' not in text:
        scores[","] = 0
    best = max(scores, key=scores.__getitem__)
    return Dialect(best if scores[best] else SPACES)


def _has_two_kinds_of_comma(text: str, decimal: str | None) -> bool:
    """As in "6,3, 4,4, a". In "6,3, a" the space may merely set off the class."""
    if decimal == "." or COMMA_SPACE not in text or not re.search(r"\d,\d", text):
        return False
    return decimal == "," or bool(re.search(r", [-+]?\d[\d,]*, |, [-+]?\d+,\d", text))


def usual_width(rows: Sequence[Record]) -> int:
    """The commonest number of cells. Rows with numbers decide, since titles have few."""
    numeric = [row for row in rows if any(map(is_number, row.cells[:_JUDGED_CELLS]))]
    deciding = numeric if 4 * len(numeric) >= len(rows) else rows
    return Counter(len(row.cells) for row in deciding).most_common(1)[0][0]


def _score(dialect: Dialect, lines: Sequence[str]) -> float:
    rows = list(dialect.records(1, lines))
    width = usual_width(rows)
    if width < 2:
        return 0
    fitting = [row for row in rows if len(row.cells) == width]
    judged = [cell for row in fitting[-20:] for cell in row.cells[:_JUDGED_CELLS]]
    undivided = sum(map(_looks_undivided, judged)) / len(judged)
    return len(fitting) / len(rows) * (1 - 0.9 * undivided)


def _looks_undivided(cell: str) -> bool:
    """Whether it is several cells: "1 2", "5 A" and "a;b" are, "Smith, John" is not."""
    if is_number(cell):
        return False
    if _INNER_MARK.search(cell.strip()):
        return True
    parts = cell.split()[:10]
    return len(parts) > 1 and is_number(parts[0]) and 2 * sum(map(is_number, parts)) >= len(parts)


def is_sure_comment(line: str) -> bool:
    return bool(_SURE_COMMENT.match(line))


@dataclass(frozen=True)
class Shape:
    """What every row of a table must fit."""

    origin: Origin
    width: int
    spare: int = 0  # columns at the end that a row may leave off
    header: Sequence[str] = ()
    comment_marks: tuple[str, ...] = COMMENT_MARKS
    is_comment: Callable[[Record], bool] = lambda marked: True
    worded: Set[int] = frozenset()  # columns that hold words at first sight
    advice: tuple[Advice, ...] = ()  # for a row that does not fit

    def fit(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records that are data, each with exactly `width` cells."""
        return map(self._sized, filter(self._is_data, records))

    def is_marked(self, cells: Sequence[str]) -> bool:
        first = cells[0].strip()
        return first.startswith(self.comment_marks) and not is_sheet_error(first)

    def _is_data(self, record: Record) -> bool:
        if is_blank(record.cells):
            return False
        if record.cells == self.header:
            self.origin.skip(record.line, "the header again")
            return False
        return not (self.is_marked(record.cells) and self.is_comment(record))

    def _sized(self, record: Record) -> Record:
        line, cells = record
        if len(cells) == self.width:
            return record
        if len(cells) < self.width - self.spare or not is_blank(cells[self.width :]):
            width = min(max(len(cells), self.width - self.spare), self.width)
            raise InputError(
                f"{self.origin.at(line)} has {counted(len(cells), 'value')}, but the table has "
                f"{counted(width, 'column')}. Give it one value for each column, with ? for any "
                "that is missing.",
                *self.advice,
            )
        return Record(line, (cells + [""] * self.spare)[: self.width])


@dataclass(frozen=True)
class TextRows:
    """The part of a text file that holds rows."""

    file: File
    start: int
    dialect: Dialect
    shape: Shape
    decimal: str | None = "."

    def batches(self) -> Iterator[RowBatch]:
        for first, lines in self._whole_rows():
            rows, bulk = partial(self._rows, first, lines), partial(self._bulk, first, lines)
            yield RowBatch(first + len(lines) - 1, rows, bulk)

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
        if "".join(lines).count('"') % 2 == 0:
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
        text = f"\n{text}\n".replace(f"{gap} {gap}", gap + gap)
        for before, after in ((gap, gap), (gap, gap), ("\n", gap), (gap, "\n")):
            text = text.replace(before + after, f"{before}nan{after}")
        return text[1:-1]
