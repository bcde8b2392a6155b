"""RSES tables: TABLE, ATTRIBUTES and OBJECTS, with the decision last."""

import re
from dataclasses import replace
from itertools import islice

from tui_knn.data.dataset import Role
from tui_knn.data.readers.declared import declared_table, misdeclared, statements, unfinished, words
from tui_knn.data.source import Source
from tui_knn.data.table import Heading, Request, Table

_NOMINAL = {"numeric": False, "symbolic": True, "string": True}


def recognises(source: Source) -> bool:
    if not source.opening.upper().startswith(("TABLE", "ATTRIBUTES")):
        return False
    opening = islice(statements(source), 2)
    return any(re.fullmatch(r"ATTRIBUTES\s+\d+", line, re.I) for _, line in opening)


def read(request: Request) -> Table:
    source = request.source
    headings = []
    for number, line in statements(source):
        match words(line):
            case [keyword, count] if keyword.upper() == "OBJECTS" and count.isdecimal():
                break
            case [name, kind, *_] if kind.lower() in _NOMINAL:
                headings.append(Heading(name, nominal=_NOMINAL[kind.lower()]))
            case [keyword, *_] if keyword.upper() in ("TABLE", "ATTRIBUTES") and not headings:
                pass
            case _:
                example = "NAME numeric 2 or NAME symbolic, with OBJECTS N below"
                raise misdeclared(source, number, line, example)
    else:
        raise unfinished(source, "OBJECTS")
    headings[-1:] = [replace(heading, role=Role.CLASS) for heading in headings[-1:]]
    table = declared_table(request, "RSES", headings, number + 1, comment_marks=("%",))
    return replace(table, promised=int(count[:18]))
