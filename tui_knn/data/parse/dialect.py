"""How lines of text divide into cells, and which way suits a file."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
lazy from _csv import Reader

from tui_knn.data.cells import is_number
from tui_knn.data.limits import MAX_LINE
from tui_knn.data.parse.file import File
from tui_knn.data.parse.records import Record
from tui_knn.errors import Advice, InputError
from tui_knn.phrases import quoted

SPACES = " "
WIDE_SPACES = "  "  # columns set apart by two or more, with single spaces inside cells
COMMA_SPACE = ", "  # where a comma with no space after it is a decimal mark
REMARK = " # "  # ends a row whose cells are set apart by spaces
QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""

_NAMES = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", SPACES: "space"}
_QUOTED_CELL = re.compile(QUOTED)
_SPACED_CELL = re.compile(rf"(?:{QUOTED})(?!\S)|\S+")
_ALIGNED_CELL = re.compile(r"\S+(?:[^\S\t]\S+)*")
_INNER_MARK = re.compile(r'[\t|"]|[,;](?! [^\W\d])')
_ESCAPE = re.compile(r"""\\(['"\\%nrt])""")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_JUDGED_CELLS = 30


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    escapes: bool = False  # either kind of quote, with backslashes, in place of CSV's quoting

    def __str__(self) -> str:
        if self.delimiter == WIDE_SPACES:
            return "aligned columns"
        if self.delimiter == COMMA_SPACE:
            return "commas with spaces"
        name = _NAMES.get(self.delimiter)
        return f"{name}s" if name else f"cells divided by {quoted(self.delimiter)}"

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
        # The added line is swallowed only if a quote is still open at the end.
        reader = self._csv(f"{line}\n" for line in [*lines, ""])
        start = 0
        for cells in reader:
            taken = lines[start : reader.line_num]
            if file and (reader.line_num > len(lines) > start or self._swallows(taken, cells)):
                raise InputError(
                    f'{file.at(first + start)}: a quote (") opens and does not close on its '
                    "line. Close it or remove it."
                )
            if taken:
                yield Record(first + start, cells)
            start = reader.line_num

    def _swallows(self, lines: Sequence[str], cells: list[str]) -> bool:
        """Whether a cell of several lines is really several rows between two stray quotes."""
        rows = (line.replace('"', "").split(self.delimiter) for line in lines if line)
        kinds = {tuple(map(is_number, row)) for row in rows} if len(lines) > 1 else ()
        return len(kinds) == 1 and all(len(each) == len(cells) for each in kinds)

    def _csv(self, lines: Iterable[str]) -> Reader:
        csv.field_size_limit(8 * MAX_LINE)
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)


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
