"""Formats that declare their columns above plain rows: RSES, Rseslib and Orange."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import dropwhile, islice, takewhile

from tui_knn.data.cells import decimal_mark, is_number
from tui_knn.data.files import File
from tui_knn.data.formats.delimited import read_delimited
from tui_knn.data.limits import check_size
from tui_knn.data.options import Role
from tui_knn.data.table import Declaration, RawTable, ReadRequest, Record
from tui_knn.data.text_rows import (
    COMMENT_MARKS,
    QUOTED,
    SPACES,
    Dialect,
    Shape,
    TextRows,
    named_dialect,
    unquote,
)
from tui_knn.errors import InputError
from tui_knn.phrases import quoted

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
    request: ReadRequest,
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
    batches = TextRows(file, start, dialect, shape, decimal).batches
    layout = f"{format_name}, {file.encoding}, {dialect}"
    return RawTable(file, layout, declarations, batches, decimal, frozenset(gaps))


_SYMBOLIC = Declaration(nominal=True, levels=ANY_VALUE)
_RSES_TYPES = {"numeric": Declaration(nominal=False), "symbolic": _SYMBOLIC, "string": _SYMBOLIC}
_RSES_GAPS = ("MISSING", "missing", "NULL", "null")


def is_rses(file: File) -> bool:
    if not file.first_statement.upper().startswith(("TABLE", "ATTRIBUTES")):
        return False
    opening = islice(statements(file), 2)
    return any(re.fullmatch(r"ATTRIBUTES\s+\d+", line, re.I) for _, line in opening)


def read_rses(request: ReadRequest) -> RawTable:
    file = request.file
    columns = []
    for number, line in statements(file):
        match words(line):
            case [keyword, count] if keyword.upper() == "OBJECTS" and count.isdecimal():
                break
            case [name, kind, *_] if kind.lower() in _RSES_TYPES:
                columns.append(replace(_RSES_TYPES[kind.lower()], name=name))
            case [keyword, *_] if keyword.upper() in ("TABLE", "ATTRIBUTES") and not columns:
                pass
            case _:
                example = "NAME numeric 2 or NAME symbolic, with OBJECTS N below"
                raise misdeclared(file, number, line, example)
    else:
        raise unfinished(file, "OBJECTS")
    columns[-1:] = [replace(column, role=Role.CLASS) for column in columns[-1:]]
    table = declared_table(request, "RSES", columns, number + 1, ("%", "#"), _RSES_GAPS)
    return replace(table, promised=int(count[:18]))


_FEATURES = ("conditional", "decision", "text", "skip", "numeric", "nominal")


def is_rseslib(file: File) -> bool:
    return file.first_statement.startswith("\\begin")


def read_rseslib(request: ReadRequest) -> RawTable:
    file = request.file
    columns: list[Declaration] = []
    missing: list[str] = []
    for number, line in islice(statements(file), 1, None):
        name, *rest = words(line) or [""]
        if name.startswith("\\end"):
            rows = (line for _, line in file.lines(number + 1) if not line.startswith("#"))
            if all(line.rstrip().endswith(".") for line in islice(rows, 2)):  # as UCI ends them
                request = replace(request, file=file.edited(_without_stops))
            return declared_table(request, "Rseslib", columns, number + 1, ("#",), missing)
        if name.lower() == "missing_value":
            missing += rest
        elif column := _rseslib_column(name, rest):
            columns.append(column)
        else:
            example = "NAME conditional, numeric or NAME decision, nominal"
            raise misdeclared(file, number, line, example)
    raise unfinished(file, "\\endheader")


def _without_stops(lines: list[str]) -> list[str]:
    return [line.rstrip().removesuffix(".") for line in lines]


def _rseslib_column(name: str, rest: list[str]) -> Declaration | None:
    """A feature may be cut short, as in "c, num"."""
    features = {
        next((feature for feature in _FEATURES if feature.startswith(word.lower())), None)
        for word in takewhile(lambda word: word != "{", rest)
    }
    if not features or None in features:
        return None
    if features & {"text", "skip"}:
        return Declaration(name, Role.IGNORED)
    role = Role.CLASS if "decision" in features else None
    if "numeric" in features:
        return Declaration(name, role, nominal=False)
    levels = list(dropwhile(lambda word: word != "{", rest))[1:]
    return Declaration(name, role, True, frozenset(levels))


ORANGE_GAPS = frozenset({"~", ".", "NA", "nan"})

_ORANGE_DIALECTS = (Dialect("\t"), Dialect(","), Dialect(";"))
_NOMINAL = {
    **dict.fromkeys(("c", "continuous", "numeric"), False),
    **dict.fromkeys(("d", "discrete", "categorical"), True),
}
_UNMEASURED = {"s", "string", "text", "t", "time"}
_CLASS = {"c", "class"}
_ASIDE = {"m", "meta", "i", "ignore", "w", "weight"}
_PREFIXED = re.compile(r"([cmiw]?[CDST]|[CDST]?[cmi])#(\D.*)")


def is_orange(file: File) -> bool:
    names = [name.strip(' "') for name in re.split(r"[\t,;]", file.first_statement)]
    return any(_in_text(file, dialect) for dialect in _ORANGE_DIALECTS) or has_prefixes(names)


def read_orange(request: ReadRequest) -> RawTable:
    for dialect in _ORANGE_DIALECTS:
        if found := _in_text(request.file, dialect):  # a row may stop short
            return declared_table(
                request, "Orange", found, 4, (), ORANGE_GAPS, dialect, len(found) - 1
            )
    return unprefixed(
        read_delimited(replace(request, options=replace(request.options, header=True)))
    )


def _in_text(file: File, dialect: Dialect) -> list[Declaration] | None:
    return three_lines([dialect.split(line) for line in file.head[:3]])


def three_lines(rows: Sequence[Sequence[str]]) -> list[Declaration] | None:
    """What a table's first three rows declare, if they are such a header."""
    if len(rows) < 3:
        return None
    names, types, flags = ([cell.strip() for cell in row] for row in rows)
    types, flags = ((row + [""] * len(names))[: len(names)] for row in (types, flags))
    marks = [set(_parts(flag.lower())) for flag in flags]
    keywords = sum(kind.lower() in _NOMINAL.keys() | _UNMEASURED for kind in types)
    lists = sum(not kind or " " in kind for kind in types)  # of a nominal column's values
    if (
        keywords + lists == len(names) > 1
        and (any(types) or all(names))
        and all(flag in _CLASS | _ASIDE or "=" in flag for mark in marks for flag in mark)
        and (any("class" in mark for mark in marks) or ((keywords or all(types)) and "" in flags))
    ):
        return list(map(_orange_column, names, types, marks, strict=False))
    return None


def has_prefixes(names: Sequence[str]) -> bool:
    return any(map(_PREFIXED.fullmatch, names)) and not any(map(is_number, names))


def unprefixed(table: RawTable) -> RawTable:
    columns = list(table.declarations)
    for place, column in enumerate(columns):
        if prefixed := _PREFIXED.fullmatch(column.name):
            kind = "".join(filter(str.isupper, prefixed[1]))
            columns[place] = _orange_column(
                prefixed[2], kind, set(filter(str.islower, prefixed[1]))
            )
    return replace(table, layout=f"Orange, {table.layout}", declarations=columns, gaps=ORANGE_GAPS)


def _parts(text: str) -> list[str]:
    return [part.replace("\\ ", " ") for part in re.split(r"(?<!\\) ", text) if part]


def _orange_column(name: str, kind: str, flags: Set[str]) -> Declaration:
    column = Declaration(name, nominal=_NOMINAL.get(kind.lower()))
    if " " in kind or column.nominal:  # the type may list its values
        column = replace(column, nominal=True, levels=frozenset(_parts(kind)) - {kind})
    if flags & _ASIDE or (kind.lower() in _UNMEASURED and not flags & _CLASS):
        return replace(column, role=Role.IGNORED)
    return replace(column, role=Role.CLASS) if flags & _CLASS else column
