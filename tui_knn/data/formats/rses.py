"""RSES tables: TABLE, ATTRIBUTES and OBJECTS, with the decision last."""

import re
from dataclasses import replace
from itertools import islice

from tui_knn.data.dataset import Role
from tui_knn.data.formats import declared
from tui_knn.data.formats.declared import (
    ANY_VALUE,
    declared_table,
    misdeclared,
    statements,
    unfinished,
    words,
)
from tui_knn.data.parse.file import File
from tui_knn.data.parse.records import Declaration, RawTable
from tui_knn.data.parse.table import Request

OPTIONS = declared.OPTIONS

_SYMBOLIC = Declaration(nominal=True, levels=ANY_VALUE)
_TYPES = {"numeric": Declaration(nominal=False), "symbolic": _SYMBOLIC, "string": _SYMBOLIC}
_GAPS = ("MISSING", "missing", "NULL", "null")


def recognises(file: File) -> bool:
    if not file.opening.upper().startswith(("TABLE", "ATTRIBUTES")):
        return False
    opening = islice(statements(file), 2)
    return any(re.fullmatch(r"ATTRIBUTES\s+\d+", line, re.I) for _, line in opening)


def read(request: Request) -> RawTable:
    file = request.file
    columns = []
    for number, line in statements(file):
        match words(line):
            case [keyword, count] if keyword.upper() == "OBJECTS" and count.isdecimal():
                break
            case [name, kind, *_] if kind.lower() in _TYPES:
                columns.append(replace(_TYPES[kind.lower()], name=name))
            case [keyword, *_] if keyword.upper() in ("TABLE", "ATTRIBUTES") and not columns:
                pass
            case _:
                example = "NAME numeric 2 or NAME symbolic, with OBJECTS N below"
                raise misdeclared(file, number, line, example)
    else:
        raise unfinished(file, "OBJECTS")
    columns[-1:] = [replace(column, role=Role.CLASS) for column in columns[-1:]]
    table = declared_table(request, "RSES", columns, number + 1, ("%", "#"), _GAPS)
    return replace(table, promised=int(count[:18]))
