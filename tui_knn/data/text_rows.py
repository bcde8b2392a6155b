"""From lines of text to rows of cells: the dialect, and the rows that fit the table."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import suppress
from itertools import chain, compress, groupby, islice
from typing import Any, NamedTuple
lazy from _csv import Reader

import numpy as np

from tui_knn.data.cells import SHEET_ERROR, decimal_mark, is_blank, is_number, may_have_vanished
from tui_knn.data.files import File
from tui_knn.data.limits import MAX_LINE
from tui_knn.data.table import Batch, Bulk, RawTable, Record
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import counted, quoted

SPACES = " "
WIDE_SPACES = "  "  # columns set apart by two or more, with single spaces inside cells
COMMA_SPACE = ", "  # where a comma with no space after it is a decimal mark
REMARK = " # "  # ends a row whose cells are set apart by spaces
COMMENT_MARKS = ("#", "%", "//", "```")
QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""

_NAMES = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", SPACES: "spaces"}
_LAYOUTS = _NAMES | {WIDE_SPACES: "aligned columns", COMMA_SPACE: "commas with spaces"}
_SPACED_CELLS = {SPACES: rf"((?:{QUOTED})(?!\S)|\S+)", WIDE_SPACES: r"(\S+(?:[^\S\t]\S+)*)"}
_INNER_MARK = re.compile(r'[\t|"]|[,;](?! [^\W\d])')
_ESCAPE = re.compile(r"""\\(['"\\%nrt])""")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_JUDGED_CELLS = 30
# A mark with text hard against it may be a value: #ff0000, #1.
SURE_COMMENT = re.compile(r"\s*(?:[#%](?:[\s#%!=*-]|$)|//)")
_GAP_MARKS = ("?", "NA", "N/A", "<null>", "NULL", "null", "MISSING", "\\N")


class Dialect(NamedTuple):
    delimiter: str
    escapes: bool = False  # either kind of quote, with backslashes, in place of CSV's quoting

    @classmethod
    def named(cls, delimiter: str) -> Dialect:
        """The dialect that the user asks for."""
        by_name = {name[:-1]: mark for mark, name in _NAMES.items()} | {"\\t": "\t"}
        mark = by_name.get(delimiter.lower().removesuffix("s"), delimiter)
        if len(mark) != 1 or mark.isalnum() or mark in '".!?+-\r\n\0':
            remedy = "Give a character that is in no value, or tab, space, comma or semicolon."
            other = Advice("To name another", "delimiter")
            raise InputError(f"{quoted(delimiter)} cannot divide cells. {remedy}", other)
        return cls(mark)

    def __str__(self) -> str:
        return _LAYOUTS.get(self.delimiter) or f"cells divided by {quoted(self.delimiter)}"

    @property
    def spaced(self) -> bool:
        return self.delimiter in (SPACES, WIDE_SPACES)

    @property
    def spans_lines(self) -> bool:
        """Whether a quoted cell may hold a line break."""
        return not self.spaced and not self.escapes and self.delimiter != COMMA_SPACE

    def split(self, line: str) -> list[str]:
        """One line's cells, without their quotes."""
        if '"' not in line and "'" not in line and self.delimiter != WIDE_SPACES:
            return line.partition(REMARK)[0].split() if self.spaced else line.split(self.delimiter)
        if self.spans_lines:
            return next(self._csv([line]))
        return [unquote(line[span]) for span in self.spans(line)]

    def spans(self, row: str) -> list[slice]:
        """Where each cell stands in a whole row, with its quotes."""
        if self.delimiter == SPACES and '"' not in row and "'" not in row:
            row = row.partition(REMARK)[0]
        mark = re.escape(self.delimiter)
        pattern = rf'(?s)((?: *+"(?:[^"]|"")*+")?.*?){mark}'
        if self.escapes:
            pattern = rf"( *+(?:{QUOTED}) *+|[^{mark}]*+){mark}"
        cells = re.finditer(_SPACED_CELLS.get(self.delimiter, pattern), row + self.delimiter)
        return [slice(*cell.span(1)) for cell in cells]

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
                    cause = 'a quote (") opens and does not close on its line'
                    raise InputError(f"{file.at(first + start)}: {cause}. Close it or remove it.")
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
    if text[:1] not in "\"'" or not re.fullmatch(QUOTED, text):
        return text
    inside = _ESCAPE.sub(lambda found: _CONTROLS.get(found[1], found[1]), text[1:-1])
    return "'?'" if inside == "?" else inside


def choose_dialect(lines: Sequence[str], decimal: str | None) -> Dialect:
    """The dialect that gives rows of one width, with no other delimiter left in their cells."""
    text = "\n".join(lines)
    marks = [mark for mark in (*_NAMES, WIDE_SPACES) if mark in text or mark == SPACES]
    if len(marks) == 1:
        return Dialect(SPACES)
    # Two kinds of comma, as in "6,3, 4,4, a". In "6,3, a" the space may merely set off the class.
    spaced = COMMA_SPACE if decimal else r", [-+]?\d[\d,]*, |, [-+]?\d+,\d"
    if decimal != "." and '"' not in text and re.search(r"\d,\d", text) and re.search(spaced, text):
        marks.insert(0, COMMA_SPACE)  # first, to win a tie
    scores = {mark: _score(Dialect(mark), lines) for mark in marks}
    if decimal == "," and "," in scores and '"' not in text:
        scores[","] = 0
    best = max(scores, key=scores.__getitem__)
    return Dialect(best if scores[best] else SPACES)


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


def is_marked(cells: Sequence[str], marks: tuple[str, ...] = COMMENT_MARKS) -> bool:
    """Whether a row begins as a comment does."""
    first = cells[0].strip() if cells else ""
    return first.startswith(marks) and not SHEET_ERROR.fullmatch(first)


class TypedRows(RawTable):
    """Rows as people type them, with empty ones, comments and repeated headers among them."""

    start = 1  # the line at which data may begin
    spare = 0  # columns at the end that a row may leave off
    names: Sequence[str] = ()  # the header's cells
    comment_marks: tuple[str, ...] = COMMENT_MARKS
    is_comment: Callable[[Record], bool] | None = None  # unless every marked row is one
    worded: Set[int] = frozenset()  # columns that hold words at first sight
    advice: tuple[Advice, ...] = ()  # for a row that does not fit

    def fit(self, records: Iterable[Record]) -> Iterator[Record]:
        """The records that are data, each with a cell for each column."""
        width = len(self.columns)
        for record in filter(self._is_data, records):
            line, cells = record
            if len(cells) == width:
                yield record
            elif len(cells) >= width - self.spare and is_blank(cells[width:]):
                yield Record(line, (cells + [""] * self.spare)[:width])
            else:
                columns = min(max(len(cells), width - self.spare), width)
                raise InputError(
                    f"{self.origin.at(line)} has {counted(len(cells), 'value')}, but the table has "
                    f"{counted(columns, 'column')}. Give it one value for each column, with ? for "
                    "any that is missing.",
                    *self.advice,
                )

    def _is_data(self, record: Record) -> bool:
        if is_blank(record.cells):
            return False
        if record.cells == self.names:
            self.origin.skip(record.line, "the header again")
            return False
        if not is_marked(record.cells, self.comment_marks):
            return True
        if self.is_comment:
            return not self.is_comment(record)
        if len(record.cells) == len(self.columns):
            self.origin.skip(record.line, "marked as a comment")
        return False


class TextRows(TypedRows):
    """The rows of a text file. NumPy reads plain ones in bulk, which is three times as fast."""

    heeds: Set[str] = frozenset({"encoding", "delimiter", "decimal"})

    def __init__(self, file: File, dialect: Dialect) -> None:
        super().__init__(file)
        self.file, self.dialect = file, dialect

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are neither blank nor comments."""
        stripped = ((number, line.strip()) for number, line in self.file.lines(self.start))
        return (each for each in stripped if not each[1].startswith(self.comment_marks))

    def shown_decimal(self) -> str | None:
        rows = (self.dialect.split(line) for _, line in islice(self.lines(), 20))
        return decimal_mark({cell for row in rows for cell in row})

    def batches(self) -> Iterator[Batch]:
        """Runs of lines that do not end inside quotes."""
        chunks = self.file.chunks(self.start)
        for first, lines in chunks:
            while self.dialect.spans_lines and self._ends_in_quotes(lines):
                if sum(map(len, lines)) > MAX_LINE or not (more := next(chunks, None)):
                    break
                lines = lines + more[1]
            yield range(first, first + len(lines)), lines

    def _ends_in_quotes(self, lines: list[str]) -> bool:
        if "".join(lines).count('"') % 2 == 0:
            return False
        *_, last = self.dialect.records(0, [*lines, ""])  # the odd quote may be an inch mark
        return last.line < len(lines)

    def records(self, batch: Batch) -> Iterator[Record]:
        at, lines = batch
        return self.fit(self.dialect.records(at[0], lines, self.file))

    def bulk(self, batch: Batch, worded: Set[int]) -> Bulk | None:
        (at, lines), filler = batch, f" \t{self.dialect.delimiter}"
        if not all(line.strip(filler) for line in lines):
            kept = [line.strip(filler) for line in lines]
            at, lines = list(compress(at, kept)), list(compress(lines, kept))
        text = "\n".join(lines)
        if text.strip() and self._is_plain(lines, text):
            with suppress(ValueError):
                return self._load(at, lines, text, worded | self.worded)
        return None

    def _is_plain(self, lines: Sequence[str], text: str) -> bool:
        """Whether nothing in these lines calls for a look at each row."""
        dialect = self.dialect
        edge = r"\s" if dialect.spaced else rf"\n{re.escape(dialect.delimiter)}"
        wholly_quoted = rf'"(?<![^{edge}]")[^"\n]*"(?![^{edge}])'
        marks = [mark for mark in self.comment_marks if mark[0] in text]
        name = max(self.names, key=len, default="\0")
        return not (
            dialect.delimiter in (WIDE_SPACES, COMMA_SPACE)
            or "\0" in text
            or (dialect.spaced and REMARK in text)
            or (not dialect.spans_lines and ("'" in text or "\\" in text))
            or (dialect.escapes and '"?"' in text)
            or (self.decimal == dialect.delimiter == "," and "." in text)  # it may part thousands
            or ('"' in text and '"' in re.sub(wholly_quoted, "", text))
            or any(re.search(rf'(?m)^[ \t"]*{mark}', text) for mark in marks)
            or (name in text and any(dialect.split(n) == self.names for n in lines if name in n))
        )

    def _load(self, at: Sequence[int], lines: Sequence[str], text: str, worded: Set[int]) -> Bulk:
        """Plain lines, read by NumPy. A ValueError says that there is more to them after all."""
        numeric = text
        if self.decimal == "," and self.dialect.delimiter != ",":
            numeric = text.replace(".", "!").replace(",", ".")
        try:
            records = self._structured(lines if numeric is text else numeric.split("\n"), worded)
        except ValueError:
            numeric = self._fill_gaps(numeric)
            records = self._structured(numeric.split("\n"), worded)
        numbers = np.full((len(lines), len(self.columns)), np.nan)
        for name in records.dtype.names:
            if records[name].dtype != object:
                numbers[:, int(name) : int(name) + records[name].shape[1]] = records[name]
        if len(records) != len(lines) or may_have_vanished(numbers, text):
            raise ValueError("a line is blank after all, or a zero is a number too small to hold")
        if numeric is text or not worded:
            return at, numbers, {column: records[str(column)][:, 0].tolist() for column in worded}
        # Words must not see what was changed for the sake of the numbers.
        words = self._loadtxt(lines, dtype=object, usecols=[*worded], ndmin=2).T.tolist()
        return at, numbers, dict(zip(worded, words, strict=True))

    def _structured(self, lines: Sequence[str], worded: Set[int]) -> Any:
        """A record for each line, with a field for each column of words and run of numbers."""
        fields = []
        for word, group in groupby(range(len(self.columns)), lambda c: c + 1 if c in worded else 0):
            run = list(group)
            fields.append((str(run[0]), object if word else np.float64, (len(run),)))
        return self._loadtxt(lines, dtype=np.dtype(fields), ndmin=1)

    def _loadtxt(self, lines: Sequence[str], **options: Any) -> Any:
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
