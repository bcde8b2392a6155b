"""LIBSVM and SVMlight: a class, then index:value for each attribute that is not zero."""

import re
from functools import partial

from tui_knn.data.cells import is_number
from tui_knn.data.dataset import Role
from tui_knn.data.limits import check_size
from tui_knn.data.parse.file import File
from tui_knn.data.parse.records import Declaration, RawTable
from tui_knn.data.parse.sparse import Entries, Sparse
from tui_knn.data.parse.table import Request
from tui_knn.errors import InputError
from tui_knn.phrases import quoted

OPTIONS = {"encoding"}

_LABEL = r"[^\s:;]++(?!\S)"
_ROW = re.compile(rf"({_LABEL})?(?:\s+qid:\d+)?((?:\s*+\d{{1,18}}:[^\s:,;]++)*+)", re.A)


def recognises(file: File) -> bool:
    lines = [line for line in map(_uncommented, file.head[:200]) if line][:20]
    rows = [row for line in lines if (row := _ROW.fullmatch(line))]
    return 2 * len(rows) > len(lines) and any(
        row[2] and is_number((row[1] or "0").partition(",")[0]) for row in rows
    )


def read(request: Request) -> RawTable:
    file = request.file
    first, last = 1, 1
    for number, line in file.lines():
        if indexes := list(map(int, _split(file, number, line)[1])):
            first, last = min(first, *indexes), max(last, *indexes)
            check_size(0, last, file.at(number))
    columns = [Declaration("class", Role.CLASS)]
    columns += [Declaration(f"a{index}", nominal=False) for index in range(first, last + 1)]
    unwritten = ["?"] + ["0"] * (len(columns) - 1)
    rows = Sparse(file, 1, "#", unwritten, partial(_entries, file, 1 - first))
    layout = f"LIBSVM, {file.encoding}"
    return RawTable(file, layout, columns, rows.batches, sparse=True)


def _uncommented(line: str) -> str:
    return line.partition("#")[0].strip()


def _split(file: File, number: int, line: str) -> tuple[str, list[str], list[str]]:
    """A row's class, indexes and values."""
    if row := _ROW.fullmatch(_uncommented(line)):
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


def _entries(file: File, shift: int, number: int, line: str) -> Entries:
    label, indexes, values = _split(file, number, line)
    return {0: label} | {int(i) + shift: value for i, value in zip(indexes, values, strict=True)}
