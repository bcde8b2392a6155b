"""Formats whose rows may name only some of their cells: ARFF, KEEL and LIBSVM."""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import batched

import numpy as np

from tui_knn.data.cells import is_number, name_key, plain_numbers
from tui_knn.data.files import File
from tui_knn.data.formats.declared import declared_table, misdeclared, statements, unfinished, words
from tui_knn.data.limits import check_size
from tui_knn.data.options import Role
from tui_knn.data.table import (
    Bulk,
    Declaration,
    RawTable,
    ReadRequest,
    Record,
    RowBatch,
    Series,
    Table,
)
from tui_knn.data.text_rows import QUOTED, Dialect, unquote
from tui_knn.errors import InputError
from tui_knn.phrases import quoted

Entries = dict[int, str]
"""A row's cells by column, from 0."""

_CELLS_AT_ONCE = 100_000


@dataclass(frozen=True)
class SparseRows:
    file: File
    start: int
    comment_mark: str
    unwritten: list[str]  # each column's value where a row is silent
    parse: Callable[[int, str], Entries]

    def batches(self) -> Iterator[RowBatch]:
        # A small file can stand for a vast table, so measure it before filling any in.
        check_size(self._count, len(self.unwritten), self.file.name)
        for run in batched(
            self._lines(), max(_CELLS_AT_ONCE // len(self.unwritten), 1), strict=False
        ):
            self.file.report()
            yield RowBatch(run[-1][0], partial(self._rows, run), partial(self._bulk, run))

    @cached_property
    def _count(self) -> int:
        return sum(1 for _ in self._lines())

    @cached_property
    def _nonzero(self) -> set[int]:
        return {column for column, text in enumerate(self.unwritten) if text != "0"}

    def _lines(self) -> Iterator[tuple[int, str]]:
        for number, line in self.file.lines(self.start):
            if not line.lstrip().startswith(self.comment_mark):
                yield number, line.strip()

    def _rows(self, run: Sequence[tuple[int, str]]) -> list[Record]:
        rows = [Record(number, self.unwritten.copy()) for number, _ in run]
        for row, (number, line) in zip(rows, run, strict=True):
            for column, text in self.parse(number, line).items():
                row.cells[column] = text
        return rows

    def _bulk(self, run: Sequence[tuple[int, str]], worded: Set[int]) -> Bulk | None:
        rows = [self.parse(number, line) for number, line in run]
        texts = {c: [row.pop(c, self.unwritten[c]) for row in rows] for c in self._nonzero | worded}
        values = plain_numbers([text for row in rows for text in row.values()])
        if values is None:
            return None
        numbers = np.zeros((len(rows), len(self.unwritten)))
        places = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        numbers[places, [column for row in rows for column in row]] = values
        return Bulk([number for number, _ in run], numbers, texts)


_TYPES = {
    **dict.fromkeys(("numeric", "real", "integer"), Declaration(nominal=False)),
    "{": Declaration(nominal=True),
    "string": Declaration(),
    "date": Declaration(role=Role.IGNORED),
}
_COMMAS = Dialect(",", escapes=True)
_TOKEN = re.compile(rf"{QUOTED}|%.*|[{{}}]|[^\s,%{{}}]+")  # to Weka, a comma is one more space
_LEVELS = re.compile(rf"""^(?:{QUOTED}|[^{{])*+\{{((?:{QUOTED}|[^}}])*+)""")
_ENTRY = re.compile(rf"[\s,]*+(\d{{1,9}})[\s,]++({QUOTED}|[^,\s]++)[\s,]*+", re.A)
_MEKA_LABELS = re.compile(r":.*-C (-?\d{1,9})\b")  # so many columns at the front, or the back


def is_arff(file: File) -> bool:
    return bool(re.match(r"@(relation|attribute)\b", file.first_statement, re.I))


def read_arff(request: ReadRequest) -> RawTable:
    file = request.file
    columns: list[Declaration] = []
    unwritten: list[str] = []  # what a sparse row means by leaving a column out
    keel: dict[str, set[str]] = {}
    labels = 0
    for number, line in statements(file):
        keyword, *rest = words(line) or [""]
        match keyword.lower().partition("%")[0].removesuffix("s"), rest:
            case "@data", _:
                break
            case "@attribute", [name, kind, *_] if kind.lower() == "relational":
                raise InputError(
                    f"{file.at(number)}: {quoted(name)} is relational, with a table in each cell. "
                    "Flatten the data to one row for each object."
                )
            case "@attribute", [name, kind, *_] if kind.lower().partition("%")[0] in _TYPES:
                levels = _levels(line) if kind == "{" else []
                column = replace(_TYPES[kind.lower().partition("%")[0]], name=name)
                columns.append(replace(column, levels=frozenset(levels) or None))
                unwritten.append(next(iter(levels), "0"))
            case ("@input" | "@output") as side, names:
                keel[side] = set(map(name_key, names))
            case "@relation", _:
                labels = sum(map(int, _MEKA_LABELS.findall(line)))
            case _:
                example = "@attribute NAME numeric or @attribute NAME {a, b}, with @data below"
                raise misdeclared(file, number, line, example)
    else:
        raise unfinished(file, "@data")

    columns = [replace(each, role=_keel_role(each, keel) or each.role) for each in columns]
    part = slice(labels, None) if labels < 0 else slice(labels)
    columns[part] = [replace(each, role=Role.CLASS) for each in columns[part]]
    name, start = "KEEL" if keel else "ARFF", number + 1
    braces = (lines for _, lines in file.chunks(start) if "{" in "".join(lines))
    sparse = any(line.lstrip().startswith("{") for lines in braces for line in lines)
    if not keel:
        request = replace(request, file=file.edited(partial(_plain_rows, file, len(columns))))
    table = declared_table(request, name, columns, start, ("%",), ("<null>", "<NULL>"))
    if not sparse:
        return table
    rows = SparseRows(
        request.file, start, "%", unwritten, partial(_arff_entries, file, len(columns))
    )
    return replace(table, layout=f"sparse {name}, {file.encoding}", batches=rows.batches)


def _levels(line: str) -> list[str]:
    """Weka parts them at spaces too, where KEEL takes what stands between commas."""
    inside = "".join(_LEVELS.findall(line))
    return list(filter(None, [*words(inside), *map(str.strip, _COMMAS.split(inside))]))


def _keel_role(column: Declaration, keel: dict[str, set[str]]) -> Role | None:
    key = name_key(column.name)
    unused = key not in keel.get("@input", {key})
    if key in keel.get("@output", ()) or (unused and "@output" not in keel):
        return Role.CLASS
    return Role.IGNORED if unused else None


def _are_plain(text: str, commas: int) -> bool:
    spaced = "\t" in text or (" " in text and " " in text.replace(", ", ""))
    return not (spaced or "%" in text or "{" in text) and text.count(",") == commas


def _plain_rows(file: File, width: int, lines: list[str]) -> list[str]:
    if _are_plain("".join(lines), (width - 1) * len(lines)):
        return lines
    return [_plain_row(file, width, line) for line in lines]


def _plain_row(file: File, width: int, line: str) -> str:
    """The row without its comment and weight, and with one comma between values."""
    if line.lstrip().startswith("%") or _are_plain(line, width - 1):
        return line
    tokens = list(_TOKEN.finditer(line))
    end = tokens.pop().start() if tokens and tokens[-1][0].startswith("%") else len(line)
    if len(tokens) > 3 and (tokens[-3][0], tokens[-1][0]) == ("{", "}"):
        end, tokens = tokens[-3].start(), tokens[:-3]
        line = line[:end].rstrip(", \t")
        if file.is_first("weight"):
            file.note("the weights of its rows are not used. Every object counts once.")
    dense = len(tokens) == width and tokens[0][0] != "{"
    return ",".join(token[0] for token in tokens) if dense else line[:end].rstrip()


def _arff_entries(file: File, width: int, number: int, line: str) -> Entries:
    if line.startswith("{") and line.endswith("}"):
        inside, entries, end = line[1:-1].strip(), {}, 0
        while entry := _ENTRY.match(inside, end):
            if int(entry[1]) >= width or int(entry[1]) in entries:
                break
            entries[int(entry[1])], end = unquote(entry[2]), entry.end()
        if end == len(inside):
            return entries
    elif len(_COMMAS.split(line)) == width:
        return dict(enumerate(_COMMAS.split(line)))
    raise InputError(
        f"{file.at(number)}: {quoted(line)} is not a row of {width} values, nor a sparse one like "
        f"{{0 5, 2 yes}}, with each index from 0 to {width - 1} at most once."
    )


_LABEL = r"[^\s:;]++(?!\S)"
_LIBSVM_ROW = re.compile(rf"({_LABEL})?(?:\s+qid:\d+)?((?:\s*+\d{{1,18}}:[^\s:,;]++)*+)", re.A)


def is_libsvm(file: File) -> bool:
    lines = [line for line in map(_uncommented, file.head[:200]) if line][:20]
    rows = list(filter(None, map(_LIBSVM_ROW.fullmatch, lines)))
    return 2 * len(rows) > len(lines) and any(
        row[2] and is_number((row[1] or "0").partition(",")[0]) for row in rows
    )


def read_libsvm(request: ReadRequest) -> RawTable:
    file = request.file
    first, last = 1, 1
    for number, line in file.lines():
        indexes = [first, last, *map(int, _libsvm_parts(file, number, line)[1])]
        first, last = min(indexes), max(indexes)
        check_size(0, last, file.at(number))
    columns = [Declaration("class", Role.CLASS)]
    columns += [Declaration(f"a{index}", nominal=False) for index in range(first, last + 1)]
    unwritten = ["?"] + ["0"] * (len(columns) - 1)
    rows = SparseRows(file, 1, "#", unwritten, partial(_libsvm_entries, file, 1 - first))
    layout = f"LIBSVM, {file.encoding}"
    return RawTable(file, layout, columns, rows.batches, sparse=True)


def _uncommented(line: str) -> str:
    return line.partition("#")[0].strip()


def _libsvm_parts(file: File, number: int, line: str) -> tuple[str, list[str], list[str]]:
    """A row's class, indexes and values."""
    if row := _LIBSVM_ROW.fullmatch(_uncommented(line)):
        if "," in (row[1] or ""):
            raise InputError(
                f"{file.at(number)} has the classes {quoted(row[1])}, so this is multi-label data. "
                "Give each object one class."
            )
        parts = row[2].replace(":", " ").split()
        if len(set(parts[::2])) * 2 == len(parts):
            return row[1] or "?", parts[::2], parts[1::2]
    raise InputError(
        f"{file.at(number)}: {quoted(line)} is not a LIBSVM row. "
        "Write one class and then index:value pairs, each index at most once."
    )


def _libsvm_entries(file: File, shift: int, number: int, line: str) -> Entries:
    label, indexes, values = _libsvm_parts(file, number, line)
    return {0: label} | {int(i) + shift: value for i, value in zip(indexes, values, strict=True)}


def with_zeros_for(table: Table, other: Table) -> Table:
    """A sparse table with zeros in the columns that only the other one mentions."""
    if not (table.raw.sparse and other.raw.sparse):
        return table
    known = {series.name for series in table.series}
    added = [series.declared for series in other.series if series.name not in known]
    check_size(len(table.lines), len(known) + len(added), table.name)
    zeros = np.zeros(len(table.lines))
    columns = [
        Series.of_numbers(n, declared, zeros) for n, declared in enumerate(added, len(known) + 1)
    ]
    return replace(table, series=table.series + columns)
