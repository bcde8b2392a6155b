"""Weka's ARFF, dense or sparse, and KEEL, which adds ranges, @inputs and @outputs."""

import re
from dataclasses import replace
from functools import partial

from tui_knn.data.dataset import Role
from tui_knn.data.names import name_key
from tui_knn.data.readers.declared import declared_table, misdeclared, statements, unfinished, words
from tui_knn.data.readers.dialect import QUOTED, Dialect, unquote
from tui_knn.data.readers.sparse import Entries, Sparse
from tui_knn.data.source import Source
from tui_knn.data.table import Heading, Request, Table
from tui_knn.errors import InputError
from tui_knn.phrases import quoted

_TYPES = {
    **dict.fromkeys(("numeric", "real", "integer"), Heading(nominal=False)),
    "{": Heading(nominal=True),
    "string": Heading(),
    "date": Heading(role=Role.IGNORED),
}
_ENTRY = re.compile(rf"\s*+(\d{{1,9}})\s++({QUOTED}|[^,\s]++)\s*+(?:,|$)", re.A)


def recognises(source: Source) -> bool:
    return bool(re.match(r"@(relation|attribute)\b", source.opening, re.I))


def read(request: Request) -> Table:
    source = request.source
    headings: list[Heading] = []
    unwritten: list[str] = []  # what a sparse row means by leaving a column out
    keel: dict[str, set[str]] = {}
    lines = statements(source)
    for number, line in lines:
        keyword, *rest = words(line) or [""]
        match keyword.lower().removesuffix("s"), rest:
            case "@data", _:
                break
            case "@attribute", [name, kind, *levels] if kind.lower() in _TYPES:
                headings.append(replace(_TYPES[kind.lower()], name=name))
                unwritten.append(levels[0] if kind == "{" and levels else "0")
            case ("@input" | "@output") as side, names:
                keel[side] = set(map(name_key, names))
            case other, _ if other != "@relation":
                example = "@attribute NAME numeric or @attribute NAME {a, b}, with @data below"
                raise misdeclared(source, number, line, example)
    else:
        raise unfinished(source, "@data")

    headings = [replace(h, role=_keel_role(h, keel) or h.role) for h in headings]
    name = "KEEL" if keel else "ARFF"
    table = declared_table(request, name, headings, number + 1, comment_marks=("%",))
    if not next(lines, (0, ""))[1].startswith("{"):
        return table
    rows = Sparse(source, number + 1, "%", unwritten, partial(_entries, source, len(headings)))
    return replace(table, layout=f"sparse {name}, {source.encoding}", blocks=rows.blocks)


def _keel_role(heading: Heading, keel: dict[str, set[str]]) -> Role | None:
    key = name_key(heading.name)
    if key in keel.get("@output", ()):
        return Role.CLASS
    return Role.IGNORED if "@output" in keel and key not in keel.get("@input", {key}) else None


def _entries(source: Source, width: int, number: int, line: str) -> Entries:
    if line.startswith("{") and line.endswith("}"):
        inside, entries, end = line[1:-1].strip(), {}, 0
        while entry := _ENTRY.match(inside, end):
            if int(entry[1]) >= width or int(entry[1]) in entries:
                break
            entries[int(entry[1])], end = unquote(entry[2]), entry.end()
        if end == len(inside):
            return entries
    elif len(cells := Dialect(",", escapes=True).split(line)) == width:
        return dict(enumerate(cells))
    raise InputError(
        f"{source.at(number)}: {quoted(line)} is not a sparse row. Write it like {{0 5, 2 yes}}, "
        f"with each index from 0 to {width - 1} at most once."
    )
