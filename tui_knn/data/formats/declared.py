"""What the formats that declare their columns have in common."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from tui_knn.data.cells import decimal_mark
from tui_knn.data.limits import check_size
from tui_knn.data.parse.dialect import QUOTED, SPACES, Dialect, named_dialect, unquote
from tui_knn.data.parse.file import File
from tui_knn.data.parse.lines import Lines
from tui_knn.data.parse.records import Declaration, RawTable, Record
from tui_knn.data.parse.shape import COMMENT_MARKS, Shape
from tui_knn.data.parse.table import Request
from tui_knn.errors import InputError
from tui_knn.phrases import quoted

OPTIONS = {"encoding", "delimiter", "decimal"}
ANY_VALUE: frozenset[str] = frozenset()

_SAMPLE_LINES = 20
_WORD = re.compile(rf"{QUOTED}|[{{\[]|[^\s,{{}}\[]+")


def statements(file: File) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments."""
    for count, (number, line) in enumerate(file.lines()):
        check_size(0, count // 2, file.name)  # a header has a line or so for each column
        if not line.lstrip().startswith(COMMENT_MARKS):
            yield number, line.strip()


def words(line: str) -> list[str]:
    """A declaration's words, which may be quoted. An opening bracket is a word of its own."""
    return [unquote(word) for word in _WORD.findall(line)]


def misdeclared(file: File, number: int, line: str, example: str) -> InputError:
    return InputError(
        f"{file.at(number)}: {quoted(line)} does not declare a column. Write it like {example}."
    )


def unfinished(file: File, keyword: str) -> InputError:
    return InputError(f"{file.name} has no {keyword} line. Put one above the rows of data.")


def declared_table(
    request: Request,
    format_name: str,
    declarations: list[Declaration],
    start: int,
    comment_marks: tuple[str, ...],
    gaps: Iterable[str] = (),
    dialect: Dialect | None = None,
    spare: int = 0,
) -> RawTable:
    """The table whose rows begin at line `start`."""
    file, width = request.file, len(declarations)
    if not width:
        raise InputError(f"{file.name} declares no columns. Declare each above line {start - 1}.")
    lines = (line for _, line in file.lines(start) if not line.startswith(comment_marks))
    sample = list(islice(lines, _SAMPLE_LINES))
    if dialect is None:
        told = request.options.delimiter
        marks = [named_dialect(told).delimiter] if told else [",", "\t", SPACES, ";"]
        dialect = max(
            (Dialect(mark, escapes=True) for mark in marks),
            key=lambda dialect: sum(len(dialect.split(line)) == width for line in sample),
        )

    def is_comment(marked: Record) -> bool:
        if len(marked.cells) == width:
            file.skip(marked.line, "marked as a comment")
        return True

    cells = {cell for line in sample for cell in dialect.split(line)}
    decimal = request.options.decimal or decimal_mark(cells)
    shape = Shape(file, width, spare, comment_marks=comment_marks, is_comment=is_comment)
    batches = Lines(file, start, dialect, shape, decimal).batches
    layout = f"{format_name}, {file.encoding}, {dialect}"
    return RawTable(file, layout, declarations, batches, decimal, frozenset(gaps))
