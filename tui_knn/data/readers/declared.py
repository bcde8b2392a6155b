"""What the formats that declare their columns have in common."""

import re
from collections.abc import Iterator
from itertools import islice

from tui_knn.data.cells import decimal_mark
from tui_knn.data.limits import check_size
from tui_knn.data.readers.dialect import QUOTED, SPACES, Dialect, named_dialect, unquote
from tui_knn.data.readers.lines import Lines
from tui_knn.data.readers.shape import COMMENT_MARKS, Shape
from tui_knn.data.source import Source
from tui_knn.data.table import Heading, Remarks, Request, Table
from tui_knn.errors import InputError
from tui_knn.phrases import quoted

_SAMPLE_LINES = 20
_WORD = re.compile(rf"{QUOTED}|[{{\[]|[^\s,{{}}\[]+")


def statements(source: Source) -> Iterator[tuple[int, str]]:
    """The lines that are neither blank nor comments."""
    for count, (number, line) in enumerate(source.lines()):
        check_size(0, count // 2, source.name)  # a header has a line or so for each column
        if not line.lstrip().startswith(COMMENT_MARKS):
            yield number, line.strip()


def words(line: str) -> list[str]:
    """A declaration's words, which may be quoted. An opening bracket is a word of its own."""
    return [unquote(word) for word in _WORD.findall(line)]


def misdeclared(source: Source, number: int, line: str, example: str) -> InputError:
    return InputError(
        f"{source.at(number)}: {quoted(line)} does not declare a column. Write it like {example}."
    )


def unfinished(source: Source, keyword: str) -> InputError:
    return InputError(f"{source.name} has no {keyword} line. Put one above the rows of data.")


def declared_table(
    request: Request,
    format_name: str,
    headings: list[Heading],
    start: int,
    *,
    comment_marks: tuple[str, ...] = (),
    dialect: Dialect | None = None,
) -> Table:
    """The table whose rows begin at line `start`."""
    source, width = request.source, len(headings)
    if not width:
        raise InputError(f"{source.name} declares no columns. Declare each above line {start - 1}.")
    lines = (line for _, line in source.lines(start) if not line.startswith(comment_marks))
    sample = list(islice(lines, _SAMPLE_LINES))
    if dialect is None:
        told = request.options.delimiter
        marks = [named_dialect(told).delimiter] if told else [",", "\t", SPACES, ";"]
        dialect = max(
            (Dialect(mark, escapes=True) for mark in marks),
            key=lambda dialect: sum(len(dialect.split(line)) == width for line in sample),
        )
    cells = {cell for line in sample for cell in dialect.split(line)}
    decimal = request.options.decimal or decimal_mark(cells)
    shape = Shape(Remarks(source.name), width, comment_marks=comment_marks)
    blocks = Lines(source, start, dialect, shape, decimal).blocks
    layout = f"{format_name}, {source.encoding}, {dialect}"
    return Table(source, layout, headings, blocks, shape.remarks, decimal)
